import { clip } from '../expect/output/shown.ts'
import { type Cell, writtenCode } from '../plan/plan.ts'
import { textAt } from '../run/state/lookup.ts'
import type { RunState, StepRun } from '../run/state/state.ts'

const WIDEST_CELL_NAME = 60
/** Matches a line that says little about what its cell does: `set`, `cd`, or an assignment that runs nothing. */
const PREPARATION = /^(set |cd |(export )?\w+=)[^(`;&|]*$/

/** A cell's title, or else its first command. */
export function nameOfCell(state: RunState, stepRun: StepRun, cell: Cell): string {
  if (cell.title !== undefined) return textAt(state, stepRun, cell.title)
  const lines = (cell.with?.command ?? writtenCode(cell)).split('\n').map((line) => line.trim())
  const commands = lines.filter((line) => !/^($|#|\/\/|import )/.test(line))
  const first = commands.find((line) => !PREPARATION.test(line)) ?? commands[0] ?? ''
  return clip(first, WIDEST_CELL_NAME) + (commands.length > 1 && first.length <= WIDEST_CELL_NAME ? ' …' : '')
}
