import fs from 'node:fs'
import net from 'node:net'

/** The most that a pipe holds by default on Linux, with room for one that a program has enlarged. */
const PIPE_BYTES = 1024 * 1024
const readBuffer = Buffer.allocUnsafe(PIPE_BYTES)

/** Reads a FIFO when the system reports it as readable, and also on request. */
export class FifoReader {
  /** While the socket is paused, nothing is read in either way. It closes at the FIFO's end. */
  readonly socket: net.Socket
  readonly #fd: number
  readonly #onBytes: (bytes: Buffer) => void

  /** The descriptor must not block. The bytes are overwritten once `onBytes` has returned. */
  constructor(fd: number, onBytes: (bytes: Buffer) => void) {
    this.#fd = fd
    this.#onBytes = onBytes
    const callback = (size: number): boolean => {
      onBytes(readBuffer.subarray(0, size))
      return true
    }
    // With `onread` the socket holds no bytes back, so those that `readNow` finds cannot overtake earlier ones.
    this.socket = new net.Socket({ fd, writable: false, onread: { buffer: readBuffer, callback } })
  }

  /** Delivers what is waiting, and says whether there was anything. */
  readNow(): boolean {
    // The descriptor of a destroyed socket may belong to another file by now.
    if (this.socket.destroyed || this.socket.isPaused()) return false
    let size: number
    try {
      size = fs.readSync(this.#fd, readBuffer)
    } catch {
      // A writer is left that has written nothing more.
      return false
    }
    if (size === 0) this.socket.destroy()
    else this.#onBytes(readBuffer.subarray(0, size))
    return size > 0
  }
}
