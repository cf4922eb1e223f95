// A run whose cells go to a shell by the clipboard. It decides nothing itself: the runner's fold, moves and permit do.
import { isBranching } from '../plan/branches.ts'
import { type CelJudge, chainOf, namesInCondition } from '../plan/condition.ts'
import { isAction, type Contexts, type Shell } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'
import { lackOf, workOf } from '../run/engine/contingency-work.ts'
import {
  dropTolerated,
  dueCells,
  pause,
  resume,
  prepareCurrentSteps,
  type ContingencyRequest,
  type DueCell,
  type Recorder,
} from '../run/engine/drive.ts'
import { changedByShell, groupEnteredWith } from '../run/engine/other-shell.ts'
import { refusalOf } from '../run/engine/permit.ts'
import { eventsOf, reasonOf, startEventOf, type Redaction } from '../run/engine/requests.ts'
import { apply, fold } from '../run/fold/fold.ts'
import { asEvidence } from '../run/judge/evidence.ts'
import { valuesForCell } from '../run/progress/cell-values.ts'
import { hasPassed } from '../run/progress/parts.ts'
import { currentSteps, hasFailed, isFinished } from '../run/progress/status.ts'
import type { Request } from '../run/protocol/messages.ts'
import type { Actor, CellResult, EventBody } from '../run/state/events.ts'
import type { Attempt, RunState, StepRun } from '../run/state/state.ts'
import { stepRunsIn } from '../run/state/tree.ts'
import { checksum } from '../plan/checksum.ts'
import type { PasteData } from './data.ts'
import { helpersOf, namesAtRisk, neededNames } from './names.ts'
import { optionsOf, orderFor, ticketOf, type Planned } from './order.ts'
import type { OtherShell, Proven } from './outcome.ts'
import type { PasteState, Progress } from './progress.ts'
import { isUndoing } from './shell.ts'
import { guessedChanges, storableInputs, valueSourceOf } from './values.ts'
import { baselineEvents } from './version-1-baselines.ts'

export const READER: Actor = { user: 'the reader', host: 'this page', via: 'paste' }
/** This is time enough to read an action before copying it. An older check no longer says how things stand. */
const FRESH_FOR_MS = 5 * 60_000
const NO_RECEIPT = { verdicts: [], tries: 1 }

export class PasteRun implements PasteState, Recorder {
  readonly data: PasteData
  readonly progress: Progress
  readonly state: RunState
  readonly valueSource: Recorder['valueSource']
  /** The step's cell that waits to be copied. Its attempt starts only then. */
  #due: DueCell | undefined

  constructor(data: PasteData, progress: Progress) {
    this.data = data
    this.progress = progress
    this.state = fold(progress.events)
    this.valueSource = valueSourceOf(this)
  }

  readonly record = (body: EventBody, at = Date.now()): void => {
    const event = { ...body, at }
    apply(this.state, event)
    this.progress.events.push(event)
  }

  /** The page knows no secret, so it has none to mask. */
  get #redaction(): Redaction {
    return { mask: (text) => text, takeInputs: (inputs) => ({ inputs: storableInputs(this.data.plan, inputs) }) }
  }

  /** This is false for progress that was stored before the runbook was published again. */
  get hasPagesText(): boolean {
    return JSON.stringify(this.state.created.plan) === JSON.stringify(this.data.plan)
  }

  /** Whether a step's or a rollback's cell has been copied, and its receipt has yet to come. */
  get isBusy(): boolean {
    return [...this.state.running].some(({ contingency }) => contingency?.kind !== 'trouble')
  }

  /** The attempt that Copy would start. */
  get offered(): Planned | undefined {
    return this.#due && this.#plan(this.#due)
  }

  /** Takes every move that needs no shell. It has to be called after each change. */
  advance(judgeCel: CelJudge): void {
    const { state, record } = this
    const recorder = { state, record, valueSource: { ...this.valueSource, judgeCel } }
    this.#due = undefined
    if (this.isBusy || state.isAborting || isFinished(state)) return
    prepareCurrentSteps(recorder)
    this.#askForMissingInputs()
    if (!currentSteps(state).some((stepRun) => stepRun.question || hasFailed(stepRun))) resume(this)
    // A <Choose> and an <End> have no cell to copy, so they wait for a press.
    const [due] = dueCells(recorder, { by: READER, isStopped: () => false }, ({ step }) => !isBranching(step))
    const problem = due && problemIn(() => orderFor(this, this.#plan(due)))
    if (due && problem) this.record({ type: 'step-failed', slot: due.stepRun.key, message: problem })
    if (due && !problem) this.#due = due
    else pause(this)
    const baseline = this.#due && baselineEvents(this, this.#due)
    for (const event of baseline ?? []) this.record(event)
    if (baseline?.length) this.advance(judgeCel)
  }

  /** Carries out the request, or returns the reason for refusing it. */
  request(request: Request): string | undefined {
    const { state } = this
    const refusal = refusalOf(state, request, this.isBusy)
    const redaction = this.#redaction
    if (refusal || request.type === 'signal' || request.type === 'reload' || request.type === 'approve') return refusal
    if (request.type === 'hand-off') return 'A run that is followed by copy and paste cannot be handed off.'
    if (request.type === 'roll-back-all') return 'In copy and paste, each rollback is copied by hand.'
    if (request.type === 'stop') {
      const message =
        'No receipt was given, so nobody saw how the cell ended. If it still runs, press Ctrl-C in your terminal.'
      const stopped = [...state.running].filter(({ id }) => id === (request.attempt ?? id))
      for (const attempt of stopped) this.#end(attempt, { ...NO_RECEIPT, outcome: 'unknown', message })
    } else if (request.type === 'symptom' || request.type === 'rollback') {
      const work = workOf(state, request)
      const reason = 'pastIrreversible' in request ? reasonOf(request.pastIrreversible, redaction) : undefined
      const [part = 0, cell] = work.cells[0] ?? []
      const { stepRun, contingency } = work
      const asked = { contingency, by: READER, reason, items: 'items' in request ? request.items : undefined }
      const start = (): unknown => cell && this.#start({ stepRun, part, cell }, asked)
      return lackOf(this, work) ?? problemIn(start)
    } else if (request.type === 'run') {
      const starting = currentSteps(state).filter(({ step, phase }) => phase === 'idle' && isBranching(step))
      for (const { key } of starting) this.record({ type: 'step-started', slot: key, by: READER })
    } else for (const event of eventsOf(state, request, READER, redaction)) this.record(event)
    return undefined
  }

  /** Starts the offered attempt, unless it is an action whose checks are too old. Those are then due again. */
  startOffered(): Attempt | undefined {
    const due = this.#due
    if (!due) return undefined
    if (isAction(due.cell) && this.#hasOldChecks(due)) return void pause(this)
    return this.#start(due)
  }

  /** Ends the attempt by its receipt, or says why it stays open. The end is dated from the Copy, not from the paste. */
  takeReceipt(
    attempt: Attempt,
    { result, tookMs, environment, was, contexts, links, runs, mayYetPass }: Proven,
  ): string | undefined {
    const { misses = {} } = this.progress
    if (runs < (misses[attempt.id] ?? 0)) return 'This output is from before the try that failed. Run the cell again.'
    if (mayYetPass && Date.now() < attempt.startedAt + (optionsOf(this, attempt).withinMs ?? 0)) {
      this.progress.misses = { ...misses, [attempt.id]: runs }
      return `${result.message} There is time left, so paste the cell into your terminal again.`
    }
    this.#learnShell(was, contexts.first)
    Object.assign(this.progress.environment, environment)
    for (const name of helpersOf(this.data, attempt.cell))
      this.progress.sentFiles[name] = checksum(this.data.helpers[name] ?? '')
    const { followed, left } = contexts
    this.#end(
      attempt,
      { ...result, realCwd: links[result.changes?.cwd ?? ''], ...(followed && { followed, contexts: left }) },
      Math.min(Date.now(), attempt.startedAt + tookMs),
    )
    return undefined
  }

  /** Accepts the shell that has refused this attempt, or returns the reason for not doing so. */
  acceptShell(
    attempt: Attempt,
    { runs, was, is, contexts, mayAccept }: OtherShell,
    reason: string,
  ): string | undefined {
    const { state } = this
    if (!reason.trim()) return 'Give a reason, for the record.'
    if (!mayAccept || !state.running.has(attempt)) return 'This shell cannot be accepted for this cell.'
    const accepted = {
      type: 'shell-taken',
      shell: is,
      contexts: contexts.is,
      reason: reason.trim(),
      by: READER,
    } as const
    // A rollback is given its action's values, so the attempt goes on, and only its text changes.
    if (isUndoing(this, attempt)) {
      this.#learnShell(was)
      return void this.record({ ...accepted, isForRollback: true })
    }
    if (state.running.size > 1) return 'Another cell waits for its output. Paste that first, or press Stop.'
    this.#withdraw(attempt, runs)
    this.#learnShell(was, { ...contexts.first, ...contexts.was })
    pause(this)
    const changed = changedByShell(state, is)
    const entered = groupEnteredWith(state, changed)
    const hasRun = ({ parts }: StepRun): boolean => parts.some((part) => part.attempt !== undefined)
    if (entered && stepRunsIn(entered.group).some(hasRun)) return entered.refusal
    // The page begins a step before its first cell is copied, so what was decided on the way in is decided again.
    const isDecided = ({ step }: StepRun): boolean =>
      chainOf(step.when)
        .flatMap(namesInCondition)
        .some((name) => changed.includes(name))
    const first = entered?.first ?? (currentSteps(state).some(hasRun) ? undefined : currentSteps(state).find(isDecided))
    if (first) this.record({ type: 'reopened', slot: first.key, by: READER })
    return void this.record(accepted)
  }

  #learnShell(variables: Shell, found: Contexts = {}): void {
    const added = <T>(all: Record<string, T>, known = {}): Record<string, T> =>
      Object.fromEntries(Object.entries(all).filter(([name]) => !Object.hasOwn(known, name)))
    const [shell, contexts] = [added(variables, this.state.shell), added(found, this.state.contexts)]
    if (Object.keys({ ...shell, ...contexts }).length) this.record({ type: 'shell-taken', shell, contexts })
  }

  /** Takes back the start of a cell that has never run, which would otherwise leave a rollback and a debt for the old target. */
  #withdraw(attempt: Attempt, runs: number): void {
    const { events } = this.progress
    const at = events.findLastIndex(({ type }) => type !== 'noted')
    const last = events[at]
    if (!runs && last && 'lane' in last && last.attempt === attempt.id) {
      events.splice(at, 1)
      Object.assign(this.state, fold(events))
    } else {
      const message = 'Another shell refused the cell, but it may have run before in the run’s own.'
      this.#end(attempt, { ...NO_RECEIPT, outcome: 'unknown', message })
    }
  }

  /** The values that the page needs and that this cell may change, which only a receipt or the reader can give. */
  valuesAtRisk({ cell }: Planned): string[] {
    const needed = neededNames(this.data.plan)
    return namesAtRisk(this.data, cell, needed).filter((name) => needed.includes(name))
  }

  mayTick(attempt: Planned): boolean {
    return (
      attempt.contingency?.kind !== 'guard' &&
      (attempt.contingency !== undefined || !this.state.stepRuns.get(attempt.key)?.step.override) &&
      !attempt.cell.expectations.length &&
      attempt.cell.capture === undefined &&
      !this.valuesAtRisk(attempt).length
    )
  }

  tick(attempt: Attempt): void {
    const changes = guessedChanges(this, attempt, ticketOf(this, attempt))
    if (this.mayTick(attempt)) this.#end(attempt, { ...NO_RECEIPT, outcome: 'attested', changes })
  }

  /** Overrides a step's cell that has no receipt. `values` are what the reader says that it has left. */
  goOnWithoutProof(attempt: Attempt, reason: string, values: Record<string, string>): string | undefined {
    const changes = guessedChanges(this, attempt, ticketOf(this, attempt))
    for (const [name, value] of Object.entries(values)) if (value) changes.variables[name] = { value, exported: true }
    this.#end(attempt, { ...NO_RECEIPT, outcome: 'unknown', message: 'No receipt was given.', changes })
    return this.request({ type: 'override', key: attempt.key, reason, pace: 'on', seen: this.state.seen })
  }

  #plan({ stepRun, part, cell, guard }: DueCell, request?: ContingencyRequest): Planned {
    const { state } = this
    const contingency = request?.contingency ?? guard?.guard
    const values = valuesForCell(state, stepRun, part, contingency)
    const act = contingency?.kind === 'rollback' ? stepRun.act : undefined
    return {
      id: state.attempts.length + 1,
      act,
      key: stepRun.key,
      part,
      cell,
      values,
      inputs: state.inputs,
      contingency,
    }
  }

  /** @throws ValueError before anything is on record. */
  #start(due: DueCell, request?: ContingencyRequest): Attempt | undefined {
    const planned = this.#plan(due, request)
    orderFor(this, planned)
    this.record(
      startEventOf(
        this.state,
        due,
        optionsOf(this, planned).host,
        request ?? (due.guard && { contingency: due.guard.guard }),
      ),
    )
    if (!request) this.#due = undefined
    return this.state.attempts.at(-1)
  }

  #end(attempt: Attempt, result: CellResult & { realCwd?: string }, at?: number): void {
    this.record({ type: 'cell-ended', attempt: attempt.id, ...asEvidence(attempt.cell, result) }, at)
    const { act, contingency } = attempt
    const [part, cell] = [attempt.part + 1, contingency?.parts[attempt.part + 1]]
    // A rollback goes on to its next cell by itself. If that cannot start, the rollback stays unfinished, and says so.
    if (act && contingency && cell && hasPassed(attempt))
      problemIn(() =>
        this.#start(
          { stepRun: act.stepRun, part, cell },
          { contingency, by: READER, items: this.state.isAborting ? undefined : this.state.undoneForItems.get(act) },
        ),
      )
    const stepRun = this.state.stepRuns.get(attempt.key)
    if (stepRun && !contingency) dropTolerated(this, [stepRun])
  }

  #hasOldChecks({ stepRun, part }: DueCell): boolean {
    const lastAction = stepRun.step.parts.slice(0, part).findLastIndex(isAction)
    const checks = stepRun.parts
      .slice(lastAction + 1, part)
      .flatMap(({ attempt = 0 }) => this.state.attempts[attempt - 1] ?? [])
    const [first, ...later] = [...checks, ...(stepRun.passedGuards ?? [])].filter(
      (attempt) => hasPassed(attempt) && !attempt.cell.keep,
    )
    // Time spent in later checks does not count, or a check before a slow one could never be fresh.
    const busyMs = later.reduce((sum, { startedAt, endedAt = startedAt }) => sum + endedAt - startedAt, 0)
    if (first?.endedAt === undefined) return false
    // Once the clock has been set back, nothing says how old the check is.
    return Date.now() < first.endedAt || Date.now() - first.endedAt - busyMs >= FRESH_FOR_MS
  }

  /** A changed text may have inputs that the run began without, and a program may read one that no step names. */
  #askForMissingInputs(): void {
    const [stepRun] = currentSteps(this.state)
    const missing = this.data.plan.inputs.filter(({ name, askLater }) => !askLater && !this.valueSource.hasInput(name))
    if (!stepRun || !missing.length || stepRun.question || hasFailed(stepRun)) return
    const names = missing.map(({ name }) => name)
    this.record({ type: 'step-paused', slot: stepRun.key, question: { kind: 'input', names } })
  }
}

function problemIn(work: () => unknown): string | undefined {
  try {
    return void work()
  } catch (error) {
    if (error instanceof ValueError) return error.message
    throw error
  }
}
