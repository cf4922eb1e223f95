// Which values a cell still lacks at this point of a run.
import { inputsNamedIn } from '../../plan/names.ts'
import { type Cell, type Input, isHidden } from '../../plan/plan.ts'
import { namesUnsetIn } from '../../plan/variables.ts'
import { valuesOf } from '../state/lookup.ts'
import type { RunState } from '../state/state.ts'
import { inputsNamed } from './lost-secrets.ts'
import { hasPassed } from './parts.ts'
import { currentSteps, stepRunsOf } from './status.ts'

/** The cells that have passed before these: in the sequence, and in their own section. A skipped step has set nothing. */
export function cellsPassedBefore(state: RunState, [first]: Cell[]): Cell[] {
  const line = first?.place.line ?? 0
  const inSequence = stepRunsOf(state).flatMap(({ parts }) => state.attempts[(parts[0]?.attempt ?? 0) - 1] ?? [])
  const inSection = state.attempts.filter(
    ({ contingency, cell }) => cell.place.line < line && contingency?.parts.some(({ place }) => place.line === line),
  )
  // A cell that ran on its prompt's host has left its variables there.
  return [...inSequence, ...inSection].flatMap((attempt) =>
    hasPassed(attempt) && !(attempt.host && attempt.cell.promptHost) ? attempt.cell : [],
  )
}

/** The variables that these cells of plain Markdown read, and that no cell has set. */
export function unsetVariables(state: RunState, cells: Cell[]): string[] {
  if (!cells.some(({ variables }) => variables?.reads.length)) return []
  const [stepRun] = currentSteps(state)
  const set = stepRun && valuesOf(state, stepRun).variables
  const earlier = cellsPassedBefore(state, cells)
  // The journal has what a step's sourced file set. It does not in copy and paste, so there the cell's guard looks.
  const isOutOfSight =
    state.isPasted || [...earlier, ...cells.slice(0, -1)].some((cell) => isLoadedByOfferedCell(state, cell))
  return namesUnsetIn(cells, earlier, isOutOfSight).filter((name) => !set?.has(name))
}

function isLoadedByOfferedCell({ created: { plan } }: RunState, { variables, place }: Cell): boolean {
  const isOffered = plan.troubles?.some(({ parts }) => parts.some((part) => part.place.line === place.line))
  return Boolean(variables?.loads && isOffered)
}

/** The inputs that these cells need, whether or not the run has their values. */
export function inputsNeededBy(state: RunState, cells: Cell[]): Input[] {
  const { plan } = state.created
  const unset = unsetVariables(state, cells)
  return [...inputsNamedIn(plan, cells), ...plan.inputs.filter(({ name, inPage }) => inPage && unset.includes(name))]
}

/** What has to be given before these cells can run: the secrets that the runner has `lost`, and values not yet asked for. */
export function inputsLacking(state: RunState, cells: Cell[], lost: string[] = []): Input[] {
  // In copy and paste it is the terminal that asks for a secret.
  const unasked = inputsNeededBy(state, cells).filter(
    (input) => !state.inputs.has(input.name) && !(isHidden(input) && state.isPasted),
  )
  return inputsNamed(state, [...unasked.map(({ name }) => name), ...lost])
}
