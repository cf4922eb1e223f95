// Narrows the loops of a run that takes only the items which an earlier run has dropped.
import type { Loop } from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import { goesOver, itemsOfPass } from '../state/drops.ts'
import type { Item } from '../state/events.ts'
import type { Group, RunState } from '../state/state.ts'

/** This is undefined for a loop that takes all its items. @throws ValueError if its list has lost one that it dropped. */
export function itemsToRetry({ created }: RunState, group: Group, loop: Loop, all: string[]): string[] | undefined {
  const around = itemsOfPass(group.scope)
  const fitsAround = (item: Item): boolean =>
    around.every(({ name, of, value }) => value === item.value || !goesOver({ item: name, of }, item))
  const own = (created.retry?.dropped ?? [])
    .filter((items) => items.every(fitsAround))
    .map((items) => ({ items, item: items.find((item) => goesOver(loop, item)) }))
  // Inside an item that was dropped as a whole, all of an inner loop has to be done.
  const isInDropped = own.some(
    ({ items, item }) => !item && items.every(({ value }) => around.some((each) => each.value === value)),
  )
  const wanted = own.flatMap(({ item }) => item ?? [])
  if (!wanted.length || isInDropped) return undefined
  const lost = wanted.find(({ name, of, value }) => name === loop.item && of === loop.of && !all.includes(value))
  if (lost)
    throw new ValueError(
      `Run ${created.retry?.run} dropped ${JSON.stringify(lost.value)}, but ${loop.of} no longer has it.`,
    )
  return all.filter((value) => wanted.some((item) => item.value === value))
}
