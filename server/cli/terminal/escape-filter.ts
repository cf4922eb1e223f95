import stripAnsi from 'strip-ansi'

const ESCAPE = '\x1b'
const COLOUR = new RegExp(`${ESCAPE}\\[[\\d;:]*m`, 'g')
/** Matches a sequence that the end of a piece of output has cut short. */
const UNFINISHED = new RegExp(`${ESCAPE}(\\[[0-?]{0,64}|\\][^\\x07\\n${ESCAPE}]{0,2048}${ESCAPE}?|[()])?$`)

/** Takes escape codes out of output that comes in pieces. */
export class EscapeFilter {
  readonly #drops: 'all' | 'colours'
  #held = ''

  constructor(drops: 'all' | 'colours') {
    this.#drops = drops
  }

  pass(piece: string): string {
    const text = this.#held + piece
    if (!text.includes(ESCAPE)) return text
    const end = UNFINISHED.exec(text)?.index ?? text.length
    this.#held = text.slice(end)
    const whole = text.slice(0, end)
    return this.#drops === 'colours' ? whole.replace(COLOUR, '') : stripAnsi(whole).replaceAll(ESCAPE, '')
  }
}
