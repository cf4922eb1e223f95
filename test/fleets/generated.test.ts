// Generated operators take any choice in generated rolls, while cells fail, go unknown and lose their runner.
// The rules are restated over the raw events, without the code under test.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { choicesOf } from '../../src/choices/choices.ts'
import { itemsLeftIn } from '../../src/report/items-left.ts'
import { summarise } from '../../src/report/summary.ts'
import { fold } from '../../src/run/fold/fold.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import { World } from '../run/world.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { runsOf, SCALED } from '../support/seed.ts'

const ITEMS = 'abcdef'
const BATCHES = {
  1: 'a b c d e f',
  2: 'ab cd ef',
  '1, 2': 'a bc de f',
  '1, 2, 50%': 'a bc def',
  '34%, 100%': 'ab cdef',
}
const TOLERANCES = { 0: 0, 1: 1, '34%': 2, '100%': 5 }
const [ACT, LOOK] = [sh('act'), sh('look', 'verify')]
/** The steps in the order of the text. The first three are in one loop, and `later` is in another. */
const ORDER = ['drain', 'restart', 'enable', 'later', 'last']

const shapes = fc.record({
  parallel: fc.constantFrom(...Object.keys(BATCHES)),
  tolerate: fc.constantFrom(...Object.keys(TOLERANCES)),
  restart: fc.constantFrom([ACT], [ACT, LOOK], [LOOK, ACT, ACT], [ACT, tag('Confirm', {}, 'Look.'), ACT, LOOK]),
  hasOuter: fc.boolean(),
  hasInner: fc.boolean(),
  owes: fc.boolean(),
})
type Shape = typeof shapes extends fc.Arbitrary<infer Value> ? Value : never

function textOf({ parallel, tolerate, restart, hasOuter, hasInner, owes }: Shape) {
  const rollback = tag('Rollback', {}, ACT)
  return book(
    'inputs:\n  L: { type: list }',
    hasOuter ? tag('Guard', { id: 'outer' }, LOOK, LOOK) : '',
    tag(
      'Each',
      { item: 'N', of: 'L', parallel, tolerate },
      step({ id: 'drain', ...(owes && { owes: 'enable' }) }, ACT, rollback),
      hasInner ? tag('Guard', { id: 'inner' }, LOOK) : '',
      step('restart', ...restart, rollback),
      step('enable', ACT),
    ),
    tag('Each', { item: 'M', of: 'L', parallel: '6' }, step('later', ACT)),
    step('last', ACT),
  )
}

const partsOf = (key: string) => /^(\w+)(?:\[(\w)\])?(\[owed)?/.exec(key)!.slice(1) as [string, string?, string?]

function watch(world: World, shape: Shape, seen: Record<string, number>) {
  const batches = BATCHES[shape.parallel].split(' ')
  const batchOf = (item = '') => batches.findIndex((batch) => batch.includes(item))
  const turnOf = (key: string) => {
    const [id, item] = partsOf(key)
    const index = ORDER.indexOf(id)
    return index < 3 ? batchOf(item) * 3 + index : 100 + index
  }
  const starts = []
  const running = new Set<number>()
  /** For each step, the cells of guards that have passed since it last did anything else. */
  const proven = new Map<string, Set<string>>()
  const accepted = new Map<string, Set<string>>()
  const failedGuard = new Map<string, string>()
  const lastOutcome = new Map<string, string>()
  const dropped = new Map<string, number>()
  const undone = new Map<string, number>()
  const add = (sets: typeof proven, key: string, cell: string) =>
    sets.set(key, new Set([...(sets.get(key) ?? []), cell]))
  const keysUnder = ({ beside, guard }) =>
    guard === 'inner' ? [beside] : currentSteps(world.state).map(({ key }) => key)

  world.onEvent = (event) => {
    if (event.type === 'runner-started') {
      proven.clear()
      running.clear()
    }
    if (event.type === 'step-paused' || event.type === 'rerun') proven.delete(event.slot)
    if (event.type === 'overridden' && failedGuard.has(event.slot))
      add(accepted, event.slot, failedGuard.get(event.slot)!)
    if (event.type === 'reopened')
      for (const turns of [dropped, undone])
        for (const [item, turn] of turns) if (turn >= turnOf(event.slot)) turns.delete(item)
    if (event.type === 'dropped') {
      const [id, item] = partsOf(event.slot)
      if (!event.by) {
        seen.tolerated++
        const isOfCanary =
          shape.parallel.includes(',') &&
          batches.slice(0, batchOf(item)).every((batch) => [...batch].every((each) => dropped.has(each)))
        expect([id, isOfCanary, lastOutcome.get(event.slot)]).toEqual([
          expect.not.stringMatching(/^la/),
          false,
          'failed',
        ])
        expect(dropped.size).toBeLessThan(TOLERANCES[shape.tolerate])
      }
      dropped.set(item!, turnOf(event.slot))
    }
    if (event.type === 'cell-ended') {
      const start = starts[event.attempt]
      running.delete(event.attempt)
      for (const key of start.guard ? keysUnder(start) : []) {
        if (event.outcome === 'passed') add(proven, key, `${start.guard}${start.part}`)
        else {
          proven.delete(key)
          failedGuard.set(key, `${start.guard}${start.part}`)
          if (key === start.beside) lastOutcome.set(key, 'guard')
        }
      }
      if (start.slot) lastOutcome.set(start.slot, event.outcome)
    }
    if (event.type !== 'cell-started' && event.type !== 'aside-started') return
    const others = [...running].map((id) => starts[id])
    starts[event.attempt] = event
    running.add(event.attempt)
    if (event.type === 'aside-started') {
      if (event.guard === 'outer') expect(others.filter(({ guard }) => guard === 'outer')).toEqual([])
      if (!event.items) return
      seen.undone++
      const item = partsOf(event.beside)[1]!
      expect(event.items.map(({ value }) => value)).toEqual([item])
      if (!world.state.acts.find(({ id }) => id === event.act)!.isReplaced)
        undone.set(item, Math.min(undone.get(item) ?? Infinity, turnOf(event.beside)))
      return
    }
    const [id, item, isRepayment] = partsOf(event.slot)
    const passed = [...(proven.get(event.slot) ?? []), ...(accepted.get(event.slot) ?? [])]
    proven.delete(event.slot)
    failedGuard.delete(event.slot)
    if (isRepayment) return void seen.repaid++
    expect(item !== undefined && (dropped.has(item) || undone.has(item)), `${event.slot} was set aside`).toBe(false)
    for (const other of others) expect(turnOf(other.slot ?? other.beside)).toBe(turnOf(event.slot))
    if (world.state.stepRuns.get(event.slot)!.step.parts[event.part].verify) return
    accepted.delete(event.slot)
    if (id === 'enable' && shape.owes) return
    const isInner = shape.hasInner && (id === 'restart' || id === 'enable')
    const needed = [...(shape.hasOuter ? ['outer0', 'outer1'] : []), ...(isInner ? ['inner0'] : [])]
    expect(passed, event.slot).toEqual(expect.arrayContaining(needed))
    seen.guarded += needed.length
  }
  return dropped
}

test('no item acts outside its batch, past a guard, or after it was set aside', SCALED, async () => {
  const seen = { tolerated: 0, undone: 0, repaid: 0, guarded: 0, finishedWithout: 0 }
  const picks = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(39)), { minLength: 200, maxLength: 300 })
  await fc.assert(
    fc.asyncProperty(shapes, picks, async (shape, picks) => {
      const world = new World(textOf(shape), { L: [...ITEMS].join('\n') })
      const dropped = watch(world, shape, seen)
      for (const [pick, aim, luck] of picks) {
        const { state, controller } = world
        const current = currentSteps(state)
        if (controller.isBusy) {
          await (luck ? world.end(luck > 5 ? 'passed' : luck > 1 ? 'failed' : 'unknown', aim) : world.crash())
          continue
        }
        const all = choicesOf(state, false, current[luck > 9 ? 0 : aim % current.length])
        const choices = all.filter(
          ({ id, about, request }) => request && about !== 'ending' && id !== 'reload' && (id !== 'from' || luck < 4),
        )
        if (!choices.length) continue
        const { id, request, needs, steps = [] } = choices[pick % choices.length]!
        const filled = { reason: 'why', key: steps[aim % steps.length]?.stepRun.key, inputs: {} }
        expect([id, await world.request({ ...request, ...(needs && { [needs]: filled[needs] }) })]).toEqual([
          id,
          undefined,
        ])
        expect(state.isAborting).toBe(false)
      }
      const summary = summarise(world.state)
      expect(summarise(fold(world.events))).toEqual(summary)
      expect(summary.dropped.map(({ item }) => item).toSorted()).toEqual([...dropped.keys()].toSorted())
      if (summary.status !== 'passed') return
      expect(
        itemsLeftIn(world.state)
          .map(({ item }) => item)
          .toSorted(),
      ).toEqual([...dropped.keys()].toSorted())
      if (!dropped.size) return
      seen.finishedWithout++
      expect(summary.standing).toBe('passed with caveats')
    }),
    // Shrinking hundreds of picks would take minutes.
    { ...runsOf(100), endOnFailure: true },
  )
  // The property would hold, emptily, of runs that never came to these.
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(10)
})
