import { execFileSync } from 'node:child_process'
import fs from 'node:fs'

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

/** Into one buffer: a file in /proc has no size, so `readFileSync` would make a large one for each process. */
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
