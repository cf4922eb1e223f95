// Runs all the cells of a symptom, or of a section that plain Markdown offers, in their order.
import { chainOf, evaluate } from '../../../src/plan/condition.ts'
import { isInOtherTab } from '../../../src/plan/plain.ts'
import type { Cell, Step, Symptom } from '../../../src/plan/plan.ts'
import { describeCaution, placesFor } from '../../../src/report/plain.ts'
import { nameOfCell } from '../../../src/report/cell-name.ts'
import { isHostChosen, isStillDoubtful } from '../../../src/run/engine/unattended.ts'
import { attemptsOfContingency, runningContingency } from '../../../src/run/progress/contingencies.ts'
import { letsNextRun } from '../../../src/run/progress/parts.ts'
import { cellsPassedBefore } from '../../../src/run/progress/unset-variables.ts'
import { lookupFor } from '../../../src/run/state/lookup.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import type { OpenRun } from '../../api/open-run.ts'
import { refuseDoubtful, unfilledIn } from '../../runner/start/plain.ts'
import { describeMissing } from '../../../src/plan/inputs.ts'
import { Refusal } from '../../system/refusal.ts'
import type { Narrator } from '../terminal/narrator.ts'
import type { Prompts } from '../terminal/prompts.ts'
import type { Screen } from '../terminal/screen.ts'
import type { RunFlags } from './flags.ts'

/** As much of a session as it takes to run cells beside the steps. */
export interface Attending {
  screen: Screen
  narrator: Narrator
  prompts: Prompts
  isInteractive: boolean
  askForValues(link: OpenRun, cells: Cell[]): Promise<void>
  watch(link: OpenRun, isOver?: () => boolean): Promise<void>
}

type Flags = Pick<RunFlags, 'yes' | 'doubtful'>

/** Returns whether every cell that ran has passed. */
export async function runSymptom(
  session: Attending,
  link: OpenRun,
  stepRun: StepRun,
  symptom: Symptom,
  flags: Flags,
): Promise<boolean> {
  const { state } = link
  const asks = symptom.section !== undefined && session.isInteractive && !flags.yes
  const parts =
    asks || !symptom.steps ? [...symptom.parts.keys()] : partsByFlags(session, state, stepRun, symptom.steps, flags)
  for (const [part, cell] of [...symptom.parts.entries()].filter(([part]) => parts.includes(part))) {
    const question = `“${nameOfCell(state, stepRun, cell)}” ${describeCaution(cell)}`.trim()
    const onHost = asks
      ? await session.prompts.choose<boolean | undefined>(question, [[undefined, 'Skip it'], ...placesFor(cell)])
      : isHostChosen(state, cell.promptHost)
    if (onHost === undefined) continue
    if (!asks && !onHost && cell.promptHost) session.narrator.warnOfHost(cell.promptHost)
    await session.askForValues(
      link,
      asks ? [cell] : symptom.parts.filter((_, index) => index >= part && parts.includes(index)),
    )
    await link.requestOrRefuse({
      type: 'symptom',
      key: stepRun.key,
      symptom: symptom.id,
      part,
      onHost,
      seen: state.seen,
    })
    await session.watch(link, () => !runningContingency(state))
    if (!letsNextRun(attemptsOfContingency(state, stepRun, symptom)[part])) return false
  }
  return true
}

/** The cells of a section that run with nobody there: those of the chosen tabs, and the doubtful ones only on request. */
function partsByFlags({ screen }: Attending, state: RunState, stepRun: StepRun, steps: Step[], flags: Flags): number[] {
  const { plan, doubtful: atStart } = state.created
  const way = flags.doubtful ?? atStart
  const given = Object.fromEntries([...state.inputs].map(([name, value]) => [name, value ?? '']))
  const doubtful = steps.filter((step) => way !== 'run' && isStillDoubtful(state, step) && !isInOtherTab(step, given))
  if (way !== 'skip') refuseDoubtful(doubtful, 'Nothing ran, because this section has doubtful cells:')
  const meant = steps.filter((step) => !doubtful.includes(step))
  const unfilled = unfilledIn(plan, meant, given, cellsPassedBefore(state, []))
  if (unfilled.length) throw new Refusal(unfilled.map(describeMissing).join('\n'))
  for (const { title, place } of doubtful) screen.warn(`Skipped as doubtful: ${title} (line ${place.line})`)
  const applies = (step: Step): boolean => chainOf(step.when).every((when) => evaluate(when, lookupFor(state, stepRun)))
  return steps.flatMap((step, part) => (meant.includes(step) && applies(step) ? part : []))
}
