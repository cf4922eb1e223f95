import { expect, test } from 'vitest'
import { lookupFor } from '../../src/run/state/lookup.ts'
import { summarise } from '../../src/report/summary.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { World } from './world.ts'

const [act, check] = [sh('act'), sh('look', 'verify')]
const statuses = (world: World) =>
  summarise(world.state)
    .steps.map(({ key, status }) => `${key}=${status}`)
    .join(' ')
const parts = (world: World) => world.state.attempts.map(({ key, part }) => `${key}.${part}`).join(' ')
async function end(world: World, ...outcomes: ('passed' | 'failed')[]) {
  for (const outcome of outcomes) await world.end(outcome)
}

test('a locked step is refused, and the refusal names what it waits for', async () => {
  const world = new World(book('', step('a', act), step('b', act)))
  for (const type of ['run', 'rerun', 'recheck', 'override', 'attest', 'from']) {
    expect(await world.ask(type, 'b', { reason: 'x', part: 0 })).toBe('Step "b" is locked: it waits for step "a".')
  }
  expect(world.state.attempts).toEqual([])
})

test('a second click on "run again" from a page that has not seen the first does nothing', async () => {
  const world = new World(book('', step('a', act)))
  await world.ask('run', 'a')
  await end(world, 'failed')
  const { seen } = world.state
  await world.ask('rerun', 'a')
  await end(world, 'failed')
  expect(await world.ask('rerun', 'a', { seen })).toMatch(/moved on/)
  expect(parts(world)).toBe('a.0 a.0')
})

test('one step at a time stops at the next, even when an answer or an override settles it', async () => {
  const world = new World(book('', step('a', act), step('b', tag('Confirm', {}, 'Look.')), step('c', act)))
  await world.ask('run', 'a', { pace: 'step' })
  await end(world, 'failed')
  await world.ask('override', 'a', { pace: 'step', reason: 'fine' })
  expect(world.state.stepRuns.get('b')!.phase).toBe('idle')
  await world.ask('run', 'b')
  await world.request({ type: 'attest', key: 'b', part: 0, seen: world.state.seen })
  expect(statuses(world)).toBe('a=overridden b=attested c=waiting')
})

test('after an override the other preconditions run again, and the accepted one does not', async () => {
  const world = new World(book('', step('a', check, check, act)))
  await world.ask('run', 'a')
  await end(world, 'passed', 'failed')
  await world.ask('override', 'a', { reason: 'known' })
  await end(world, 'passed', 'passed')
  expect(parts(world)).toBe('a.0 a.1 a.0 a.2')
  expect(statuses(world)).toBe('a=overridden')
})

test('typing the text is a pause, so only the checks since the last action run again', async () => {
  const world = new World(book('', step({ id: 'a', confirm: 'prod' }, check, act, check, act)))
  await world.ask('run', 'a')
  await end(world, 'passed')
  expect(await world.ask('type', 'a', { text: 'Prod' })).toMatch(/not the text/)
  await world.request({ type: 'type', key: 'a', text: 'prod', seen: world.state.seen })
  await end(world, 'passed', 'passed', 'passed', 'passed')
  expect(parts(world)).toBe('a.0 a.0 a.1 a.2 a.3')
})

test.each([
  ['passed', ['passed', 'failed']],
  ['overridden', ['failed']],
] as const)('a recheck ends %s after outcomes %j', async (status, outcomes) => {
  const world = new World(book('', step('a', act, check)))
  await world.ask('run', 'a')
  await end(world, ...outcomes)
  await world.ask('recheck', 'a')
  await end(world, 'passed')
  expect(statuses(world)).toBe(`a=${status}`)
  expect(parts(world).match(/a\.0/g)).toHaveLength(1)
})

test('a step that failed on a value has no cell to override or recheck', async () => {
  const world = new World(book('', step({ id: 'a', when: 'NOWHERE' }, check)))
  expect(summarise(world.state).steps[0]).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('NOWHERE'),
  })
  expect(await world.ask('override', 'a', { reason: 'x' })).toMatch(/none to accept/)
  expect(await world.ask('recheck', 'a')).toMatch(/never started/)
})

test('going back into a loop repeats that pass and the later ones, and keeps each baseline', async () => {
  const visit = [step('base', sh('look', 'verify capture=BASE keep')), step('go', act)]
  const world = new World(book('inputs:\n  L: { type: list }', tag('Each', { item: 'I', of: 'L' }, ...visit)), {
    L: 'x\ny\ny',
  })
  await world.ask('run', 'base[x]')
  await end(world, 'passed', 'passed', 'passed', 'passed', 'passed', 'failed')
  await world.ask('from', 'base[y]')
  expect(statuses(world)).toBe(
    'base[x]=passed go[x]=passed base[y]=waiting go[y]=locked base[y#2]=locked go[y#2]=locked',
  )
  await world.ask('run', 'base[y]')
  expect(parts(world).split(' ').at(-1)).toBe('go[y].0')
  expect(lookupFor(world.state, world.state.stepRuns.get('go[y]')!)('BASE')).toBe('from 3')
})

test('an input that has been used changes only by going back to its first user', async () => {
  const text = book(
    'inputs:\n  A: {}\n  B: {}\n  IMPLICIT: {}',
    step('a', sh('echo "$A"')),
    step('b', sh('echo "$A"')),
    step('c', sh('echo "$B"')),
  )
  const world = new World(text, { A: '1', B: '1', IMPLICIT: '1' })
  await world.ask('run', 'a')
  await end(world, 'passed', 'failed')
  expect(await world.request({ type: 'inputs', inputs: { B: '2' } })).toBeUndefined()
  expect(await world.request({ type: 'inputs', inputs: { A: '2' } })).toMatch(/"a" has already used A/)
  expect(await world.request({ type: 'inputs', inputs: { IMPLICIT: '2' } })).toMatch(/"a" has already used IMPLICIT/)
  expect(await world.ask('from', 'b', { inputs: { A: '2' } })).toMatch(/"a" has already used A/)
  expect(await world.ask('from', 'a', { inputs: { A: '2' } })).toBeUndefined()
  expect(Object.fromEntries(world.state.inputs)).toEqual({ A: '2', B: '2', IMPLICIT: '1' })
})

test('only a step of plain Markdown can be skipped, and only before it has run', async () => {
  expect(await new World(book('', step('a', act))).ask('skip', 'a')).toMatch(/^Only a step of plain Markdown/)
  const world = new World(book('', act, act))
  expect(await world.ask('skip', 'test-2')).toMatch(/is locked/)
  await world.ask('skip', 'test')
  await world.ask('run', 'test-2')
  await end(world, 'failed')
  expect(await world.ask('skip', 'test-2')).toMatch(/cannot be called skipped/)
  expect(statuses(world)).toBe('test=skipped test-2=failed')
})

test('where running a step again skips it, the next step is not started in its place', async () => {
  const world = new World(book('inputs:\n  ON: {}', step({ id: 'a', when: 'ON' }, act), step('b', act)), { ON: 'no' })
  await world.request({ type: 'inputs', inputs: { ON: 'false' } })
  await world.ask('rerun', 'a', { pace: 'step' })
  expect([statuses(world), parts(world)]).toEqual(['a=skipped b=waiting', ''])
})
