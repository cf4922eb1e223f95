// A step with `owes` puts the run in debt as soon as it acts. Only the owed step, run with the same values, pays it.
import { stepsOf, type Step } from '../../plan/plan.ts'
import { describeValues, distinctActs, hasValuesOf, ownValues, rollbackCells, type UndoCells } from './acts.ts'
import { FIRST_VERSION_WITH_GIVEN } from './dependencies.ts'
import { doubtedNames, refusalOfDoubt } from './doubt.ts'
import { hasOtherContext, hasOtherFolder, hasOtherValue } from './other-target.ts'
import { dropOf, itemsOfPass } from '../state/drops.ts'
import { valuesOf } from '../state/lookup.ts'
import type { Act, Debt, RunState, Scope, StepRun } from '../state/state.ts'
import { MAIN_LANE, makeScope, scopesAround, stepRunsIn } from '../state/tree.ts'

/** A skipped step pays nothing. */
const PAYING: StepRun['phase'][] = ['passed', 'attested', 'overridden']
/** Version 1 had no repayments. Its runs that ended with an unpaid debt have to stay ended. */
const FIRST_VERSION_WITH_REPAYMENTS = 2

function owedStep(state: RunState, { stepRun }: Act): Step | undefined {
  return stepsOf(state.created.plan.body).find(({ id }) => id === stepRun.step.owes)
}

function owedCells(state: RunState): UndoCells {
  return (act) => owedStep(state, act)?.parts.filter((part) => part.kind === 'cell') ?? []
}

/** Returns the acts whose debts are unpaid, oldest first. */
export function actsInDebt(state: RunState): Act[] {
  const keys = new Set([...state.unpaid].map(({ stepRun }) => stepRun.key))
  const acts = keys.size ? state.acts.filter(({ stepRun }) => keys.has(stepRun.key)) : []
  return distinctActs(state, acts, owedCells(state)).filter((act) => state.unpaid.has(act))
}

export function debtOf(state: RunState, act: Act): Debt {
  const values = ownValues(state, act, owedCells(state))
  return {
    by: act.stepRun.key,
    step: act.stepRun.step.owes ?? '',
    values: Object.keys(values).length ? values : undefined,
  }
}

export function debtsOf(state: RunState): Debt[] {
  return actsInDebt(state).map((act) => debtOf(state, act))
}

export function describeDebt({ by, step, values }: Debt): string {
  if (!values) return `Step "${by}" has acted, so this run owes step "${step}".`
  return `Step "${by}" has acted with ${describeValues(values)}, so this run owes step "${step}" for that.`
}

/** Why this step must not act: the run owes it for an act whose target is not known. */
export function refusalToPay(state: RunState, stepRun: StepRun): string | undefined {
  const acts = stepRun.scope.debt ? [] : actsThatOwe(state, stepRun).filter(({ isReplaced }) => !isReplaced)
  return acts.map((act) => doubtOfDebt(state, act)).find(Boolean)
}

/** Whether the run owes this very step for what it has done on the way here. */
export function isOwedNow(state: RunState, stepRun: StepRun): boolean {
  return actsThatOwe(state, stepRun).some(({ isReplaced }) => !isReplaced)
}

function actsThatOwe(state: RunState, owed: StepRun): Act[] {
  return [...state.unpaid].filter(({ stepRun }) => stepRun.step.owes === owed.step.id && isInSamePass(stepRun, owed))
}

function doubtOfDebt(state: RunState, act: Act): string | undefined {
  return state.version < FIRST_VERSION_WITH_GIVEN ? undefined : refusalOfDoubt(state, act, owedCells(state)(act))
}

/** Those of a failed action's checksums on whose values its rollback or its debt depends. */
export function doubtedSums(state: RunState, act: Act, sums: Record<string, string>): Record<string, string> {
  if (!Object.keys(sums).length || state.version < FIRST_VERSION_WITH_GIVEN) return {}
  const undoings = [rollbackCells(act), owedCells(state)(act)].filter((cells) => cells.length)
  const names = undoings.flatMap((cells) => doubtedNames(state, act, cells, Object.keys(sums)))
  return Object.fromEntries(Object.entries(sums).filter(([name]) => names.includes(name)))
}

/** Call this when a step has settled. What is paid stays paid, wherever the run goes back to. */
export function payDebts(state: RunState, stepRun: StepRun): void {
  if (!PAYING.includes(stepRun.phase)) return
  if (stepRun.scope.debt) return void state.unpaid.delete(stepRun.scope.debt.act)
  for (const act of actsThatOwe(state, stepRun)) {
    const passes = passesOwed(state, act.stepRun, stepRun)
    if (!passes.every(({ phase }) => PAYING.includes(phase))) continue
    if (hasOtherContext(state, act, stepRun) || hasOtherFolder(act, stepRun)) continue
    if (passes.every((pass) => hasOtherValue(state, act, pass))) continue
    if (doubtOfDebt(state, act)) continue
    const isAsItWas = !act.isReplaced && (act.given === state.given || state.version < FIRST_VERSION_WITH_GIVEN)
    if (isAsItWas || hasValuesOf(state, act, owedCells(state), valuesOf(state, stepRun))) state.unpaid.delete(act)
  }
}

/** Whether the two have the same item in every loop that is around both. */
function isInSamePass(one: StepRun, other: StepRun): boolean {
  const around = scopesAround(other)
  return scopesAround(one).every(({ group, suffix }, depth) => {
    const counterpart = around[depth]
    return group?.node !== counterpart?.group?.node || suffix === counterpart?.suffix
  })
}

/** Where the owed step is in a loop of its own, it is owed for each item. One item's debt does not wait for another that was dropped. */
function passesOwed(state: RunState, debtor: StepRun, owed: StepRun): StepRun[] {
  const shared = scopesAround(debtor).map(({ group }) => group?.node)
  const own = scopesAround(owed).find(({ group }) => !shared.includes(group?.node))?.group
  const passes = own ? stepRunsIn(own).filter(({ step }) => step === owed.step) : [owed]
  if (!state.drops.size || !itemsOfPass(debtor.scope).length || dropOf(state, debtor.scope)) return passes
  return passes.filter((pass) => pass === owed || !dropOf(state, pass.scope))
}

/** Prepares a repayment: an extra run of the owed step, for an act that no step ahead in the run will pay for. */
export function prepareRepayment(state: RunState, act: Act): void {
  const step = state.unpaid.has(act) && state.version >= FIRST_VERSION_WITH_REPAYMENTS && owedStep(state, act)
  if (!step) return
  const { group, item, locals, suffix } = act.stepRun.scope
  const head = { group, item, locals, suffix: `${suffix}[owed:${act.id}]`, lane: MAIN_LANE }
  act.repayment = makeScope(state, [step], { ...head, debt: { act, isAgreed: false } })
}

/** Call this when the runbook's last step has settled. Whatever has left a debt unpaid, the run now waits for it. */
export function prepareLastRepayments(state: RunState): void {
  if (state.version < FIRST_VERSION_WITH_GIVEN) return
  for (const act of state.unpaid) if (!act.repayment) prepareRepayment(state, act)
}

/** Returns the repayments that follow the runbook's last step, newest debt first. */
export function repaymentsOf(state: RunState): StepRun[] {
  const prepared = state.acts.filter((act): act is Act & { repayment: Scope } => act.repayment !== undefined)
  const inDebt = prepared.length ? actsInDebt(state) : []
  return prepared
    .reverse()
    .flatMap((act) =>
      (act.repayment.children as StepRun[]).filter(({ phase }) => phase !== 'idle' || inDebt.includes(act)),
    )
}
