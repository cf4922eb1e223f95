import fs from 'node:fs'
import path from 'node:path'
import { StringDecoder } from 'node:string_decoder'
import { setTimeout as sleep } from 'node:timers/promises'
import { FifoReader } from './fifo-reader.ts'
import { makeFifos } from './fifo.ts'

const { O_NONBLOCK, O_RDONLY, O_WRONLY } = fs.constants
/** The interval is short, since the only thing waited for is a filter that ends just after its cell. */
const LOOK_EVERY_MS = 5

/** One stream of a cell whose output is read apart from the terminal. */
export interface Pipe {
  path: string
  /** Call once the cell has exited: resolves when all that it wrote has been delivered. */
  finish(graceMs: number): Promise<void>
}

/** Hands out FIFOs. One is used again only after every writer has closed it, so no cell hears another's jobs. */
export class Pipes {
  readonly #folder: string
  readonly #free: string[] = []
  readonly #open = new Set<FifoReader>()
  #made = 0

  constructor(folder: string) {
    this.#folder = folder
  }

  /** These include the pipes that an earlier cell's background job still holds. */
  get readers(): Iterable<FifoReader> {
    return this.#open
  }

  open(onText: (text: string) => void): Pipe {
    const file = this.#take()
    const fd = fs.openSync(file, O_RDONLY | O_NONBLOCK)
    // Without a writer of our own, the pipe would read as ended before the cell has opened it.
    const placeholder = fs.openSync(file, O_WRONLY | O_NONBLOCK)
    const decoder = new StringDecoder()
    const reader = new FifoReader(fd, (bytes) => onText(decoder.write(bytes)))
    const { socket } = reader
    this.#open.add(reader)
    const closed = new Promise<void>((resolve) => {
      socket.on('close', () => {
        onText(decoder.end())
        this.#open.delete(reader)
        this.#free.push(file)
        resolve()
      })
    })
    const finish = async (graceMs: number): Promise<void> => {
      fs.closeSync(placeholder)
      // macOS sends no event when a FIFO's last writer closes it. Only a read finds the end, there and on Linux alike.
      const end = performance.now() + graceMs
      while (!socket.destroyed) {
        // The last read comes after the time is up, since a busy machine may let it pass with output still unread.
        const isLastRead = performance.now() >= end
        const wasAnyRead = reader.readNow()
        if (socket.destroyed) break
        if (isLastRead) return
        if (!wasAnyRead) await sleep(LOOK_EVERY_MS)
      }
      await closed
    }
    return { path: file, finish }
  }

  close(): void {
    for (const { socket } of this.#open) socket.destroy()
  }

  #take(): string {
    const free = this.#free.pop()
    if (free) return free
    const [taken, spare] = [this.#name(), this.#name()]
    makeFifos([taken, spare])
    this.#free.push(spare)
    return taken
  }

  #name(): string {
    return path.join(this.#folder, `pipe-${++this.#made}`)
  }
}
