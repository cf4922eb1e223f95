import { isAgent, takesOver } from './agents.ts'
import { lackOf, runContingency, workOf } from './contingency-work.ts'
import { drive, prepareCurrentSteps, type DriveEffects } from './drive.ts'
import type { Actor } from '../state/events.ts'
import { undoingFor } from '../progress/undoing.ts'
import { refusalOf, rollbacksOf } from './permit.ts'
import { rejudgeWaiting, recheckEdited, type Rejudging } from './rejudging.ts'
import { eventsOf, reasonOf, type Redaction } from './requests.ts'
import type { Request, Rest, StepRequest } from '../protocol/messages.ts'

type RequestOf<Type> = Extract<Request, { type: Type }>

/** Records what a request has needed time to read or verify, or returns the reason for refusing it. */
export type Prepared = (by: Actor) => string | undefined

export interface RunEffects extends DriveEffects, Redaction, Rejudging {
  /** Stops one attempt or, with no argument, every running cell. */
  stopCells(attempt?: number): void
  signal(request: RequestOf<'signal'>, by: Actor): string | undefined
  /** Why no cell may start in the folder that this request leads to, if so. */
  lostFolder(request: StepRequest): string | undefined
  /** Fetches what this rollback needs, and confirms its target and the lock. Resolves to the reason why it may not start, if so. */
  prepareRollback(request: RequestOf<'rollback'>): Promise<string | undefined>
  /** Records the file's new text, the signatures that have been verified or a hand-off, or returns the reason for refusing them. */
  recordPrepared(request: RequestOf<'reload' | 'approve' | 'hand-off'>, by: Actor): string | undefined
  /** This is called when some work has ended, before clients are told. */
  rest(): Promise<void>
  onBusy(busy: boolean, rest?: Rest): void
  /** This is called when nothing more can be recorded, so that nothing more may be done. */
  onFatal(error: unknown): void
}

/** Takes requests one at a time. Each is checked and acted on in one tick, so two can never both get through. */
export class RunController {
  readonly #effects: RunEffects
  #work?: Promise<void>
  #symptomWork?: Promise<void>
  #isStopped = false

  constructor(effects: RunEffects) {
    this.#effects = effects
  }

  get isBusy(): boolean {
    return this.#work !== undefined
  }

  /** Carries out the request, or returns the reason for refusing it. */
  request(request: Request, by: Actor): string | undefined {
    const effects = this.#effects
    const refusal = refusalOf(effects.state, request, this.isBusy, by) ?? this.#lostFolder(request)
    if (refusal) return effects.mask(refusal)
    this.takeOver(request, by)
    switch (request.type) {
      case 'signal':
        return effects.signal(request, by)
      case 'reload':
        return this.#reload(request, by)
      case 'approve':
        return this.#approve(request, by)
      case 'hand-off':
        return effects.recordPrepared(request, by)
      case 'symptom':
      case 'rollback':
        return this.#runContingency(request, by)
      case 'roll-back-all':
        return void this.#occupy(() => this.#rollBackAll(request, by))
      case 'stop':
        if (request.attempt === undefined) this.hold()
        effects.stopCells(request.attempt)
        return undefined
    }
    const asked = eventsOf(effects.state, request, by, effects)
    const events = request.type === 'recheck' ? recheckEdited(effects, asked) : asked
    if (typeof events === 'string') return effects.mask(events)
    for (const event of events) effects.record(event)
    if (
      request.type === 'note' ||
      request.type === 'check-lock' ||
      request.type === 'lock' ||
      request.type === 'replace-folder'
    )
      return undefined
    if (request.type === 'abort') this.#occupy(() => Promise.resolve())
    // Nothing may be left to do after these, and then the run has to come to rest.
    else if (request.type === 'case' || request.type === 'drop')
      this.#occupy(() => Promise.resolve(prepareCurrentSteps(effects)))
    else if (
      request.type === 'inputs' ||
      request.type === 'accept-shell' ||
      request.type === 'from' ||
      request.type === 'skip'
    )
      prepareCurrentSteps(effects)
    else this.#drive(request, by)
    return undefined
  }

  /** Puts it on record if, with this request, a person takes the run over from an agent. */
  takeOver(request: Pick<Request, 'type'>, by: Actor): void {
    if (takesOver(this.#effects.state, request, by)) this.#effects.record({ type: 'taken-from-agent', by })
  }

  /** Starts nothing more, but leaves the cells in flight alone. */
  hold(): void {
    this.#isStopped = true
  }

  async rested(): Promise<void> {
    await Promise.all([this.#work, this.#symptomWork])
  }

  #lostFolder(request: Request): string | undefined {
    if (!('key' in request) || ['from', 'case', 'skip', 'drop', 'symptom'].includes(request.type)) return undefined
    return this.#effects.lostFolder(request)
  }

  #drive(
    request: RequestOf<'run' | 'choose' | 'attest' | 'approve' | 'type' | 'rerun' | 'recheck' | 'override'>,
    by: Actor,
  ): void {
    const effects = this.#effects
    rejudgeWaiting(effects)
    const options = 'pace' in request ? request : { pace: 'step' as const }
    // An answer or an override may have settled its step already, and the next one was not asked for.
    const phase = effects.state.stepRuns.get(request.key)?.phase ?? ''
    const isDone = options.pace === 'step' && !['idle', 'waiting', 'running'].includes(phase)
    const isStopped = (): boolean => isDone || this.#isStopped
    const given = 'answers' in request ? request.answers : undefined
    const answers = given && { ...given, reason: given.reason && effects.mask(given.reason) }
    // An agent that queued for the lock would go on long after it had stopped looking.
    const noWait = isAgent(by) || ('noWait' in request && request.noWait)
    this.#occupy(() => drive(effects, { ...options, answers, noWait, by, isStopped, stop: () => this.hold() }))
  }

  #approve(request: RequestOf<'approve'>, by: Actor): string | undefined {
    const refusal = this.#effects.recordPrepared(request, by)
    if (refusal) return this.#effects.mask(refusal)
    if (!this.#effects.state.stepRuns.get(request.key)?.question) this.#drive(request, by)
    return undefined
  }

  #reload(request: RequestOf<'reload'>, by: Actor): string | undefined {
    const effects = this.#effects
    const refusal = effects.recordPrepared(request, by)
    if (refusal) return effects.mask(refusal)
    // The new text may have no step left, and then the run has to come to rest.
    this.#occupy(() => Promise.resolve(prepareCurrentSteps(effects)))
    return undefined
  }

  #runContingency(request: RequestOf<'symptom' | 'rollback'>, by: Actor): string | undefined {
    const effects = this.#effects
    const work = workOf(effects.state, request)
    const lack = lackOf(effects, work)
    if (lack) return effects.mask(lack)
    if (request.type === 'rollback') this.#occupy(() => this.#rollBack(request, by))
    else
      this.#symptomWork = runContingency(effects, work, { by }, () => false)
        .then(effects.rest)
        .catch(effects.onFatal)
    return undefined
  }

  #rollBack(request: RequestOf<'rollback'>, by: Actor): Promise<void> {
    const effects = this.#effects
    const reason = reasonOf(request.pastIrreversible, effects)
    return runContingency(
      effects,
      workOf(effects.state, request),
      { by, reason, items: request.items },
      () => this.#isStopped,
    )
  }

  /** Each rollback is checked just before it starts, as one that is asked for alone would be. */
  async #rollBackAll(all: RequestOf<'roll-back-all'>, by: Actor): Promise<Rest | undefined> {
    const effects = this.#effects
    const { state } = effects
    for (const request of rollbacksOf(state, all)) {
      const obstacle =
        (await effects.prepareRollback(request)) ??
        effects.lostFolder(request) ??
        lackOf(effects, workOf(state, request))
      if (obstacle) return { obstacle: effects.mask(obstacle) }
      await this.#rollBack(request, by)
      if (this.#isStopped || undoingFor(state, request)?.status !== 'passed') break
    }
    return undefined
  }

  #occupy(work: () => Promise<Rest | undefined> | Promise<void>): void {
    const effects = this.#effects
    this.#isStopped = false
    effects.onBusy(true)
    this.#work = work()
      .then(async (rest) => {
        await effects.rest()
        this.#work = undefined
        effects.onBusy(false, { ...rest, held: this.#isStopped })
      })
      .catch(effects.onFatal)
  }
}
