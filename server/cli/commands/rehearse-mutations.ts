// `rehearse --mutate`: finds the checks that still pass when a program that they call misbehaves.
import fs from 'node:fs'
import { plural } from '../../../src/expect/output/text.ts'
import { decisionOf } from '../../../src/plan/branches.ts'
import { printable } from '../../../src/report/printable.ts'
import { decidingEnd } from '../../../src/run/progress/branches.ts'
import { hasPassed } from '../../../src/run/progress/parts.ts'
import { currentSteps, runStatus } from '../../../src/run/progress/status.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { formatPosition } from '../../../src/runbook/source/diagnostic.ts'
import type { Runbook } from '../../documents/load.ts'
import { excuseOf, type Mutant, mutantsOf, REMEDIES } from '../../rehearsal/mutants.ts'
import { controlFilesOf } from '../../rehearsal/progress.ts'
import { readScript, wayIn } from '../../rehearsal/script.ts'
import { inParallel } from '../../system/parallel.ts'
import { Refusal } from '../../system/refusal.ts'
import type { Screen } from '../terminal/screen.ts'
import { judgeScenario, rehearseOnce } from './rehearse-scenario.ts'

export interface Passing {
  runbook: Runbook
  /** The name of the variant, or of a fault that does not stop the run. It is missing for the plain rehearsal. */
  name?: string
  unconfined?: boolean
}

type Outcome = 'caught' | 'unchanged' | 'unreached' | 'passed'

/** Returns how many problems it has found. */
export async function tryMutations(screen: Screen, scenarios: Passing[], signal: AbortSignal): Promise<number> {
  let problems = 0
  const complain = (text: string): void => {
    problems++
    screen.line(`${screen.style('red', '✘')} ${printable(text)}`)
  }
  const found = await inParallel(scenarios, signal, async (scenario) => {
    const ended = await rehearseOnce(
      scenario.runbook,
      { fault: scenario.name, unconfined: scenario.unconfined },
      signal,
    )
    const way = wayIn(readScript(scenario.runbook.source.path), scenario.name)
    const { problem: why } = judgeScenario(ended, way, undefined)
    if (!why && !(ended instanceof Refusal))
      return mutantsOf(ended).map((mutant) => ({ ...scenario, mutant, ending: decidingEnd(ended)?.key }))
    complain(
      `${scenario.runbook.source.path}: the rehearsal "${scenario.name ?? 'plain'}" has to pass before it can be mutated. ${why}`,
    )
    return []
  })
  // A cell in a loop, in a variant or in an included runbook is tried once: where it first passed.
  const keyOf = ({ cell, program, kind }: Mutant): string => `${formatPosition(cell.place)} ${program} ${kind}`
  const mutants = [...Map.groupBy(found.flat(), ({ mutant }) => keyOf(mutant)).values()].flatMap((same) =>
    same.slice(0, 1),
  )
  const excuses = mutants.map(({ runbook, mutant }) => excuseOf(runbook, mutant))
  const outcomes = await inParallel(mutants, signal, ({ mutant, ...scenario }) => tryMutant(scenario, mutant, signal))

  const counts = { caught: 0, explained: 0, unexplained: 0 }
  for (const [index, { mutant }] of mutants.entries()) {
    const [what, remedy] = REMEDIES[mutant.kind]
    const check = `${formatPosition(mutant.cell.place)}: this check of step ${mutant.step}`
    const outcome = outcomes[index]
    if (outcome === 'unreached')
      complain(`${check} was not reached again, so the rehearsal does not go the same way each time.`)
    if (outcome === 'caught') counts.caught++
    if (outcome !== 'passed') continue
    counts[excuses[index] ? 'explained' : 'unexplained']++
    const mark = `{/* stepgate-may-pass ${mutant.kind} ${mutant.program}: the reason */}`
    if (!excuses[index])
      complain(
        `${check} still passes when ${mutant.program} ${what}.\n    ${remedy}\n    If that is right, put ${mark} above it.`,
      )
  }
  const checks = new Set(mutants.map(({ mutant }) => formatPosition(mutant.cell.place))).size
  if (!checks && !problems) throw new Refusal('No verify cell calls a stand-in, so there is nothing to mutate.')
  screen.line(
    `${plural(checks, 'check')} and ${plural(counts.caught + counts.explained + counts.unexplained, 'mutation')}: ${counts.caught} caught, ${counts.explained} passed with a reason, ${counts.unexplained} passed without one.`,
  )
  return problems
}

async function tryMutant(
  { runbook, name, unconfined, ending }: Passing & { ending?: string },
  { attempt, program, kind, cell }: Mutant,
  signal: AbortSignal,
): Promise<Outcome> {
  const ended = await rehearseOnce(runbook, { fault: name, unconfined, mutation: { attempt, program, kind } }, signal)
  if (ended instanceof Refusal) return 'unreached'
  const tried = ended.attempts[attempt - 1]
  const isMutated = fs.existsSync(controlFilesOf(ended.created.rehearsal?.folder ?? '').mutated)
  if (!tried?.result || formatPosition(tried.cell.place) !== formatPosition(cell.place)) return 'unreached'
  return !isMutated ? 'unchanged' : hasPassed(tried) && !isCaughtByBranch(ended, attempt, ending) ? 'passed' : 'caught'
}

/**
 * A check that names the cause may pass with "unknown". That is safe if the run acts no more, and finds no case or is
 * left unresolved. An ending that the rehearsal comes to without the mutation shows nothing.
 */
function isCaughtByBranch(state: RunState, mutated: number, usualEnding: string | undefined): boolean {
  if (state.attempts.slice(mutated).some(({ cell }) => !cell.verify)) return false
  if (runStatus(state) === 'unresolved') return decidingEnd(state)?.key !== usualEnding
  return currentSteps(state).some(({ step, phase }) => decisionOf(step) && phase === 'failed')
}
