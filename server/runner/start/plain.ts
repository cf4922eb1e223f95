// Finds out, before a run of plain Markdown starts, whether it can do what is asked with nobody there.
import { chainOf, evaluate, namesInCondition } from '../../../src/plan/condition.ts'
import { namesUsedBy } from '../../../src/plan/names.ts'
import { doubtOf, isInOtherTab, selectOnly, TO_SETTLE } from '../../../src/plan/plain.ts'
import {
  type Cell,
  cellsOf,
  type Condition,
  type DoubtfulWay,
  type Input,
  type Plan,
  type Step,
  stepsOf,
  variableOf,
} from '../../../src/plan/plan.ts'
import { namesUnsetIn } from '../../../src/plan/variables.ts'
import { formatPosition } from '../../../src/runbook/source/diagnostic.ts'
import { withVariableInputs } from '../../../src/secrets/variable-inputs.ts'
import type { Runbook } from '../../documents/load.ts'
import { refusingBadValues, Refusal } from '../../system/refusal.ts'

export interface Selection {
  only?: string[]
  doubtful?: DoubtfulWay
  /** The inputs that are known, of which the tabs matter here. */
  inputs?: Record<string, string | null>
}

/** Turns the names that `--only` was given into the ids of steps. @throws Refusal */
export function narrow(runbook: Runbook, names: string[] | undefined): { runbook: Runbook; only?: string[] } {
  if (!names) return { runbook }
  const { plan, only } = refusingBadValues(() => selectOnly(runbook.plan, names))
  return { runbook: { ...runbook, plan: withVariableInputs(plan, only) }, only }
}

export function refuseDoubtful(steps: Step[], opening: string): void {
  const doubts = steps.filter(doubtOf).map((step) => `${formatPosition(step.place)}: ${doubtOf(step)}`)
  const ways = 'Run in a terminal without --yes to be asked, or give --doubtful run or --doubtful skip for all of them.'
  if (doubts.length) throw new Refusal([opening, ...doubts, ways, `To settle one for good: ${TO_SETTLE}`].join('\n'))
}

/** The steps that an unattended run would take. @throws Refusal */
export function stepsToTake({ body, isPlain }: Plan, { only, doubtful = 'refuse', inputs = {} }: Selection): Step[] {
  const named = stepsOf(body).filter(
    (step) => (only?.includes(step.id) ?? true) && !(isPlain && isInOtherTab(step, inputs)),
  )
  if (only && !named.length) throw new Refusal('There is nothing to run, since --only names steps of other tabs alone.')
  if (doubtful === 'refuse') refuseDoubtful(named, 'Nothing ran, because these steps are doubtful:')
  const steps = doubtful === 'run' ? named : named.filter((step) => !doubtOf(step))
  // A run that skipped everything would pass having done nothing.
  if (!steps.length) refuseDoubtful(named, 'There is nothing to run but doubtful steps:')
  return steps
}

/** The tabs, placeholders and variables that a run of these steps would come to, and has no value for. */
export function unfilledIn(
  { isPlain, inputs }: Plan,
  steps: Step[],
  given: Record<string, string>,
  earlier: Cell[] = [],
): Input[] {
  const late = isPlain ? inputs.filter((input) => input.askLater && !Object.hasOwn(given, input.name)) : []
  const required = late.filter((input) => input.default === undefined && !input.optional)
  if (!required.length) return []
  const lookup = (name: string): string | undefined => (Object.hasOwn(given, name) ? given[name] : undefined)
  const lacksValue = (name: string): boolean => lookup(name) === undefined
  const barrierOf = ({ when }: Step): Condition | undefined =>
    chainOf(when).find((each) => namesInCondition(each).some(lacksValue) || !evaluate(each, lookup))
  const reached = steps.flatMap((step) => {
    const barrier = barrierOf(step)
    return barrier ? namesInCondition(barrier) : [...namesUsedBy(step)]
  })
  const unfilled = required.filter((input) => !input.inPage && reached.includes(variableOf(input)))
  // Until a tab is chosen, none of its steps counts, although each tab may set the variable.
  const isChosen = !unfilled.some(({ options }) => options)
  const unset = namesUnsetIn(cellsOf({ body: steps.filter((step) => !barrierOf(step)) }), earlier, true)
  return required.filter((input) =>
    input.inPage ? unset.includes(input.name) && (isChosen || input.inPage === 'unset') : unfilled.includes(input),
  )
}
