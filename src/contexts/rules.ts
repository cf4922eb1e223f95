// What a cell's uses of contexts call for. The runner and copy and paste both go by these rules.
import type { Cell, Template } from '../plan/plan.ts'
import { describeShellDifference, type ShellDifference } from '../plan/shell.ts'
import type { ToolName } from './tools.ts'

export interface Use {
  tool: ToolName
  /** The file that the command names, if it names one. */
  file: Template
  /** The folders that the cell enters on the way to the command, each from the one before. */
  folders: Template[]
  /** `select` is a command that chooses a context, and `write` one that may change its file. */
  kind: 'follow' | 'select' | 'write'
  /** Whether the cell gets to this command whatever happens, unless it fails first. */
  isCertain: boolean
  /** Which of the cell's commands it is. One has a use for each folder that it may run in. */
  command: number
  isOfScript?: boolean
  /** What the command gives to `--context`. If that is empty, the tool takes its current context. If it is not known, any. */
  unless?: Template
}

/** A use, with a name that is the same for each use of its context. */
export type NamedUse = Use & { name: string }

export const SWITCH_BACK = 'Switch that back first, or have the cell choose its context, and reload.'

/** The first use of each context. */
export function firstOf(uses: NamedUse[]): NamedUse[] {
  return uses.filter(({ name }, index) => uses.findIndex((use) => use.name === name) === index)
}

/** Cells that begin by choosing a context do not care what it was. One that may or may not choose it does. */
export function reliedOn(uses: NamedUse[]): NamedUse[] {
  return firstOf(uses).filter(({ kind, isCertain }) => kind !== 'select' || !isCertain)
}

/** The contexts that have to be the action's, for cells that undo it or pay for it. */
export function reliedOnToUndo(uses: NamedUse[]): NamedUse[] {
  return reliedOn(uses).filter(({ name }) => uses.some((use) => use.name === name && use.kind === 'follow'))
}

/** Why no context can be taken for the one on which a step's actions, which have these uses, acted. */
export function refusalOfUnclear(step: string, relied: NamedUse[], ofActions: NamedUse[]): string | undefined {
  const selected = ofActions.filter(({ kind }) => kind === 'select')
  const unclear = relied.find(
    ({ name }) => new Set(selected.flatMap((use) => (use.name === name ? use.command : []))).size > 1,
  )
  return (
    unclear &&
    `Step "${step}" switched ${unclear.name} more than once, so it is not known where it acted. Have what undoes it choose its context first, and reload.`
  )
}

/** A script may have made a switch itself, so after an action only the next cell is stopped. */
export function isWatched({ isOfScript }: Use, cell: Cell): boolean {
  return cell.verify || !isOfScript
}

/** How a cell ends that would have passed. */
export function endAfterSwitch(
  cell: Cell,
  switched: ShellDifference,
): { outcome: 'failed' | 'unknown'; message: string } {
  const message = `A context was switched while this cell ran: ${describeShellDifference(switched)}.`
  return { outcome: cell.verify ? 'failed' : 'unknown', message }
}

export function describeSharedSwitch(name: string): string {
  return `The items of this batch would all switch ${name}. Use --context, a file for each item, or no "parallel".`
}
