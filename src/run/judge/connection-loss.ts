/** What it means for a cell when the connection to its host fails. ssh's exit code is never asked: 255 says too little. */
import type { CellOptions } from '../../plan/cell-options.ts'
import type { Cell } from '../../plan/plan.ts'

/** What `exit=` names to say that the cell may take the connection with it. */
export const CONNECTION_LOST = 255

export interface Break {
  /** The cell was never sent; was sent, and no more is known; or was seen to begin, and then the connection ended. */
  kind: 'unreached' | 'unconfirmed' | 'lost'
  host: string
  /** The last that ssh or the host said. */
  said?: string
}

/** Reads the words that `near.bash` told. There is no break if the host said how the cell ended. */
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
    return {
      failure: `The cell was sent to ${host}, which did not say how it ended. It may still be running.`,
      isUnknown,
    }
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
