import type { Choice } from '../../src/choices/choice.ts'
import { choicesOf } from '../../src/choices/choices.ts'
import { variablesInEnvironment } from '../../src/plan/variables.ts'
import { nextByFlags, type Unattended } from '../../src/run/engine/unattended.ts'
import { currentSteps, isFinished } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { Actor } from '../../src/run/state/events.ts'
import type { StepRun } from '../../src/run/state/state.ts'
import { Link, type LinkObserver } from '../runner/connection/link.ts'
import { secretsInEnvironment } from '../runner/live/secret-inputs.ts'
import { createRun, type NewRun } from '../runner/start/create.ts'
import { Refusal } from '../system/refusal.ts'

export interface Opening {
  via: Actor['via']
  /** Where the runner is to be, if the run has none. One that is `detached` outlives this process. */
  where: 'here' | 'detached'
  observer?: LinkObserver
}

export interface GoingOn extends Unattended {
  noWait?: boolean
  /** Stops the running cell, and starts nothing more. */
  signal?: AbortSignal
  /** Waits until nothing runs any more. It may hand the keyboard to the cells meanwhile. */
  watch?(): Promise<void>
  /**
   * Gives the next request, in the place of the one that the flags give. With none, the run is left where it stands.
   * With `again`, it has made requests of its own, and is asked anew.
   */
  decide?(stepRun: StepRun, byFlags: Request | undefined): Decision | Promise<Decision>
  /** Without this, a refusal is thrown. */
  refused?(refusal: string): void
}

type Decision = Request | 'again' | undefined

/** A run as its clients have it: the command line, the server, `check`, rehearsals and programs. */
export class OpenRun extends Link {
  static async open(id: string, { via, where, observer }: Opening): Promise<OpenRun> {
    const run = new OpenRun(observer)
    await run.connect(id, where, via)
    return run
  }

  /** Makes a new run and opens it. Nothing starts. @throws Refusal */
  static async create(wanted: NewRun, opening: Omit<Opening, 'via'>): Promise<OpenRun> {
    const { id, secrets } = await createRun(wanted)
    const run = await OpenRun.open(id, { ...opening, via: wanted.via })
    if (Object.keys(secrets).length) await run.request({ type: 'inputs', inputs: secrets })
    return run
  }

  /** Makes one request of a run, and leaves. @throws Refusal, RunnerLost */
  static async requestOnce(id: string, opening: Opening, request: Request): Promise<void> {
    const run = await OpenRun.open(id, opening)
    await run.requestOrRefuse(request).finally(() => run.close())
  }

  choices(stepRun?: StepRun): Choice[] {
    return choicesOf(this.state, this.isBusy, stepRun)
  }

  /** Hands over the inputs that the run does not have yet, with the secrets in this process's environment. */
  async giveInputs(inputs: Record<string, string>): Promise<void> {
    const { state, lostInputs } = this
    const { plan, rehearsal } = state.created
    // A runner in this process has the environment already, but a question that was asked earlier needs an answer.
    const wantsSecrets =
      this.isDetached || lostInputs.length > 0 || currentSteps(state).some(({ question }) => question?.kind === 'input')
    // A variable that the run has a value for keeps it, whatever this shell has.
    const variables = Object.entries(variablesInEnvironment(plan, process.env)).filter(
      ([name]) => !state.inputs.has(name) || lostInputs.includes(name),
    )
    const atHand = { ...Object.fromEntries(variables), ...(wantsSecrets && secretsInEnvironment(plan)) }
    const all = { ...(!this.isBusy && !rehearsal && atHand), ...inputs }
    const news = Object.entries(all).filter(([name, value]) => state.inputs.get(name) !== value)
    if (news.length && !isFinished(state))
      await this.requestOrRefuse({ type: 'inputs', inputs: Object.fromEntries(news) })
  }

  /** Runs the commands of the secrets that are not among these. @throws Refusal */
  async fetchSecrets(given: Record<string, string>): Promise<Record<string, string>> {
    const { state } = this
    const { plan, rehearsal } = state.created
    if (this.isBusy || isFinished(state) || !plan.inputs.some(({ from }) => from)) return {}
    const { fetchSecretsAgain } = await import('../runner/value-commands.ts')
    const atHand = { ...(!rehearsal && secretsInEnvironment(plan)), ...given }
    return fetchSecretsAgain(state, this.lostInputs, atHand, 'terminal')
  }

  /** Takes the run as far as the flags, and whoever decides, will let it go. @throws Refusal */
  async goOn(wanted: GoingOn): Promise<void> {
    const { answers, noWait, signal, watch = () => this.rested() } = wanted
    const stop = (): void => this.stop()
    signal?.addEventListener('abort', stop)
    try {
      for (;;) {
        await watch()
        const [stepRun] = currentSteps(this.state)
        if (!stepRun || isFinished(this.state) || this.state.isAborting || signal?.aborted) return
        // Somebody may have stopped the run, here or in a browser, and no flag may start it again.
        const byFlags =
          this.wasHeld || this.shellDifferences.length ? undefined : nextByFlags(this.state, stepRun, wanted)
        const request = wanted.decide ? await wanted.decide(stepRun, byFlags) : byFlags
        if (!request) return
        if (request === 'again') continue
        const refusal = await this.request('pace' in request ? { ...request, answers, noWait } : request)
        if (refusal && wanted.refused) wanted.refused(refusal)
        // Where another viewer has started something first, this one follows it.
        else if (refusal && !this.isBusy) throw new Refusal(refusal)
      }
    } finally {
      signal?.removeEventListener('abort', stop)
    }
  }
}
