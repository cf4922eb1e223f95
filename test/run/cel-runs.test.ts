// What CEL takes from a run: late inputs, and the time.
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { startReader } from '../paste/reader.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const LATE = book(
  'inputs:\n  CAUSE: { ask: later }\n  FIX: { ask: later }\n  HOSTS: { type: list, default: [one] }',
  step({ id: 'lag', when: "cel: vars.CAUSE == 'lag' && vars.FIX == 'wait'" }, log('lag')),
  tag(
    'Each',
    { item: 'HOST', of: 'HOSTS', when: "cel: vars.FIX == 'drain' || vars.CAUSE == 'disk'" },
    step('disk', log('disk')),
  ),
  step('fix', log('"$FIX"')),
)

test('a condition asks only for the late inputs that decide it, and a later step asks for the rest', async () => {
  const box = sandbox()
  const { id, exit } = await box.runText(LATE)
  expect(exit).toBe(3)
  expect((await box.run(['resume', id, '--yes', '--input', 'CAUSE=disk'])).exit).toBe(3)
  expect(box.read('log')).toBe('disk\n')
  expect((await box.run(['resume', id, '--yes', '--input', 'FIX=wait'])).exit).toBe(0)
  expect(box.read('log')).toBe('disk\nwait\n')
})

test('so does one in copy and paste', async () => {
  const reader = await startReader(LATE)
  expect(reader.current?.question).toMatchObject({ kind: 'input', names: ['CAUSE'] })
  expect(reader.ask('inputs', { inputs: { CAUSE: 'disk' } })).toBeUndefined()
  await reader.next()
  expect(reader.box.read('log')).toBe('disk\n')
  expect(reader.current?.question).toMatchObject({ kind: 'input', names: ['FIX'] })
})

test('a pre-release fails the step whose condition it would have skipped', async () => {
  const text = book('inputs:\n  V:', step({ id: 'old', when: "cel: satisfies(vars.V, '<1.30')" }, log('old')))
  const run = (version: string) => sandbox().runText(text, ['--input', `V=${version}`])
  expect(await run('v1.29.3-rc.1')).toMatchObject({ exit: 1, steps: { old: 'failed' } })
  expect(await run('v1.29.3-eks-1')).toMatchObject({ exit: 0, steps: { old: 'passed' } })
})

const FRESH = step(
  'fresh',
  sh('backupctl last', 'verify'),
  fence('expect cel', 'now - timestamp(text) < duration("1d")'),
)
const AGED = book(
  '',
  FRESH,
  step({ id: 'recent', when: "cel: now > timestamp('2021-01-01T00:00:00Z')" }, sh('backupctl prune')),
)

test('a rehearsal file sets now, for checks and conditions, and a fault may move it', async () => {
  const box = sandbox()
  box.write('a.mdx', AGED)
  box.write(
    'a.rehearsal.yaml',
    `now: 2020-06-01T12:00:00Z
programs: { backupctl: [{ args: last, stdout: 2020-06-01T03:00:00Z }] }
faults:
  stale: { now: 2020-06-03T12:00:00Z, stops: fresh, says: is 2d9h }`,
  )
  expect(await box.run(['rehearse', 'a.mdx'])).toMatchObject({ exit: 0 })
})

test('a run that is opened years later keeps the answers that now gave', async () => {
  const box = sandbox()
  const early = "now < timestamp('2100-01-01T00:00:00Z')"
  const text = book(
    'inputs:\n  GO: { ask: later }',
    step({ id: 'early', when: `cel: ${early}` }, sh('echo up', 'verify'), fence('expect cel', early)),
    step({ id: 'late', when: `cel: !(${early})` }, log('late')),
    step('pause', log('"$GO"')),
    step({ id: 'last', when: `cel: !(${early})` }, log('last')),
  )
  const { id } = await box.runText(text)
  box.write('clock.cjs', 'const real = Date.now\nDate.now = () => real() + 100 * 365 * 86_400_000')
  const later = { NODE_OPTIONS: `--require ${box.path('clock.cjs')}` }
  expect(await box.json(['resume', id, '--yes', '--input', 'GO=yes'], later)).toMatchObject({
    exit: 0,
    steps: { early: 'passed', late: 'skipped', last: 'passed' },
  })
})

test('a recorded rehearsal keeps the time of its answers', async () => {
  const box = sandbox()
  box.write('bin/backupctl', '#!/bin/bash\ndate -u +%Y-%m-%dT%H:%M:%SZ')
  fs.chmodSync(box.path('bin/backupctl'), 0o755)
  box.write('a.mdx', book("requires: { backupctl: '*' }", FRESH))
  const began = Date.now()
  const env = { PATH: `${box.path('bin')}:${process.env.PATH}` }
  expect(await box.run(['run', 'a.mdx', '--yes', '--record-rehearsal'], env)).toMatchObject({ exit: 0 })
  expect(Date.parse(parse(box.read('a.rehearsal.yaml')!).now)).toBeGreaterThanOrEqual(began)
  expect(await box.run(['rehearse', 'a.mdx'])).toMatchObject({ exit: 0 })
})
