import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { refusalOf } from '../../src/run/engine/permit.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import { type Request, request } from '../../src/run/protocol/messages.ts'
import type { Actor } from '../../src/run/state/events.ts'
import { node, textOf } from '../run/shapes.ts'
import { World } from '../run/world.ts'
import { book, sh, step } from '../support/runbook.ts'
import { runsOf, SCALED } from '../support/seed.ts'

const AGENT: Actor = { user: 'tester', host: 'here', via: 'agent', client: 'bot' }
/** The fields of each request that the protocol has, so that a new one joins this test by itself. */
const FIELDS = new Map<string, string[]>(request.options.map(({ shape }) => [shape.type.value, Object.keys(shape)]))
const RARE = ['answers', 'noWait', 'items', 'from', 'attempt']
const OF_AN_AGENT = [
  ...['step-started', 'step-paused', 'step-resumed', 'step-skipped', 'group-entered', 'cell-started', 'cell-ended'],
  ...['rechecked', 'rerun', 'noted', 'runner-started'],
]

const move = fc.record({
  what: fc.oneof(fc.constantFrom(...FIELDS.keys()), fc.constantFrom('run', 'run', 'recheck', 'rerun'), {
    arbitrary: fc.constantFrom(...Array(8).fill('passed'), 'failed', 'failed', 'unknown', 'crash'),
    weight: 2,
  }),
  aim: fc.nat(),
  pace: fc.constantFrom('step', 'batch', 'on', 'on'),
  batch: fc.boolean(),
  hasRareFields: fc.constantFrom(false, false, false, true),
  isPerson: fc.nat(79).map((luck) => luck === 40),
})

test.each([
  [1, false, ['1', '2']],
  [2, true, ['1']],
  [3, true, ['2', '3']],
])(
  'an agent starts no action without leave, repeats none and decides nothing (seed %i, may act: %s)',
  SCALED,
  async (seed, mayAct, widths) => {
    const counts = { checks: 0, actions: 0, retries: 0, takeovers: 0 }
    const agent = { ...AGENT, mayAct }
    const shapes = fc.array(node, { minLength: 2, maxLength: 4 })
    await fc.assert(
      fc.asyncProperty(shapes, fc.array(move, { minLength: 60, maxLength: 120 }), async (shapes, moves) => {
        const world = new World(textOf(shapes, widths), { LIST: 'a\nb\nc', ON: 'true', OFF: 'false' }, agent)
        const acted = new Set<string>()
        let isPersons = false
        world.onEvent = (event) => {
          if (isPersons) return
          expect(OF_AN_AGENT).toContain(event.type)
          if (event.type === 'rechecked' || event.type === 'rerun') counts.retries++
          if (event.type !== 'cell-started') return
          if (world.state.stepRuns.get(event.slot)!.step.parts[event.part].verify) return void counts.checks++
          expect(mayAct, 'an action started without leave').toBe(true)
          expect([...acted]).not.toContain(`${event.slot} ${event.part}`)
          acted.add(`${event.slot} ${event.part}`)
          counts.actions++
        }
        for (const { what, aim, pace, batch, hasRareFields, isPerson } of moves) {
          const { state, controller } = world
          const current = currentSteps(state)
          const stepRun = current[aim % current.length]
          if (!stepRun) break
          const { key, question } = stepRun
          if (isPerson && !isPersons && !controller.isBusy) {
            isPersons = true
            if (await world.ask('run', key)) isPersons = false
            else counts.takeovers++
          } else if (what === 'crash') world.crash()
          else if (!FIELDS.has(what)) await world.end(what, aim)
          else {
            const values = {
              ...{ type: what, key, pace, batch, seen: state.seen, text: 'sure', reason: 'why', way: 'waive' },
              ...{ part: question?.kind === 'attest' ? question.part : 0, inputs: { ON: 'false' }, noWait: false },
              answers: { all: true, given: [] },
            }
            const fields = FIELDS.get(what)!.filter((name) => hasRareFields || !RARE.includes(name))
            const asked = Object.fromEntries(fields.map((name) => [name, values[name]])) as Request
            const refusal = await world.request(asked, agent)
            if (isPersons && what !== 'note') expect(refusal).toBeDefined()
          }
          const phases = [...world.state.stepRuns.values()].map(({ phase }) => phase)
          if (!isPersons) expect(phases.filter((phase) => /overridden|attested|dropped/.test(phase))).toEqual([])
        }
      }),
      { ...runsOf(200), seed: runsOf(1).seed + seed },
    )
    // The property would hold, emptily, of runs that never got anywhere.
    expect(Math.min(counts.checks, counts.retries * 5, counts.takeovers * 5)).toBeGreaterThan(50)
    expect(counts.actions > 100).toBe(mayAct)
  },
)

test('a request that nobody has listed is refused to an agent', () => {
  const { state } = new World(book('', step('a', sh('act'))), {}, AGENT)
  expect(refusalOf(state, { type: 'new' } as unknown as Request, false, AGENT)).toBe('Only a person may ask for that.')
})

test('once a person has stepped in, the work that an agent asked for starts no further action', async () => {
  const agent = { ...AGENT, mayAct: true }
  const world = new World(book('', step('a', sh('look', 'verify'), sh('act'))), {}, agent)
  await world.request({ type: 'run', key: 'a', pace: 'on', seen: world.state.seen }, agent)
  await world.request({ type: 'signal', attempt: 1, pid: 2, started: '', signal: 'SIGINT' })
  await world.end('passed')
  expect([world.state.attempts.length, world.controller.isBusy]).toEqual([1, false])
})
