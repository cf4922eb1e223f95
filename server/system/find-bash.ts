// Finds a bash whose verdicts can be trusted. The one that macOS ships, 3.2, goes on after a false `[[ ]]`.
import { spawnSync } from 'node:child_process'
import path from 'node:path'
import { CACHE, installFromConda, onPath } from '../../bin/launcher/node.js'
import { Refusal } from './refusal.ts'

/** Bash 4.4 is the first that has `inherit_errexit`, without which a failure inside `$(…)` goes unseen. */
const OLDEST = { major: 4, minor: 4 }
/** Homebrew's folders on Apple silicon, Intel and Linux, which a PATH may lack or list after the system's. */
const HOMEBREW = ['/opt/homebrew/bin', '/usr/local/bin', '/home/linuxbrew/.linuxbrew/bin']
const CACHED = path.join(CACHE, 'bash-5')

let found: string | undefined

/** The path of the bash that cells run in. @throws Refusal */
export function findBash(): string {
  return (found ??= search())
}

function search(): string {
  const cached = path.join(CACHED, 'bin/bash')
  const candidates = [...onPath('bash'), ...HOMEBREW.map((folder) => path.join(folder, 'bash')), cached]
  const suitable = candidates.find((file) => isNewEnough(versionOf(file)))
  if (suitable) return suitable

  const [tooOld] = candidates.flatMap((file) => versionOf(file)?.join('.').concat(` at ${file}`) ?? [])
  const problem = tooOld
    ? `The bash here is ${tooOld}, which can report a failed check as passed`
    : 'There is no bash here'
  const { isDone, failure = '' } = installFromConda('bash=5', CACHED, `${problem}, so bash 5`)
  if (isDone) return cached
  throw new Refusal(
    `${failure}${problem}. Install bash ${OLDEST.major}.${OLDEST.minor} or later (on macOS: brew install bash), then run this command again.`,
  )
}

function versionOf(file: string): number[] | undefined {
  const { stdout } = spawnSync(file, ['--version'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })
  return /(\d+)\.(\d+)/.exec(String(stdout))?.slice(1).map(Number)
}

function isNewEnough([major = 0, minor = 0]: number[] = []): boolean {
  return major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)
}
