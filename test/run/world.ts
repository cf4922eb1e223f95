// The real director, driver and fold, around cells whose outcomes the test decides.
import { judgeCel } from '../../server/system/time-limit.ts'
import { type Actor, type EventBody, JOURNAL_VERSION, type RunEvent } from '../../src/run/state/events.ts'
import { apply, fold } from '../../src/run/fold/fold.ts'
import { lookupFor } from '../../src/run/state/lookup.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { RunController } from '../../src/run/engine/controller.ts'
import { startEventOf } from '../../src/run/engine/requests.ts'
import { prepareCurrentSteps } from '../../src/run/engine/drive.ts'
import { checkEvent } from '../../src/run/state/schema.ts'

type Outcome = 'passed' | 'failed' | 'unknown'

const PERSON: Actor = { user: 'tester', host: 'here', via: 'terminal' }

export class World {
  readonly events: RunEvent[]
  state!: RunState
  controller!: RunController
  inFlight: ((outcome: Outcome) => void)[] = []
  /** Called before each event is applied. */
  onEvent: (event: RunEvent) => void = () => undefined
  #fatal?: unknown

  constructor(text: string, inputs: Record<string, string> = {}, by = PERSON) {
    const { plan, diagnostics } = parseRunbook(text, 'book.mdx')
    if (diagnostics.some(({ severity }) => severity === 'error')) throw new Error(JSON.stringify(diagnostics))
    const source = { path: '/book.mdx', text }
    this.events = [{ type: 'created', version: JOURNAL_VERSION, run: 'r', source, plan, cwd: '/', inputs, by, at: 0 }]
    this.#boot()
  }

  /** As after `kill -9`: only the journal is left. */
  crash() {
    this.#boot()
  }

  async request(request: Request, by = PERSON) {
    const refusal = this.controller.request(request, by)
    await this.#settle()
    return refusal
  }

  /** A request about a step, from a client that is up to date. */
  ask(type: string, key: string, more = {}) {
    return this.request({ type, key, seen: this.state.seen, pace: 'on', ...more } as Request)
  }

  async end(outcome: Outcome, which = 0) {
    this.inFlight.splice(which % (this.inFlight.length || 1), 1)[0]?.(outcome)
    await this.#settle()
  }

  async #settle() {
    await new Promise(setImmediate)
    if (this.#fatal) throw this.#fatal
  }

  #boot() {
    const state = (this.state = fold(JSON.parse(JSON.stringify(this.events))))
    this.inFlight = []
    const record = (body: EventBody) => {
      const event = { ...body, at: this.events.length }
      checkEvent(event)
      this.onEvent(event)
      apply(state, event)
      this.events.push(event)
    }
    const effects: ConstructorParameters<typeof RunController>[0] = {
      state,
      record,
      valueSource: {
        lookup: (node) => lookupFor(state, node),
        hasInput: (name) => state.inputs.has(name),
        remembers: () => true,
        isSecret: () => false,
        judgeCel,
      },
      runCell: async (stepRun, part, cell, contingency) => {
        const start = startEventOf(state, { stepRun, part, cell }, undefined, contingency)
        const { attempt } = start
        record(start)
        const outcome = await new Promise<Outcome>((resolve) => this.inFlight.push(resolve))
        const variables = cell.capture ? { [cell.capture]: { value: `from ${attempt}`, exported: true } } : undefined
        record({ type: 'cell-ended', attempt, outcome, verdicts: [], tries: 1, changes: { variables } })
      },
      stopCells: () => this.inFlight.splice(0).forEach((end) => end('failed')),
      signal: () => undefined,
      rejudge: () => 'No output is kept here.',
      takeInputs: (inputs) => ({ inputs }),
      mask: (text) => text,
      lostFolder: () => undefined,
      prepareRollback: async () => undefined,
      rest: async () => undefined,
      onBusy: () => undefined,
      onFatal: (error) => (this.#fatal = error),
    }
    this.controller = new RunController(effects)
    record({ type: 'runner-started', by: PERSON })
    prepareCurrentSteps(effects)
  }
}
