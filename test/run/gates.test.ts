import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { choicesOf } from '../../src/choices/choices.ts'
import { summarise } from '../../src/report/summary.ts'
import { fold } from '../../src/run/fold/fold.ts'
import { currentSteps, stepRunsOf } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import type { Group, StepRun } from '../../src/run/state/state.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { node, textOf } from './shapes.ts'
import { World } from './world.ts'

const SETTLED = ['passed', 'attested', 'overridden', 'skipped']
const REQUESTS = ['run', 'run', 'run', 'attest', 'attest', 'type', 'rerun', 'recheck', 'override', 'from', 'stop']
const move = fc.record({
  what: fc.constantFrom(...REQUESTS, ...Array(8).fill('passed'), 'failed', 'failed', 'crash'),
  // Mostly the current step, or little would ever be allowed.
  aim: fc.option(fc.nat(), { freq: 2 }),
  pace: fc.constantFrom('step', 'on'),
  batch: fc.boolean(),
  isOutdated: fc.constantFrom(false, false, false, true),
})

/** Sorts as the steps are taken. The items of one batch get the same text. */
function turnOf(node: StepRun | Group): string {
  const { group, children, item } = node.scope
  const batch = group?.node.kind === 'loop' ? Math.floor('abc'.indexOf(item ?? 'a') / Number(group.node.parallel)) : ''
  return `${group ? turnOf(group) : ''}${batch}${children.indexOf(node)}`
}

/** The rules, restated over the raw events and without the code under test. */
function watch(world: World, counts: { starts: number; settled: number }) {
  const evidence = new Map<string, Map<number, string>>()
  const of = (key: string) => evidence.get(key) ?? evidence.set(key, new Map()).get(key)!
  const started: { key: string; part: number }[] = []
  world.onEvent = (event: RunEvent) => {
    const stepRuns = stepRunsOf(world.state)
    if (event.type === 'cell-ended') of(started[event.attempt]!.key).set(started[event.attempt]!.part, event.outcome)
    if (event.type === 'attested') of(event.slot).set(event.part, 'passed')
    if (event.type === 'overridden' || event.type === 'rechecked') {
      for (const [part, outcome] of of(event.slot)) if (outcome !== 'passed') of(event.slot).set(part, 'accepted')
    }
    if (event.type === 'rerun') evidence.delete(event.slot)
    if (event.type === 'reopened') {
      const turn = turnOf(world.state.stepRuns.get(event.slot)!)
      for (const { key } of stepRuns.filter((stepRun) => turnOf(stepRun) >= turn)) evidence.delete(key)
    }
    if (event.type !== 'step-started' && event.type !== 'cell-started') return

    const stepRun = world.state.stepRuns.get(event.slot)!
    for (const { key, phase, step } of stepRuns.filter((other) => turnOf(other) < turnOf(stepRun))) {
      counts.settled++
      expect(SETTLED, `${key} is ${phase} as ${event.slot} starts`).toContain(phase)
      if (phase === 'skipped') expect(step.when?.name).toBe('OFF')
      const allowed = phase === 'overridden' ? ['passed', 'accepted'] : ['passed']
      if (phase !== 'skipped') step.parts.forEach((_, part) => expect(allowed).toContain(of(key).get(part)))
    }
    if (event.type !== 'cell-started') return
    counts.starts++
    const cell = stepRun.step.parts[event.part]!
    const batch = stepRuns.filter((other) => turnOf(other) === turnOf(stepRun))
    expect(world.inFlight.length).toBeLessThan(batch.length)
    for (const { key, phase } of batch) {
      expect(['failed', 'unknown'], `${key} is ${phase} as ${event.slot} goes on`).not.toContain(phase)
      for (let part = 0; part < event.part; part++) expect(['passed', 'accepted']).toContain(of(key).get(part))
    }
    if (cell.kind === 'cell' && !cell.verify) {
      expect(of(event.slot).has(event.part), 'an action repeated unasked').toBe(false)
      expect(stepRun.typed?.text).toBe(stepRun.step.confirm)
    }
    of(event.slot).set(event.part, 'running')
    started[event.attempt] = { key: event.slot, part: event.part }
  }
}

test.each([
  [1, ['1']],
  [2, ['2']],
  [3, ['1', '2', '3']],
])(
  'no requests, outcomes or crashes start a step while an earlier one is unsettled (seed %i, batches of %s)',
  SCALED,
  async (seed, widths) => {
    const counts = { starts: 0, settled: 0 }
    const shapes = fc.array(node, { minLength: 2, maxLength: 4 })
    await fc.assert(
      fc.asyncProperty(shapes, fc.array(move, { minLength: 60, maxLength: 120 }), async (shapes, moves) => {
        const world = new World(textOf(shapes, widths), { LIST: 'a\nb\nc', ON: 'true', OFF: 'false' })
        watch(world, counts)
        for (const { what, aim, pace, batch, isOutdated } of moves) {
          const stepRuns = stepRunsOf(world.state)
          const stepRun =
            (aim === null ? currentSteps(world.state)[0] : undefined) ?? stepRuns[(aim ?? 0) % stepRuns.length]!
          const part = stepRun.question?.kind === 'attest' ? stepRun.question.part : 0
          const seen = isOutdated ? 1 : world.state.seen
          if (what === 'crash') world.crash()
          else if (what === 'passed' || what === 'failed') await world.end(what, aim ?? 0)
          else
            await world.request({
              type: what,
              key: stepRun.key,
              pace,
              batch,
              seen,
              part,
              text: 'sure',
              reason: 'why',
            } as Request)
        }
        expect(summarise(fold(world.events))).toEqual(summarise(world.state))
      }),
      { ...runsOf(150), seed: runsOf(1).seed + seed },
    )
    // The property would hold, emptily, of runs that never got anywhere.
    expect(counts.starts).toBeGreaterThan(500)
    expect(counts.settled).toBeGreaterThan(300)
  },
)

test.each([
  [4, ['1']],
  [5, ['2', '3']],
])(
  'each choice is granted, and repeats an action only if it says so (seed %i, batches of %s)',
  SCALED,
  async (seed, widths) => {
    const counts = { taken: 0, repeats: 0 }
    const picks = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(11)), { minLength: 60, maxLength: 120 })
    await fc.assert(
      fc.asyncProperty(fc.array(node, { minLength: 2, maxLength: 4 }), picks, async (shapes, picks) => {
        const world = new World(textOf(shapes, widths), { LIST: 'a\nb\nc', ON: 'true', OFF: 'false' })
        const acted = new Set<string>()
        let taken
        world.onEvent = (event) => {
          if (event.type !== 'cell-started' || world.state.stepRuns.get(event.slot)!.step.parts[event.part].verify)
            return
          const action = `${event.slot} ${event.part}`
          if (acted.has(action)) expect([++counts.repeats, action, taken.id, taken.repeatsAction]).toContain(true)
          acted.add(action)
        }
        for (const [pick, aim, luck] of picks) {
          const { state, controller } = world
          const current = currentSteps(state)
          const stepRun = current[aim % current.length]
          if (controller.isBusy) await (luck ? world.end(luck > 3 ? 'passed' : 'failed', aim) : world.crash())
          else if (stepRun) {
            const choices = choicesOf(state, false, stepRun).filter(({ id }) => id !== 'abort' && id !== 'reload')
            if (!choices.length) continue
            taken = choices[luck > 5 ? 0 : pick % choices.length]
            const steps = taken.steps ?? []
            const filled = { reason: 'why', text: 'sure', key: steps[aim % steps.length]?.stepRun.key, inputs: {} }
            const request = { ...taken.request, ...(taken.needs && { [taken.needs]: filled[taken.needs] }) }
            expect([taken.id, await world.request(request)]).toEqual([taken.id, undefined])
            counts.taken++
          }
        }
      }),
      { ...runsOf(100), seed: runsOf(1).seed + seed },
    )
    expect(counts.taken).toBeGreaterThan(1000)
    expect(counts.repeats).toBeGreaterThan(100)
  },
)
