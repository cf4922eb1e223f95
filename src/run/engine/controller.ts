import { lackOf, runAside, workOf } from './contingency-work.ts'
import { drive, tidy, type Machinery } from './drive.ts'
import type { Actor } from '../state/events.ts'
import { refusalOf } from './permit.ts'
import { eventsOf, reasonOf, type Redaction } from './requests.ts'
import type { Request, SlotRequest } from '../protocol/messages.ts'

type RequestOf<Type> = Extract<Request, { type: Type }>

export interface Surroundings extends Machinery, Redaction {
  /** All of them, or one attempt. */
  stopCells(attempt?: number): void
  signal(request: RequestOf<'signal'>, by: Actor): string | undefined
  /** Why no cell may start in the folder that this request leads to, if so. */
  lostFolder(request: SlotRequest): string | undefined
  /** Called when some work has ended, before viewers hear of it. */
  rest(): Promise<void>
  onBusy(busy: boolean, held?: boolean): void
  /** Nothing more can be recorded, so nothing more may be done. */
  onFatal(error: unknown): void
}

/** Takes requests one at a time. Each is checked and acted on in one tick, so two can never both get through. */
export class Director {
  readonly #around: Surroundings
  #work?: Promise<void>
  #troubleWork?: Promise<void>
  #isStopped = false

  constructor(around: Surroundings) {
    this.#around = around
  }

  get isBusy(): boolean {
    return this.#work !== undefined
  }

  /** Returns the refusal, if it is refused. */
  request(request: Request, by: Actor): string | undefined {
    const around = this.#around
    const refusal = refusalOf(around.state, request, this.isBusy) ?? this.#lostFolder(request)
    if (refusal) return around.mask(refusal)
    switch (request.type) {
      case 'signal':
        return around.signal(request, by)
      case 'trouble':
      case 'rollback':
        return this.#runAside(request, by)
      case 'stop':
        if (request.attempt === undefined) this.hold()
        around.stopCells(request.attempt)
        return undefined
    }
    for (const event of eventsOf(around.state, request, by, around)) around.record(event)
    if (request.type === 'check-lock' || request.type === 'lock' || request.type === 'replace-folder') return undefined
    if (request.type === 'abort') this.#occupy(() => Promise.resolve())
    else if (request.type === 'inputs' || request.type === 'from' || request.type === 'skip') tidy(around)
    else this.#drive(request, by)
    return undefined
  }

  /** Starts nothing more, but leaves the cells in flight alone. */
  hold(): void {
    this.#isStopped = true
  }

  async rested(): Promise<void> {
    await Promise.all([this.#work, this.#troubleWork])
  }

  #lostFolder(request: Request): string | undefined {
    if (!('slot' in request) || ['from', 'skip', 'trouble'].includes(request.type)) return undefined
    return this.#around.lostFolder(request)
  }

  #drive(request: RequestOf<'run' | 'attest' | 'type' | 'rerun' | 'recheck' | 'override'>, by: Actor): void {
    const around = this.#around
    const wishes = 'pace' in request ? request : { pace: 'step' as const }
    // An answer or an override may have settled its step already, and the next one was not asked for.
    const phase = around.state.slots.get(request.slot)?.phase ?? ''
    const isDone = wishes.pace === 'step' && !['idle', 'waiting', 'running'].includes(phase)
    this.#occupy(() =>
      drive(around, { ...wishes, by, isStopped: () => isDone || this.#isStopped, stop: () => this.hold() }),
    )
  }

  #runAside(request: RequestOf<'trouble' | 'rollback'>, by: Actor): string | undefined {
    const around = this.#around
    const work = workOf(around.state, request)
    const lack = lackOf(around, work)
    if (lack) return around.mask(lack)
    if (request.type === 'rollback') {
      const reason = reasonOf(request.pastIrreversible, around)
      this.#occupy(() => runAside(around, work, { by, reason }, () => this.#isStopped))
    } else
      this.#troubleWork = runAside(around, work, { by }, () => false)
        .then(around.rest)
        .catch(around.onFatal)
    return undefined
  }

  #occupy(work: () => Promise<void>): void {
    const around = this.#around
    this.#isStopped = false
    around.onBusy(true)
    this.#work = work()
      .then(around.rest)
      .then(() => {
        this.#work = undefined
        around.onBusy(false, this.#isStopped)
      })
      .catch(around.onFatal)
  }
}
