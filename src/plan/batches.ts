// What `parallel=` and `tolerate=` make of a loop's list.
import { MAX_PARALLEL } from './limits.ts'
import { isAction, type Loop, stepsOf } from './plan.ts'
import { ValueError } from './template.ts'

/** A number of items, or a share of the whole list that is rounded down. This is undefined for any other text. */
function countOf(text: string, length: number): number | undefined {
  const [, digits, percent] = /^\s*(0|[1-9]\d*)\s*(%?)\s*$/.exec(text) ?? []
  if (digits === undefined || (percent && Number(digits) > 100)) return undefined
  return percent ? Math.floor((Number(digits) * length) / 100) : Number(digits)
}

/** The sizes of successive batches, of which the last repeats. @throws ValueError */
export function sizesOf(parallel: string, length: number): number[] {
  return parallel.split(',').map((text) => {
    const count = countOf(text, length)
    if (count !== undefined && parseInt(text) > 0 && parseInt(text) <= MAX_PARALLEL)
      return Math.min(Math.max(count, 1), MAX_PARALLEL)
    throw new ValueError(
      `Expected whole numbers from 1 to ${MAX_PARALLEL} or shares from 1% to 100% for parallel=, but found "${parallel}".`,
    )
  })
}

/** How many items may be dropped. A loop that dropped every item would have proved nothing. @throws ValueError */
export function toleranceOf(tolerate: string, length: number): number {
  const count = countOf(tolerate, length)
  if (count !== undefined) return Math.max(0, Math.min(count, length - 1))
  throw new ValueError(`Expected a whole number or a share up to 100% for tolerate=, but found "${tolerate}".`)
}

/** An item that is skipped takes no place in the first batches, or it would use up the canary's. */
export function widenedFor(sizes: number[], items: string[], isSkipped: (item: string) => boolean): number[] {
  let end = 0
  return sizes.map((size, round) => {
    if (round === sizes.length - 1) return size
    const start = end
    for (let left = size; left > 0; end++) if (end >= items.length || !isSkipped(items[end] ?? '')) left--
    return end - start
  })
}

export function inBatches<Item>(items: Item[], sizes: number[]): Item[][] {
  const batches: Item[][] = []
  for (let start = 0; start < items.length; start += batches.at(-1)?.length ?? 1)
    batches.push(items.slice(start, start + (sizes[batches.length] ?? sizes.at(-1) ?? 1)))
  return batches
}

function repeatedIn(items: string[]): string | undefined {
  return items.toSorted().find((item, at, sorted) => item === sorted[at + 1])
}

/** @throws ValueError where a repeated item would hide its first result, or be acted on twice at once. */
export function requireDistinct({ of, collect, body }: Loop, items: string[], sizes: number[]): void {
  const refuse = (item: string | undefined, why: string): void => {
    if (item !== undefined) throw new ValueError(`${of} has ${JSON.stringify(item)} twice${why}.`)
  }
  if (collect) refuse(repeatedIn(items), ', but collect= keeps one value for each item')
  if (!stepsOf(body).some(({ parts }) => parts.some(isAction))) return
  for (const batch of inBatches(items, sizes))
    refuse(repeatedIn(batch.map((item) => item.trim())), ' in one batch, which would act on it twice at once')
}
