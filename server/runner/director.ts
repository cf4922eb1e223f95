import type { Actor, EventBody, InputValues } from '../../src/run/events.ts'
import { refusalOf, subjectsOf } from '../../src/run/permit.ts'
import type { Request } from '../../src/run/wire.ts'
import { lackOf, runAside, workOf } from './asides.ts'
import { drive, type Machinery, tidy } from './drive.ts'
import { folderFor } from './folder.ts'

type RequestOf<Type> = Extract<Request, { type: Type }>

export interface Surroundings extends Machinery {
  /** All of them, or one attempt. */
  stopCells(attempt?: number): void
  signal(request: RequestOf<'signal'>, by: Actor): string | undefined
  /** Keeps the secret ones, and returns what may be recorded. */
  takeInputs(inputs: Record<string, string>): InputValues
  mask(text: string): string
  /** Why no cell may start in this folder, if so. */
  lostFolder(cwd: string): string | undefined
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
      case 'check-lock':
        return undefined
      case 'lock':
        around.record({ type: 'lock-decided', way: request.way, reason: around.mask(request.reason.trim()), by })
        return undefined
      case 'replace-folder':
        around.record({ type: 'folder-replaced', from: request.from, to: request.to, by })
        return undefined
      case 'trouble':
      case 'rollback':
        return this.#runAside(request, by)
      case 'stop':
        if (request.attempt === undefined) this.hold()
        around.stopCells(request.attempt)
        return undefined
    }
    for (const event of eventsOf(request, by, around)) around.record(event)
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
    const cwd = folderFor(this.#around.state, request)
    return cwd && this.#around.lostFolder(cwd)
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

function eventsOf(
  request: Exclude<
    Request,
    { type: 'stop' | 'signal' | 'trouble' | 'rollback' | 'lock' | 'check-lock' | 'replace-folder' }
  >,
  by: Actor,
  around: Surroundings,
): EventBody[] {
  const given = (inputs: Record<string, string> = {}): EventBody[] =>
    Object.keys(inputs).length ? [{ type: 'inputs-given', inputs: around.takeInputs(inputs), by }] : []
  if (request.type === 'inputs') return given(request.inputs)
  if (request.type === 'abort') return [{ type: 'aborted', reason: reasonOf(request.reason, around), by }]
  const { slot } = request
  const slots = subjectsOf(around.state, request).map(({ key }) => key)
  switch (request.type) {
    case 'run':
      return []
    case 'attest':
      return [{ type: 'attested', slot, part: request.part, anyValue: request.anyValue, by }]
    case 'type':
      return [{ type: 'typed', slot, text: request.text, anyValue: request.anyValue, by }]
    case 'skip':
      return [{ type: 'step-skipped', slot, reason: `Skipped by ${by.user}.`, by }]
    case 'rerun':
      return slots.map((slot) => ({ type: 'rerun', slot, by }))
    case 'recheck':
      return slots.map((slot) => ({ type: 'rechecked', slot, by }))
    case 'override':
      return slots.map((slot) => ({ type: 'overridden', slot, reason: around.mask(request.reason.trim()), by }))
    case 'from':
      return [
        { type: 'reopened', slot, reason: reasonOf(request.pastIrreversible, around), by },
        ...given(request.inputs),
      ]
  }
}

function reasonOf(text: string | undefined, around: Surroundings): string | undefined {
  return around.mask(text?.trim() ?? '') || undefined
}
