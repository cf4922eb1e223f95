import fs from 'node:fs'
import type net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { makeFifos, readRecords, writeFifo } from '../../server/cells/terminal/fifo.ts'
import { startPolling } from '../../server/cells/terminal/polling.ts'
import { Terminal } from '../../server/cells/terminal/terminal.ts'

/** This is far more than a FIFO holds, and its numbers show any change of order. */
const LARGE = Array.from({ length: 100_000 }, (_, n) => `${n}é`).join(' ')
const SPARE = `printf '\\0ready\\n%s\\0' "$$ $PPID" 1<>"$0/reports"
  { read -r _ size; IFS= read -r -N "$size" order; } <"$0/orders"
  cd "$0" && eval "$order"`

function temporaryFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-test-'))
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }))
  return folder
}

function temporaryFifo() {
  const file = path.join(temporaryFolder(), 'fifo')
  makeFifos([file])
  return file
}

/** Until the test ends, no new socket on a FIFO is told that there is something to read. */
function withholdEvents() {
  const sample = writeFifo(temporaryFifo()) as net.Socket & { _handle: object }
  const prototype = Object.getPrototypeOf(sample._handle)
  sample.destroy()
  Object.defineProperty(prototype, 'readStart', { value: () => 0, configurable: true })
  onTestFinished(() => void delete prototype.readStart)
}

function startTerminal() {
  const folder = temporaryFolder()
  const terminal = new Terminal(folder, ['bash', '-c', SPARE, folder], process.env, { cols: 80, rows: 24 })
  onTestFinished(() => terminal.close())
  const secrets: string[] = []
  const listener = { onText: () => {}, onSecret: (secret: string) => void secrets.push(secret) }
  const run = async (code: string) => terminal.run((await terminal.nextSpare()).pid, code, listener)
  /** Gives a command that writes the text in one call. */
  const writeAtOnce = (text: string) => {
    const file = path.join(temporaryFolder(), 'text')
    fs.writeFileSync(file, text)
    return `dd bs=1048576 if='${file}' 2>/dev/null`
  }
  return { terminal, secrets, run, writeAtOnce }
}

describe.each([
  ['with no event', withholdEvents],
  ['with events', () => {}],
])('%s, one write that overfills a FIFO arrives whole and in order', (_, arrange) => {
  test('as judged output', async () => {
    arrange()
    const { terminal, run, writeAtOnce } = startTerminal()
    const texts = ['', '']
    const pipes = texts.map((_, index) => terminal.pipes.open((text) => (texts[index] += text)))
    await run(pipes.map((pipe) => `${writeAtOnce(LARGE)} >'${pipe.path}'`).join('\n'))
    await Promise.all(pipes.map((pipe) => pipe.finish(2000)))
    expect(texts.map((text) => text === LARGE)).toEqual([true, true])
  })

  test('as a report', async () => {
    arrange()
    const { run, writeAtOnce } = startTerminal()
    const reports = await run(`${writeAtOnce(`\0after\n${LARGE}\0`)} >reports`)
    expect([String(reports.get('after')) === LARGE, String(reports.get('exit'))]).toEqual([true, '0'])
  })

  test('as a secret', async () => {
    arrange()
    const { run, secrets, writeAtOnce } = startTerminal()
    await run(`${writeAtOnce(`\0KEY\n${LARGE}\0`)} >secrets; read -r <receipts`)
    expect(secrets.map((secret) => secret === LARGE)).toEqual([true])
  })
})

test('a reader that is paused or closed reads nothing on request', () => {
  const file = temporaryFifo()
  const tags: string[] = []
  const reader = readRecords(file, (tag) => tags.push(tag))
  fs.writeFileSync(file, '\0first\n\0')
  reader.socket.pause()
  expect([reader.readNow(), tags]).toEqual([false, []])
  reader.socket.resume()
  expect([reader.readNow(), tags]).toEqual([true, ['first']])
  fs.writeFileSync(file, '\0second\n\0')
  reader.socket.destroy()
  expect([reader.readNow(), tags]).toEqual([false, ['first']])
})

describe('the timer', () => {
  function useFakeTimers() {
    vi.useFakeTimers()
    onTestFinished(() => void vi.useRealTimers())
  }

  test('fires seldom while nothing comes, and often while something does', () => {
    useFakeTimers()
    const read = vi.fn(() => false)
    const stop = startPolling(read)
    vi.advanceTimersByTime(10_000)
    expect(read.mock.calls.length).toBeLessThan(60)
    read.mockClear().mockReturnValue(true)
    vi.advanceTimersByTime(1000)
    expect(read.mock.calls.length).toBeGreaterThan(300)
    stop()
  })

  test('is gone once a cell has ended', async () => {
    useFakeTimers()
    const reports = await startTerminal().run('exit 3')
    expect([String(reports.get('exit')), vi.getTimerCount()]).toEqual(['3', 0])
  })

  test('does not keep the process alive', () => {
    const before = process.getActiveResourcesInfo()
    const stop = startPolling(() => false)
    const during = process.getActiveResourcesInfo()
    stop()
    expect(during).toEqual(before)
  })
})
