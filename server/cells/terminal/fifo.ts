// The FIFOs over which the runner and a terminal's processes talk.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import net from 'node:net'
import { FifoReader } from './fifo-reader.ts'

/** This runs `mkfifo`, because Node has no call of its own for it. */
export function makeFifos(paths: string[]): void {
  execFileSync('mkfifo', ['-m', '600', ...paths], { env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } })
}

/** The FIFO is opened at both ends, so that opening never blocks and reading never ends. */
function openFifo(path: string): number {
  return fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NONBLOCK)
}

export function writeFifo(path: string): net.Socket {
  return new net.Socket({ fd: openFifo(path), readable: false, writable: true })
}

/** A record is a tag, a newline and a body, between NUL bytes. */
export function readRecords(path: string, onRecord: (tag: string, body: Buffer) => void): FifoReader {
  let pieces: Buffer[] = []
  return new FifoReader(openFifo(path), (bytes) => {
    const chunk = Buffer.from(bytes)
    let from = 0
    for (let end; (end = chunk.indexOf(0, from)) >= 0; from = end + 1) {
      const record = Buffer.concat([...pieces, chunk.subarray(from, end)])
      pieces = []
      const newline = record.indexOf('\n')
      if (newline > 0) onRecord(record.toString('latin1', 0, newline), record.subarray(newline + 1))
    }
    pieces.push(chunk.subarray(from))
  })
}
