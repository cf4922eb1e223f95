import { FitAddon } from '@xterm/addon-fit'
import { Terminal } from '@xterm/xterm'
import { redrawingTries } from '../../report/tries.ts'
import { BACKGROUND, COLOURS, FOREGROUND } from './palette.ts'

export interface Pty {
  keys: (data: string) => unknown
  resize: (cols: number, rows: number) => void
}

/** With the code above it and the bar below, this fits a laptop's screen. */
const ROWS = 18
const FEWEST_ROWS_SHOWN = 2
const SCROLLBACK_LINES = 5000
const WCAG_AA_CONTRAST = 4.5
/** A long paste is sent in pieces, each well below the size limit of a message. */
const KEYS_PIECE = /[^]{1,16384}/gu

export class LiveTerminal {
  readonly #terminal = new Terminal({
    rows: ROWS,
    scrollback: SCROLLBACK_LINES,
    fontSize: 13,
    fontFamily: getComputedStyle(document.body).getPropertyValue('--__sl-font-mono'),
    lineHeight: 1.25,
    minimumContrastRatio: WCAG_AA_CONTRAST,
    theme: { ...COLOURS, background: BACKGROUND, foreground: FOREGROUND },
  })
  readonly #fit = new FitAddon()
  readonly #window = Object.assign(document.createElement('div'), { className: 'sg-terminal' })
  readonly #observer = new ResizeObserver(() => this.#resize())
  readonly #pty: Pty
  readonly #unacknowledged = new Set<() => void>()
  readonly #decoder = new TextDecoder()
  readonly #redrawTries = redrawingTries()
  #isMuted = false
  #rowsShown = FEWEST_ROWS_SHOWN

  constructor(pty: Pty) {
    this.#pty = pty
    this.#terminal.loadAddon(this.#fit)
    this.#terminal.onData((data) => this.#isMuted || data.match(KEYS_PIECE)?.forEach((piece) => pty.keys(piece)))
    this.#terminal.onWriteParsed(() => this.#grow())
    // Tab belongs to the cell, so Shift+Tab is the keyboard's way out.
    this.#terminal.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === 'Tab' && shiftKey))
  }

  open(parent: HTMLElement): void {
    if (this.#terminal.element) return
    const textContent = 'Type here to answer the cell. Shift+Tab leaves the terminal.'
    const hint = Object.assign(document.createElement('p'), { className: 'sg-terminal-hint', textContent })
    parent.append(this.#window, hint)
    this.#terminal.open(this.#window)
    this.#window.addEventListener('click', () => this.focus())
    this.#resize()
    this.#pty.resize(this.#terminal.cols, ROWS)
    this.#observer.observe(parent)
  }

  write(data: Uint8Array, isReplay: boolean, done: () => void): void {
    // Replayed output may hold questions to the terminal, and answers to them now would be typed into the cell.
    this.#isMuted ||= isReplay
    this.#unacknowledged.add(done)
    this.#terminal.write(this.#redrawTries(this.#decoder.decode(data, { stream: true })), () => {
      this.#isMuted = false
      if (this.#unacknowledged.delete(done)) done()
    })
  }

  focus(): void {
    this.#terminal.focus()
  }

  dispose(): void {
    for (const done of this.#unacknowledged) done()
    this.#unacknowledged.clear()
    this.#observer.disconnect()
    this.#terminal.dispose()
  }

  #resize(): void {
    const cols = this.#fit.proposeDimensions()?.cols
    if (cols && cols !== this.#terminal.cols) {
      this.#terminal.resize(cols, ROWS)
      this.#pty.resize(cols, ROWS)
    }
    this.#grow()
  }

  /** The cell has all its rows from the start, but the page shows only the rows that its output has reached. */
  #grow(): void {
    const { type, baseY, cursorY } = this.#terminal.buffer.active
    const used = type === 'alternate' || baseY > 0 ? ROWS : cursorY + 1
    this.#rowsShown = Math.max(this.#rowsShown, used)
    const fullHeight = this.#terminal.element?.offsetHeight ?? 0
    this.#window.style.height = `${(fullHeight * this.#rowsShown) / ROWS}px`
  }
}
