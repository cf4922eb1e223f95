import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { cleanOutput } from '../../src/expect/output/text.ts'
import {
  Collector,
  type Execution,
  type ProcessOutcome,
  type Running,
  type Task,
} from '../cells/execution/execution.ts'
import type { Lane } from '../cells/lane.ts'
import { environmentOf } from '../cells/shell/snapshot.ts'
import { inputStateOf, parseInputState, type InputState } from '../cells/terminal/input-state.ts'
import { MarkerReader, withoutNotes } from '../cells/terminal/marker.ts'
import type { Channel } from '../cells/terminal/terminal.ts'
import type { ProcessRow } from '../processes/table.ts'
import type { Connection, Connections } from './connection.ts'
import { remoteShell } from './language.ts'

/** After SIGKILL, how long the host has to say that nothing is left. */
const KILL_WAIT_MS = 4000
/** How long the host has to say how its terminal stands. */
const ANSWER_WAIT_MS = 2000
const KEPT_CHARACTERS = 2000

/** One process of one cell on another host, from the login to its last byte. */
export class RemoteExecution implements Running {
  readonly outcome: Promise<ProcessOutcome>
  readonly #connection: Connection
  readonly #stopped = Promise.withResolvers<false>()
  readonly #hurry = new AbortController()
  #local?: Execution
  #onInputState?: (state?: InputState) => void
  #isStopping = false
  #isOver = false

  constructor(host: string, connections: Connections, env: NodeJS.ProcessEnv, lane: Lane, task: Task) {
    const show = (text: string): void => task.show(text, 'login')
    this.#connection = connections.join(host, environmentOf(env, task.snapshot), task.snapshot.cwd, show)
    let isSound = false
    this.outcome = this.#run(lane, task)
      .then((outcome) => ((isSound = !outcome.broken), outcome))
      .finally(() => {
        this.#isOver = true
        this.#hurry.abort()
        connections.leave(this.#connection, show, isSound)
      })
  }

  type(keys: string): void {
    ;(this.#local ?? this.#connection).type(keys)
  }

  /** The local terminal only relays keys, so `near.bash` is told to ask the host about its own. */
  async inputState(): Promise<InputState | undefined> {
    if (!this.#local) return inputStateOf(this.#connection.tty)
    if (this.#isStopping || !this.#local.signal('SIGURG')) return undefined
    const { promise, resolve } = Promise.withResolvers<InputState | undefined>()
    this.#onInputState = resolve
    return Promise.race([promise, sleep(ANSWER_WAIT_MS, undefined, { ref: false })])
  }

  /** Asked a second time, it kills at once. */
  stop(graceMs: number): void {
    if (this.#isStopping) return this.#hurry.abort()
    this.#isStopping = true
    this.#stopped.resolve(false)
    if (this.#local) void this.#escalate(this.#local, graceMs)
  }

  hangUp(): void {
    this.#local?.hangUp()
  }

  /** The local processes are only ssh's, and their idleness says nothing about the remote cell. */
  processes(): ProcessRow[] {
    return []
  }

  /** `near.bash` passes these on to the cell's processes, the last as SIGKILL. */
  async #escalate(local: Execution, graceMs: number): Promise<void> {
    for (const [signal, waitMs] of [
      ['SIGINT', graceMs],
      ['SIGTERM', graceMs / 2],
      ['SIGUSR1', KILL_WAIT_MS],
    ] as const) {
      if (this.#isOver) return
      if (!local.signal(signal)) break
      if (signal === 'SIGUSR1') await sleep(waitMs, undefined, { ref: false })
      else await sleep(waitMs, undefined, { signal: this.#hurry.signal }).catch(() => undefined)
    }
    if (!this.#isOver) local.stop(0)
  }

  async #run(lane: Lane, task: Task): Promise<ProcessOutcome> {
    const connection = this.#connection
    const { host, socket } = connection
    if (!(await Promise.race([connection.opened, this.#stopped.promise])) || this.#isStopping) {
      return { status: 255, broken: { kind: 'unreached', host, said: lastWords(connection.said) }, survivors: [] }
    }

    const nonce = randomBytes(16).toString('hex')
    const endMark = `\x1b]7771;${nonce};`
    // A cell that keeps its terminal is judged on what lies between two marks there, which leaves out the login.
    const collector = new Collector()
    let [marks, said] = [0, '']
    const terminal = new MarkerReader(
      `${endMark}\x07`,
      (text) => {
        if (marks === 1) collector.add('stdout', text)
        said = (said + text).slice(-KEPT_CHARACTERS)
        task.show(text, marks || task.reading === 'apart' ? 'terminal' : 'login')
      },
      () => marks++,
    )
    const readTerminal = withoutNotes(
      `\x1b]7774;${nonce};`,
      (answers) => this.#onInputState?.(parseInputState(answers)),
      (text) => terminal.write(text),
    )
    const show = (text: string, channel: Channel = 'terminal'): void =>
      channel === 'terminal' ? readTerminal(text) : task.show(text, channel)
    const reading = task.reading === 'apart' ? 'apart' : 'none'
    this.#local = lane.execute(
      'sh',
      { ...task, reading, endMark, secretMark: `\x1b]7772;${nonce};`, show },
      remoteShell({ host, socket, nonce }, task.reading),
    )

    const outcome = await this.#local.outcome
    if (outcome.broken) {
      // Giving up on a silent host ends ssh too, which must not read as the host's going down.
      const kind = this.#isStopping && outcome.broken.kind === 'lost' ? 'unconfirmed' : outcome.broken.kind
      return { ...outcome, broken: { kind, host, said: lastWords(said) } }
    }
    if (task.reading !== 'whole' || outcome.notStarted) return outcome
    if (marks !== 2) return { ...outcome, broken: { kind: 'lost', host } }
    return { ...outcome, output: collector.isOverfull ? undefined : collector.output() }
  }
}

/** Finds ssh's reason for failing. With a jump host, it is on the line before the last. */
function lastWords(text: string): string {
  return cleanOutput(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(-3)
    .join(' ')
}
