// What the notebook and copy and paste each put into the views that they share.
import type { Cell } from '../../plan/plan.ts'
import type { Attempt, PartState, StepRun, StepStatus } from '../../run/state/state.ts'

export interface Standing {
  status: StepStatus
  headline: string
  detail: string
  actions?: unknown
}

/** What the bar shows that is particular to the notebook, or to copy and paste. */
export interface BarParts {
  notices: (string | false | undefined)[]
  /** This replaces the run's own standing, for example before the run has started. */
  standing?: Standing
  /** These buttons come before the others, whatever the run is doing. */
  actions?: unknown
  /** How to begin another run, once this one is over. */
  newRun?: unknown
  isRehearsal?: boolean
}

/** Where one cell or confirmation stands, be it a step's, a symptom's or a rollback's. */
export interface CellProgress {
  status: PartState['status']
  attempt?: Attempt
}

/** A cell of the article, in the pass of its step that is on show. */
export interface ShownCell extends CellProgress {
  /** This is undefined when no step run goes with the cell, as in a loop that has no items. */
  stepRun: StepRun | undefined
  /** This is undefined for a confirmation. */
  cell: Cell | undefined
}
