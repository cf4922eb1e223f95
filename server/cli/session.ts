import { printable } from '../../src/report/printable.ts'
import { RunnerLost } from '../../src/run/client.ts'
import { isAnswered } from '../../src/run/drive.ts'
import { currentSlots } from '../../src/run/frontier.ts'
import { inputsNamed } from '../../src/run/lost-secrets.ts'
import type { RunState, Slot } from '../../src/run/state.ts'
import { isFinished, runStatus } from '../../src/run/status.ts'
import type { Answers, Request } from '../../src/run/wire.ts'
import { Refusal } from '../refusal.ts'
import { Link } from '../runner/link.ts'
import { secretsInEnvironment } from '../runner/secret-inputs.ts'
import { loadRun } from '../store/runs.ts'
import { printClosing } from './closing.ts'
import { Cancelled, EXIT, EXIT_OF_STATUS } from './exit.ts'
import type { RunFlags } from './flags.ts'
import { prepareJunit, writeJunit } from './junit-file.ts'
import { Detached, lendKeyboard } from './keyboard.ts'
import { defaultsFor } from './late-inputs.ts'
import { Narrator } from './narrator.ts'
import type { Questions } from './questions.ts'
import { Screen } from './screen.ts'

/** The terminal and the launcher each pass on one Ctrl-C, and two would skip the cell's grace. */
const SAME_SIGNAL_MS = 300

/** One command's time with a run: it follows the run, and asks for the next thing whenever the runner rests. */
export class Session {
  readonly screen: Screen
  readonly narrator: Narrator
  readonly isInteractive: boolean
  readonly #flags: RunFlags
  readonly #interruption = new AbortController()

  constructor(flags: RunFlags) {
    if (flags.junit !== undefined) prepareJunit(flags.junit)
    this.#flags = flags
    this.screen = new Screen(flags.json ?? false)
    this.isInteractive = Boolean(process.stdin.isTTY && this.screen.stream.isTTY)
    this.narrator = new Narrator(this.screen, this.isInteractive)
  }

  async questions(): Promise<Questions> {
    const { Questions } = await import('./questions.ts')
    return new Questions(this.screen, this.#interruption.signal)
  }

  /** Joins the run for some work, and sums up after it. Returns the work's exit code, or else the run's. */
  async attend(id: string, work: (link: Link) => Promise<number | undefined>): Promise<number> {
    const link = await Link.open(id, this.isInteractive ? 'detached' : 'here', 'terminal', this.narrator)
    const attemptsBefore = link.state.attempts.length - link.state.running.size
    let code: number | undefined
    let state = link.state
    this.#handleSignals(link)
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
    printClosing(state, this.screen, this.#flags)
    if (this.#flags.junit !== undefined) await writeJunit(this.#flags.junit, id)
    const status = runStatus(state)
    const latest = state.attempts.slice(attemptsBefore).at(-1)
    const wasInterrupted = this.#interruption.signal.aborted || (status === 'failed' && latest?.result?.interrupted)
    return wasInterrupted && !isFinished(state) ? EXIT.interrupted : (code ?? EXIT_OF_STATUS[status])
  }

  async decideOnLock(link: Link): Promise<void> {
    const { withoutLock, retakeLock } = this.#flags
    const reason = withoutLock ?? retakeLock
    if (reason === undefined) return
    // The outage, or the loss, may have come since the run last looked.
    await link.request({ type: 'check-lock' })
    await link.insist({ type: 'lock', way: withoutLock === undefined ? 'retake' : 'waive', reason })
  }

  /** Hands over those that the run does not have yet, with the secrets in this command's environment. */
  async giveInputs(link: Link, inputs: Record<string, string>): Promise<void> {
    const { state } = link
    const all = {
      ...(link.isDetached && !link.isBusy && !state.created.rehearsal && secretsInEnvironment(state.created.plan)),
      ...inputs,
    }
    const news = Object.entries(all).filter(([name, value]) => state.inputs.get(name) !== value)
    if (news.length && !isFinished(state)) await link.insist({ type: 'inputs', inputs: Object.fromEntries(news) })
  }

  /** Before a cell beside the steps, for which no step's question asks. */
  async askForSecrets(link: Link): Promise<void> {
    const lost = inputsNamed(link.state, link.lostInputs)
    if (lost.length && this.isInteractive) await this.giveInputs(link, await (await this.questions()).inputs(lost))
  }

  /** By default, until nothing runs any more. */
  async watch(link: Link, isOver = (): boolean => link.isAtRest): Promise<void> {
    await (this.isInteractive && !isOver() ? lendKeyboard(link, this, isOver) : link.until(isOver))
  }

  /** Takes the run as far as the flags, and the person if there is one, will let it go. */
  async goOn(link: Link, answers: Answers): Promise<undefined> {
    for (;;) {
      await this.watch(link)
      const [slot] = currentSlots(link.state)
      if (!slot || isFinished(link.state) || link.state.isAborting || this.#interruption.signal.aborted) return
      const request = this.#byFlags(link, slot, answers) ?? (await this.#byPerson(link.state, slot))
      if (!request) return
      if (request.type === 'trouble') await this.askForSecrets(link)
      const refusal = await link.request(
        'pace' in request ? { ...request, answers, noWait: this.#flags.wait === false } : request,
      )
      if (refusal && !this.isInteractive && !link.isBusy) throw new Refusal(refusal)
      if (refusal) this.screen.line(printable(refusal))
    }
  }

  #byFlags({ state, wasHeld }: Link, slot: Slot, answers: Answers): Request | undefined {
    const { yes } = this.#flags
    const { question, phase } = slot
    // Somebody stopped the run, here or in a browser, and `--yes` must not start it again.
    if (wasHeld || phase === 'failed' || phase === 'unknown') return undefined
    if (question?.kind === 'input') return this.isInteractive && !yes ? undefined : defaultsFor(state, question.names)
    if (question && question.kind !== 'lock' ? !isAnswered(answers, slot, question) : !yes) return undefined
    return { type: 'run', slot: slot.key, pace: yes ? 'on' : 'step', seen: state.seen }
  }

  async #byPerson(state: RunState, slot: Slot): Promise<Request | undefined> {
    const { question, phase } = slot
    const { yes, wait } = this.#flags
    if (question?.kind === 'attest') this.narrator.showUpTo(state, slot, question.part)
    if (question?.kind === 'type' || question?.kind === 'debt' || (question && state.created.plan.isPlain))
      this.narrator.preview(state, slot)
    if (!this.isInteractive || (question?.kind === 'lock' ? yes || wait === false : yes && !question)) return undefined
    if (phase === 'failed' || phase === 'unknown') this.narrator.failure(state, slot)
    else if (!question) this.narrator.preview(state, slot)
    return (await this.questions()).next(state, slot, this.narrator)
  }

  #handleSignals(link: Link): void {
    let last = -Infinity
    const interrupt = (): void => {
      if (performance.now() - last < SAME_SIGNAL_MS) return
      last = performance.now()
      this.#interruption.abort()
      link.send({ type: 'request', id: 0, request: { type: 'stop' } })
    }
    process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
    // A hang-up ends no cell: a detached runner is left to itself, and one in this process goes on unseen.
    if (!link.isDetached) process.on('SIGHUP', () => undefined)
  }
}
