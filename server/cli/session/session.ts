import fs from 'node:fs'
import path from 'node:path'
import type { Cell } from '../../../src/plan/plan.ts'
import { printable } from '../../../src/report/printable.ts'
import { workOf } from '../../../src/run/engine/contingency-work.ts'
import { problemWithCaseFlags } from '../../../src/run/engine/deciding.ts'
import { currentSteps, isFinished, runStatus, hasFailed } from '../../../src/run/progress/status.ts'
import { rollbackCells } from '../../../src/run/actions/acts.ts'
import { openRollbacks } from '../../../src/run/progress/undoing.ts'
import { inputsLacking } from '../../../src/run/progress/unset-variables.ts'
import { RunnerLost } from '../../../src/run/protocol/client.ts'
import type { Answers } from '../../../src/run/protocol/messages.ts'
import type { StepRun } from '../../../src/run/state/state.ts'
import { type GoingOn, OpenRun } from '../../api/open-run.ts'
import type { Link } from '../../runner/connection/link.ts'
import { loadRun } from '../../store/runs.ts'
import { errorCode, Refusal } from '../../system/refusal.ts'
import { printClosing } from '../terminal/closing.ts'
import { Cancelled, EXIT, EXIT_OF_STATUS } from '../terminal/exit.ts'
import { askEach } from '../terminal/input-questions.ts'
import { Detached, forwardKeyboard } from '../terminal/keyboard.ts'
import { Narrator } from '../terminal/narrator.ts'
import { Prompts } from '../terminal/prompts.ts'
import { Screen } from '../terminal/screen.ts'
import type { Decision } from '../terminal/step-menu.ts'
import { abortFromMenu } from './abort.ts'
import type { RunFlags } from './flags.ts'
import { describeRemedy } from './shell.ts'

/** The terminal and the launcher each pass on one Ctrl-C. Counting both would kill the cell without its grace period. */
const SAME_SIGNAL_MS = 300

/** One command's connection to a run. It follows the run, and makes the next request whenever the runner rests. */
export class Session {
  readonly screen: Screen
  readonly narrator: Narrator
  readonly prompts: Prompts
  readonly isInteractive: boolean
  readonly #flags: RunFlags
  readonly #interruption = new AbortController()

  constructor(flags: RunFlags) {
    if (flags.junit !== undefined) prepareJunit(flags.junit)
    this.#flags = flags
    this.screen = new Screen(flags.json ?? false)
    this.isInteractive = Boolean(process.stdin.isTTY && this.screen.stream.isTTY)
    this.narrator = new Narrator(this.screen, this.isInteractive)
    this.prompts = new Prompts(this.screen, this.#interruption.signal)
  }

  get isInterrupted(): boolean {
    return this.#interruption.signal.aborted
  }

  /** Joins the run for some work, and sums up after it. Returns the work's exit code, or else the run's. */
  async join(id: string, work: (link: OpenRun) => Promise<number | undefined>): Promise<number> {
    const where = this.isInteractive ? 'detached' : 'here'
    const link = await OpenRun.open(id, { via: 'terminal', where, observer: this.narrator })
    const attemptsBefore = link.state.attempts.length - link.state.running.size
    let code: number | undefined
    let state = link.state
    this.handleSignals(link)
    this.narrator.isRevealed = (attempt) => link.reveals(attempt)
    if (this.#flags.reveal) link.reveal()
    try {
      code = await work(link).finally(() => link.close())
    } catch (error) {
      if (error instanceof Cancelled) this.#interruption.abort()
      else if (error instanceof Detached) code = EXIT.waiting
      else if (!(error instanceof RunnerLost)) throw error
      else {
        this.screen.line(this.screen.style('red', printable(error.message)))
        state = loadRun(id)
        code = EXIT.failed
      }
    }
    printClosing(state, this.screen, this.#flags.json)
    if (this.#flags.junit !== undefined) await writeJunit(this.#flags.junit, id)
    const status = runStatus(state)
    const latest = state.attempts.slice(attemptsBefore).at(-1)
    const wasInterrupted = this.isInterrupted || (status === 'failed' && latest?.result?.interrupted)
    return wasInterrupted && !isFinished(state) ? EXIT.interrupted : (code ?? EXIT_OF_STATUS[status])
  }

  async decideOnLock(link: Link): Promise<void> {
    const { withoutLock, retakeLock } = this.#flags
    const reason = withoutLock ?? retakeLock
    if (reason === undefined) return
    // The outage, or the loss, may have come since the run last looked.
    await link.request({ type: 'check-lock' })
    await link.requestOrRefuse({ type: 'lock', way: withoutLock === undefined ? 'retake' : 'waive', reason })
  }

  /** Asks for the values that a symptom or a rollback needs, since no step asks for them. */
  async askForValues(link: OpenRun, cells: Cell[]): Promise<void> {
    const lacking = inputsLacking(link.state, cells, link.lostInputs)
    if (lacking.length && this.isInteractive) await link.giveInputs(await askEach(this.prompts, lacking))
  }

  /** Waits until the condition holds. The default condition is that nothing runs any more. */
  async watch(link: Link, isOver = (): boolean => link.isAtRest): Promise<void> {
    await (this.isInteractive && !isOver() ? forwardKeyboard(link, this, isOver) : link.until(isOver))
  }

  /** Takes the run as far as the flags, and the person if there is one, will let it go. */
  async goOn(link: OpenRun, answers: Answers): Promise<number | undefined> {
    const { yes, doubtful, wait } = this.#flags
    let code: number | undefined
    // After a symptom's cell, the menu stays with that item of its batch.
    let lookedUp: string | undefined
    const decide: GoingOn['decide'] = async (first, byFlags) => {
      if (this.isInterrupted) return undefined
      const stepRun = currentSteps(link.state).find(({ key }) => key === lookedUp) ?? first
      if (link.shellDifferences.length) this.screen.line(printable(describeRemedy(link.shellDifferences)))
      if (link.obstacle) this.screen.warn(link.obstacle)
      const problem = problemWithCaseFlags(link.state, answers, stepRun)
      if (problem && (stepRun.question || hasFailed(stepRun)) && !stepRun.message?.includes(problem))
        this.screen.warn(problem)
      const asksForInput = stepRun.question?.kind === 'input' && this.isInteractive && !yes
      const decision = (!asksForInput && byFlags) || (await this.#byPerson(link, stepRun))
      if (decision === 'leave') return undefined
      if (decision === 'reload') return (await (await import('./reload.ts')).askToReload(this.prompts, link)) ?? 'again'
      if (decision === 'abort') {
        const ended = await abortFromMenu(this, link)
        if (ended === EXIT.failed) code = ended
        return ended === EXIT.waiting ? 'again' : undefined
      }
      lookedUp = decision.type === 'symptom' ? decision.key : undefined
      const cells = decision.type === 'symptom' && workOf(link.state, decision).cells.map(([, cell]) => cell)
      if (cells) await this.askForValues(link, cells)
      if (decision.type === 'roll-back-all')
        await this.askForValues(
          link,
          openRollbacks(link.state, decision.items).flatMap(({ act }) => rollbackCells(act)),
        )
      return decision
    }
    const tell = (refusal: string): unknown => link.shellDifferences.length || this.screen.line(printable(refusal))
    const refused = this.isInteractive ? tell : undefined
    await link.goOn({ yes, doubtful, answers, noWait: wait === false, watch: () => this.watch(link), decide, refused })
    return code
  }

  async #byPerson(link: OpenRun, stepRun: StepRun): Promise<Decision> {
    const { state } = link
    const { question, phase } = stepRun
    const { yes, wait } = this.#flags
    if (question && 'part' in question) this.narrator.showUpTo(state, stepRun, question.part)
    if (
      question?.kind === 'type' ||
      question?.kind === 'debt' ||
      question?.kind === 'case' ||
      (question && state.created.plan.isPlain)
    )
      this.narrator.preview(state, stepRun)
    if (!this.isInteractive || (question?.kind === 'lock' ? yes || wait === false : yes && !question)) return 'leave'
    if (phase === 'failed' || phase === 'unknown') this.narrator.failure(state, stepRun)
    else if (!question) this.narrator.preview(state, stepRun)
    else if ('part' in question) this.narrator.changedValues(state, stepRun)
    return (await import('../terminal/step-menu.ts')).askAtStep(this, link, stepRun)
  }

  handleSignals(link: Link): void {
    let last = -Infinity
    const interrupt = (): void => {
      if (performance.now() - last < SAME_SIGNAL_MS) return
      last = performance.now()
      this.#interruption.abort()
      link.stop()
    }
    process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
    // A hang-up ends no cell: a detached runner is left to itself, and one in this process goes on unseen.
    if (!link.isDetached) process.on('SIGHUP', () => undefined)
  }
}

/** Result files are emptied first, so that a bad path is refused in time and an earlier run's results are never left. */
export function prepareJunit(file: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, '')
  } catch (error) {
    throw new Refusal(`--junit cannot write to ${file} (${errorCode(error)}).`)
  }
}

async function writeJunit(file: string, id: string): Promise<void> {
  const [{ junitReport }, { readRun }] = await Promise.all([
    import('../../../src/report/junit.ts'),
    import('../../api/stored.ts'),
  ])
  fs.writeFileSync(file, junitReport(readRun(id)))
}
