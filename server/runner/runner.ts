import { shellDifferences } from '../../src/plan/shell.ts'
import { errorMessage } from '../../src/plan/wording.ts'
import { isAgent, refusalOfAgent } from '../../src/run/engine/agents.ts'
import { type Prepared, RunController, type RunEffects } from '../../src/run/engine/controller.ts'
import { prepareCurrentSteps } from '../../src/run/engine/drive.ts'
import { lostInputs } from '../../src/run/progress/lost-secrets.ts'
import { isFinished, runStatus } from '../../src/run/progress/status.ts'
import type { Request, ClientMessage, RunnerMessage } from '../../src/run/protocol/messages.ts'
import type { Actor } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { SIGNAL_KEYS } from '../cells/terminal/keyboard.ts'
import { actor } from '../system/actor.ts'
import { AwakeClock } from '../system/awake-clock.ts'
import { Refusal } from '../system/refusal.ts'
import { secretsOfUnfinished } from './attempt/unreported.ts'
import { RunContexts } from './contexts.ts'
import { Lanes } from './lanes.ts'
import { Ledger, type Viewer } from './live/ledger.ts'
import { LiveValues, startingEnvironment } from './live/live-values.ts'
import { actsIn, awaitLock, LockKeeper, mayAct, needsLock } from './lock-keeper.ts'
import { rejudge } from './rejudge.ts'
import { Notifier } from './notifier.ts'
import { refusalOfSecrets } from './secret-targets.ts'
import { prepareValues, refusalOfTarget } from './targets.ts'
import { folderFor } from './working-folder.ts'
import { Turns } from '../system/turns.ts'

/** One run, in the process that owns it. The browser, the terminal and CI all come through here. */
export class Runner {
  /** Settles if the runner cannot go on, such as when the disk is full. */
  readonly failure: Promise<void>
  readonly #ledger: Ledger
  readonly #live: LiveValues
  readonly #contexts: RunContexts
  readonly #lanes: Lanes
  readonly #controller: RunController
  readonly #keeper?: LockKeeper
  readonly #fail: (error: unknown) => void
  readonly #prepared = new WeakMap<Request, Prepared>()
  readonly #notifier?: Notifier
  /** Stops are counted, so that a request that is waiting for the lock is dropped if a stop comes meanwhile. */
  #stops = 0
  /** The calls to the team's repository go one at a time. */
  readonly #pushes = new Turns()

  constructor(id: string, via: Actor['via']) {
    const ledger = (this.#ledger = new Ledger(id))
    const { state } = ledger
    const onReplaced = (name: string): void => ledger.note({ type: 'secret-replaced', name })
    const live = (this.#live = new LiveValues(state, startingEnvironment(state.created), onReplaced))
    ledger.lacksSecrets = () => lostInputs(state, live).length > 0
    const contexts = (this.#contexts = new RunContexts(state, live))
    const lanes = (this.#lanes = new Lanes(ledger, live, contexts))
    const failure = Promise.withResolvers<undefined>()
    this.failure = failure.promise
    this.#fail = (error) => {
      ledger.message({ type: 'fatal', message: errorMessage(error) })
      failure.resolve(undefined)
    }
    const { lock, rehearsal, check } = state.created
    const notify = process.env.STEPGATE_NOTIFY
    if (notify && !rehearsal && !check) ledger.listener = this.#notifier = new Notifier(notify, ledger, live.masker)
    const keeper = (this.#keeper =
      lock === undefined ? undefined : new LockKeeper(lock, state, (event) => ledger.record(event), this.#fail))
    const clock = new AwakeClock()
    let suspensions = 0
    const effects: RunEffects = {
      state,
      valueSource: live,
      // A step's own failure quotes the value that was wrong, which may be a secret.
      record: (event) =>
        ledger.record(event.type === 'step-failed' ? { ...event, message: live.masker.mask(event.message) } : event),
      lostFolder(request) {
        const cwd = folderFor(state, request)
        return cwd && lanes.lostFolder(cwd)
      },
      rejudge: (stepRun, part) => rejudge(state, live, stepRun, part),
      runCell: (...args) => lanes.runCell(...args),
      awaitLock: keeper && ((intent) => awaitLock(effects, keeper, intent)),
      mayAct: keeper && ((stepRun, intent) => mayAct(effects, keeper, stepRun, intent)),
      lockObstacle: keeper && (() => keeper.obstacle()),
      hasOtherContext: ({ stepRun, cell }) =>
        stepRun.scope.debt
          ? contexts.refusalForAct(stepRun.scope.debt.act, stepRun, [cell]) !== undefined
          : contexts.switchedFor(stepRun, [cell]).length > 0,
      takeSuspension() {
        const earlier = suspensions
        suspensions = clock.suspensions
        return suspensions > earlier
      },
      mask: (text) => live.masker.mask(text),
      takeInputs: (inputs) => live.takeInputs(inputs),
      takeShell: (values, isForRollback) => live.takeShell(values, isForRollback),
      recordPrepared: (request, by) => this.#prepared.get(request)?.(by),
      prepareRollback: async (request) => {
        const refusal = (): string | undefined => refusalOfTarget(state, live, contexts, request)
        try {
          if (!refusal()) await prepareValues(state, live, request)
        } catch (error) {
          if (error instanceof Refusal) return error.message
          throw error
        }
        return (actsIn(state, request) ? await keeper?.obstacle() : undefined) ?? refusal()
      },
      stopCells: (attempt) => this.#stopCells(attempt),
      signal(request, by) {
        const attempt = lanes.attempts.get(request.attempt)
        return attempt ? attempt.signal(request, by) : 'That cell has ended.'
      },
      rest: async () => {
        ledger.flush()
        if (['passed', 'unresolved'].includes(runStatus(state))) lanes.recording?.write()
        if (isFinished(state) && !state.running.size) lanes.close()
        await keeper?.rest()
        await this.#pushIfOver()
        await this.#withdrawOffer()
      },
      onBusy: (busy, rest) => {
        // The clock runs only during work, so that an idle runner wakes for nothing.
        if (busy) suspensions = clock.start().suspensions
        else clock.stop()
        if (Object.keys(state.contexts).length) ledger.message(this.#shell())
        if (!busy && state.replacedSecrets.length) ledger.message(this.#lostInputs())
        ledger.message({ type: 'busy', busy, ...rest })
      },
      onFatal: this.#fail,
    }
    this.#controller = new RunController(effects)
    const unreported = [...state.running].flatMap((attempt) => secretsOfUnfinished(state, attempt, live))
    if (runStatus(state) === 'running' || state.running.size) ledger.record({ type: 'runner-started', by: actor(via) })
    for (const [name, isKnown] of unreported) live.earlier.noteUnreported(name, !isKnown)
    this.#noteShell()
    prepareCurrentSteps(effects)
  }

  /** Call this before the first request. It starts the lanes, and loads what only some runs need. */
  async prepare(): Promise<void> {
    await this.#withdrawOffer()
    await this.#lanes.confine()
    if (!isFinished(this.state) && !this.state.handOff) this.#lanes.warmUp()
    if (!this.state.created.recording || isFinished(this.state)) return
    this.#lanes.recording = new (await import('./recording.ts')).CallRecording(this.state, this.#live)
  }

  get state(): RunState {
    return this.#ledger.state
  }

  /** Whether ending this process now would lose nothing. */
  get isIdle(): boolean {
    if (this.#ledger.viewers.size || this.#controller.isBusy || this.state.running.size) return false
    const needsSecrets = this.#live.holdsSecrets && !this.state.handOff
    return isFinished(this.state) || (!needsSecrets && !this.#lanes.hasBackgroundJobs())
  }

  attach(viewer: Viewer): void {
    viewer.message({ type: 'events', events: [...this.#ledger.events] })
    for (const attempt of this.#lanes.attempts.values()) attempt.replay(viewer)
    viewer.message(this.#lostInputs())
    viewer.message(this.#shell())
    viewer.message({ type: 'busy', busy: this.#controller.isBusy })
    this.#ledger.viewers.add(viewer)
  }

  detach(viewer: Viewer): void {
    this.#ledger.viewers.delete(viewer)
  }

  receive(message: Exclude<ClientMessage, { type: 'ack' }>, viewer: Viewer, by: Actor): void {
    // An agent answers no prompt, and sees no output that is held back.
    if (isAgent(by) && message.type !== 'request') return
    try {
      if (message.type === 'keys') this.#type(message.attempt, message.data, viewer, by)
      else if (message.type === 'reveal') this.#lanes.reveal(viewer, message.attempt)
      else if (message.type === 'resize') this.#lanes.resize({ cols: message.cols, rows: message.rows })
      else this.#request(message.id, message.request, viewer, by)
    } catch (error) {
      this.#fail(error)
    }
  }

  /** Stops what is running, and waits until that is on record. */
  async close(): Promise<void> {
    this.#stops++
    this.#controller.hold()
    this.#stopCells()
    await this.#controller.rested()
    await this.#pushes.ended()
    await this.#keeper?.close()
    this.#lanes.close()
    this.#lanes.endConfinement()
    await this.#notifier?.close()
    this.#ledger.close()
  }

  /** A request that needs nothing fetched, read or verified first is carried out in this same tick. */
  #request(id: number, asked: Request, viewer: Viewer, by: Actor): void {
    const { state } = this
    const stops = this.#stops
    const refusalOf = (request: Request): string | undefined =>
      refusalOfTarget(state, this.#live, this.#contexts, request) ??
      ('inputs' in request && request.type !== 'reload'
        ? refusalOfSecrets(state, request, request.type === 'from' ? state.stepRuns.get(request.key) : undefined)
        : undefined)
    const take = (request: Request, obstacle?: string): void => {
      const refusal = obstacle ?? this.#controller.request(request, by)
      // No rest follows these, at which they would reach the disk.
      if (['note', 'approve', 'accept-shell'].includes(request.type)) this.#ledger.flush()
      if ('inputs' in request || request.type === 'reload') this.#noteShell()
      if ('inputs' in request || request.type === 'reload') this.#ledger.message(this.#lostInputs())
      if (refusal || ['accept-shell', 'reload', 'from'].includes(request.type)) this.#ledger.message(this.#shell())
      if (request.type === 'note' && !refusal) this.#pushIfOver().catch(this.#fail)
      viewer.message({ type: 'reply', id, refusal })
    }
    // This comes first, since preparing a request may run commands, read files and take the lock.
    const ofAgent = refusalOfAgent(state, asked, by)
    if (ofAgent) return viewer.message({ type: 'reply', id, refusal: this.#live.masker.mask(ofAgent) })
    if (asked.type === 'hand-off')
      return void this.#handOff(asked, by).then((refusal) => viewer.message({ type: 'reply', id, refusal }), this.#fail)
    if (state.handOff) return take(asked)
    if (asked.type === 'stop') this.#stops++
    const refusal = refusalOf(asked)
    if (refusal) return take(asked, refusal)
    const values = this.#controller.isBusy ? undefined : prepareValues(state, this.#live, asked)
    const keeper = this.#keeper && needsLock(state, asked, this.#controller.isBusy) ? this.#keeper : undefined
    if (!values && !keeper && asked.type !== 'reload' && asked.type !== 'approve') return take(asked)
    const prepare = async (): Promise<void> => {
      const request = (await values) ?? asked
      if (request.type === 'reload' || request.type === 'approve')
        this.#prepared.set(request, await this.#prepare(request))
      const obstacle = await keeper?.obstacle()
      const wasStopped = stops !== this.#stops && (keeper !== undefined || values !== undefined)
      take(request, obstacle ?? (wasStopped ? 'It was stopped before it began.' : refusalOf(request)))
    }
    prepare()
      .catch((error: unknown) =>
        error instanceof Refusal ? take(asked, this.#live.masker.mask(error.message)) : Promise.reject(error),
      )
      .catch(this.#fail)
  }

  #handOff(request: Extract<Request, { type: 'hand-off' }>, by: Actor): Promise<string | undefined> {
    return this.#withTeam(({ handOff }) =>
      handOff(this.#ledger, this.#live, request, (prepared) => {
        this.#prepared.set(request, prepared)
        return this.#controller.request(request, by)
      }),
    )
  }

  async #pushIfOver(): Promise<void> {
    const { state } = this
    if (state.created.team !== undefined && isFinished(state) && !state.running.size)
      await this.#withTeam(({ pushAtEnd }) => pushAtEnd(this.#ledger, this.#live))
  }

  /** @throws Refusal */
  async #withdrawOffer(): Promise<void> {
    const { state } = this
    if (!state.mayBeOnOffer || state.handOff || isFinished(state)) return
    const refusal = await this.#withTeam(({ withdrawOffer }) => withdrawOffer(this.#ledger, this.#live))
    if (refusal) throw new Refusal(refusal)
  }

  #withTeam<Result>(work: (team: typeof import('./hand-off.ts')) => Promise<Result>): Promise<Result> {
    return this.#pushes.run(async () => work(await import('./hand-off.ts')))
  }

  /** Remembers the variables and contexts that the run has not looked at yet, as after a reload or an upgrade. */
  #noteShell(): void {
    const { state } = this
    if (state.created.rehearsal || isFinished(state) || state.handOff) return
    const added = Object.entries(this.#live.shell.remembered()).filter(
      ([name]) => !Object.hasOwn(state.shell ?? {}, name),
    )
    const contexts = this.#contexts.unseen()
    if (added.length || contexts)
      this.#ledger.record({ type: 'shell-taken', shell: Object.fromEntries(added), contexts })
  }

  #shell(): RunnerMessage {
    const { shell = {} } = this.state
    const switched = this.state.running.size ? [] : this.#contexts.switchedAhead()
    return { type: 'shell', differences: [...shellDifferences(shell, this.#live.shell.remembered()), ...switched] }
  }

  async #prepare(request: Extract<Request, { type: 'reload' | 'approve' }>): Promise<Prepared> {
    return request.type === 'reload'
      ? (await import('./reload.ts')).prepareReload(this.#ledger, this.#live, request)
      : (await import('./approval.ts')).prepareApproval(this.#ledger, request)
  }

  #lostInputs(): RunnerMessage {
    return { type: 'lost-inputs', names: lostInputs(this.state, this.#live) }
  }

  #stopCells(only?: number): void {
    for (const [id, { run }] of this.#lanes.attempts) if (id === (only ?? id)) run.stop()
  }

  #type(attempt: number, keys: string, typist: Viewer, by: Actor): void {
    const live = this.#lanes.attempts.get(attempt)
    if (SIGNAL_KEYS.some((key) => keys.includes(key))) {
      // Even where its cell has just ended, Ctrl-C means that nothing more is to start.
      if (this.state.attempts[attempt - 1]?.contingency?.kind !== 'trouble') this.#controller.hold()
      this.#controller.takeOver({ type: 'stop' }, by)
      live?.run.markInterrupted('The cell was interrupted from the keyboard.')
    }
    live?.type(keys, typist)
  }
}
