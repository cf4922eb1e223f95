// Narrows the loops of a run that takes only the items which an earlier run has dropped.
import { namesUsedBy } from '../../plan/names.ts'
import { isAction, type Loop, type Plan } from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import { itemsSetAside } from '../progress/set-aside.ts'
import { isFinished } from '../progress/status.ts'
import { areOfOneKind, fits, itemOf, itemsOfPass } from '../state/drops.ts'
import type { Group, RunState } from '../state/state.ts'
import { stepsAndLoops } from './dropping.ts'

/** Why no run of this plan can take the dropped items of the earlier one. */
export function refusalOfRetry(earlier: RunState, plan: Plan): string | undefined {
  const { run, rehearsal } = earlier.created
  const dropped = itemsSetAside(earlier).flatMap(({ items }) => items)
  const otherwise = 'Start a run with a list of your own.'
  if (rehearsal) return `Run ${run} was a rehearsal, so its items and values are not real.`
  if (!dropped.length) return `Run ${run} has dropped no item.`
  if (earlier.isAborted) return `Run ${run} was aborted, so its other items may need work too. ${otherwise}`
  if (!isFinished(earlier)) return `Run ${run} is not over. Finish it first.`
  const steps = stepsAndLoops(plan.body)
  const loops = [...new Set(steps.flatMap((step) => step.loops))]
  // A loop that is not recognised would take all its items again.
  const lost = dropped.find(({ name, of }) => !loops.some((loop) => loop.name === name && loop.of === of))
  if (lost) return `Run ${run} dropped a ${lost.name} of ${lost.of}, but this runbook has no such loop.`
  for (const loop of loops.filter((each) => dropped.some((item) => areOfOneKind(each, item)))) {
    const later = steps.slice(steps.findLastIndex((step) => step.loops.includes(loop)) + 1).map(({ step }) => step)
    for (const name of loop.collect ?? []) {
      const reader = later.findIndex((step) => namesUsedBy(step).has(name))
      const action = later.find(({ parts }, at) => reader >= 0 && at >= reader && parts.some(isAction))
      if (action)
        return `The loop over ${loop.of} would collect ${name} for the dropped items alone, and step "${action.id}" may act on that. ${otherwise}`
    }
  }
  return undefined
}

/** This is undefined for a loop that takes all its items. @throws ValueError if its list has lost one that it dropped. */
export function itemsToRetry({ created }: RunState, group: Group, loop: Loop, all: string[]): string[] | undefined {
  const [around, kind] = [itemsOfPass(group.scope), itemOf(group, loop, '')]
  const own = (created.retry?.dropped ?? [])
    .filter(({ items }) => items.every((item) => fits(around, item)))
    .map(({ items }) => ({ items, item: items.find((item) => areOfOneKind(kind, item)) }))
  // Inside an item that was dropped as a whole, all of an inner loop has to be done.
  const isInDropped = own.some(
    ({ items, item }) => !item && items.every(({ value }) => around.some((each) => each.value === value)),
  )
  const wanted = own.flatMap(({ item }) => item ?? [])
  if (!wanted.length || isInDropped) return undefined
  const lost = wanted.find(({ name, of, value }) => name === kind.name && of === kind.of && !all.includes(value))
  if (lost)
    throw new ValueError(
      `Run ${created.retry?.run} dropped ${JSON.stringify(lost.value)}, but ${loop.of} no longer has it.`,
    )
  return all.filter((value) => wanted.some((item) => item.value === value))
}
