import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { jsonSchema } from '../../src/runbook/front-matter/schema.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'

const NAMES = fs.globSync('*/index.mdx', { cwd: path.join(PROJECT, 'runbooks') }).map((file) => path.dirname(file))

test('the starter passes, and passes lint, as it is', async () => {
  const box = sandbox()
  const { stdout } = await box.run(['init', 'new/ops'])
  expect(stdout).toContain('stepgate run new/ops/first-runbook.mdx')
  const [run, lint] = await Promise.all([
    box.json(['run', 'new/ops/first-runbook.mdx', '--yes']),
    box.run(['lint', '--strict', 'new']),
  ])
  expect([run.exit, run.steps, lint.exit]).toEqual([0, { look: 'passed', change: 'passed' }, 0])
})

test('nothing is overwritten, written through a link, or written in part', async () => {
  const box = sandbox()
  box.write('first-runbook.mdx', 'mine')
  box.write('lib/versions.mjs', 'mine')
  fs.mkdirSync(box.path('linked'))
  fs.symlinkSync('../elsewhere', box.path('linked/first-runbook.mdx'))
  const tries = [[], ['--from', 'tuppr-upgrade'], ['linked'], ['first-runbook.mdx']]
  const results = await Promise.all(tries.map((args) => box.run(['init', ...args])))
  expect(results).toMatchObject(tries.map(() => ({ exit: 2, stderr: expect.stringMatching(/^stepgate: .*\.\n$/) })))
  expect(fs.readdirSync(box.work)).toEqual(['first-runbook.mdx', 'lib', 'linked'])
  expect([box.read('first-runbook.mdx'), box.read('lib/versions.mjs')]).toEqual(['mine', 'mine'])
})

test('each runbook of the library, copied by itself, has all that it links to and imports', async () => {
  const box = sandbox()
  await Promise.all(NAMES.map((name) => box.run(['init', `for-${name}`, '--from', name])))
  const { summary } = await box.json(['lint', '--no-shellcheck'])
  const entrances = NAMES.map((name) => `for-${name}/${name}/index.mdx`)
  expect(summary).toMatchObject({ diagnostics: [], files: expect.arrayContaining(entrances) })
  expect(fs.readdirSync(box.path('for-tour'))).toEqual(['tour'])
})

test('two copies share one lib, and a copy rehearses', async () => {
  const box = sandbox()
  expect((await box.run(['init', '--from', 'talos-upgrade'])).stdout).toContain('Wrote talos-upgrade/ and lib/\n')
  expect((await box.run(['init', '--from', 'tuppr-upgrade'])).stdout).toContain('Wrote tuppr-upgrade/\n')
  const { exit, stdout } = await box.run(['rehearse', 'tuppr-upgrade', '--only', 'plain'])
  expect(exit, stdout).toBe(0)
})

test.each(['lib', '../docs'])('--from %s is refused with the names in the library', async (name) => {
  const box = sandbox()
  const result = await box.run(['init', '--from', name])
  expect(result).toMatchObject({ exit: 2, stderr: expect.stringContaining(NAMES.toSorted().join(', ')) })
})

test('--schema writes the schema alone', async () => {
  const box = sandbox()
  await box.run(['init', '--schema'])
  expect(fs.readdirSync(box.work).map((name) => JSON.parse(box.read(name)!))).toEqual([jsonSchema()])
})
