import { cleanOutput } from '../../../src/expect/output/text.ts'
import { HELD_PROMPT, type Watch, type WatchedProcess } from '../../../src/run/protocol/watch.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import { usageOf, type ProcessRow } from '../../processes/table.ts'

const LOOK_EVERY_MS = 1000
const MAX_GAP_MS = 5 * LOOK_EVERY_MS
/** This is longer than the pauses of a healthy tool that reports progress. */
const DEFAULT_HANG_SECONDS = 30
/** A Go program that only waits still uses a little CPU time. */
const FLAT_CPU_SHARE = 0.02
const MAX_LISTED_PROCESSES = 50
const MAX_COMMAND_CHARACTERS = 200
const MAX_PROMPT_CHARACTERS = 200
/** A shorter pause in the middle of a line is more likely to be work than a question. */
const PROMPT_SILENCE_MS = 900
const ENDS_LIKE_A_QUESTION = /[?:>\])]$/

/** Looks at a running cell once a second: how long it has been silent, and whether its processes do anything. */
export class HangWatch {
  latest?: Omit<Watch, 'attempt'>
  readonly #processes: () => ProcessRow[]
  readonly #masker: Masker
  readonly #heldBecause: () => string | undefined
  readonly #code: string
  readonly #timer: NodeJS.Timeout
  readonly #hangMs = (Number(process.env.STEPGATE_HANG_SECONDS) || DEFAULT_HANG_SECONDS) * 1000
  #silentSince = Date.now()
  #tail = ''
  #samples: { at: number; cpuSeconds: number }[] = []

  /** @param code The cell's text. While output is held, only a prompt that it spells out is passed on. */
  constructor(
    processes: () => ProcessRow[],
    masker: Masker,
    heldBecause: () => string | undefined,
    code: string,
    onLook: (watch: Omit<Watch, 'attempt'>) => void,
  ) {
    this.#processes = processes
    this.#masker = masker
    this.#heldBecause = heldBecause
    this.#code = code
    this.#timer = setInterval(() => onLook((this.latest = this.#look())), LOOK_EVERY_MS)
  }

  heard(text: string): void {
    this.#tail = (this.#tail + text.slice(-MAX_PROMPT_CHARACTERS)).slice(-MAX_PROMPT_CHARACTERS)
    this.#silentSince = Date.now()
  }

  close(): void {
    clearInterval(this.#timer)
  }

  /** The cell's processes as a tree, each child under its parent. */
  tree(): WatchedProcess[] {
    const rows = this.#processes()
    const children = Map.groupBy(rows, ({ parent }) => (rows.some(({ pid }) => pid === parent) ? parent : 0))
    const below = (parent: number, depth: number): WatchedProcess[] =>
      (children.get(parent) ?? []).flatMap(({ pid, started }) => {
        const usage = usageOf(pid)
        if (!usage) return []
        const isOurs = /\/cell\.bash|\/zx-cell\.js/.test(usage.command)
        // An argument may be the very secret for which the output is held.
        const shown = this.#heldBecause() ? usage.command.replace(/ .*/s, ' …') : usage.command
        const command = isOurs ? 'the cell' : this.#masker.mask(shown).slice(0, MAX_COMMAND_CHARACTERS)
        return [{ ...usage, pid, started, depth, command }, ...below(pid, depth + 1)]
      })
    return below(0, 0)
  }

  #look(): Omit<Watch, 'attempt'> {
    const processes = this.tree()
    const now = Date.now()
    // Silence while the runner was suspended, or across a change of the clock, is no sign of a hang.
    const sinceLook = now - (this.#samples.at(-1)?.at ?? this.#silentSince)
    if (sinceLook < 0 || sinceLook > MAX_GAP_MS) [this.#silentSince, this.#samples] = [now, []]
    const cpuSeconds = processes.reduce((sum, process) => sum + process.cpuSeconds, 0)
    this.#samples = [
      ...this.#samples.filter(({ at }) => at >= now - this.#hangMs - LOOK_EVERY_MS),
      { at: now, cpuSeconds },
    ]
    const [first = { at: now, cpuSeconds }] = this.#samples
    const isFlat =
      first.at < now && Math.abs(cpuSeconds - first.cpuSeconds) <= (FLAT_CPU_SHARE * (now - first.at)) / 1000
    const isHung = processes.length > 0 && isFlat && now - this.#silentSince >= this.#hangMs
    const line = cleanOutput(this.#tail).split('\n').at(-1)?.trim() ?? ''
    const isPrompting = now - this.#silentSince >= PROMPT_SILENCE_MS && ENDS_LIKE_A_QUESTION.test(line)
    const heldBecause = this.#heldBecause()
    const prompt = !isPrompting ? undefined : !heldBecause || this.#code.includes(line) ? line : HELD_PROMPT
    return {
      silentSince: this.#silentSince,
      isHung,
      prompt,
      heldBecause,
      processes: processes.slice(0, MAX_LISTED_PROCESSES),
    }
  }
}
