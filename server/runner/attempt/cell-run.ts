import os from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { tryMarker } from '../../../src/report/tries.ts'
import { commandsToStore } from '../../../src/run/judge/commands.ts'
import { judgeOutcome, type Judgement, type Criteria, type Outcome } from '../../../src/run/judge/judgement.ts'
import { isReadForComplaints } from '../../../src/run/judge/never-ran.ts'
import { noChanges } from '../../../src/run/state/values.ts'
import type { Polling } from '../../../src/run/protocol/messages.ts'
import { formatDuration } from '../../../src/plan/cell-options.ts'
import { scriptOf } from '../../../src/shell/script.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import type { Running, Task } from '../../cells/execution/execution.ts'
import { Keyboard, type HiddenTyping } from '../../cells/terminal/keyboard.ts'
import type { EchoScreens } from '../../cells/terminal/typed-line.ts'
import type { ProcessRow } from '../../processes/table.ts'
import { signalAll } from '../../processes/stopping.ts'
import { TerminalLost } from '../../cells/terminal/terminal.ts'
import type { Limits } from '../../rehearsal/pace.ts'
import { AwakeClock } from '../../system/awake-clock.ts'
import { judgeDiscreetly } from './verdicts.ts'

/** How long a cell has after SIGINT. An action may have state to save, as Terraform does; a check has none. */
const GRACE_MS = { action: 10_000, check: 500 }

export interface AttemptSetup
  extends
    Omit<Criteria, 'exit' | 'verdictsOn'>,
    Omit<Task, 'code' | 'reading' | 'onCommand'>,
    Omit<HiddenTyping, 'onSecret'>,
    EchoScreens {
  masker: Masker
  execute(task: Task): Running
  options: Limits
  /** In a rehearsal: why the cell cannot count, if it called something that has no stand-in. */
  takeMisses(): string | undefined
  /** The time that a rehearsal file gives to CEL's `now`. */
  rehearsedNow?: number
  /** Is given each command of a zx cell as it starts, not yet masked. */
  showCommand(command: string): void
  /** Is called when a try's process is over and has been judged. */
  onEnd(outcome: Outcome | undefined): void
  onPolling(polling: Omit<Polling, 'attempt'>): void
}

export interface Conclusion extends Judgement {
  tries: number
  interrupted: boolean
  commands?: string[]
}

/** One attempt at a cell: a single process, or for a polled check as many as its time allows. */
export class CellRun {
  readonly conclusion: Promise<Conclusion>
  readonly #setup: AttemptSetup
  readonly #interruption = new AbortController()
  readonly #clock = new AwakeClock().start()
  #execution?: Running
  #keyboard?: Keyboard
  #tries = 0
  #commands: string[] = []
  #wasSignalled = false

  constructor(setup: AttemptSetup) {
    this.#setup = setup
    this.conclusion = this.#conclude().finally(() => this.#clock.stop())
  }

  type(keys: string): void {
    this.#keyboard?.type(keys)
  }

  /** Stops the cell. Whatever it does from here on, it has failed. */
  markInterrupted(why: string): void {
    this.#interruption.abort(why)
  }

  processes(): ProcessRow[] {
    return this.#execution?.processes() ?? []
  }

  /** The program may answer a signal with exit code 0, so the cell cannot pass after one. */
  signal(pid: number, signal: NodeJS.Signals, why: string): void {
    this.#wasSignalled = true
    this.markInterrupted(why)
    signalAll(
      this.processes().filter((row) => row.pid === pid),
      signal,
    )
  }

  stop(): void {
    this.markInterrupted('The cell was stopped.')
    this.#execution?.stop(this.#graceMs)
  }

  get #graceMs(): number {
    return this.#setup.cell.verify ? GRACE_MS.check : GRACE_MS.action
  }

  async #conclude(): Promise<Conclusion> {
    const { withinMs } = this.#setup.options
    const judgement = await (withinMs === undefined ? this.#try(Infinity) : this.#poll(withinMs))
    const { aborted, reason } = this.#interruption.signal
    const meaning = judgement.isUnknown
      ? judgement.failure
      : 'An interrupted cell proves nothing, whatever it exits with.'
    const failure = aborted ? `${String(reason)} ${meaning}` : judgement.failure
    const commands = commandsToStore(this.#commands.map((command) => this.#setup.masker.mask(command)))
    const decidingOutput = aborted || withinMs !== undefined ? undefined : judgement.decidingOutput
    const interrupted = aborted && !this.#wasSignalled
    return { ...judgement, failure, commands, decidingOutput, tries: this.#tries, interrupted }
  }

  async #poll(withinMs: number): Promise<Judgement> {
    const { options, onPolling, show } = this.#setup
    const { everyMs, stableMs = 0, maxTries = Infinity } = options
    const { signal } = this.#interruption
    // The wall clock can jump, so it is used only for display.
    const clock = this.#clock
    let end = clock.now() + withinMs
    let { suspensions } = clock
    const onClock = (time: number): number => Math.round(Date.now() + time - clock.now())
    let passingSince: number | undefined
    let lastFailure: Judgement | undefined
    onPolling({ tries: 1, deadline: onClock(end) })
    for (;;) {
      const began = clock.now()
      const judgement = await this.#try(end - began)
      const { failure, verdicts, isHopeless, isCutOff } = judgement
      if (stableMs && clock.suspensions > suspensions && !isHopeless && !signal.aborted) {
        suspensions = clock.suspensions
        // Nobody looked meanwhile, so the period starts again with a new try, and gets back the time that it had used.
        end += clock.now() - (passingSince ?? began)
        passingSince = undefined
        show('\x1b[0;2m── the runner was suspended, so stable= starts again ──\x1b[0m\r\n')
        continue
      }
      passingSince = failure ? undefined : (passingSince ?? clock.now())
      // The try that proves stability has to begin after the time is up, not merely end after it.
      if (passingSince !== undefined && (!stableMs || began - passingSince >= stableMs)) return judgement
      if (isHopeless || signal.aborted) return judgement
      if (failure && !isCutOff) lastFailure = judgement

      const stableAt = passingSince === undefined ? undefined : passingSince + stableMs
      const pause = Math.min(everyMs, (stableAt ?? Infinity) - clock.now() + 1)
      const hasTriedEnough = failure ? this.#tries >= maxTries : this.#tries > maxTries
      if (clock.now() + pause >= end || hasTriedEnough) return this.#tooLate(withinMs, judgement, lastFailure)
      const last = { ok: !failure, message: failure, verdicts }
      onPolling({ tries: this.#tries, deadline: onClock(end), stableAt: stableAt && onClock(stableAt), last })
      await sleep(Math.max(pause, 0), undefined, { signal }).catch(() => undefined)
      if (signal.aborted) return judgement
      show(tryMarker(this.#tries + 1))
    }
  }

  #tooLate(withinMs: number, latest: Judgement, lastFailure?: Judgement): Judgement {
    const { stableMs, maxTries } = this.#setup.options
    const goal = stableMs ? `keep passing for ${formatDuration(stableMs)}` : 'pass'
    const shown = lastFailure ?? latest
    const tries = this.#tries === 1 ? '1 try' : `${this.#tries} tries`
    const missed = maxTries
      ? `${stableMs ? 'keep passing' : 'pass'} in time`
      : `${goal} within ${formatDuration(withinMs)}`
    const failure = `The check did not ${missed} (${tries}). ${shown.failure ?? ''}`
    return { ...shown, failure: failure.trim() }
  }

  async #try(leftMs: number): Promise<Judgement & { isHopeless?: boolean; isCutOff?: boolean }> {
    const { cell, execute, options, ...rest } = this.#setup
    const isRead = cell.expectations.length > 0 || cell.capture !== undefined
    const reading = isReadForComplaints(cell) ? 'whole' : !isRead ? 'none' : cell.tty ? 'whole' : 'apart'
    const commands: string[] = (this.#commands = [])
    const onCommand = (command: string): void => {
      commands.push(command)
      rest.showCommand(command)
    }
    const input = { type: (keys: string) => execution.type(keys), inputState: () => execution.inputState() }
    const keyboard = (this.#keyboard = new Keyboard(input, rest))
    const show: Task['show'] = (text, channel = 'terminal') => keyboard.hear(text, channel)
    const execution: Running = execute({ ...rest, code: scriptOf(cell), reading, onCommand, show })
    this.#execution = execution
    this.#tries++

    const limitMs = Math.min(leftMs, options.timeoutMs ?? Infinity)
    let isTimedOut = false
    const timeOut = (): void => {
      isTimedOut = true
      execution.stop(Math.min(this.#graceMs, Math.max(limitMs, GRACE_MS.check)))
    }
    const cancelLimit = limitMs === Infinity ? undefined : this.#clock.after(limitMs, timeOut)
    let ended: Outcome | undefined
    try {
      const outcome = await execution.outcome.finally(() => keyboard.close())
      ended = outcome
      const signal = Object.entries(os.constants.signals).find(([, number]) => number === outcome.status - 128)?.[0]
      const verdictsOn: Criteria['verdictsOn'] = (...args) =>
        judgeDiscreetly(cell.expectations, ...args, rest.masker, rest.rehearsedNow ?? Date.now())
      const judgement = judgeOutcome({ ...outcome, signal }, { ...rest, cell, exit: options.exit, verdictsOn })
      if (isTimedOut) {
        const more = outcome.broken && judgement.failure ? ` ${judgement.failure}` : ''
        judgement.failure = `The cell timed out after ${formatDuration(Math.round(limitMs))}.${more}`
      }
      const misses = rest.takeMisses()
      if (misses) judgement.failure = rest.masker.mask(misses)
      // The jobs of a failed cell are hung up on below, so no other `expect` can make it a cell that passed.
      const losesJobs = !cell.verify && judgement.failure && judgement.decidingOutput && execution.processes().length
      if (isTimedOut || misses || losesJobs) judgement.decidingOutput = undefined
      if (outcome.survivors.length)
        rest.show(`\r\n[stepgate: could not end process ${outcome.survivors.join(', ')}]\r\n`)
      if (judgement.failure || this.#interruption.signal.aborted) execution.hangUp()
      return {
        ...judgement,
        isHopeless: Boolean(misses ?? (!isTimedOut && outcome.notStarted)),
        isCutOff: isTimedOut && limitMs === leftMs,
      }
    } catch (error) {
      if (!(error instanceof TerminalLost)) throw error
      const isUnknown = cell.host !== undefined && !cell.verify
      return { failure: error.message, isUnknown, verdicts: [], changes: noChanges(), isHopeless: true }
    } finally {
      cancelLimit?.()
      this.#execution = this.#keyboard = undefined
      rest.onEnd(ended)
    }
  }
}
