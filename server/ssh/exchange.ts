import { breakIn, refusalOn } from '../../src/run/judge/connection-loss.ts'
import { unrunIn } from '../../src/run/judge/never-ran.ts'
import { noChanges } from '../../src/run/state/values.ts'
import { Collector, type ProcessOutcome, type Task } from '../cells/execution/execution.ts'
import type { Listener, Stream } from './sessions.ts'

const KEPT_CHARACTERS = 2000
const ENDED = /^ended;(\d+)((?:;[a-z0-9]+)*)$/

/** Reads what a host's sessions say for one order, and makes the cell's outcome of it. */
export class Exchange implements Listener {
  /** Resolves when the host has no more to say of the order. */
  readonly over: Promise<unknown>
  /** The end of what ssh, the login and the terminal have shown. */
  said = ''
  onInputState: Listener['onInputState'] = () => undefined
  readonly #task: Task
  readonly #end = Promise.withResolvers<undefined>()
  readonly #collector = new Collector()
  /** The streams on which the cell's own output has begun. */
  readonly #begun = new Set<Stream>()
  /** The streams that have ended, each with its last mark if it had one. */
  readonly #endings = new Map<Stream, string | undefined>()
  /** What the host has said in place of beginning. */
  #refusal?: string

  constructor(task: Task) {
    this.#task = task
    this.over = this.#end.promise
  }

  /** Call this as the order is sent. The cell's stderr may arrive before the mark on stdout that says that it begins. */
  begin(): void {
    this.#begun.add('stderr')
  }

  /** Whether the host has said that these sessions have run none of the order, and never will. */
  get isDeclined(): boolean {
    const hasEndedEarly = !this.#refusal && ENDED.test(this.#endings.get('stdout') ?? '')
    return !this.#begun.has('stdout') && (this.#refusal === 'stale' || hasEndedEarly)
  }

  get hasLeftJob(): boolean {
    return this.#endings.get('stdout')?.split(';').includes('left') ?? false
  }

  onText(text: string, stream: Stream): void {
    if (this.#endings.has(stream)) return
    const task = this.#task
    const isOwn = this.#begun.has(stream)
    const shown = stream === 'terminal' ? text : text.replace(/\n/g, '\r\n')
    if (stream === 'terminal' || !isOwn) {
      // A cell that keeps its terminal is judged on what lies between two marks there, which leaves out the login.
      if (isOwn && task.reading === 'whole') this.#collector.add('stdout', text)
      this.said = (this.said + shown).slice(-KEPT_CHARACTERS)
      task.show(shown, isOwn || task.reading === 'apart' ? 'terminal' : 'login')
    } else if (task.reading === 'apart') {
      this.#collector.add(stream, text)
      if (stream === 'stderr' || !task.withholdsStdout) task.show(shown, stream)
    }
  }

  onMark(words: string, stream: Stream): void {
    if (this.#endings.has(stream)) return
    if (words === 'begins') this.#begun.add(stream)
    else if (['stale', 'unsound', 'outdated'].includes(words)) this.#refusal = words
    else this.#endStream(stream, words)
    if (this.#refusal === 'stale') this.#end.resolve(undefined)
  }

  onSecret(secret: string, name: string): void {
    this.#task.onSecret(secret, name)
  }

  onClose(stream: Stream): void {
    if (!this.#endings.has(stream)) this.#endStream(stream, undefined)
  }

  giveUp(): void {
    this.#end.resolve(undefined)
  }

  outcome(host: string): ProcessOutcome {
    const [stdout = '', stderr = ''] = [this.#endings.get('stdout'), this.#endings.get('stderr')]
    // Only a mark at the end of both streams shows that neither was cut short.
    const [, status = '255', told] = (stdout === stderr && this.#begun.has('stdout') && ENDED.exec(stdout)) || []
    const isLost = this.#begun.has('stdout') && !ENDED.test(stdout) && !ENDED.test(stderr)
    const words = [
      'sent',
      this.#refusal ?? '',
      isLost ? 'lost' : '',
      ...(told === undefined ? [] : `ended${told}`.split(';')),
    ]
    const outcome = { status: Number(status), survivors: [] }
    const notStarted = this.isDeclined
      ? `Bash on ${host} ended before the cell began, so none of it ran.`
      : refusalOn(host, words)
    if (notStarted) return { ...outcome, notStarted }
    const isCutShort = this.#task.reading === 'whole' && !(this.#begun.has('terminal') && this.#endings.get('terminal'))
    const kind = breakIn(words) ?? (isCutShort ? 'lost' : undefined)
    if (kind) return { ...outcome, broken: { kind, host } }
    return {
      ...outcome,
      changes: words.includes('finished') ? noChanges() : undefined,
      unrun: unrunIn(words),
      output: this.#collector.isOverfull ? undefined : this.#collector.output(),
    }
  }

  #endStream(stream: Stream, mark: string | undefined): void {
    this.#endings.set(stream, mark)
    if (this.#endings.size === 3) this.#end.resolve(undefined)
  }
}
