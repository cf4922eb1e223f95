import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'
import { AFTER, choose, found, remedy, way } from './books.ts'

const ON = { on: 'CAUSE' }
const FAILS = sh('test -e mended', 'verify')

test('the value picks one case, once, and the report says what decided', async () => {
  const box = sandbox()
  const text = book('', found('echo disk'), choose(ON, remedy('disk', sh('CAUSE=lag')), remedy('lag')), AFTER)
  const { steps, summary, id } = await box.runText(text)
  expect(steps).toMatchObject({ cause: 'passed', 'mend-disk': 'passed', 'mend-lag': 'skipped', after: 'passed' })
  expect([box.read('log'), summary.steps[1].case]).toEqual(['disk\nafter\n', 'disk'])
  expect((await box.run(['report', id])).stdout).toMatch(/\| cause +\| disk +\| The values +\| CAUSE is "disk"\./)
})

test('the first condition that holds is taken, and other cases are skipped at once and ask for nothing', async () => {
  const box = sandbox()
  const cases = [
    tag('Case', { id: 'few', when: 'cel: int(vars.CAUSE) < 10' }, step('few', log('"$EARLY"'))),
    tag('Case', { id: 'many', when: 'cel: int(vars.CAUSE) < 100' }, step('many', log('many'), FAILS)),
    tag('Case', { id: 'any', when: 'CAUSE != 0' }, step('any', log('"$LATE"'))),
  ]
  const inputs = 'inputs:\n  EARLY: { ask: later }\n  LATE: { ask: later }'
  const { steps } = await box.runText(book(inputs, found('echo 50'), choose({}, ...cases), AFTER))
  expect(steps).toMatchObject({ few: 'skipped', many: 'failed', any: 'skipped', after: 'locked' })
  box.write('mended', '')
  expect((await box.json(['resume', 'last', '--yes', '--recheck'])).exit).toBe(0)
  expect(box.read('log')).toBe('many\nafter\n')
})

test.each([
  ['echo conections', 'CAUSE is "conections", which no case names. The cases are: disk, connections.'],
  ['echo Disk', 'Disk'],
])('a value that no case takes stops the run, and no override gets past that: %s', async (code, message) => {
  const box = sandbox()
  const text = book('', found(code), choose(ON, remedy('disk'), remedy('connections')), AFTER)
  expect(await box.runText(text)).toMatchObject({ exit: 1, messages: expect.stringContaining(message) })
  expect((await box.run(['resume', 'last', '--yes', '--override', 'fine'])).exit).toBe(2)
  expect((await box.run(['resume', 'last', '--yes', '--choose', 'cause=disk'])).exit).not.toBe(0)
  expect(box.read('log')).toBeUndefined()
  const { steps } = await box.json(['resume', 'last', '--yes', '--choose', 'cause=disk', '--reason', 'df says so'])
  expect([steps.cause, box.read('log')]).toEqual(['overridden', 'disk\nafter\n'])
})

test('a value that is not set takes no <Otherwise>', async () => {
  const box = sandbox()
  const text = book('', choose(ON, remedy('disk'), tag('Otherwise', {}, AFTER)))
  expect(await box.runText(text)).toMatchObject({ exit: 1, steps: { cause: 'failed' } })
})

test('a flag that disagrees with the value needs a reason, which is masked', async () => {
  const box = sandbox()
  const text = book('inputs:\n  KEY: { secret: true }', found('echo disk'), choose(ON, remedy('disk'), remedy('lag')))
  const env = { KEY: 'made-up-Hazel-1' }
  expect(await box.runText(text, ['--choose', 'cause=lag'], env)).toMatchObject({ exit: 1, steps: { cause: 'failed' } })
  const { id } = await box.runText(text, ['--choose', 'cause=lag', '--reason', `saw ${env.KEY}`], env)
  expect(box.read('log')).toBe('lag\n')
  expect(box.read(`../state/runs/${id}/journal.jsonl`)).toContain('"reason":"saw [secret]"')
})

test('no blanket flag chooses, and each printed command takes its case', async () => {
  const box = sandbox()
  const { exit, summary } = await box.runText(book('', choose({}, remedy('disk'), remedy('lag'))), ['--confirm-all'])
  expect(exit).toBe(3)
  const [, lag] = summary.choices.filter(({ id }) => id === 'case')
  expect((await box.run(['resume', 'last', '--yes', '--choose', 'cause=dsik'])).stderr).toContain('disk, lag')
  expect((await box.run([...lag.command.split(' ').slice(1), '--yes'])).exit).toBe(0)
  expect(box.read('log')).toBe('lag\n')
})

test('a flag for a case that has been decided otherwise is refused, and going back decides again', async () => {
  const box = sandbox()
  const failing = (id: string) => remedy(id, FAILS, tag('Rollback', {}, log(`undo-${id}`)))
  await box.runText(book('', choose({}, failing('disk'), failing('lag'))), ['--choose', 'cause=disk'])
  const refused = await box.run(['resume', 'last', '--yes', '--rerun', '--choose', 'cause=lag'])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('add --from cause') })
  await box.run(['resume', 'last', '--yes', '--from', 'cause', '--choose', 'cause=lag'])
  await box.run(['abort', 'last', '--rollback', '--yes'])
  expect(box.read('log')).toBe('disk\nlag\nundo-lag\nundo-disk\n')
})

test('what the first remedy owes is still owed after another was chosen', async () => {
  const box = sandbox()
  const disk = way('disk', step({ id: 'stop', owes: 'start' }, log('stop'), FAILS), step('start', log('start')))
  await box.runText(book('', choose({}, disk, remedy('lag'))), ['--choose', 'cause=disk'])
  const { exit, summary } = await box.json(['resume', 'last', '--yes', '--from', 'cause', '--choose', 'cause=lag'])
  expect([exit, summary.owes.length]).toEqual([3, 1])
  expect((await box.run(['resume', 'last', '--yes', '--rerun'])).exit).toBe(0)
  expect(box.read('log')).toBe('stop\nlag\nstart\n')
})

test('each item of a batch, and each use of an include, has its own decision', async () => {
  const box = sandbox()
  const inner = tag('Choose', { id: 'inner' }, way('x', step('x', log('"$CAUSE-x"'))), way('y'))
  box.write('part.mdx', book('inputs:\n  CAUSE:', choose(ON, way('disk', inner), remedy('lag'))))
  const include = (id: string, value: string) => `<Include src="./part.mdx" id="${id}" CAUSE="${value}" />`
  const loop = tag('Each', { item: 'ONE', of: 'ALL', parallel: '2' }, include('each', '${ONE}'))
  const text = book('inputs:\n  ALL: { type: list, default: [lag, disk] }', loop, include('again', 'disk'))
  const { exit } = await box.runText(text, ['--choose', 'each/inner[disk]=x', '--choose', 'again/inner=y'])
  expect([exit, box.read('log')]).toEqual([0, 'disk-x\nlag\n'])
})

test('a reload adds the case that was missing, and one that leads round a failed gate is on record', async () => {
  const box = sandbox()
  const text = (...cases: string[]) => book('', found('echo lag'), choose(ON, remedy('disk'), ...cases))
  await box.runText(text())
  box.write('book.mdx', text(remedy('lag', FAILS)))
  expect((await box.json(['resume', 'last', '--yes', '--reload', '--rerun'])).steps['mend-lag']).toBe('failed')
  box.write('book.mdx', text(way('lag', '<End outcome="fine" />', step('mend-lag', log('lag'), FAILS))))
  const { summary, stderr } = await box.json(['resume', 'last', '--yes', '--reload', '--from', 'mend-lag'])
  expect(summary, stderr).toMatchObject({ standing: 'passed with caveats', edited: [{ step: 'mend-lag' }] })
})

test('the menu offers the cases', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', choose({}, remedy('disk'), remedy('lag'))))
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.choose('Take the case “It is lag”')
  expect([await person.exit, box.read('log')]).toEqual([0, 'lag\n'])
})

test('plan lists the steps under their cases, and check stops at the first <Choose>', async () => {
  const box = sandbox()
  const guarded = way('lag', step('gone', sh('false', 'verify')))
  box.write('a.mdx', book('', found('echo lag'), choose(ON, guarded, remedy('disk')), AFTER))
  expect((await box.run(['plan', 'a.mdx'])).stdout).toContain(
    '2 cases\n    It is lag [lag]: if CAUSE is "lag"\n      3. Step gone [gone]: 1 check\n    It is disk',
  )
  expect((await box.json(['check', 'a.mdx'])).steps).toEqual({ look: 'passed' })
  expect((await box.json(['check', 'a.mdx', '--step', 'gone'])).steps).toEqual({ gone: 'failed' })
})

test.each([
  [choose({}), 'Expected a <Case>'],
  [choose({}, remedy('a'), way('a')), 'has the case "a" already'],
  [choose({}, tag('Otherwise', {}), way('a')), 'to be the last case'],
  [choose({}, AFTER, way('a')), 'outside its cases'],
  [choose({}, log('stray'), way('a')), 'outside any step'],
  [choose({}, way('a', log('stray'))), 'outside any step'],
  [choose({ on: '$CAUSE' }, way('a')), 'the name of the variable'],
  [choose({}, tag('Case', { id: 'a', when: 'X' }), way('b')), 'nothing would take this one'],
  [choose({ on: 'SIZE' }, way('smal')), "SIZE's options"],
  [way('a', AFTER), 'directly in a <Choose>'],
  [step('a', log('a'), choose({}, way('a'))), 'found it inside'],
  [step('a', log('a'), '<End outcome="x" />'), 'found it inside'],
  [`${AFTER}\n\n<End />`, 'Expected an outcome'],
  [`${AFTER}\n\n<end outcome="x" />`, 'Expected <End>'],
  [tag('End', { outcome: 'x' }, log('never')), 'outside any step'],
])('a mistake is refused before anything runs: %#', (text, reason) => {
  const inputs = 'inputs:\n  SIZE: { type: choice, options: [small, big] }'
  const errors = parseRunbook(book(inputs, text), 'a.mdx').diagnostics.filter(({ severity }) => severity === 'error')
  expect(errors.map((each) => each.reason).join('\n')).toContain(reason)
})

test.each([
  ['a.md', '# Keys\n\nPress <End>, and give the <case> or <Case>.\n\n```sh\necho hi\n```\n'],
  ['a.mdx', '# Keys\n\n<Case>Some words.</Case> <end>More.</end>\n\n```sh\necho hi\n```\n'],
  ['a.mdx', book('', step('a', '<code>a</code> <kbd>b</kbd> <dd>c</dd>', sh('cat <<E\n<Choose>\n<Otherwise>\nE')))],
])('the same words in prose or in XML are no branches: %s', (file, text) => {
  const { plan, diagnostics } = parseRunbook(text, file)
  expect([plan.body.length, diagnostics.filter(({ severity }) => severity === 'error')]).toEqual([1, []])
})

test('a person’s choice stands for the target of the action that follows', async () => {
  const box = sandbox()
  const cases = [remedy('alive'), way('dead', step('wipe', log('"wipe $NODE"')))]
  await box.runText(book('inputs:\n  NODE: { default: n1 }', choose({}, ...cases)))
  await box.run(['resume', 'last', '--choose', 'cause=dead'])
  const refused = await box.run(['resume', 'last', '--yes', '--input', 'NODE=n2'])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('"cause" has already used NODE') })
  expect(box.read('log')).toBeUndefined()
})

test.each([
  [{}, ['cause[zz]=b', 'cause=a'], 'cause[zz]'],
  [{ on: 'ONE' }, ['cause[B]=a'], 'cause[B]'],
  [{}, ['cause=a', 'cause=b'], 'two cases'],
])(
  'a flag for an item that is not there, or for two cases, decides nothing: %j %j',
  async (attributes, flags, said) => {
    const box = sandbox()
    const loop = tag('Each', { item: 'ONE', of: 'ALL' }, choose(attributes, remedy('a'), remedy('b')))
    const text = book('inputs:\n  ALL: { type: list, default: [a, b] }', loop)
    const { exit, stderr } = await box.runText(
      text,
      flags.flatMap((flag) => ['--choose', flag]),
    )
    expect([exit === 0, box.read('log'), stderr]).toEqual([false, undefined, expect.stringContaining(said)])
  },
)

test('a remedy that acted and was then left is not called not taken', async () => {
  const box = sandbox()
  await box.runText(book('', choose({}, remedy('disk', FAILS), remedy('lag'))), ['--choose', 'cause=disk'])
  const { summary } = await box.json(['resume', 'last', '--yes', '--from', 'cause', '--choose', 'cause=lag'])
  expect(summary.steps[1]).toMatchObject({ status: 'skipped', standing: 'abandoned' })
  expect((await box.run(['report', 'last'])).stdout).toContain(
    'Acted, and was abandoned with nothing undone: [mend-disk]',
  )
})
