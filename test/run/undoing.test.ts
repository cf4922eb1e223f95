// Generated runbooks and operators: whatever has acted can be undone once, with its own values, and no debt is lost.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { actsInDebt } from '../../src/run/actions/debts.ts'
import { currentSteps, isFinished, itemsAround, stepRunsOf } from '../../src/run/progress/status.ts'
import { openRollbacks, undoingsOf } from '../../src/run/progress/undoing.ts'
import { lookupFor, lookupIn } from '../../src/run/state/lookup.ts'
import type { StepRun } from '../../src/run/state/state.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { World } from './world.ts'

const block = fc.record({
  kind: fc.constantFrom('plain', 'aimed', 'aimed', 'owing', 'owing', 'irreversible'),
  hasRollback: fc.boolean(),
  isLoop: fc.boolean(),
})
const move = fc.record({
  what: fc.constantFrom(
    ...Array(8).fill('passed'),
    ...['failed', 'crash', 'run', 'run', 'run', 'rerun', 'rerun', 'recheck', 'override', 'from', 'change'],
  ),
  aim: fc.nat(),
  target: fc.constantFrom('a', 'b', 'c'),
})

function textOf(blocks: { kind: string; hasRollback: boolean; isLoop: boolean }[]) {
  const written = blocks.map(({ kind, hasRollback, isLoop }, index) => {
    const id = `${kind}${index}`
    const aim = kind === 'plain' ? '' : '$TARGET'
    const attributes = { owing: { owes: `pay${index}` }, irreversible: { irreversible: true as const } }[kind]
    const rollback = hasRollback ? [tag('Rollback', {}, sh(`echo undo ${aim}`))] : []
    const steps = [step({ id, ...attributes }, sh(`echo act ${aim}`), sh('echo look', 'verify'), ...rollback)]
    if (kind === 'owing')
      steps.push(step(`between${index}`, sh('echo look', 'verify')), step(`pay${index}`, sh('echo pay $TARGET')))
    return isLoop ? tag('Each', { item: 'ITEM', of: 'LIST' }, ...steps) : steps.join('\n\n')
  })
  const [first, last] = [step('first', sh('echo look $TARGET', 'verify')), step('last', tag('Confirm', {}, 'Done.'))]
  return book('inputs:\n  TARGET: {}\n  LIST: { type: list }', first, ...written, last)
}

/** What has been done and what is owed, kept from the raw events and without the code under test. */
function keepAccounts(world: World) {
  const [done, owed] = [new Set<string>(), new Set<string>()]
  const undone: string[] = []
  const paying = new Map<StepRun, string>()
  const nameOf = (stepRun: StepRun, target: string | undefined) =>
    [stepRun.step.id, ...itemsAround(stepRun), stepRun.step.id.startsWith('plain') ? '' : target].join(' ')
  const collectPayments = () => {
    for (const [stepRun, debt] of paying) {
      if (stepRun.phase === 'passed' || stepRun.phase === 'overridden') void (owed.delete(debt), paying.delete(stepRun))
    }
  }
  world.onEvent = (event) => {
    collectPayments()
    const { state } = world
    const stepRun = 'slot' in event ? state.stepRuns.get(event.slot)! : undefined
    if (!stepRun) return
    // Only the pass that pays an old debt has other values than the inputs as they are.
    const target = stepRun.scope.debt ? lookupFor(state, stepRun)('TARGET') : state.inputs.get('TARGET')!
    const name = nameOf(stepRun, target)
    if (stepRun.step.id.startsWith('pay')) paying.set(stepRun, name.replace('pay', 'owing'))
    const part = event.type === 'cell-started' ? stepRun.step.parts[event.part] : undefined
    if (part?.kind !== 'cell' || part.verify) return
    done.delete(name)
    done.add(name)
    if (stepRun.step.owes) owed.add(name)
  }
  return { done, owed, undone, nameOf, collectPayments }
}

test(
  'each action is offered for undoing once with its own values, and each debt stands until it is paid',
  SCALED,
  async () => {
    const seen = { twoTargets: 0, oldDebts: 0, rollbacks: 0, held: 0 }
    const [blocks, moves] = [
      fc.array(block, { minLength: 1, maxLength: 3 }),
      fc.array(move, { minLength: 40, maxLength: 120 }),
    ]
    await fc.assert(
      fc.asyncProperty(blocks, moves, async (blocks, moves) => {
        const world = new World(textOf(blocks), { TARGET: 'a', LIST: 'x\ny' })
        const { done, owed, undone, nameOf, collectPayments } = keepAccounts(world)
        const nameOfAct = ({ stepRun }: { stepRun: StepRun }) =>
          nameOf(stepRun, lookupFor(world.state, stepRun)('TARGET'))
        for (const { what, aim, target } of moves) {
          const stepRuns = stepRunsOf(world.state)
          const [current] = currentSteps(world.state)
          const back = { pastIrreversible: aim % 2 ? 'needed' : undefined }
          if (what === 'crash') world.crash()
          else if (what === 'passed' || what === 'failed') await world.end(what)
          else if (what === 'change') await world.ask('from', 'first', { inputs: { TARGET: target }, ...back })
          else if (what === 'from') await world.ask('from', stepRuns[aim % stepRuns.length]!.key, back)
          else if (current?.question?.kind === 'attest' && aim % 2) await world.ask('attest', current.key, { part: 0 })
          else if (current) await world.ask(what, current.key, { reason: 'why' })

          collectPayments()
          expect(actsInDebt(world.state).map(nameOfAct).sort()).toEqual([...owed].sort())
          if (isFinished(world.state)) return void expect([...owed]).toEqual([])
        }

        while (world.inFlight.length) await world.end('failed')
        const undoings = undoingsOf(world.state)
        const ofRunbook = undoings.filter(({ act }) => !act.stepRun.step.id.startsWith('pay'))
        const expected = [...done].filter((name) => !name.startsWith('pay')).reverse()
        expect(ofRunbook.map(({ act }) => nameOfAct(act))).toEqual(expected)
        const offers = openRollbacks(world.state)
        for (const { act, pointOfNoReturn } of offers) {
          const refusal = await world.ask('rollback', act.stepRun.key, { act: act.id })
          expect(refusal !== undefined).toBe(pointOfNoReturn !== undefined)
          if (refusal) await world.ask('rollback', act.stepRun.key, { act: act.id, pastIrreversible: 'needed' })
          const { values, inputs } = world.state.attempts.at(-1)!
          undone.push(nameOf(act.stepRun, lookupIn(values, inputs)('TARGET')))
          await world.end('passed')
          expect(await world.ask('rollback', act.stepRun.key, { act: act.id })).toMatch(/rolled back already/)
          seen.held += Number(refusal !== undefined)
        }
        expect(undone).toEqual(expected.filter((name) => blocks[Number(/\d/.exec(name))]!.hasRollback))
        seen.rollbacks += offers.length
        seen.twoTargets += Number(new Set(undoings.map(({ act }) => act.stepRun.key)).size < undoings.length)
        seen.oldDebts += Number([...owed].some((name) => !name.endsWith(world.state.inputs.get('TARGET')!)))
      }),
      runsOf(200),
    )
    // The property would hold, emptily, of runs that never came to these.
    for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(2)
  },
)
