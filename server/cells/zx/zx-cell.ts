// The process that becomes a zx cell. It loads zx ahead of need, then waits for its order.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { Writable } from 'node:stream'
import '../../startup/zx-libraries.ts'
import { $, chalk, cd, ProcessPromise } from 'zx'
import { announceCommands, neverRan, trackUnread, withStartMark } from '../../../src/shell/zx-commands.ts'
import { DROP_TYPING } from '../execution/language.ts'
import { importCell } from './modules.ts'
import { useTerminal } from './terminal.ts'
import type { ZxDump, ZxOrder } from './language.ts'

// An import of this module would also load each of its optional parts, at the start of every cell.
const { inspect } = process.getBuiltinModule('node:util')
const [folder = ''] = process.argv.splice(2)
// A Node that the cell forks must not inherit the flags with which this process was started.
process.execArgv.length = 0
const reports = fs.openSync(path.join(folder, 'reports'), 'r+')

function report(tag: string, body: string): void {
  fs.writeFileSync(reports, `\0${tag}\n${body.replaceAll('\0', '')}\0`)
}

function takeOrder(): ZxOrder {
  // With a writer of its own for a moment, a spare that starts as its runner dies does not wait for ever.
  const writer = fs.openSync(path.join(folder, 'orders'), 'r+')
  const orders = fs.openSync(path.join(folder, 'orders'), 'r')
  fs.closeSync(writer)
  const read = (size: number): string => {
    const bytes = Buffer.alloc(size)
    for (let at = 0, count; at < size; at += count) {
      count = fs.readSync(orders, bytes, at, size - at, null)
      if (!count) process.exit(1)
    }
    return bytes.toString()
  }
  report('ready', `${process.pid} ${process.ppid}`)
  let head = ''
  while (!head.endsWith('\n')) head += read(1)
  const [pid, size = 0] = head.split(' ').map(Number)
  if (pid !== process.pid) process.exit(1)
  const order = JSON.parse(read(size)) as ZxOrder
  fs.closeSync(orders)
  return order
}

/** Node cannot duplicate a descriptor, but a file that is opened takes the lowest free one. */
function redirect(name: 'stdout' | 'stderr', fd: number, file: string): void {
  fs.closeSync(fd)
  if (fs.openSync(file, 'w') !== fd) process.exit(1)
  // Loading zx has made Node's own stream already, with a descriptor of its own for the terminal.
  const stream = new Writable({
    write(chunk: Buffer, _encoding, done) {
      fs.writeFileSync(fd, chunk)
      done()
    },
  })
  Object.defineProperty(process, name, { value: Object.assign(stream, { fd }) })
}

/** A deleted folder is replaced by another deleted one, so that relative paths reach nothing. */
function enter(cwd: string): void {
  if (fs.existsSync(cwd)) return cd(cwd)
  fs.writeFileSync('/dev/tty', `The working directory ${cwd} is gone.\n`)
  const gone = fs.mkdtempSync(path.join(folder, 'gone'))
  cd(gone)
  fs.rmdirSync(gone)
}

/** Tells the runner of a secret, and waits for its answer, before the script can print the secret. */
function watchSecrets(names: RegExp): void {
  process.env = new Proxy(process.env, {
    set(env, name: string, value: unknown) {
      env[name] = String(value)
      if (!names.test(name.toUpperCase())) return true
      fs.writeFileSync(path.join(folder, 'secrets'), `\0${name}\n${env[name]}\0`)
      const receipts = fs.openSync(path.join(folder, 'receipts'), 'r')
      fs.readSync(receipts, Buffer.alloc(1))
      fs.closeSync(receipts)
      return true
    },
  })
}

function dump(tag: string): void {
  const state: ZxDump = { env: process.env as ZxDump['env'], umask: process.umask().toString(8).padStart(4, '0') }
  try {
    state.cwd = process.cwd()
  } catch {
    // The cell has deleted its working folder, which the next cell finds out too.
  }
  report(tag, JSON.stringify(state))
}

function reportUnread(): void {
  if (unread) report('unread', unread())
  unread = undefined
}

/** The stack is cut down to the runbook's own frames, so that the operator sees the error's message first. */
function fail(error: unknown): never {
  // The message of a failed command is made from its output, which would count as reading it.
  reportUnread()
  const unrun = neverRan(error)
  if (unrun) report(unrun, '')
  const message = error instanceof Error ? error.message.trim() : inspect(error)
  const command = commandBehind(error)
  const isOurs = (frame: string): boolean => /node:|\/zx\/build\/|\/dist\/cli\/|\(<anonymous>\)/.test(frame)
  const frames = error instanceof Error ? (error.stack?.match(/^ +at .*$/gm) ?? []) : []
  report(
    '__sg_has_begun' in globalThis ? 'error' : 'unsound',
    command ? `The command failed: ${command}\n${message}` : message,
  )
  console.error(
    [
      message,
      ...frames
        .filter((frame) => !isOurs(frame) && !message.includes(frame))
        .map((frame) => chalk.dim(frame.replace(/file:\S*\.cell\.mts:/, 'the cell, line '))),
    ].join('\n'),
  )
  process.exit(1)
}

const order = takeOrder()
if (order.dropTyping) execFileSync(order.bash, ['--norc', '-c', DROP_TYPING], { stdio: 'inherit' })
if (order.pipes) {
  redirect('stdout', 1, order.pipes.stdout)
  redirect('stderr', 2, order.pipes.stderr)
  chalk.level = 0
}
for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name)
Object.assign(process.env, order.env)
enter(order.cwd)
if (order.umask) process.umask(order.umask)
$.shell = order.bash
$.prefix = `${order.limits}${$.prefix ?? ''}`
const terminal = fs.openSync('/dev/tty', 'w')
const commandBehind = announceCommands(ProcessPromise.prototype, order.mayHoldSecret, (command) =>
  fs.writeFileSync(terminal, `${order.commandMark}${Buffer.from(command).toString('base64')}\x07`),
)
useTerminal(terminal, order.mayHoldSecret)
let unread = order.pipes && trackUnread(ProcessPromise.prototype)
if (order.watched) watchSecrets(new RegExp(order.watched))
dump('before')
process.on('uncaughtException', fail).on('exit', () => {
  reportUnread()
  dump('after')
  report('after-whole', '')
})
await importCell(withStartMark(order.code), order.file).catch(fail)
