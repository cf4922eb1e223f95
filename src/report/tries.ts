// A polled check prints much the same at each try, so people are shown its first and its last. The recording has all.
import { isBlank } from '../expect/output/text.ts'

/** This comes before each try but the first. */
export function tryMarker(number: number): string {
  return `\x1b[0;2m── try ${number} ──\x1b[0m\r\n`
}

// eslint-disable-next-line no-control-regex -- The marker is dimmed.
const MARKER = /\x1b\[0;2m── try (\d+) ──\x1b\[0m\r\n/
/** What Stepgate itself says during a try is shown whichever try it is. */
// eslint-disable-next-line no-control-regex -- Some of it is dimmed too.
const REMARK = /\x1b\[0;2m── .* ──\x1b\[0m\r\n|\[stepgate: could not .*\]\r\n/g
const CLEAR_TERMINAL = '\x1bc'
/** A viewer keeps no more than this of one try. */
const MOST_KEPT = 256 * 1024

export interface Try {
  number: number
  text: string
}

/** Cuts output at its markers. `first` is all that comes before them. */
export function splitTries(text: string): { first: string; later: Try[] } {
  const [first = '', ...rest] = text.split(MARKER)
  const later = rest.flatMap((text, index) => (index % 2 ? { number: Number(rest[index - 1]), text } : []))
  return { first, later }
}

/**
 * A last try that has printed nothing may have been cut off by the time limit, so the one before it is shown too. The
 * headings are no markers, so a cell that runs Stepgate itself does not seem to be polled.
 */
export function joinTries(first: string, later: Try[], isOver = true): string {
  const [before, last] = [later.at(-2), later.at(-1)]
  const shown = later.slice(last && before && isOver && isBlank(last.text) && !isBlank(before.text) ? -2 : -1)
  const remarks = later.slice(0, -shown.length).map(({ text }) => remarksIn(text))
  return shown.reduce(
    (joined, each) => {
      const name = `try ${each.number}${isOver && each === last ? ` of ${each.number}` : ''}`
      return `${joined}${!joined || joined.endsWith('\n') ? '' : '\r\n'}\x1b[0m\x1b[2m── ${name} ──\x1b[0m\r\n${each.text}`
    },
    first + remarks.join(''),
  )
}

function remarksIn(text: string): string {
  return text.match(REMARK)?.join('') ?? ''
}

/** For a screen that cannot take text back. The first try goes through, and the later ones are held. */
export class HeldTries {
  readonly #held = new Map<number, Try[]>()

  /** Returns what is to be shown at once. */
  pass(attempt: number, text: string): string {
    const { first, later } = splitTries(text)
    const held = this.#held.get(attempt) ?? []
    const open = held.at(-1)
    if (open) open.text = (open.text + first.replace(REMARK, '')).slice(-MOST_KEPT)
    const bare = later.map((each) => ({ ...each, text: each.text.replace(REMARK, '') }))
    if (later.length) this.#held.set(attempt, [...held, ...bare].slice(-2))
    return (open ? remarksIn(first) : first) + later.map((each) => remarksIn(each.text)).join('')
  }

  /** Whether the latest try has left a line open, as a prompt does. */
  isMidLine(attempt: number): boolean {
    return /[^\n]/.test(this.#held.get(attempt)?.at(-1)?.text.slice(-1) ?? '')
  }

  /** Returns the latest try. The rest of that try then goes through. */
  release(attempt: number, isOver: boolean): string {
    const held = this.#held.get(attempt) ?? []
    this.#held.delete(attempt)
    return joinTries('', held, isOver)
  }
}

/** For a terminal that has only this cell. The returned function makes each new try replace the one before it. */
export function redrawingTries(): (text: string) => string {
  let firstTry = ''
  let isFirstOver = false
  return (text) => {
    const { first, later } = splitTries(text)
    if (!isFirstOver) firstTry = (firstTry + first).slice(-MOST_KEPT)
    isFirstOver ||= later.length > 0
    return later.length ? CLEAR_TERMINAL + joinTries(firstTry, later, false) : text
  }
}
