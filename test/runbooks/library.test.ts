// What holds for every runbook in the library. `-t` picks one test, and LIBRARY=runbooks/NAME one folder.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'
import { typeErrorsIn } from './zx-types.ts'

const LIBRARY = path.resolve(PROJECT, process.env.LIBRARY ?? 'runbooks')
const FILES = fs.globSync('**/*.mdx', { cwd: LIBRARY }).map((file) => path.join(LIBRARY, file))
/** A reviewer has to read the helpers too, to know what a runbook does. */
const HELPER_LINES = 630

test.skipIf(!hasTool('shellcheck'))('the library passes lint --strict, with shellcheck', async () => {
  const PATH = [path.dirname(toolPath('shellcheck')), process.env.PATH].join(path.delimiter)
  const { summary, exit } = await sandbox().json(['lint', '--strict', LIBRARY], { PATH })
  expect(summary).toMatchObject({ diagnostics: [], shellcheck: true, files: expect.arrayContaining(FILES) })
  expect(exit).toBe(0)
})

test('the zx cells pass the type checker', () => {
  const { cells, errors } = typeErrorsIn(FILES)
  expect(errors).toEqual([])
  expect(cells).toBeGreaterThan(0)
})

test('helpers are few, and start no program', () => {
  const helpers = fs.globSync('**/*.{mjs,js,ts}', { cwd: LIBRARY, exclude: ['**/rehearsal'] })
  const code = helpers.map((file) => fs.readFileSync(path.join(LIBRARY, file), 'utf8')).join('')
  expect(code).not.toMatch(/\$`|\$\(|\$\.sync|child_process|zx\/globals|import .*\$.* from 'zx'/)
  expect(code.split('\n').length).toBeLessThan(HELPER_LINES)
})

test('every runbook passes its plain rehearsal', { timeout: 5 * 60_000 }, async () => {
  const { exit, stdout, stderr } = await sandbox().run(['rehearse', LIBRARY, '--only', 'plain'])
  expect(exit, stdout + stderr).toBe(0)
})
