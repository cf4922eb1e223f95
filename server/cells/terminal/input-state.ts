import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { findBash } from '../../system/find-bash.ts'

/** What a terminal would do with a line that is typed now. */
export interface InputState {
  /** In `raw` mode the program does its own echoing, if any, as ssh and line editors do. */
  mode: 'shown' | 'hidden' | 'raw'
  /** Whether a line is waiting that nothing has read. */
  hasUnread?: boolean
  /** True if a program is known to be waiting for a line. */
  isAwaited?: boolean
}

/** Watching for the echo works whatever the modes are. */
const UNKNOWN_INPUT: InputState = { mode: 'raw' }

/** Node has no call for either question. `far.bash` asks them on a host in the same words. */
const QUESTIONS = 'read -t 0 && echo unread; stty -a'

export function parseInputState(answers: string): InputState {
  const words = answers.split(/\s+/)
  const mode = words.includes('echo') ? 'shown' : words.includes('icanon') ? 'hidden' : 'raw'
  return { mode, hasUnread: words.includes('unread') }
}

export function inputStateOf(tty: string): InputState {
  let fd: number | undefined
  try {
    fd = fs.openSync(tty, fs.constants.O_RDONLY | fs.constants.O_NOCTTY)
    const { stdout } = spawnSync(findBash(), ['--noprofile', '--norc', '-c', QUESTIONS], {
      stdio: [fd, 'pipe', 'ignore'],
      env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
      encoding: 'utf8',
    })
    return { ...parseInputState(stdout), isAwaited: isBeingRead(tty) }
  } catch {
    return UNKNOWN_INPUT
  } finally {
    if (fd !== undefined) fs.closeSync(fd)
  }
}

/** Linux lets one process at a time read a terminal, so it refuses even a read of no bytes while another waits in one. */
function isBeingRead(tty: string): boolean {
  if (process.platform !== 'linux') return false
  const fd = fs.openSync(tty, fs.constants.O_RDONLY | fs.constants.O_NOCTTY | fs.constants.O_NONBLOCK)
  try {
    // `readSync` would not pass an empty read on to the system.
    fs.readvSync(fd, [Buffer.alloc(0)])
    return false
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EAGAIN'
  } finally {
    fs.closeSync(fd)
  }
}
