import fs from 'node:fs'
import { expect, test } from 'vitest'
import { startReader } from '../paste/reader.ts'
import { book, log, step } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'

const TEXT = book('', step('a', log('"${BASH_VERSINFO[0]}"')))

/** A bash that says that it is 3.2, and like that one goes on after a false test. */
function withOldBash(box: Sandbox) {
  const script = `#!/bin/sh
case "$1 $2" in
  --version*) echo 'GNU bash, version 3.2.57(1)-release' ;;
  '-ec [[ a == b ]]; :') ;;
  '-c echo "$BASH"') echo "$0" ;;
  */driver.bash*) exec /bin/bash -c 'BASH=$1; shift; . "$0"' "$2" "$0" "$3" "$4" ;;
  *) PS1='reader> ' exec /bin/bash "$@" ;;
esac`
  box.write('old/bash', script)
  fs.chmodSync(box.path('old/bash'), 0o700)
  return box.path('old')
}

test('a bash that is too old is passed over for a later one on the PATH', async () => {
  const box = sandbox()
  await box.runText(TEXT, [], { PATH: `${withOldBash(box)}:${process.env.PATH}` })
  expect(Number(box.read('log'))).toBeGreaterThanOrEqual(4)
})

const hasHomebrew = ['/opt/homebrew/bin/bash', '/usr/local/bin/bash', '/home/linuxbrew'].some(fs.existsSync)

test.skipIf(hasHomebrew)('with no other to be had, the run is refused with the remedy', async () => {
  const box = sandbox()
  const env = { PATH: withOldBash(box), XDG_CACHE_HOME: box.path('cache'), MAMBA_EXE: '', CONDA_EXE: '' }
  expect(await box.runText(TEXT, [], env)).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/3\.2.*brew install bash/),
  })
})

test.skipIf(hasHomebrew)('a pasted cell does not run in a bash that gives wrong verdicts', async () => {
  const reader = await startReader(TEXT, { env: { PATH: `${withOldBash(sandbox())}:/usr/bin:/bin` } })
  expect(await reader.shell.run(reader.copy())).toMatch(/refused\].*brew install bash/)
  expect(reader.box.read('log')).toBeUndefined()
})
