/** Finds the supervisor's end-of-cell marker in a terminal's output, wherever the chunks are cut. */
export class MarkerReader {
  readonly #marker: string
  readonly #onText: (text: string) => void
  readonly #onMarker: () => void
  #held = ''

  constructor(marker: string, onText: (text: string) => void, onMarker: () => void) {
    this.#marker = marker
    this.#onText = onText
    this.#onMarker = onMarker
  }

  write(chunk: string): void {
    let text = this.#held + chunk
    for (let at; (at = text.indexOf(this.#marker)) >= 0; text = text.slice(at + this.#marker.length)) {
      if (at) this.#onText(text.slice(0, at))
      this.#onMarker()
    }
    const tail = text.slice(-this.#marker.length)
    const start = tail.lastIndexOf(this.#marker.charAt(0))
    this.#held = start >= 0 && this.#marker.startsWith(tail.slice(start)) ? tail.slice(start) : ''
    if (text.length > this.#held.length) this.#onText(text.slice(0, text.length - this.#held.length))
  }
}

/** Takes out what stands between the marker and the next BEL, and passes the rest on. */
export function withoutNotes(
  marker: string | undefined,
  onNote: (note: string) => void,
  onText: (text: string) => void,
): (text: string) => void {
  if (marker === undefined) return onText
  let note: string | undefined
  const take = (text: string): void => {
    if (note === undefined) return onText(text)
    const end = text.indexOf('\x07')
    note += end < 0 ? text : text.slice(0, end)
    if (end < 0) return
    onNote(note)
    note = undefined
    if (end + 1 < text.length) onText(text.slice(end + 1))
  }
  const reader = new MarkerReader(marker, take, () => (note = ''))
  return (text) => reader.write(text)
}
