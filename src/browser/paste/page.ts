import { type Contingency, isHidden } from '../../plan/plan.ts'
import type { PasteData } from '../../paste/data.ts'
import { startRun, takeOverRun, type RunnersRun } from '../../paste/open.ts'
import type { Planned } from '../../paste/order.ts'
import type { OtherShell, Unproven } from '../../paste/outcome.ts'
import type { PasteState, Progress } from '../../paste/progress.ts'
import type { RefusedText } from '../../paste/reopen.ts'
import { PasteRun } from '../../paste/run.ts'
import { presetNamed } from '../../plan/environment.ts'
import type { ReportFormat } from '../../report/record.ts'
import { attemptAt } from '../../run/fold/step.ts'
import { isOfStep } from '../../run/progress/contingencies.ts'
import type { Attempt, StepRun } from '../../run/state/state.ts'
import type { Entered } from '../../site/contract/routes.ts'
import { judgeInWorker } from '../checker/checker.ts'
import { judgeCel, withPatterns } from '../checker/patterns.ts'
import type { BarParts } from '../views/parts.ts'
import { button } from '../views/controls.ts'
import { describeFilling, describeOtherRun, dropLink, entriesOf, linkInAddress } from '../views/linked.ts'
import { RunPage, type RunFeed } from '../views/run-page.ts'
import { startButton } from '../views/setup.ts'
import { forget, PAGE_PATH, store, storedProgress, storedVersion1 } from './storage.ts'

/** The Markdown and HTML writers are as large as all the other code, so they are loaded separately. */
export const loadOnDemand = (): Promise<typeof import('./on-demand.ts')> => import('./on-demand.ts')

/** A page whose cells go to the reader's own terminal by the clipboard. */
export abstract class PastePage extends RunPage {
  readonly data: PasteData
  link: RunFeed | undefined
  run: PasteRun | undefined
  /** The result of the latest Copy. `what` is an attempt's id, or 'setup' for the first block. */
  copied: { what: number | 'setup'; text: string; isProblem: boolean } | undefined
  /** Why the output that was last pasted back did not end its attempt. */
  unproven: (Unproven & { attempt: number }) | undefined
  readonly #key: string
  protected refused: RefusedText | undefined
  /** How this run came to be here. It is shown until the reader copies a cell. */
  #notice: string | undefined
  #isStored = true

  constructor(host: HTMLElement, data: PasteData, key: string) {
    super(host)
    this.data = data
    this.#key = key
    // Another tab has moved on, and this one must not offer the same action again.
    addEventListener('storage', (event) => {
      if (event.key !== key) return
      const progress = storedProgress(key)
      if (!progress) return location.reload()
      void this.#reopen(progress)
        // Progress that this text does not fit may have come from a newer one.
        .then(() => (this.refused ? location.reload() : withPatterns(() => this.run?.advance(judgeCel))))
        .catch(() => location.reload())
        .then(this.changed)
    })
  }

  /** In a batch, the cells are taken one item at a time. */
  override get current(): StepRun | undefined {
    const { run } = this
    const open = run?.offered ?? [...(run?.state.running ?? [])].find(isOfStep)
    return run?.state.stepRuns.get(open?.key ?? '') ?? super.current
  }

  override offeredGuard(): Contingency | undefined {
    return this.run?.offered?.contingency
  }

  barParts(): BarParts {
    const question = 'Forget your progress and values on this page? Nothing is undone in your terminal.'
    const reset = (): void => {
      if (!confirm(question)) return
      forget(this.#key)
      location.reload()
    }
    const otherRun = this.run && describeOtherRun(this.run.state)
    const notices = [
      otherRun,
      !this.run && !this.refused && describeFilling(this.data.plan),
      this.#notice,
      !this.#isStored && 'This browser is not keeping your progress, so do not reload the page.',
    ]
    if (this.run) return { notices, actions: button(otherRun ? 'New run from the link' : 'Reset', reset) }
    if (this.refused) {
      const standing = {
        status: 'failed',
        headline: 'The run cannot go on',
        detail: 'See the top of the page.',
      } as const
      return { notices, standing: { ...standing, actions: button('Reset', reset) } }
    }
    const actions = startButton('Start run')
    return { notices, standing: { status: 'waiting', headline: 'Not started', detail: this.data.plan.title, actions } }
  }

  async open(handedOver: RunnersRun | undefined): Promise<void> {
    const { data } = this
    const [progress, version1] = [storedProgress(this.#key), storedVersion1()]
    if (progress) return this.goOnWith(progress)
    if (handedOver) {
      this.#notice =
        'The runner keeps its own record, which will not have what you do here. It may still hold the lock.'
      return this.#begin(() => takeOverRun(data, handedOver))
    }
    if (version1) {
      const { fingerprintOf, migrateRun } = await loadOnDemand()
      if (version1.fingerprint === fingerprintOf(data)) return this.#begin(() => migrateRun(data, PAGE_PATH, version1))
      this.#notice = 'The runbook has changed since you began, so this starts from the top. Do not repeat an action.'
    }
    this.suggestedInputs = version1?.inputs ?? {}
    const asksNothing = data.plan.inputs.every((input) => isHidden(input) || input.askLater)
    if (asksNothing && !entriesOf(linkInAddress(data.plan)).length) return this.start({ inputs: {} })
    this.offerStart(data.plan)
  }

  /** `reason` is the reader's for taking a changed rollback. */
  goOnWith(progress: Progress, reason?: string): Promise<void> {
    return this.act(async () => {
      await this.#reopen(progress, reason)
      return void (await this.#advance())
    })
  }

  start({ inputs, preset }: Entered): Promise<void> {
    return this.#begin(() => {
      const run = startRun(this.data, PAGE_PATH, inputs, preset ? presetNamed(this.data.plan, preset) : undefined)
      dropLink()
      return run
    })
  }

  /** Records the attempt before its text can reach a shell, and returns whether the text may be copied. */
  startCopying(run: PasteRun, { id }: Planned): boolean {
    const hasStarted = id <= run.state.attempts.length || run.startOffered() !== undefined
    const text = 'Nothing was copied. Things may have changed, so check again first.'
    this.#notice = undefined
    if (!hasStarted) this.copied = { what: id, text, isProblem: true }
    void this.#advance()
    return hasStarted
  }

  /** Ends an attempt without a receipt, because the reader has ticked or overridden it. */
  settle(run: PasteRun, planned: Planned, end: (attempt: Attempt) => string | undefined): Promise<void> {
    return this.act(async () => {
      const problem = this.startCopying(run, planned) ? end(attemptAt(run.state, planned.id)) : undefined
      await this.#advance()
      return problem
    })
  }

  check(run: PasteRun, attempt: Attempt, pasted: string): Promise<void> {
    return this.act(async () => {
      const finding = await judgeInWorker(run, attempt, pasted)
      if (!finding) return 'The output could not be checked. Reload the page: nothing is lost.'
      if (run !== this.run || !run.state.running.has(attempt)) return undefined
      const problem = 'problem' in finding ? finding.problem : run.takeReceipt(attempt, finding)
      const { verdicts } = 'problem' in finding ? finding : finding.result
      this.unproven = problem === undefined ? undefined : { ...finding, problem, verdicts, attempt: attempt.id }
      return void (await this.#advance())
    })
  }

  acceptShell(run: PasteRun, attempt: Attempt, other: OtherShell, reason: string): Promise<void> {
    return this.act(async () => {
      const problem = run.acceptShell(attempt, other, reason)
      if (!problem) this.#notice = 'The shell is accepted. What you copied before is out of date, so copy anew.'
      Object.assign(this, { copied: undefined, unproven: undefined })
      await this.#advance()
      return problem
    })
  }

  async renderReport({ state, progress }: PasteState, format: ReportFormat): Promise<string> {
    return (await loadOnDemand()).reportOf(state, progress.events, format)
  }

  #begin(open: () => PasteRun): Promise<void> {
    return this.act(async () => {
      this.#follow(await withPatterns(open))
      return void (await this.#advance())
    })
  }

  async #reopen(progress: Progress, reason?: string): Promise<void> {
    const { data } = this
    const stored = new PasteRun(data, progress)
    // No cell of the run as it was may be copied while this one is loaded.
    Object.assign(this, { run: undefined, link: undefined })
    this.refused = undefined
    if (stored.hasPagesText) return this.#follow(stored)
    const { describeKeptValue, keptValues, reopenRun } = await loadOnDemand()
    const kept = keptValues(progress.events, data.plan, stored.state.inputs).map(describeKeptValue)
    const run = await withPatterns(() => reopenRun(data, progress, reason))
    if ('refusal' in run) {
      this.refused = run
      return this.offerStart(data.plan)
    }
    if (kept.length) this.#notice = `${kept.join(' ')} To take a new value, go back and give it.`
    this.#follow(run)
  }

  #follow(run: PasteRun): void {
    const latestTry = (): RunFeed['polling'] =>
      new Map(this.unproven && [[this.unproven.attempt, { last: { ok: false, verdicts: this.unproven.verdicts } }]])
    Object.assign(this, { run, copied: undefined, unproven: undefined })
    this.link = {
      ...{ state: run.state, isLive: true, watches: new Map(), lostInputs: [] },
      get isBusy() {
        return run.isBusy
      },
      get polling() {
        return latestTry()
      },
      request: (request) => withPatterns(() => run.request(request)).finally(() => this.#advance()),
    }
  }

  async #advance(): Promise<void> {
    const { run } = this
    if (!run) return
    await withPatterns(() => run.advance(judgeCel))
    this.#isStored = store(this.#key, run.progress)
    this.changed()
  }
}
