import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const ESCALATE = '<End outcome="escalated" unresolved>Page them.</End>'
const chooseOn = (...last: string[]) =>
  tag(
    'Choose',
    { id: 'cause', on: 'CAUSE' },
    tag('Case', { id: 'full' }, step('flush', sh('cachectl flush'), sh('cachectl ping', 'verify'))),
    tag('Case', { id: 'none' }, '<End outcome="false-alarm">Close it.</End>'),
    ...last,
  )
const look = (code = 'cachectl cause') =>
  step('look', sh('cachectl info', 'evidence'), sh(code, 'verify capture=CAUSE'))
const TEXT = book("requires: { cachectl: '*' }", look(), chooseOn(tag('Otherwise', {}, ESCALATE)))
const STAND_INS = `programs:
  cachectl:
    - { args: cause, stdout: none }
    - { args: info, stderr: refused, exit: 1 }
    - { args: ping, stdout: pong }
    - { args: flush }
`
const cause = (name: string) => `programs: { cachectl: [{ args: cause, stdout: ${name} }] }`

function rehearse(script: string, text = TEXT, ...flags: string[]) {
  const box = sandbox()
  box.write('book.mdx', text)
  box.write('hang.sh', 'sleep 300')
  box.write('book.rehearsal.yaml', STAND_INS + script)
  return box.run(['rehearse', 'book.mdx', ...flags])
}

test('a scenario names its case and outcome, and what none has tried is listed, but for evidence', async () => {
  const { exit, stdout } = await rehearse(`takes: { cause: none }
outcome: false-alarm
faults:
  odd: { takes: { cause: otherwise }, outcome: escalated, unresolved: true, says: 'is "odd"', ${cause('odd')} }
  hangs:
    { from: look, timeout: 2s, outcome: false-alarm, programs: { cachectl: [{ args: info, script: hang.sh }] } }
  mute: { stops: look, programs: { cachectl: [{ args: cause }] } }`)
  expect(stdout).toContain('✔ plain: ended as false-alarm\n  ✔ odd: ended as escalated (unresolved)\n')
  expect(stdout).toMatch(/No fault exercises these checks:\n {2}book\.mdx:\d+:1, in step flush\n\n/)
  expect(stdout).toMatch(/No scenario takes these cases:\n {2}book\.mdx:\d+:1, case full of cause\n\n/)
  expect(exit).toBe(0)
})

test('a scenario that goes another way fails, and its case does not count as tried', async () => {
  const { exit, stdout } = await rehearse(`variants:
  unexpected: { ${cause('odd')} }
  resolved: { outcome: escalated, ${cause('odd')} }
  unresolved: { outcome: false-alarm, unresolved: true }
  no-ending: { outcome: false-alarm, ${cause('full')} }
faults:
  other-case: { takes: { cause: full } }
  through: { stops: flush, ${cause('odd')} }
  unreached: { stops: look, takes: { cause: full }, programs: { cachectl: [{ args: cause }] } }
  unsaid: { outcome: false-alarm, says: disk }
  no-such-pass: { takes: { 'cause[a]': none } }`)
  expect(stdout.match(/(?<=✘ ).*/g)).toEqual([
    'unexpected: It ended as escalated (unresolved), but had to pass.',
    'resolved: It ended as escalated (unresolved), but had to end as escalated.',
    'unresolved: It ended as false-alarm, but had to end as false-alarm (unresolved).',
    'no-ending: It passed, but had to end as false-alarm.',
    expect.stringContaining('other-case: It took the case none at cause, not full: '),
    'through: The fault got through: the run ended as escalated (unresolved), but had to stop at flush.',
    'unreached: It took no case at cause, but had to take full.',
    'unsaid: It ended as false-alarm, but did not say /disk/.',
    'no-such-pass: It took no case at cause[a], but had to take none.',
  ])
  expect(stdout).toMatch(/case full of cause\n.*case otherwise of cause\n/)
  expect(exit).toBe(1)
})

test('evidence that has no stand-in stops the rehearsal', async () => {
  const { stdout } = await rehearse('', TEXT.replace('cachectl info', 'cachectl stats'))
  expect(stdout).toContain('✘ plain: It stopped at look: The rehearsal is incomplete.')
})

test.each([
  ['takes: { look: none }', 'the plain rehearsal names a case of "look", but there is no such <Choose>.'],
  [
    'variants: { v: { choose: { cause: ful } } }',
    'v names the case "ful", but those of cause are: full, none, otherwise.',
  ],
  ['outcome: fine', 'names the outcome "fine", but no <End> has it.'],
  ['unresolved: true', 'Expected an outcome beside unresolved'],
  ['faults: { f: { description: x } }', 'Expected stops, takes or outcome'],
  ['faults: { f: { stops: look, outcome: escalated } }', 'A run that stops has no outcome'],
  ['faults: { f: { timeout: 1s, outcome: escalated } }', 'Expected stops or from'],
])('%s is refused', async (script, message) => {
  expect(await rehearse(script)).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) })
})

test('a scenario chooses where a person would, for every pass or for one', async () => {
  const cases = ['wait', 'flush'].map((id) => tag('Case', { id }, step(`do-${id}`, sh('true'))))
  const text = book(
    'inputs:\n  ALL: { type: list, default: [a, b] }',
    tag('Each', { item: 'N', of: 'ALL' }, tag('Choose', { id: 'how' }, ...cases)),
  )
  expect((await rehearse('', text)).stdout).toContain('It stopped at how[a]: Waiting for a person to choose a case')
  const { exit, stdout } = await rehearse(
    `choose: { how: wait, 'how[b]': flush }
takes: { how: wait, 'how[b]': flush }
variants:
  inherits: { takes: { 'how[b]': flush } }
  waits: { choose: { how: wait }, takes: { how: wait } }
  mixed: { takes: { how: wait } }`,
    text,
  )
  expect(stdout.match(/(?<=✘ ).*/g)).toEqual([expect.stringContaining('mixed: It took the case flush at how[b]')])
  expect(stdout).not.toContain('No scenario takes')
  expect(exit).toBe(1)
})

test('mutation reaches the checks of each case, leaves evidence alone, and lets a cause be unknown', async () => {
  const script = `variants:
  odd: { outcome: escalated, unresolved: true, ${cause('odd')} }
faults:
  full: { takes: { cause: full }, ${cause('full')} }`
  const mutate = async (fallback: string, ...last: string[]) => {
    const text = book('', look(`cachectl cause | grep . || echo ${fallback}`), chooseOn(...last))
    const { stdout } = await rehearse(last.length ? script : '', text, '--mutate')
    return stdout.match(/step \w+ still passes when cachectl \w+|^\d+ checks?/gm)
  }
  const otherwise = tag('Otherwise', {}, ESCALATE)
  const flush = 'step flush still passes when cachectl prints'
  const ofLook = ['prints', 'fails'].map((word) => `step look still passes when cachectl ${word}`)
  expect(await mutate('unknown', otherwise)).toEqual([flush, '2 checks'])
  expect(await mutate('unknown')).toEqual(['1 check'])
  expect(await mutate('none', otherwise)).toEqual([...ofLook, flush, '2 checks'])
  // The run is left unresolved here too, but only after a remedy that nothing called for.
  const acts = tag('Otherwise', {}, step('guess', sh('cachectl flush')), ESCALATE)
  expect(await mutate('unknown', acts)).toEqual([...ofLook, flush, '2 checks'])
})

test.each([
  ['odd', [], 'takes:\n  cause: otherwise\noutcome: escalated\nunresolved: true\n', 'ended as escalated (unresolved)'],
  ['odd', ['--choose', 'cause=full', '--reason', 'I know.'], 'choose:\n  cause: full\nprograms', 'passed'],
])('a recording keeps the evidence and the way: %s %j', async (found, flags, way, went) => {
  const box = sandbox()
  box.write('bin/cachectl', `#!/bin/sh\ncase $1 in cause) echo ${found} ;; info) echo refused >&2; exit 1 ;; esac`)
  fs.chmodSync(box.path('bin/cachectl'), 0o755)
  const env = { PATH: `${box.path('bin')}:${process.env.PATH}` }
  expect((await box.runText(TEXT, ['--record-rehearsal', ...flags], env)).stderr).toContain('Wrote ')
  expect(box.read('book.rehearsal.yaml')).toContain(way)
  expect((await box.run(['rehearse', 'book.mdx'])).stdout).toContain(`✔ plain: ${went}\n`)
})
