// Stops a comparison whose "no" comes only from letter case or blanks, as `status != "False"` does on `false`.
import { collapse } from '../output/text.ts'
import { show } from './values.ts'

function loosely(text: string): string {
  return collapse(text.trim()).toLowerCase()
}

/** `item` equals none of `others`. An expression that spells both texts out has told them apart on purpose. */
export function refuseNearMiss(item: unknown, others: unknown[], spelt: ReadonlySet<string>): void {
  const sought = typeof item === 'string' && loosely(item)
  if (!sought) return
  const near = others.find(
    (other) => typeof other === 'string' && loosely(other) === sought && !(spelt.has(item) && spelt.has(other)),
  )
  if (near === undefined) return
  throw new Error(
    `${show(item)} and ${show(near)} differ only in letter case or blanks. ` +
      'Use lowerAscii() or trim() if they mean the same, and bytes() on each side if not',
  )
}
