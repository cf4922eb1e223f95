import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { digestOf } from '../../server/rehearsal/digest.ts'
import { book, sh, step } from '../support/runbook.ts'
import { NODE, PROJECT, sandbox } from '../support/sandbox.ts'
import { confineWith } from './systems.ts'

const LIBRARY = path.join(PROJECT, 'runbooks')
const REFUSED = { exit: 2, stderr: expect.stringContaining('cannot be confined') }

test('the digests are those of the library; after changing it, run this file with --update', async () => {
  const folders = fs.readdirSync(LIBRARY, { withFileTypes: true }).filter((entry) => entry.isDirectory())
  const digests = Object.fromEntries(folders.map(({ name }) => [name, digestOf(path.join(LIBRARY, name))]))
  await expect(`${JSON.stringify(digests, null, 2)}\n`).toMatchFileSnapshot(
    '../../server/rehearsal/library-digests.json',
  )
})

test('where nothing confines, the library rehearses, but not a copy of it, a link to it, nor with a real folder', async () => {
  const box = sandbox()
  confineWith(box, 'nothing')
  expect((await box.run(['rehearse', path.join(LIBRARY, 'tour'), '--only', 'plain'])).exit).toBe(0)
  fs.cpSync(path.join(LIBRARY, 'tour'), box.path('runbooks/tour'), { recursive: true })
  expect(await box.run(['rehearse', 'runbooks/tour'])).toMatchObject(REFUSED)
  box.write('linked/rehearsal.yaml', '{}')
  fs.symlinkSync(path.join(LIBRARY, 'tour/index.mdx'), box.path('linked/index.mdx'))
  expect(await box.run(['run', 'linked/index.mdx', '--rehearse'])).toMatchObject(REFUSED)
  const bundle = ['run', path.join(LIBRARY, 'nixos-to-talos-rebuild/secrets-bundle.mdx'), '--rehearse']
  expect((await box.run(bundle)).exit).toBe(3)
  expect(await box.run([...bundle, '--input', `MEMORY_DIR=${box.work}`])).toMatchObject(REFUSED)
})

test("a runbook that is added to an install's library, or changed there, is not the library's", () => {
  const box = sandbox()
  confineWith(box, 'nothing')
  for (const name of ['dist/cli', 'runbooks', 'package.json'])
    fs.cpSync(path.join(PROJECT, name), box.path(name), { recursive: true })
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), box.path('node_modules'))
  const rehearse = (folder: string) => {
    const args = ['dist/cli/main.js', 'rehearse', `runbooks/${folder}`, '--only', 'plain']
    const { status, stderr } = spawnSync(NODE, args, { cwd: box.work, env: box.env, encoding: 'utf8' })
    return { exit: status, stderr }
  }
  box.write('runbooks/mine/index.mdx', book('', step('a', sh('true'))))
  box.write('runbooks/mine/rehearsal.yaml', '{}')
  expect(rehearse('mine')).toMatchObject(REFUSED)
  expect(rehearse('tour').exit).toBe(0)
  fs.appendFileSync(box.path('runbooks/tour/rehearsal.yaml'), '# Changed.\n')
  expect(rehearse('tour')).toMatchObject(REFUSED)
})
