import fs from 'node:fs'
import path from 'node:path'
import type { Cell } from '../../../src/plan/plan.ts'
import { variablesInEnvironment } from '../../../src/plan/variables.ts'
import { printable } from '../../../src/report/printable.ts'
import { workOf } from '../../../src/run/engine/contingency-work.ts'
import { inputsNamed } from '../../../src/run/progress/lost-secrets.ts'
import { currentSteps, isFinished, runStatus } from '../../../src/run/progress/status.ts'
import { inputsNeededBy } from '../../../src/run/progress/unset-variables.ts'
import { RunnerLost } from '../../../src/run/protocol/client.ts'
import type { Answers } from '../../../src/run/protocol/messages.ts'
import type { StepRun } from '../../../src/run/state/state.ts'
import { nextByFlags } from '../../api/run.ts'
import { Link } from '../../runner/connection/link.ts'
import { secretsInEnvironment } from '../../runner/live/secret-inputs.ts'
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
  async join(id: string, work: (link: Link) => Promise<number | undefined>): Promise<number> {
    const link = await Link.open(id, this.isInteractive ? 'detached' : 'here', 'terminal', this.narrator)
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

  /** Hands over the inputs that the run does not have yet, with the secrets in this command's environment. */
  async giveInputs(link: Link, inputs: Record<string, string>): Promise<void> {
    const { state } = link
    // A runner in this process has the environment already, but a question that was asked earlier needs an answer.
    const isWanted =
      link.isDetached ||
      link.lostInputs.length > 0 ||
      currentSteps(state).some(({ question }) => question?.kind === 'input')
    // A variable that the run has a value for keeps it, whatever this shell has.
    const variables = Object.entries(variablesInEnvironment(state.created.plan, process.env)).filter(
      ([name]) => !state.inputs.has(name) || link.lostInputs.includes(name),
    )
    const all = {
      ...(!link.isBusy && !state.created.rehearsal && Object.fromEntries(variables)),
      ...(isWanted && !link.isBusy && !state.created.rehearsal && secretsInEnvironment(state.created.plan)),
      ...inputs,
    }
    const news = Object.entries(all).filter(([name, value]) => state.inputs.get(name) !== value)
    if (news.length && !isFinished(state))
      await link.requestOrRefuse({ type: 'inputs', inputs: Object.fromEntries(news) })
  }

  /** Runs the commands of the secrets that this command has not been given. @throws Refusal */
  async fetchSecrets(
    { state, lostInputs, isBusy }: Link,
    given: Record<string, string>,
  ): Promise<Record<string, string>> {
    const { plan, rehearsal } = state.created
    if (isBusy || isFinished(state) || !plan.inputs.some(({ from }) => from)) return {}
    const { fetchSecretsAgain } = await import('../../runner/value-commands.ts')
    return fetchSecretsAgain(state, lostInputs, { ...(!rehearsal && secretsInEnvironment(plan)), ...given }, 'terminal')
  }

  /** Asks for the values that a symptom or a rollback needs, since no step asks for them. */
  async askForValues(link: Link, cells: Cell[]): Promise<void> {
    const { state } = link
    const unasked = inputsNeededBy(state, cells).flatMap(({ name }) => (state.inputs.has(name) ? [] : name))
    const lacking = inputsNamed(state, [...link.lostInputs, ...unasked])
    if (lacking.length && this.isInteractive) await this.giveInputs(link, await askEach(this.prompts, lacking))
  }

  /** Waits until the condition holds. The default condition is that nothing runs any more. */
  async watch(link: Link, isOver = (): boolean => link.isAtRest): Promise<void> {
    await (this.isInteractive && !isOver() ? forwardKeyboard(link, this, isOver) : link.until(isOver))
  }

  /** Takes the run as far as the flags, and the person if there is one, will let it go. */
  async goOn(link: Link, answers: Answers): Promise<number | undefined> {
    // After a symptom's cell, the menu stays with that item of its batch.
    for (let lookedUp: string | undefined; ;) {
      await this.watch(link)
      const current = currentSteps(link.state)
      const stepRun = current.find(({ key }) => key === lookedUp) ?? current[0]
      if (!stepRun || isFinished(link.state) || link.state.isAborting || this.isInterrupted) return
      if (link.shellDifferences.length) this.screen.line(printable(describeRemedy(link.shellDifferences)))
      const asksForInput = stepRun.question?.kind === 'input' && this.isInteractive && !this.#flags.yes
      const request =
        (!asksForInput && nextByFlags(link, stepRun, answers, this.#flags)) || (await this.#byPerson(link, stepRun))
      if (request === 'leave') return
      if (request === 'abort') {
        const code = await abortFromMenu(this, link)
        if (code === EXIT.waiting) continue
        return code === EXIT.done ? undefined : code
      }
      if (request === 'reload') {
        const reload = await (await import('./reload.ts')).askToReload(this.prompts, link)
        const refusal = reload && (await link.request(reload))
        if (refusal) this.screen.line(printable(refusal))
        continue
      }
      lookedUp = request.type === 'trouble' ? request.slot : undefined
      if (request.type === 'trouble')
        await this.askForValues(
          link,
          workOf(link.state, request).cells.map(([, cell]) => cell),
        )
      const refusal = await link.request(
        'pace' in request ? { ...request, answers, noWait: this.#flags.wait === false } : request,
      )
      if (refusal && !this.isInteractive && !link.isBusy) throw new Refusal(refusal)
      if (refusal && !link.shellDifferences.length) this.screen.line(printable(refusal))
    }
  }

  async #byPerson(link: Link, stepRun: StepRun): Promise<Decision> {
    const { state } = link
    const { question, phase } = stepRun
    const { yes, wait } = this.#flags
    if (question && 'part' in question) this.narrator.showUpTo(state, stepRun, question.part)
    if (question?.kind === 'type' || question?.kind === 'debt' || (question && state.created.plan.isPlain))
      this.narrator.preview(state, stepRun)
    if (!this.isInteractive || (question?.kind === 'lock' ? yes || wait === false : yes && !question)) return 'leave'
    if (phase === 'failed' || phase === 'unknown') this.narrator.failure(state, stepRun)
    else if (!question) this.narrator.preview(state, stepRun)
    else if ('part' in question) this.narrator.changedValues(state, stepRun)
    const { StepMenu } = await import('../terminal/step-menu.ts')
    return new StepMenu(this.prompts, this.narrator, link, stepRun).ask()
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
function prepareJunit(file: string): void {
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
