// Hands each notice to the user's STEPGATE_NOTIFY command. Nothing that the command does reaches the run.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { errorMessage } from '../../src/plan/wording.ts'
import { type Notice, noticeOfStall, noticesOf } from '../../src/report/notice.ts'
import { presetOf } from '../../src/report/preset.ts'
import type { RunnerMessage } from '../../src/run/protocol/messages.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import type { Masker } from '../../src/secrets/masker.ts'
import { findBash } from '../system/find-bash.ts'
import type { Ledger } from './live/ledger.ts'
import { isFolder } from '../system/folders.ts'

const LIMIT_SECONDS = 5
/** A flag answers a question well within this time, and then nobody has to be called. */
const SETTLING_MS = 500

function isWork({ type }: RunEvent): boolean {
  return !['created', 'version-raised', 'inputs-given', 'shell-taken', 'noted', 'notify-failed'].includes(type)
}

export class Notifier {
  readonly #command: string
  readonly #ledger: Ledger
  readonly #masker: Masker
  /** The occasions of the notices that have been sent, or that held already when this runner began. */
  readonly #told = new Set<string>()
  #hasStarted: boolean
  #isBusy = false
  #timer?: NodeJS.Timeout
  #queue = Promise.resolve()
  /** When the runner is leaving, the time after which no further command is started. */
  #deadline = Infinity

  constructor(command: string, ledger: Ledger, masker: Masker) {
    this.#command = command
    this.#ledger = ledger
    this.#masker = masker
    this.#hasStarted = ledger.events.some(isWork)
    for (const { occasion } of this.#hasStarted ? noticesOf(ledger.state, false) : []) this.#told.add(occasion)
  }

  message(message: RunnerMessage): void {
    const { state } = this.#ledger
    if (message.type === 'watch') return this.#send(noticeOfStall(state, message.watch))
    if (message.type === 'busy') this.#isBusy = message.busy
    else if (message.type !== 'events' || !message.events.some(isWork)) return
    if (!this.#hasStarted)
      this.#send({ event: 'started', message: `Started by ${state.created.by.user}.`, occasion: 'started' })
    this.#hasStarted = true
    // A failure is told at once, since the rest of its batch may run on for long.
    const mayBeNews = message.type === 'busy' || message.events.some(({ type }) => type === 'cell-ended')
    for (const notice of mayBeNews ? noticesOf(state, this.#isBusy) : [])
      if (notice.event === 'failed' || (message.type === 'busy' && notice.event !== 'waiting')) this.#send(notice)
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#sendAll(this.#isBusy), SETTLING_MS)
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer)
    if (this.#timer) this.#sendAll(false)
    this.#deadline = performance.now() + LIMIT_SECONDS * 1000
    await this.#queue
  }

  #sendAll(isBusy: boolean): void {
    for (const notice of noticesOf(this.#ledger.state, isBusy)) this.#send(notice)
  }

  #send(notice: Notice | undefined): void {
    if (!notice || this.#told.has(notice.occasion)) return
    this.#told.add(notice.occasion)
    const { state } = this.#ledger
    const { event, step = null, outcome, message } = notice
    const fields = {
      event,
      run: state.created.run,
      title: state.created.plan.title,
      preset: presetOf(state),
      step,
      outcome,
      message,
    }
    const json = JSON.stringify(fields, (_, value: unknown) =>
      typeof value === 'string' ? this.#masker.mask(value) : value,
    )
    this.#queue = this.#queue.then(async () => {
      const problem = performance.now() > this.#deadline ? 'was too slow' : await this.#run(json).catch(errorMessage)
      if (problem)
        this.#ledger.note({
          type: 'notify-failed',
          message: `STEPGATE_NOTIFY ${problem}, so "${event}" may not have been told. The run is not affected.`,
        })
    })
  }

  /** Resolves to what went wrong. The command's output is dropped, since it may hold a webhook's secret address. */
  async #run(json: string): Promise<string | undefined> {
    const { cwd } = this.#ledger.state
    const child = spawn(findBash(), ['--noprofile', '--norc', '-o', 'pipefail', '-c', this.#command], {
      cwd: isFolder(cwd) ? cwd : '/',
      stdio: ['pipe', 'ignore', 'ignore'],
      // In a process group of its own, the command can be ended with its children, and Ctrl-C does not reach it.
      detached: true,
    })
    child.stdin.on('error', () => undefined).end(`${json}\n`)
    try {
      const [code] = (await once(child, 'exit', { signal: AbortSignal.timeout(LIMIT_SECONDS * 1000) })) as [
        number | null,
      ]
      return code === 0 ? undefined : `failed with exit code ${code ?? child.signalCode}`
    } catch (error) {
      if (child.pid === undefined || child.pid <= 1) throw error
      process.kill(-child.pid, 'SIGKILL')
      return `did not end within ${LIMIT_SECONDS} s`
    }
  }
}
