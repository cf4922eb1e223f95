// A reload gives every act the new text of its rollback. That must not turn it on another target than the action's.
import { isAction, stepsOf, type Plan, type Step } from '../../plan/plan.ts'
import { reversed, withNewIds } from '../../plan/new-ids.ts'
import { renamedSteps } from '../../plan/renaming.ts'
import { openRollbacks } from '../progress/undoing.ts'
import type { Act, RunState } from '../state/state.ts'

/** The words of these cells that may name a target: those that are neither a program nor an option. */
function argumentsIn(cells: Step['parts'] = []): Set<string> {
  const lines = cells.flatMap((cell) =>
    cell.kind === 'cell' && isAction(cell) ? cell.code.split(/(?<!\\)\n|[;&|]/) : [],
  )
  return new Set(lines.flatMap((line) => line.match(/(?<![\w$.{-])[\w][\w.-]*/g)?.slice(1) ?? []))
}

/** A word that an action which passed has in common with its rollback, and that the new text drops from both. */
export function droppedTarget(state: RunState, { id, stepRun }: Act, next: Step | undefined): string | undefined {
  const first = state.attempts[id - 1]
  const outcome = first?.result?.outcome
  // A cell that was copied may have passed without the page seeing it.
  if (!first || (state.isPasted ? outcome === 'failed' : outcome !== 'passed')) return undefined
  const undone = argumentsIn(stepRun.step.rollback?.parts)
  const [willAct, willUndo] = [argumentsIn(next?.parts), argumentsIn(next?.rollback?.parts)]
  return [...argumentsIn(first.step.parts)].find(
    (word) => undone.has(word) && !willAct.has(word) && !willUndo.has(word),
  )
}

/** The plan's steps, by the ids that they have in the run's present text. */
export function stepsByOldId(state: RunState, plan: Plan): Map<string, Step> {
  const oldIds = reversed(renamedSteps(state.created.plan, plan))
  return new Map(
    stepsOf(plan.body)
      .map((step) => withNewIds(step, oldIds))
      .map((step) => [step.id, step]),
  )
}

/** What these cells run, and where. */
function commandsOf(parts: Step['parts'] = []): string {
  return JSON.stringify(parts.flatMap((part) => (part.kind === 'cell' ? [[part.code, part.host, part.cwd]] : [])))
}

/** No tool can tell a mended rollback from one for another target, so a person has to. This says what to look at. */
export function cautionAboutUndoing(state: RunState, plan: Plan): string | undefined {
  const [before, after] = [stepsByOldId(state, state.created.plan), stepsByOldId(state, plan)]
  const differs = (id: string, partsOf: (step?: Step) => Step['parts'] | undefined): boolean =>
    commandsOf(partsOf(before.get(id))) !== commandsOf(partsOf(after.get(id)))
  // Plain Markdown has one rollback for all of its steps, as a section.
  const sectionsOf = ({ troubles = [] }: Plan): Step['parts'] =>
    troubles.flatMap(({ section, parts }) => (section === 'rollback' ? parts : []))
  const [old, next] = [sectionsOf(state.created.plan), sectionsOf(plan)]
  const acts = [
    ...openRollbacks(state).flatMap(({ act }) =>
      differs(act.stepRun.step.id, (step) => step?.rollback?.parts) ? act : [],
    ),
    ...[...state.unpaid].filter(({ stepRun }) =>
      differs(stepRun.step.owes ?? '', (step) => step?.parts.filter(isAction)),
    ),
    ...(old.length && commandsOf(old) !== commandsOf(next) ? state.acts.slice(-1) : []),
  ]
  const steps = [...new Set(acts.map(({ stepRun }) => `step "${stepRun.step.id}"`))]
  return steps.length ? `The new text changes what undoes ${steps.join(' and ')}, which has acted.` : undefined
}
