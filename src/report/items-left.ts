// Which items of a run's loops still need work, and what has been done to each so far.
import { actsInDebt } from '../run/actions/debts.ts'
import { itemsNotRetried } from '../run/progress/set-aside.ts'
import { standingOfAll } from '../run/progress/standing.ts'
import { isSettled } from '../run/progress/status.ts'
import { undoingsOf } from '../run/progress/undoing.ts'
import { dropOf, itemsOfPass, nameOfItems } from '../run/state/drops.ts'
import type { Act, RunState, Scope } from '../run/state/state.ts'
import { scopesAround, stepRunsIn } from '../run/state/tree.ts'
import type { ItemLeft } from './json.ts'
import { messageOf } from './summary.ts'

const DONE = /^(passed|attested|overridden|collected|skipped|ended)$/

const nameOfPass = (pass: Scope): string => nameOfItems(itemsOfPass(pass))

function byItem<T>(things: T[], actOf: (thing: T) => Act): Map<string, T[]> {
  const pairs = things.flatMap((thing) =>
    scopesAround(actOf(thing).stepRun).flatMap((pass) =>
      pass.item === undefined ? [] : { name: nameOfPass(pass), thing },
    ),
  )
  return new Map(
    [...Map.groupBy(pairs, ({ name }) => name)].map(([name, own]) => [name, own.map(({ thing }) => thing)]),
  )
}

/** An item that is in several loops is listed once, for the first that it has not come through. */
export function itemsLeftIn(state: RunState): ItemLeft[] {
  const passes = [...state.groups.values()].flatMap((group) => group.passes.filter(({ item }) => item !== undefined))
  const notRetried = itemsNotRetried(state).map(({ items, reason }): ItemLeft => ({
    ...{ item: nameOfItems(items), standing: 'not started', why: reason, acted: [], owes: [] },
  }))
  if (!passes.length) return notRetried
  const undoings = byItem(undoingsOf(state).reverse(), ({ act }) => act)
  const debts = byItem(actsInDebt(state), (act) => act)
  const left = new Map(notRetried.map((each) => [each.item, each]))
  for (const pass of passes) {
    const item = nameOfPass(pass)
    const [drop, standing] = [dropOf(state, pass), standingOfAll(state, pass.children)]
    const owes = [...new Set(debts.get(item)?.flatMap(({ stepRun }) => stepRun.step.owes ?? []))]
    const stepRuns = pass.children.flatMap(stepRunsIn)
    // An item that an inner loop has dropped has a row of its own.
    const isDone = DONE.test(standing) || (standing === 'dropped' && stepRuns.every(isSettled))
    if (left.has(item) || (isDone && !drop && !owes.length)) continue
    const at = drop?.stepRun ?? stepRuns.find((stepRun) => !isSettled(stepRun))
    const hasBegun = stepRuns.some(({ key, phase }) => state.lastAttempts.has(key) || phase === 'failed')
    left.set(item, {
      item,
      standing: drop ? 'dropped' : !hasBegun ? 'not started' : isDone ? 'left owing' : standing,
      step: drop || hasBegun ? at?.step.id : undefined,
      why: at && (drop || hasBegun) ? messageOf(state, at) : undefined,
      acted: (undoings.get(item) ?? []).map(({ act, outcome }) => ({ step: act.stepRun.step.id, undo: outcome })),
      owes,
    })
  }
  return [...left.values()]
}
