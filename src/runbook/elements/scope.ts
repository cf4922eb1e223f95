import type { Code, Nodes, Root } from 'mdast'
import type { Cell, Input, SourcePosition, Plan, PlanNode, Step } from '../../plan/plan.ts'
import type { PlacedGuard } from './guard.ts'
import type { Prose } from '../source/prose.ts'
import type { Source } from '../source/source.ts'

/** The step that is being read, or the symptom, rollback or guard. */
export interface OpenStep {
  step: Pick<Step, 'parts' | 'prose' | 'troubles' | 'rollback'>
  isContingency?: boolean
  lastCell?: Cell
  /** A fence since `lastCell` that is only shown: an `expect` after it may have been meant for it. */
  lastShown?: Code
}

/** Where in the runbook a node stands. A component's reader passes a changed copy to `readChildren`. */
export interface Scope {
  source: Source
  prose: Prose
  inputs: Input[]
  /** Where each step id, and each loop id, was first used. */
  ids: Map<string, SourcePosition>
  /** The list that a step or loop here joins. */
  body: PlanNode[]
  /** The file's guards so far. */
  guards: PlacedGuard[]
  /** The plan so far. */
  whole: Plan
  /** Reads another runbook, by its path from this one. @throws ValueError */
  include: (src: string) => { plan: Plan; tree: Root }
  /** Gives the text of a file, by its path from this runbook. @throws ValueError */
  read: (src: string) => string
  /** The item names of the enclosing loops. */
  items: string[]
  open?: OpenStep
  /** Names the enclosing thing, such as "a list", that forbids a step, a loop or an include here. */
  barsSteps?: string
  /** Names the enclosing thing that forbids a cell, an `expect` or a confirmation here. */
  barsParts?: string
  /** Whether this is in a `<Choose>` or an `<End>`, where a command outside a step would look like a remedy that had run. */
  isInBranch?: boolean
  readChildren: (parent: Nodes, scope: Scope) => void
}
