// What each attempt printed, as an asciicast (version 2) file. Keystrokes are never in it.
import fs from 'node:fs'
import path from 'node:path'
import { errorMessage } from '../../src/plan/wording.ts'
import { joinTries, splitTries } from '../../src/report/tries.ts'
import { MaskedStream, type Masker } from '../../src/secrets/masker.ts'
import type { Channel, Size } from '../cells/terminal/terminal.ts'
import { makePrivateFolder, PRIVATE_FILE, runFolder } from './home.ts'

/** A runaway cell must not fill the disk that the journal needs. Past this, only the end is kept as well. */
export const MAX_RECORDED_CHARACTERS = 64 * 1024 * 1024
/** This much room is enough for the event that ends a cell, with its verdicts. */
const ROOM_BYTES = 64 * 1024
/** What a viewer is given when it looks at a cell late: a few thousand lines. */
export const REPLAY_CHARACTERS = 256 * 1024

/** An event with this code names the channel of the output that follows it. A player skips codes that it does not know. */
const CHANNEL_EVENT = 'c'

export function recordingPath(id: string, attempt: number): string {
  return path.join(runFolder(id), 'output', `${attempt}.cast`)
}

export function omissionNotice(characters: number): string {
  return `\x1b[0m\r\n[stepgate: ${characters.toLocaleString('en')} characters of output are left out here]\r\n`
}

export class Recording {
  /** A sentence that says why the recording could not be written, as on a full disk. */
  problem?: string
  readonly #file: string
  readonly #size: Size
  readonly #startedAt = performance.now()
  #fd?: number
  #written = 0
  #total = 0
  #channel: Channel = 'terminal'
  readonly #recent: string[] = []
  #recentLength = 0

  constructor(id: string, attempt: number, size: Size) {
    this.#file = recordingPath(id, attempt)
    this.#size = size
  }

  write(text: string, channel: Channel): void {
    this.#total += text.length
    this.#recent.push(text)
    this.#recentLength += text.length
    for (let oldest; (oldest = this.#recent[0]) && this.#recentLength - oldest.length >= REPLAY_CHARACTERS;) {
      this.#recentLength -= oldest.length
      this.#recent.shift()
    }
    if (this.#written >= MAX_RECORDED_CHARACTERS) return
    this.#written += text.length
    if (channel !== this.#channel) this.#append((this.#channel = channel), CHANNEL_EVENT)
    this.#append(text)
  }

  replay(): string {
    const text = this.#last(REPLAY_CHARACTERS)
    return text.length < this.#total ? omissionNotice(this.#total - text.length) + text : text
  }

  close(): void {
    const unwritten = this.#total - this.#written
    this.#written = this.#total
    if (unwritten) {
      const end = this.#last(Math.min(unwritten, REPLAY_CHARACTERS))
      this.#append((end.length < unwritten ? omissionNotice(unwritten - end.length) : '') + end)
    }
    if (this.#fd !== undefined) fs.closeSync(this.#fd)
    this.#fd = undefined
  }

  #last(length: number): string {
    return this.#recent.join('').slice(-length)
  }

  #append(text: string, code = 'o'): void {
    if (this.problem) return
    try {
      this.#fd ??= this.#create()
      fs.writeFileSync(
        this.#fd,
        `${JSON.stringify([Math.round(performance.now() - this.#startedAt) / 1000, code, text])}\n`,
      )
    } catch (error) {
      // A full disk must not end an action half way. The journal stops the run before the next one.
      this.problem = `The recording of this cell is cut short, because it could not be written (${errorMessage(error)}).`
      this.#makeRoom()
    }
  }

  /** Truncates the file, so that the journal has room to say how the cell ended and that this recording is cut. */
  #makeRoom(): void {
    try {
      if (this.#fd !== undefined) fs.ftruncateSync(this.#fd, Math.max(0, fs.fstatSync(this.#fd).size - ROOM_BYTES))
    } catch {
      // The journal then says for itself that it cannot be written.
    }
  }

  #create(): number {
    makePrivateFolder(path.dirname(this.#file))
    const fd = fs.openSync(this.#file, 'w', PRIVATE_FILE)
    const { cols: width, rows: height } = this.#size
    fs.writeFileSync(
      fd,
      `${JSON.stringify({ version: 2, width, height, timestamp: Math.floor(this.#startedAt / 1000) })}\n`,
    )
    return fd
  }
}

export interface Frame {
  channel: Channel
  text: string
}

/** The last frames of an attempt's output, or its first. JSON takes at most six bytes a character, so reading that much is enough. */
export function readFrames(
  id: string,
  attempt: number,
  characters = REPLAY_CHARACTERS,
  end: 'first' | 'last' = 'last',
): { frames: Frame[]; isWhole: boolean } {
  const file = recordingPath(id, attempt)
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0
  if (!size) return { frames: [], isWhole: true }
  const bytes = Buffer.alloc(Math.min(size, 6 * (characters + REPLAY_CHARACTERS)))
  const fd = fs.openSync(file, 'r')
  fs.readSync(fd, bytes, 0, bytes.length, end === 'last' ? size - bytes.length : 0)
  fs.closeSync(fd)
  const frames: Frame[] = []
  let channel: Channel = 'terminal'
  // The first line is the header or is cut; the last is empty or torn.
  for (const [code, text] of bytes.toString().split('\n').slice(1, -1).map(eventOfLine)) {
    if (code === CHANNEL_EVENT) channel = text as Channel
    else frames.push({ channel, text })
  }
  const length = frames.reduce((sum, { text }) => sum + text.length, 0)
  return { frames, isWhole: bytes.length === size && length <= characters }
}

/** The end of an attempt's output. */
export function readRecording(id: string, attempt: number, characters = REPLAY_CHARACTERS): string {
  const { frames, isWhole } = readFrames(id, attempt, characters)
  const text = frames.map((frame) => frame.text).join('')
  return isWhole ? text : cutNotice(id, attempt) + text.slice(-characters)
}

function cutNotice(id: string, attempt: number): string {
  return `[stepgate: earlier output is in ${path.basename(recordingPath(id, attempt))}, in the run's folder]\r\n`
}

/** The first and the last try of a polled check. It is undefined if the end of the recording has only one try. */
export function readTries(id: string, attempt: number, characters = REPLAY_CHARACTERS): string | undefined {
  const triesAt = (end: 'first' | 'last'): ReturnType<typeof splitTries> =>
    splitTries(
      readFrames(id, attempt, characters, end)
        .frames.map(({ text }) => text)
        .join(''),
    )
  const { later } = triesAt('last')
  if (!later.length) return undefined
  const { first } = triesAt('first')
  const cut = (text: string): string =>
    text.length > characters ? cutNotice(id, attempt) + text.slice(-characters) : text
  return joinTries(
    cut(first),
    later.map((each) => ({ ...each, text: cut(each.text) })),
  )
}

/** An attempt's output as people are shown it. */
export function readShownOutput(id: string, attempt: number, characters?: number): string {
  return readTries(id, attempt, characters) ?? readRecording(id, attempt, characters)
}

/** Masks a closed recording again, with the secrets that are known by now. */
export function remaskRecording(id: string, attempt: number, masker: Masker): void {
  const file = recordingPath(id, attempt)
  if (!fs.existsSync(file)) return
  const [header, ...lines] = fs.readFileSync(file, 'utf8').split('\n').slice(0, -1)
  const texts = lines.map(eventOfLine).map(([code, text]) => (code === CHANNEL_EVENT ? undefined : text))
  if (!masker.isIn(texts.join(''))) return
  const stream = new MaskedStream(masker)
  const last = texts.findLastIndex((text) => text !== undefined)
  const masked = lines.map((line, at) => {
    if (texts[at] === undefined) return line
    const text = stream.write(texts[at]) + (at === last ? stream.end() : '')
    return JSON.stringify([Number.parseFloat(line.slice(1)) || 0, 'o', text])
  })
  try {
    fs.writeFileSync(`${file}.new`, [header, ...masked, ''].join('\n'), { mode: PRIVATE_FILE })
    fs.renameSync(`${file}.new`, file)
  } catch {
    // On a full disk, the recording goes rather than keep the secret.
    for (const each of [`${file}.new`, file]) fs.rmSync(each, { force: true })
  }
}

function eventOfLine(line: string): [code: string, text: string] {
  try {
    const [, code, text] = JSON.parse(line) as unknown[]
    return [String(code), String(text)]
  } catch {
    return ['o', '\r\n[stepgate: the recording is damaged here]\r\n']
  }
}
