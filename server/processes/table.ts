import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'

export interface ProcessRow {
  pid: number
  parent: number
  group: number
  /** The session's leader on Linux, and the terminal's name elsewhere. */
  session: string
  /** With the id, this tells a process from a later one that got the same id. */
  started: string
}

const HAS_PROC = process.platform === 'linux'
const STAT = Buffer.alloc(2048)

/** How `ProcessRow.session` names this terminal session. */
export function sessionName({ leader, tty }: { leader: number; tty: string }): string {
  return HAS_PROC ? String(leader) : tty.replace('/dev/', '')
}

/** Every live process. Zombies are left out: they have ended, whether or not anybody reaps them. */
export function readProcessTable(): ProcessRow[] {
  if (!HAS_PROC) return readPs(['-A'])
  return fs.readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && readProcess(Number(name))) || [])
}

export function readProcess(pid: number): ProcessRow | undefined {
  try {
    return HAS_PROC ? parseStat(pid, readStat(pid)) : readPs(['-p', String(pid)])[0]
  } catch {
    return undefined
  }
}

/** One buffer is reused, since a file in /proc has no size and `readFileSync` would make a large one for each. */
function readStat(pid: number): string {
  const fd = fs.openSync(`/proc/${pid}/stat`, 'r')
  try {
    return STAT.toString('latin1', 0, fs.readSync(fd, STAT))
  } finally {
    fs.closeSync(fd)
  }
}

function parseStat(pid: number, stat: string): ProcessRow | undefined {
  // The name, in parentheses, may hold anything; the fields after it start at the third.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  const [state, parent, group, session = ''] = fields
  if (state === 'Z' || state === 'X') return undefined
  return { pid, parent: Number(parent), group: Number(group), session, started: fields[19] ?? '' }
}

function readPs(selection: string[]): ProcessRow[] {
  const columns = ['pid=', 'ppid=', 'pgid=', 'tty=', 'stat=', 'lstart='].flatMap((column) => ['-o', column])
  const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' }
  const lines = execFileSync('ps', [...selection, ...columns], { encoding: 'utf8', env })
    .trim()
    .split('\n')
  return lines.flatMap((line) => {
    const [pid, parent, group, session = '', state = 'Z', ...started] = line.trim().split(/\s+/)
    if (state.startsWith('Z')) return []
    return { pid: Number(pid), parent: Number(parent), group: Number(group), session, started: started.join(' ') }
  })
}

export interface Usage {
  command: string
  elapsedSeconds: number
  /** The CPU time used. On Linux it includes that of the children that the process has waited for. */
  cpuSeconds: number
}

/** The unit of the times in /proc, which is the same on every Linux that Node supports. */
const TICKS_A_SECOND = 100

/** Returns undefined if the process has gone. */
export function usageOf(pid: number): Usage | undefined {
  try {
    return process.platform === 'linux' ? fromProc(pid) : fromPs(pid)
  } catch {
    return undefined
  }
}

function fromProc(pid: number): Usage {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8')
  const fields = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number)
  return {
    command: fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim(),
    elapsedSeconds: Math.max(0, os.uptime() - (fields[19] ?? 0) / TICKS_A_SECOND),
    cpuSeconds: fields.slice(11, 15).reduce((sum, ticks) => sum + ticks) / TICKS_A_SECOND,
  }
}

function fromPs(pid: number): Usage {
  const line = execFileSync('/bin/ps', ['-ww', '-o', 'etime=', '-o', 'time=', '-o', 'command=', '-p', String(pid)], {
    encoding: 'utf8',
  })
  const [elapsed = '', cpu = '', ...command] = line.trim().split(/\s+/)
  return { command: command.join(' '), elapsedSeconds: secondsIn(elapsed), cpuSeconds: secondsIn(cpu) }
}

/** Reads `[[days-]hours:]minutes:seconds`. */
function secondsIn(text: string): number {
  const units = [1, 60, 3600, 86_400]
  return text
    .split(/[-:]/)
    .reverse()
    .reduce((sum, piece, index) => sum + Number(piece) * (units[index] ?? 0), 0)
}
