// Tries a runbook's opening checks with nobody there to answer or to press Stop.
import { cleanOutput } from '../../src/expect/output/text.ts'
import { isFailure } from '../../src/run/progress/parts.ts'
import { currentSteps, hasFailed } from '../../src/run/progress/status.ts'
import type { Link } from '../runner/connection/link.ts'
import { readRecording } from '../store/recording.ts'
import { tryChecks, type WantedCheck } from './check.ts'
import { NothingToCheck } from './selection.ts'

export interface Findings {
  /** What is wrong. */
  failures: string[]
  /** What could not be tried. */
  gaps: string[]
}

const OUTPUT_LINES = 10
const LINE_CHARACTERS = 300

type Wanted = Pick<WantedCheck, 'runbook' | 'inputs' | 'cwd'> & Required<Pick<WantedCheck, 'alone'>>

/** It is undefined where the runbook has no such check. @throws Refusal */
export async function tryOpening(wanted: Wanted): Promise<Findings | undefined> {
  const { signal } = wanted.alone
  const failed = new Set<string>()
  const outputs = new Map<string, string>()
  const watch = async (link: Link): Promise<void> => {
    const stop = (): void => link.stop()
    signal.addEventListener('abort', stop)
    await link.rested().finally(() => signal.removeEventListener('abort', stop))
    signal.throwIfAborted()
    const { state } = link
    for (const { key } of currentSteps(state).filter(hasFailed)) {
      failed.add(key)
      const attempt = state.lastAttempts.get(key)
      // The recordings are removed before the result is known.
      if (attempt && isFailure(attempt)) outputs.set(key, cleanOutput(readRecording(state.created.run, attempt.id)))
    }
  }
  let steps
  try {
    ;({ steps } = await tryChecks({ ...wanted, via: 'terminal', watch }))
  } catch (error) {
    if (error instanceof NothingToCheck) return undefined
    throw error
  }
  const findings: Findings = { failures: [], gaps: [] }
  for (const { key, status, message = 'It was not reached.' } of steps) {
    const output = outputs.get(key)?.trimEnd().split('\n').slice(-OUTPUT_LINES).filter(Boolean) ?? []
    if (failed.has(key))
      findings.failures.push(
        [`Step ${key}: ${message}`, ...output.map((line) => `│ ${line.slice(0, LINE_CHARACTERS)}`)].join('\n'),
      )
    else if (!['passed', 'skipped', 'collected'].includes(status)) findings.gaps.push(`Step ${key}: ${message}`)
  }
  if (!findings.failures.length && !findings.gaps.length && !steps.some(({ status }) => status === 'passed'))
    findings.gaps.push('Its opening checks were all skipped, or only collect evidence.')
  return findings
}
