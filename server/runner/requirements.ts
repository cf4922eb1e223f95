import { execFile } from 'node:child_process'
import satisfies from 'semver/functions/satisfies.js'
import { cleanOutput } from '../../src/expect/output/text.ts'
import { isInRange, parseRange, versionsIn } from '../../src/expect/output/versions.ts'
import type { Requirement } from '../../src/plan/plan.ts'
import { fill, ValueError } from '../../src/plan/template.ts'
import type { Confinement } from '../confinement/confinement.ts'
import { findBash } from '../system/find-bash.ts'
import { inheritable } from '../system/inheritable.ts'

/** Asking for a version is instant, unless the program tries to reach a server first. */
const VERSION_TIMEOUT_MS = 30_000

/** One sentence for each program that is missing or of the wrong version. */
export async function unmetRequirements(
  requires: Requirement[],
  env: NodeJS.ProcessEnv,
  cwd: string,
  confinement: Confinement,
): Promise<string[]> {
  const problems = await Promise.all(
    requires.map((requirement) =>
      check(requirement, env, cwd, confinement).catch((error: unknown) => {
        if (error instanceof ValueError) return `Cannot check the requirement ${requirement.program}: ${error.message}`
        throw error
      }),
    ),
  )
  return problems.filter((problem) => problem !== undefined)
}

async function check(
  requirement: Requirement,
  env: NodeJS.ProcessEnv,
  cwd: string,
  confinement: Confinement,
): Promise<string | undefined> {
  const filled = (template: string): string => fill(template, (name) => env[name], 'refuse')
  const [program, range] = [filled(requirement.program), parseRange(filled(requirement.range))]
  const needs = `This runbook needs ${program}${range === '*' ? '' : ` ${range}`}`
  const bash = (script: string): Promise<{ ok: boolean; text: string }> =>
    runBash(script, program, env, cwd, confinement)

  if (!(await bash('command -v -- "$1"')).ok)
    return `${needs}, which is not on PATH. Install it, or add its folder to PATH.`
  if (range === '*') return undefined

  const { version: command } = requirement
  const shown = command === undefined ? `${program} --version` : filled(command)
  // Bash expands the names itself, so that a value is never read as code.
  const { ok, text } = await bash(command === undefined ? '"$1" --version' : fill(command, (name) => `\${${name}}`))
  const lines = cleanOutput(text).split('\n')
  const [version] = ok ? lines.flatMap((line) => versionsIn(line)) : []
  if (version === undefined)
    return `${needs}, but \`${shown}\` ${ok ? 'printed no version' : 'failed'}: ${lines.find(Boolean) ?? ''}`
  // A tool's pre-release will do if it sorts within the range.
  const answer = isInRange(version, range)
  const isMet = typeof answer === 'boolean' ? answer : satisfies(version, range, { includePrerelease: true })
  return isMet ? undefined : `${needs}, but \`${shown}\` says ${version}.`
}

function runBash(
  script: string,
  program: string,
  env: NodeJS.ProcessEnv,
  cwd: string,
  confinement: Confinement,
): Promise<{ ok: boolean; text: string }> {
  const options = {
    env: inheritable(env),
    cwd,
    timeout: VERSION_TIMEOUT_MS,
    killSignal: 'SIGKILL' as const,
  }
  return new Promise((resolve) => {
    const [file, ...args] = confinement.wrap(
      [findBash(), '--noprofile', '--norc', '-c', script, 'requires', program],
      cwd,
    )
    execFile(file, args, options, (error, stdout, stderr) =>
      resolve({ ok: !error, text: `${stdout}\n${stderr}` }),
    ).stdin?.end()
  })
}
