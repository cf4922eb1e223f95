// Generated trees of cases, loops and endings, under an operator who takes any choice that is on offer.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { choicesOf } from '../../src/choices/choices.ts'
import { summarise } from '../../src/report/summary.ts'
import { fold } from '../../src/run/fold/fold.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import { World } from '../run/world.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { runsOf, SCALED } from '../support/seed.ts'

type Shape =
  | { kind: 'step'; owes: boolean }
  | { kind: 'end'; isUnresolved: boolean }
  | { kind: 'loop'; width: number; body: Shape[] }
  | { kind: 'choose'; on: string; hasOtherwise: boolean; cases: Shape[][] }

const ITEMS = ['a', 'b', 'c']
const INPUTS = { LIST: ITEMS.join('\n'), IS_A: 'a', IS_B: 'b', TYPO: 'aa' }

const { body } = fc.letrec<{ body: Shape[]; inCase: Shape[]; node: Shape }>((tie) => ({
  body: fc.array(tie('node'), { minLength: 1, maxLength: 3 }),
  inCase: fc
    .tuple(fc.array(tie('node'), { maxLength: 2 }), fc.nat(7))
    .map(([nodes, luck]) => (luck < 2 ? [...nodes, { kind: 'end', isUnresolved: luck === 0 }] : nodes)),
  node: fc.oneof(
    { maxDepth: 2 },
    fc.record({ kind: fc.constant('step'), owes: fc.constantFrom(false, false, false, true) }),
    fc.record({ kind: fc.constant('loop'), width: fc.constantFrom(1, 2), body: tie('body') }),
    {
      weight: 2,
      arbitrary: fc.record({
        kind: fc.constant('choose'),
        on: fc.constantFrom('', '', 'IS_A', 'IS_B', 'TYPO', 'ITEM', 'ITEM'),
        hasOtherwise: fc.boolean(),
        cases: fc.tuple(tie('inCase'), tie('inCase'), tie('inCase')),
      }),
    },
  ),
}))

/** One pass of one step, with the cases that have to be taken for it, as the shape says and not the product. */
interface Planned {
  key: string
  shape: Shape
  needs: [choose: string, id: string][]
  /** Each loop around it, outermost first, with its item and the number of its batch. */
  passes: [loop: string, item: string, batch: number][]
  /** The case that the values give. */
  given?: string
}

/** After a good ending, only the other items of its batch go on. */
function goesOnAfter(end: Planned, { passes }: Planned) {
  const depth = end.passes.findIndex((pass, at) => String(pass) !== String(passes[at]))
  const [[loop, , batch] = [], [otherLoop, , otherBatch] = []] = [end.passes[depth], passes[depth]]
  return !end.shape.isUnresolved && loop !== undefined && loop === otherLoop && batch === otherBatch
}

function write(shapes: Shape[]) {
  let count = 0
  const ids = new Map<Shape, string>()
  const textOf = (shape: Shape, item: string): string => {
    const id = `s${++count}`
    ids.set(shape, id)
    if (shape.kind === 'end') return tag('End', { id, outcome: id, ...(shape.isUnresolved && { unresolved: true }) })
    if (shape.kind === 'step') return step({ id, ...(shape.owes && { owes: 'last' }) }, sh('act'), sh('look', 'verify'))
    if (shape.kind === 'loop') {
      const attributes = { item: `ITEM${count}`, of: 'LIST', parallel: String(shape.width) }
      return tag(
        'Each',
        attributes,
        step(id, sh('look', 'verify')),
        ...shape.body.map((each) => textOf(each, attributes.item)),
      )
    }
    const cases = shape.cases.slice(0, shape.hasOtherwise ? 3 : 2).map((inner, index) => {
      const texts = inner.map((each) => textOf(each, item))
      return index < 2 ? tag('Case', { id: ITEMS[index]! }, ...texts) : tag('Otherwise', {}, ...texts)
    })
    return tag('Choose', { id, ...(shape.on && { on: shape.on === 'ITEM' ? item : shape.on }) }, ...cases)
  }
  const text = book(
    'inputs:\n  LIST: { type: list }\n  IS_A:\n  IS_B:\n  TYPO:',
    ...shapes.map((shape) => textOf(shape, 'IS_A')),
    step('last', sh('act')),
  )
  const unroll = (shape: Shape, passes: Planned['passes'], needs: Planned['needs']): Planned[] => {
    const id = ids.get(shape)!
    const keyIn = (around: Planned['passes']) => id + around.map(([, item]) => `[${item}]`).join('')
    const key = keyIn(passes)
    if (shape.kind === 'loop')
      return ITEMS.flatMap((item, index) => {
        const inner: Planned['passes'] = [...passes, [id, item, Math.floor(index / shape.width)]]
        const first: Planned = { key: keyIn(inner), shape: { kind: 'step', owes: false }, needs, passes: inner }
        return [first, ...shape.body.flatMap((each) => unroll(each, inner, needs))]
      })
    if (shape.kind !== 'choose') return [{ key, shape, needs, passes }]
    const value = shape.on === 'ITEM' ? (passes.at(-1)?.[1] ?? 'a') : INPUTS[shape.on]
    const given = value === 'a' || value === 'b' ? value : shape.hasOtherwise ? 'otherwise' : undefined
    const inside = shape.cases
      .slice(0, shape.hasOtherwise ? 3 : 2)
      .flatMap((inner, index) =>
        inner.flatMap((each) => unroll(each, passes, [...needs, [key, ['a', 'b', 'otherwise'][index]!]])),
      )
    return [{ key, shape, needs, passes, given }, ...inside]
  }
  return {
    text,
    planned: new Map(shapes.flatMap((shape) => unroll(shape, [], [])).map((each) => [each.key, each])),
  }
}

test(
  'a step runs only in a case that was taken, none of those is left out, and an ending forgets no debt',
  SCALED,
  async () => {
    const counts = { inCases: 0, decidedAgain: 0, ended: 0, whole: 0, owing: 0 }
    const picks = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(23)), { minLength: 150, maxLength: 200 })
    await fc.assert(
      fc.asyncProperty(body, picks, async (generated, picks) => {
        const { text, planned } = write(JSON.parse(JSON.stringify(generated)))
        const world = new World(text, INPUTS)
        const [taken, decided, acted] = [new Map<string, string>(), new Set<string>(), new Set<string>()]
        const isTaken = (key: string) => planned.get(key)!.needs.every(([choose, id]) => taken.get(choose) === id)
        let ends: Planned[] = []
        let choice
        world.onEvent = (event) => {
          // What going back has reopened is known by the event after it.
          for (const key of taken.keys()) if (!world.state.stepRuns.get(key)?.taken) taken.delete(key)
          ends = ends.filter(({ key }) => world.state.stepRuns.get(key)?.phase === 'ended')
          const own = 'slot' in event ? planned.get(event.slot) : undefined
          if (own && ['case-taken', 'ended', 'cell-started'].includes(event.type))
            expect(isTaken(own.key), `${event.type} at ${own.key}`).toBe(true)
          if (event.type === 'case-taken') {
            expect(taken.has(event.slot), 'decided twice').toBe(false)
            if (own!.shape.on) expect(event.reason ? own!.given : event.id).toBe(own!.given)
            else expect(event.by).toBeDefined()
            counts.decidedAgain += Number(decided.has(event.slot))
            decided.add(event.slot)
            taken.set(event.slot, event.id)
          }
          if (event.type === 'ended') ends.push(own!)
          if (event.type !== 'cell-started') return
          if (!event.slot.includes('[owed:'))
            for (const end of ends)
              expect(own && goesOnAfter(end, own), `${event.slot} runs after ${end.key}`).toBe(true)
          counts.inCases += Number(Boolean(own?.needs.length))
          if (world.state.stepRuns.get(event.slot)!.step.parts[event.part].verify) return
          if (acted.has(event.slot)) expect([event.slot, choice.id, choice.repeatsAction]).toContain(true)
          acted.add(event.slot)
        }
        for (const [pick, aim, luck] of picks) {
          const { state, controller } = world
          const current = currentSteps(state)
          const stepRun = current[aim % current.length]
          if (controller.isBusy) await (luck ? world.end(luck > 2 ? 'passed' : 'failed', aim) : world.crash())
          else if (stepRun) {
            const choices = choicesOf(state, false, stepRun).filter(({ id }) => !/^(abort|reload|drop)/.test(id))
            if (!choices.length) continue
            const cases = choices.filter(({ id, needs }) => id === 'case' && !needs)
            choice = luck > 5 ? (cases[pick % cases.length] ?? choices[0]) : choices[pick % choices.length]
            const steps = choice.steps ?? []
            const filled = { reason: 'why', key: steps[aim % steps.length]?.stepRun.key, inputs: {} }
            const request = { ...choice.request, ...(choice.needs && { [choice.needs]: filled[choice.needs] }) }
            expect([choice.id, await world.request(request)]).toEqual([choice.id, undefined])
          }
        }
        const summary = summarise(world.state)
        const ending = ends.find(({ shape }) => shape.isUnresolved) ?? ends[0]
        expect(summarise(fold(world.events))).toEqual(summary)
        counts.owing += Number(Boolean(ending) && summary.steps.some(({ key }) => key.includes('[owed:')))
        if (summary.status !== 'passed' && summary.status !== 'unresolved') return
        expect(summary.owes).toEqual([])
        expect([summary.status === 'unresolved', summary.outcome]).toEqual([
          ending?.shape.isUnresolved ?? false,
          ending?.key.split('[')[0],
        ])
        counts[ending ? 'ended' : 'whole']++
        const statuses = new Map(summary.steps.map(({ key, status }) => [key, status]))
        const due = [...planned.values()].filter((each) => ends.every((end) => goesOnAfter(end, each)))
        for (const { key } of due)
          expect([key, (statuses.get(key) ?? 'skipped') !== 'skipped']).toEqual([key, isTaken(key)])
      }),
      runsOf(120),
    )
    // The property would hold, emptily, of runs that never got anywhere.
    for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(3)
  },
)
