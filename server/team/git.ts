// Calls the operator's own git, so that their way of signing in applies.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { buffer, text } from 'node:stream/consumers'
import { errorCode, Refusal } from '../system/refusal.ts'

/** Inside a git hook these name the user's own repository. */
const OF_ANOTHER_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)$/

/** Git could not do it, as when the repository is out of reach. */
export class GitFailure extends Refusal {}

export interface GitCall {
  input?: string | Buffer
  limitMs: number
}

export interface GitAnswer {
  stdout: Buffer
  /** What went wrong, if git did not exit with 0. */
  problem?: string
}

export async function callGit(gitDir: string, args: string[], { input, limitMs }: GitCall): Promise<GitAnswer> {
  const own = Object.entries(process.env).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name))
  // In a session of its own, neither git nor ssh can ask for a password on a cell's terminal, or get its Ctrl-C.
  const child = spawn('git', [`--git-dir=${gitDir}`, ...args], {
    cwd: '/',
    env: { ...Object.fromEntries(own), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' },
    detached: true,
  })
  child.stdin.on('error', () => undefined).end(input)
  const signal = AbortSignal.timeout(limitMs)
  try {
    const [[code], stdout, stderr] = await Promise.all([
      once(child, 'close', { signal }) as Promise<[number | null]>,
      buffer(child.stdout),
      text(child.stderr),
    ])
    return { stdout, problem: code === 0 ? undefined : causeIn(stderr) }
  } catch (error) {
    if (errorCode(error) === 'ENOENT') throw new GitFailure('git is not on PATH.')
    if (!signal.aborted || child.pid === undefined || child.pid <= 1) throw error
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL')
    throw new GitFailure(`git got no answer in ${limitMs / 1000}s.`)
  }
}

/** Git ends with general advice, and the cause stands above that. */
function causeIn(stderr: string): string {
  const lines = stderr.split('\n').map((line) => line.trim())
  const causes = lines.filter((line) => line && !/^(warning|hint|Please make sure|and the repository|To )/i.test(line))
  return `git said: ${causes.slice(0, 3).join(' ') || 'nothing, and failed'}`
}
