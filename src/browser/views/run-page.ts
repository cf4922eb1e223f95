import type { Choice } from '../../choices/choice.ts'
import type { Contingency, Plan } from '../../plan/plan.ts'
import { errorMessage } from '../../plan/wording.ts'
import type { ApprovalQuestion } from '../../report/request.ts'
import { refusalOf } from '../../run/engine/permit.ts'
import { startState } from '../../run/fold/fold.ts'
import { isFinished } from '../../run/progress/status.ts'
import type { RunnerClient } from '../../run/protocol/client.ts'
import type { Polling, Request } from '../../run/protocol/messages.ts'
import { JOURNAL_VERSION } from '../../run/state/events.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import type { BarParts, ShownCell } from './parts.ts'
import { PassChoice } from './passes.ts'
import { showStep } from './show-step.ts'

/** Events come in bursts. A timer, unlike an animation frame, also fires in a tab that is out of sight. */
const DRAW_DELAY_MS = 15

/** Where a page gets its run from: a runner, or the browser's own storage. */
export interface RunFeed extends Pick<
  RunnerClient,
  'state' | 'isBusy' | 'isLive' | 'watches' | 'lostInputs' | 'request'
> {
  /** The latest try of each check that is still being tried. */
  polling: ReadonlyMap<number, Pick<Polling, 'last'>>
}

/** A view takes only those parts of the page that it draws or asks with. These are the usual ones. */
export type RunOnShow = Pick<RunPage, 'state' | 'link' | 'current' | 'isBusy' | 'isUnderWay' | 'isAborting'>
export type Offering = Pick<RunPage, 'choices' | 'allows' | 'ask'>
export type Navigation = Pick<RunPage, 'link' | 'current' | 'passes' | 'goTo'>
export type Asking = Pick<RunPage, 'ask' | 'problem' | 'report' | 'changed'>
export type ValueEntry = RunOnShow & Offering & Pick<RunPage, 'suggestedInputs' | 'fetchSecrets'>

/** A runbook's page with a run on it. The notebook and copy and paste differ only in the abstract members. */
export abstract class RunPage {
  readonly host: HTMLElement
  readonly passes = new PassChoice()
  /** This is undefined until a run has started. */
  abstract link: RunFeed | undefined
  /** What is on offer, as of the latest drawing. */
  choices: Choice[] = []
  isAsking = false
  /** Why the last request failed or was refused. */
  problem: string | undefined
  /** What a form is filled with when the run asks for an input. */
  suggestedInputs: Record<string, string> = {}
  /** This is set once the copy-and-paste page draws in this page's place. */
  isReplaced = false
  /** Whether the page keeps the place where the run stands in view. It does not while the operator reads elsewhere. */
  isFollowing = true
  #unstarted: RunState | undefined
  /** The requests that have not been answered yet, as JSON. */
  readonly #unanswered = new Set<string>()
  #wantsAbort = false
  #isDrawDue = false
  /** The run's latest decision when `problem` was reported. */
  #decisionAtProblem: number | undefined

  constructor(host: HTMLElement) {
    this.host = host
  }

  protected abstract draw(): void
  /** Shows the start form, or the facts of the run. */
  abstract setupView(state: RunState): unknown
  /** Shows what goes inside a cell, below its code. */
  abstract cellView(cell: ShownCell): unknown
  /** Shows what goes below a cell and its expectations, in place of the step's panel. */
  abstract controlsView(cell: ShownCell): unknown
  abstract barParts(): BarParts
  /** Shows what has to be read before any way on is taken, so it goes above the current step's panel. */
  obstaclesView?(state: RunState): unknown
  /** Shows the request, and takes its signatures. Only a runner can verify them. */
  approvalView?(state: RunState, stepRun: StepRun, question: ApprovalQuestion): unknown
  /** Runs the commands of these secrets, and gives the run their values. */
  fetchSecrets?(names: string[]): Promise<void>
  /** Takes a lock away from the run that holds it. */
  unlock?(holder: string, reason: string): Promise<void>

  /** Before a run starts, this is the state that it would start in. It is undefined while the page is loading. */
  get state(): RunState | undefined {
    return this.link ? this.link.state : this.#unstarted
  }

  /** The step that the page offers to act on. */
  get current(): StepRun | undefined {
    return this.state && this.passes.current(this.state)
  }

  /** The guard whose cell waits to be copied. */
  offeredGuard?(): Contingency | undefined

  get isBusy(): boolean {
    return this.link?.isBusy ?? false
  }

  get isUnderWay(): boolean {
    return this.link !== undefined && !(this.link.state && isFinished(this.link.state))
  }

  /** Whether the page is showing what an abort would mean, in place of the ways on. */
  get isAborting(): boolean {
    return this.isUnderWay && (this.state?.isAborting === true || (this.#wantsAbort && !this.isBusy))
  }

  /** Draws the page soon. */
  readonly changed = (): void => {
    if (this.#isDrawDue) return
    this.#isDrawDue = true
    setTimeout(() => {
      this.#isDrawDue = false
      if (this.isReplaced) return
      // Once somebody has taken the run further, an earlier refusal says nothing about it.
      if (this.state?.lastDecision !== this.#decisionAtProblem) this.problem = undefined
      this.draw()
    }, DRAW_DELAY_MS)
  }

  offerStart(plan: Plan): void {
    this.#wantsAbort = false
    this.#unstarted = startState({
      ...{ type: 'created', version: JOURNAL_VERSION, run: '', at: 0, plan, cwd: '', inputs: {} },
      source: { path: '', text: '' },
      by: { user: '', host: '', via: 'page' },
    })
    this.changed()
  }

  considerAbort(isWanted: boolean): void {
    this.#wantsAbort = isWanted
    this.isFollowing = true
    this.changed()
  }

  report(problem: string | undefined): void {
    this.problem = problem
    this.#decisionAtProblem = this.state?.lastDecision
    this.changed()
  }

  /** This only decides what to offer. Whatever receives the request calls `refusalOf` again. */
  allows(request: Request): boolean {
    const { link } = this
    return link?.state !== undefined && link.isLive && refusalOf(link.state, request, link.isBusy) === undefined
  }

  /** Every request is sent, whatever else the page waits for, since the runner says why it refuses one. */
  async ask(request: Request): Promise<void> {
    const { link } = this
    const text = JSON.stringify(request)
    // The answer to the first of two equal presses is the answer to both.
    if (!link || this.#unanswered.has(text)) return
    this.#unanswered.add(text)
    if (request.type !== 'stop' && request.type !== 'note') this.isFollowing = true
    this.report(undefined)
    const problem = await link.request(request).catch(errorMessage)
    this.#unanswered.delete(text)
    this.report(problem ?? this.problem)
  }

  goTo(stepRun: StepRun, isToAnswer = false): void {
    this.passes.show(stepRun)
    this.isFollowing = stepRun === this.current
    this.draw()
    showStep(this.host, stepRun.step.id, isToAnswer)
  }

  /** Does one thing at a time for the operator. The work resolves to a problem, if there is one. */
  protected async act(work: () => Promise<string | undefined>): Promise<void> {
    if (this.isAsking) return this.report('That press did nothing, since the one before it had not been answered yet.')
    this.isAsking = true
    this.isFollowing = true
    this.report(undefined)
    const problem = await work().catch(errorMessage)
    this.isAsking = false
    this.report(problem ?? this.problem)
  }
}
