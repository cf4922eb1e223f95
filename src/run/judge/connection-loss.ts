/** Judges a cell whose connection to its host failed. ssh's exit code is not used, because 255 says too little. */
import type { CellOptions } from '../../plan/cell-options.ts'
import type { Cell } from '../../plan/plan.ts'

/** A cell lists this code in `exit=` to say that it may end the connection. */
export const CONNECTION_LOST = 255

export interface Break {
  /** The cell was never sent (`unreached`), was sent (`unconfirmed`), or was seen to begin (`lost`). */
  kind: 'unreached' | 'unconfirmed' | 'lost'
  host: string
  /** The last message from ssh or the host. */
  said?: string
}

/** Reads the words that say how far a cell got. There is no break if the host said how the cell ended. */
export function breakIn(words: string[]): Break['kind'] | undefined {
  if (['ended', 'unsound', 'outdated'].some((word) => words.includes(word))) return undefined
  return words.includes('lost') ? 'lost' : words.includes('sent') ? 'unconfirmed' : 'unreached'
}

/** With no `failure`, the cell has passed. */
export function judgeBreak(
  { kind, host, said }: Break,
  cell: Cell,
  exit: CellOptions['exit'],
): { failure?: string; isUnknown?: boolean } {
  if (kind === 'unreached') return { failure: `Could not reach ${host}, so none of the cell ran. ${said ?? ''}`.trim() }
  const isUnknown = !cell.verify
  if (kind === 'unconfirmed') {
    const failure = `The cell was sent to ${host}, which did not say how it ended. It may still be running.`
    return { failure, isUnknown }
  }
  const lost = `The connection to ${host} was lost while the cell ran`
  if (cell.verify || exit === 'any' || !exit.includes(CONNECTION_LOST)) {
    return { failure: `${lost}, so nobody saw how it ended.`, isUnknown }
  }
  const isRead = cell.expectations.length > 0 || cell.capture !== undefined
  return isRead ? { failure: `${lost}, so its output may be cut short, and cannot be judged.`, isUnknown } : {}
}

/** Why the host ran none of the cell, if the words say so. */
export function refusalOn(host: string, words: string[]): string | undefined {
  if (words.includes('unsound')) return `Bash on ${host} finds a syntax error, so none of the cell ran.`
  if (!words.includes('outdated')) return undefined
  return `Bash on ${host} goes on after a false [[ ]] or (( )), so none of the cell ran. Put bash 4.1 or later first on the PATH that ssh gets there.`
}
