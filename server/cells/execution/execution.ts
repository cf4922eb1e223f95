import type { Output } from '../../../src/expect/output/verdict.ts'
import { MAX_JUDGED_MEGABYTES } from '../../../src/plan/limits.ts'
import type { Outcome } from '../../../src/run/judge/judgement.ts'
import { processesOfCell, type CellIdentity } from '../../processes/process-tree.ts'
import { signalAll, stopCell } from '../../processes/stopping.ts'
import { readProcessTable, sessionName, type ProcessRow } from '../../processes/table.ts'
import { inputStateOf, type InputState } from '../terminal/input-state.ts'
import { withoutNotes } from '../terminal/marker.ts'
import type { Channel, Terminal } from '../terminal/terminal.ts'
import type { Job, Language } from './language.ts'

export interface Task extends Pick<Job, 'code' | 'file' | 'snapshot' | 'watched' | 'mayHoldSecret' | 'jobsFile'> {
  /** `apart` reads stdout and stderr through pipes; `whole` keeps the terminal and reads that. */
  reading: 'none' | 'apart' | 'whole'
  /** Text for the operator's terminal. */
  show(text: string, channel?: Channel): void
  /** Is called just before the process gets its order. What is shown until then, such as a login, is not the cell's. */
  onStart(): void
  /** Reports a command that a zx cell is starting. */
  onCommand(command: string): void
  /** Reports a new secret. One that has no name was typed at the terminal. */
  onSecret(secret: string, name?: string): void
  /** Whether stdout holds a secret that is not known yet, and so is read but never shown. */
  withholdsStdout: boolean
}

export interface ProcessOutcome extends Outcome {
  /** Ids of processes that were told to stop and did not. */
  survivors: number[]
}

/** What the runner needs of a cell's process, here or on another host. */
export type Running = Pick<Execution, 'outcome' | 'type' | 'inputState' | 'stop' | 'hangUp' | 'processes'>

/** How long output may trail its cell: a filter in `>(…)` is about to end, whereas a background job is not. */
const TRAILING_MS = { filter: 2000, job: 50 }

/** One process of one cell, from its order to its last byte. */
export class Execution {
  readonly outcome: Promise<ProcessOutcome>
  readonly #terminal: Terminal
  #identity?: CellIdentity
  #stopping?: Promise<ProcessRow[]>
  #isCancelled = false
  #isHurried = false

  constructor(terminal: Terminal, language: Language, env: NodeJS.ProcessEnv, task: Task) {
    this.#terminal = terminal
    this.outcome = this.#run(language, env, task).finally(() => terminal.release())
  }

  type(keys: string): void {
    if (this.#identity) this.#terminal.type(keys)
  }

  inputState(): Promise<InputState | undefined> {
    return Promise.resolve(inputStateOf(this.#terminal.session.tty))
  }

  /** Asked a second time, it kills at once. */
  stop(graceMs: number): void {
    this.#isHurried = this.#isCancelled
    this.#isCancelled = true
    if (this.#identity) this.#stopping ??= stopCell(this.#identity, graceMs, () => this.#isHurried)
  }

  /** A failed cell passes nothing on, so its background jobs are hung up on, as by a closing terminal. */
  hangUp(): void {
    signalAll(this.processes(), 'SIGHUP')
  }

  processes(): ProcessRow[] {
    return this.#identity ? processesOfCell(readProcessTable(), this.#identity) : []
  }

  async #run(language: Language, env: NodeJS.ProcessEnv, task: Task): Promise<ProcessOutcome> {
    const { reading, show, onSecret, code, file, snapshot, watched, mayHoldSecret, jobsFile } = task
    const terminal = this.#terminal
    const { pid, group } = await terminal.nextSpare()
    if (this.#isCancelled) return { status: 130, notStarted: 'It was stopped before it began.', survivors: [] }
    this.#identity = { group, leader: terminal.session.leader, session: sessionName(terminal.session) }

    let collector: Collector | undefined = new Collector()
    const read = (stream: 'stdout' | 'stderr') => (text: string) => {
      collector?.add(stream, text)
      if (stream === 'stderr' || !task.withholdsStdout) terminal.show(text.replaceAll('\n', '\r\n'), stream)
    }
    const commandMark = `\x1b]7773;${Math.random()};`
    const readTerminal = withoutNotes(
      language.announcesCommands && commandMark,
      (note) => task.onCommand(Buffer.from(note, 'base64').toString()),
      (text) => {
        if (reading === 'whole') collector?.add('stdout', text)
        show(text, 'terminal')
      },
    )
    const [stdout, stderr] =
      reading === 'apart' ? [terminal.pipes.open(read('stdout')), terminal.pipes.open(read('stderr'))] : []
    const pipes = stdout && stderr && { stdout: stdout.path, stderr: stderr.path }
    const order = language.order(
      { code, file, snapshot, watched, mayHoldSecret, jobsFile, commandMark, pipes, dropTyping: terminal.takeTyping() },
      env,
    )
    task.onStart()
    const reports = await terminal.run(pid, order, {
      onSecret,
      onText: (text, channel) => (channel === 'terminal' ? readTerminal(text) : show(text, channel)),
    })
    const survivors = ((await this.#stopping) ?? []).map((row) => row.pid)
    const trailingMs = reports.has('watchdog') ? TRAILING_MS.job : TRAILING_MS.filter
    await Promise.all([stdout?.finish(trailingMs), stderr?.finish(trailingMs)])

    const { unread, ...ending } = language.ending(reports)
    if (reading === 'apart' && unread) collector.add('unread', unread)
    const output = collector.isOverfull ? undefined : collector.output()
    collector = undefined
    return { ...ending, status: Number(String(reports.get('exit'))), output, survivors }
  }
}

type Stream = 'stdout' | 'stderr' | 'unread'

/** Keeps what a judged cell prints. */
export class Collector {
  #chunks: { stream: Stream; text: string }[] = []
  #size = 0

  add(stream: Stream, text: string): void {
    this.#size += text.length
    if (this.isOverfull) this.#chunks = []
    else if (text) this.#chunks.push({ stream, text })
  }

  get isOverfull(): boolean {
    return this.#size > MAX_JUDGED_MEGABYTES * 1024 * 1024
  }

  output(): Output {
    const whole = { stdout: '', stderr: '', both: '', unread: '' }
    // In `both`, a line of one stream is never cut by the other.
    const open = { stdout: '', stderr: '' }
    for (const { stream, text } of this.#chunks) {
      whole[stream] += text
      if (stream === 'unread') continue
      const end = text.lastIndexOf('\n') + 1
      if (end) whole.both += open[stream] + text.slice(0, end)
      open[stream] = (end ? '' : open[stream]) + text.slice(end)
    }
    whole.both += [open.stdout, open.stderr].filter(Boolean).join('\n')
    return whole
  }
}
