import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, test } from 'vitest'
import { shell } from '../../server/cells/shell/language.ts'
import { NODE, PROJECT, sandbox } from '../support/sandbox.ts'

test.each([
  ['bash', (folder: string) => shell.spare(folder)],
  ['zx', (folder: string) => [NODE, `${PROJECT}dist/cli/zx-cell.js`, folder, folder]],
])('a spare %s that starts when its runner has gone ends by itself', async (_, commandFor) => {
  const box = sandbox()
  execFileSync('mkfifo', ['orders', 'reports'], { cwd: box.work })
  const [program, ...args] = commandFor(box.work)
  const spare = spawn(program!, args, { env: box.env, stdio: ['ignore', 'ignore', 'pipe'] })
  let errors = ''
  spare.stderr.on('data', (text) => (errors += text))
  expect([await once(spare, 'close'), errors]).toEqual([[1, null], ''])
})
