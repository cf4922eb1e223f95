import { expect, test } from 'vitest'
import { renamedSteps } from '../../src/plan/renaming.ts'
import { weakenedApproval, weakenedInRun } from '../../src/run/engine/kept-approvals.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'

const INPUTS = 'inputs:\n  GO: { type: boolean, default: true }\n  NO: { type: boolean, default: false }'
const HEAD = `${INPUTS}\n  ALL: { type: list, default: [a] }\n  FEW: { type: list, optional: true }`
const approve = (count = '1') => tag('Approve', { signers: './approvers', count }, 'It may go.')
const [OK, WIPE, LOOK] = [approve(), log('wipe'), sh('true', 'verify')]
const [ASK, ACT, BOTH] = [step('ask', OK), step('act', WIPE), step('ask', OK, WIPE)]
const each = (more: Record<string, string | true>, ...body: string[]) =>
  tag('Each', { item: 'N', of: 'ALL', ...more }, ...body)
const include = (more = '') => `<Include src="part.mdx" id="part" ${more} />`
const titled = (title: string, ...parts: string[]) => tag('Step', { title }, ...parts)

function planOf(blocks: string[], env = '') {
  const part = book('inputs:\n  ASKS: { type: boolean, default: true }', step({ id: 'ask', when: 'ASKS' }, OK))
  const read = (file: string) => (file.endsWith('part.mdx') ? part : 'one@example.test ssh-ed25519 AAAA\n'.repeat(2))
  const { plan, diagnostics } = parseRunbook(book(HEAD + env, ...blocks), '/book.mdx', read)
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
  return plan
}

function refusal(before: string[], after: string[]) {
  const [old, now] = [planOf(before), planOf(after)]
  return weakenedApproval(old, now, renamedSteps(old, now))
}

test.each([
  ['it moves behind its action', [BOTH], [step('ask', WIPE, OK)], 'ahead of'],
  ['it moves behind its edited action', [BOTH], [step('ask', log('other'), OK)], 'ahead of'],
  ['one of two moves behind', [step('ask', OK, OK, WIPE)], [step('ask', OK, WIPE, OK)], 'ahead of'],
  ['its action moves above it as a check', [BOTH], [step('ask', sh('echo wipe >> log', 'verify'), OK)], 'ahead of'],
  ['its action is copied to an earlier step', [BOTH], [ACT, BOTH], 'ahead of'],
  ['its action moves to an earlier step, edited', [BOTH], [step('new', log('other')), ASK], 'ahead of'],
  ['its step moves behind the one that acts', [ASK, ACT], [ACT, ASK], 'ahead of'],
  ['it moves to a later step', [BOTH, step('end', LOOK)], [step('ask', WIPE), step('end', OK)], 'keep it,'],
  ['it moves as its title is mended', [titled('Wip', OK, WIPE)], [titled('Wipe', WIPE, OK)], 'ahead of'],
  ['its count falls', [step('ask', approve('2'))], [ASK], 'no fewer'],
  ['its step gets a when', [ASK, ACT], [step({ id: 'ask', when: 'NO' }, OK), ACT], 'its when='],
  ['its loop gets a when', [each({}, ASK), ACT], [each({ when: 'NO' }, ASK), ACT], 'condition'],
  ['its loop’s when changes', [each({ when: 'GO' }, ASK), ACT], [each({ when: 'NO' }, ASK), ACT], 'condition'],
  ['it is wrapped in a loop with a when', [ASK, ACT], [each({ when: 'NO' }, ASK), ACT], 'condition'],
  [
    'it is wrapped in a loop that may be empty',
    [ASK, ACT],
    [each({ of: 'FEW', 'allow-empty': true }, ASK), ACT],
    'condition',
  ],
  ['it is taken out of its loop', [each({}, ASK, ACT)], [ASK, each({}, ACT)], 'each item'],
  ['its include gets a when', [include(), ACT], [include('when="NO"'), ACT], 'condition'],
  ['its include gives its when another value', [include(), ACT], [include('ASKS="false"'), ACT], 'condition'],
  [
    'a loop’s item takes the name that its when reads',
    [step({ id: 'ask', when: 'ZONE == a' }, OK), ACT],
    [each({ item: 'ZONE' }, step({ id: 'ask', when: 'ZONE == a' }, OK)), ACT],
    'condition',
  ],
  ['it is wrapped in an include', [ASK, ACT], [include(), ACT], 'keep it,'],
  [
    'its action leaves their loop',
    [each({ when: 'NO' }, ASK, ACT)],
    [each({ when: 'NO' }, ASK), ACT],
    'same conditions',
  ],
  [
    'its action leaves their step',
    [step({ id: 'ask', when: 'NO' }, OK, WIPE)],
    [step({ id: 'ask', when: 'NO' }, OK), step('new', log('other'))],
    'same conditions',
  ],
])('a reload is refused for an approval where %s', (_, before, after, words) => {
  expect(refusal(before, after)).toContain(words)
})

test.each([
  ['its action is mended', [BOTH], [step('ask', OK, log('other'))]],
  ['a check is put above it', [BOTH], [step('ask', LOOK, OK, WIPE)]],
  ['a new step acts before it', [BOTH], [step('fix', log('fix')), BOTH]],
  ['it moves up', [step('ask', WIPE, OK)], [BOTH]],
  ['its count rises', [BOTH], [step('ask', approve('2'), WIPE)]],
  ['its title is mended', [titled('Wip', OK, WIPE)], [titled('Wipe', OK, WIPE)]],
  ['it is wrapped in a loop with its action', [BOTH], [each({}, BOTH)]],
  ['its include loses its when', [include('when="GO"'), ACT], [include(), ACT]],
  ['a step is put before its loop', [each({ when: 'GO' }, BOTH)], [step('look', LOOK), each({ when: 'GO' }, BOTH)]],
])('a reload is not refused for an approval where %s', (_, before, after) => {
  expect(refusal(before, after)).toBeUndefined()
})

test('a reload is refused where env gives another value to the when of an approval', () => {
  const plan = (zone: string) => planOf([step({ id: 'ask', when: 'ZONE == a' }, OK), ACT], `\nenv:\n  ZONE: ${zone}`)
  expect(weakenedApproval(plan('a'), plan('b'), {})).toContain('condition')
})

/** The refusal of the last text, in a run that has taken each of the others. */
function refusalAfter(...texts: string[][]) {
  const [first, ...later] = texts.map((text) => planOf(text))
  const journal = [{ type: 'created', plan: first }] as Extract<RunEvent, { plan: unknown }>[]
  for (const plan of later) {
    const renamed = renamedSteps(journal.at(-1)!.plan, plan)
    const refused = weakenedInRun(journal, plan, renamed)
    if (plan === later.at(-1)) return refused
    expect(refused).toBeUndefined()
    journal.push({ type: 'reloaded', plan, renamed } as never)
  }
}

test.each([
  ['taken out, and put back above it', [[ASK, ACT], [ASK], [ACT, ASK]]],
  ['made a check, and put back above it', [[BOTH], [ASK, step('act', LOOK)], [ACT, ASK]]],
  ['added by a reload, taken out, and put back above it', [[ASK], [ASK, ACT], [ASK], [ACT, ASK]]],
  [
    'moved while the title is mended twice',
    [[titled('Wipe a nod', OK, WIPE)], [titled('Wipe a node', OK)], [ACT, titled('Wipe a node now', OK)]],
  ],
])('a later reload is refused where an approval’s action is %s', (_, texts) => {
  expect(refusalAfter(...texts)).toMatch(/ahead of the actions.*earlier text/)
})

test('an approval is followed through each mended title, also back to the first', () => {
  const titles = ['Wipe a nod', 'Wipe a node', 'Wipe the node', 'Wipe a nod', 'Wipe that node']
  expect(refusalAfter(...titles.map((title) => [titled(title, OK, WIPE)]))).toBeUndefined()
})

const ASKS_IF = step({ id: 'ask', when: 'GO' }, OK)
const setting = (code: string, flags = 'verify') => step('set', sh(code, flags))
const first = (code: string) => step('first', sh(code, 'verify'))

test.each([
  ['assigns it', [ASKS_IF], [setting('GO=false'), ASKS_IF]],
  ['unsets it', [ASKS_IF], [setting('unset GO'), ASKS_IF]],
  ['captures it', [ASKS_IF], [setting('echo false', 'verify capture=GO'), ASKS_IF]],
  ['sets it in zx', [ASKS_IF], [step('set', fence('zx', "process.env.GO = 'false'")), ASKS_IF]],
  ['sources a file', [ASKS_IF], [setting('. ./values'), ASKS_IF]],
  ['exports what a file has', [ASKS_IF], [setting('export $(cat values)'), ASKS_IF]],
  ['is mended to set it', [setting('true'), ASKS_IF], [setting('true; GO=false'), ASKS_IF]],
  ['sets it otherwise', [setting('GO=true'), ASKS_IF], [setting('GO=false'), ASKS_IF]],
  ['no longer sets it', [setting('GO=true'), ASKS_IF], [ASKS_IF]],
  [
    'is skipped now',
    [setting('GO=true'), ASKS_IF],
    [step({ id: 'set', when: 'NO' }, sh('GO=true', 'verify')), ASKS_IF],
  ],
  ['sets what it is made from', [setting('GO=$NO'), ASKS_IF], [first('NO=false'), setting('GO=$NO'), ASKS_IF]],
  [
    'calls a function that sets it',
    [first('off() { GO=false; }'), ASKS_IF],
    [first('off() { GO=false; }'), setting('off'), ASKS_IF],
  ],
  ['sets it for the loop', [each({ when: 'GO' }, ASK)], [setting('GO=false'), each({ when: 'GO' }, ASK)]],
  ['sets it for the include', [include('when="GO"')], [setting('GO=false'), include('when="GO"')]],
  ['sets what the include is given', [include('ASKS="${GO}"')], [setting('GO=false'), include('ASKS="${GO}"')]],
  [
    'empties the list of the loop',
    [each({ of: 'FEW', 'allow-empty': true }, ASK)],
    [setting('FEW='), each({ of: 'FEW', 'allow-empty': true }, ASK)],
  ],
])('a reload is refused where an approval has a condition, and a cell above it %s', (_, before, after) => {
  expect(refusal([...before, ACT], [...after, ACT])).toMatch(/nothing above it that may set (GO|ASKS|FEW),/)
})

test.each([
  ['only reads the name', [ASKS_IF], [setting('echo "$GO" ./source'), ASKS_IF]],
  ['sets another name', [setting('GO=true'), ASKS_IF], [first('export GONE=$(date)'), setting('GO=true'), ASKS_IF]],
  ['sets it below the approval', [ASKS_IF], [ASKS_IF, setting('GO=false')]],
  ['sources a file above an approval with no condition', [ASK], [setting('. ./values'), ASK]],
  ['that sets it gets a time limit', [setting('GO=true'), ASKS_IF], [setting('GO=true', 'verify timeout=5s'), ASKS_IF]],
])('a reload is not refused where a cell %s', (_, before, after) => {
  expect(refusal([...before, ACT], [...after, ACT])).toBeUndefined()
})

test('a reload is refused where it makes an input of a name that the when of an approval reads', () => {
  const plan = (more = '') => planOf([step({ id: 'ask', when: 'ZONE == a' }, OK), ACT], more)
  expect(weakenedApproval(plan(), plan('\n  ZONE: { default: b }'), {})).toContain('may set ZONE')
})
