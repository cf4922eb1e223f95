import type { Contingency, Cell, Include, Loop, Step } from '../../plan/plan.ts'
import type { CellResult, Created, LockTrouble, Question } from './events.ts'
import type { Values, Variable } from './values.ts'

/** The current step is `waiting` until somebody starts it; only those after it are `locked`. */
export type StepStatus =
  'locked' | 'waiting' | 'running' | 'failed' | 'unknown' | 'passed' | 'attested' | 'overridden' | 'skipped'

export type RunStatus = 'passed' | 'failed' | 'unknown' | 'waiting' | 'running' | 'aborted'

/** Input name to value; `null` stands for a secret. Never changed in place. */
export type Inputs = ReadonlyMap<string, string | null>

/** What stood when a person confirmed. */
export interface Confirmed {
  values: Values
  /** How many attempts the run had made. */
  attempts: number
  /** How often this confirmation has been given in this pass. */
  times: number
  /** They chose to confirm whatever values the checks give next. */
  anyValue?: boolean
}

export interface PartState {
  /** `stale` is a precondition that passed before a pause, and so has to run again. */
  status: 'pending' | 'stale' | 'running' | 'failed' | 'unknown' | 'passed' | 'attested' | 'overridden'
  /** Its latest attempt since the step was last started from the top. */
  attempt?: number
  confirmed?: Confirmed
}

/** One pass through one step. */
export interface StepRun {
  kind: 'step-run'
  key: string
  step: Step
  scope: Scope
  /** Read it through `statusOf`, which tells the current step from the locked ones. */
  phase: 'idle' | Exclude<StepStatus, 'locked'>
  parts: PartState[]
  message?: string
  question?: Question
  typed?: Confirmed & { text: string }
  /** Set once it has started an action. */
  act?: Act
  overrideReason?: string
  /** It was `unknown` between two cells, and a person let it go on. */
  gapAccepted?: boolean
  /** The values as its last passing cell left them; missing until the step starts or is skipped. */
  values?: Values
}

/** A pass through a step that has started an action. Going back does not forget it. */
export interface Act {
  /** The attempt of its first action. */
  id: number
  /** Once the run has gone back over it, its values also hold the inputs as they were. */
  stepRun: StepRun
  /** The values as its first action began, likewise. */
  before: Values
  /** Where it stands in the order of the run; see `turnOf`. */
  turn: number[]
  /** The run has gone back over it, or begun its step again. */
  isReplaced: boolean
  /** One more pass of that step, with these values, which is offered at the run's end if the debt still stands. */
  repayment?: Scope
}

export interface Debt {
  /** The key of the pass that acted. */
  by: string
  /** The id of the step that is owed. */
  step: string
  /** Where the run has gone back since: the values that tell this debt from the step's others. */
  values?: Record<string, string>
}

/** `held` is a rollback that lies before a point of no return. */
export type UndoStatus = 'no rollback' | 'held' | 'offered' | 'running' | 'passed' | 'failed' | 'unknown'

/** A secret that a cell put in a variable. Only the runner of that attempt knows it. */
export interface MadeSecret {
  name: string
  attempt: number
  stepRun: StepRun
  /** A person chose to go on without it. */
  isForgone?: boolean
}

/** One entry into a loop, or into an included runbook, which has one pass. */
export interface Group {
  kind: 'group'
  key: string
  node: Loop | Include
  scope: Scope
  /** The values on entry. Until then, `passes` has one pass with no item, which stands for them all. */
  entry?: Values
  passes: Scope[]
  /** How many passes make a batch, which takes each step together. */
  width: number
  /** Passes before this one are settled. */
  cursor: number
}

/** The runbook's top level, one pass of a loop, or a repayment. */
export interface Scope {
  group?: Group
  item?: string
  /** The item, or the included runbook's inputs. Missing at the top level, and until the group is entered. */
  locals?: Record<string, Variable>
  /** Of a repayment, whose one step runs only once a person has agreed. */
  debt?: { act: Act; isAgreed: boolean }
  /** What the keys in this scope end with. */
  suffix: string
  lane: string
  children: (StepRun | Group)[]
  /** Children before this one are settled. `advanceCursors` keeps it as high as it can be. */
  cursor: number
}

export interface Attempt {
  id: number
  slot: string
  step: Step
  /** Where the cell is a symptom's or a rollback's, and `part` counts that one's cells. */
  contingency?: Contingency
  /** What a rollback's cell undoes. */
  act?: Act
  part: number
  cell: Cell
  /** What it began with. */
  values: Values
  inputs: Inputs
  lane: string
  /** The cell's `host=`, with its values filled in. */
  host?: string
  /** Ids of the symptoms that were found in its output. */
  troubles: string[]
  startedAt: number
  /** If its runner died, the last time that is known of. */
  endedAt?: number
  /** Missing while it runs, and for ever if its runner died. */
  result?: CellResult
}

/** The fold of a journal; see `fold.ts`. */
export interface RunState {
  created: Created & { at: number }
  /** Of the latest events. */
  version: number
  /** Where the first cell starts. */
  cwd: string
  /** How many events were applied. */
  seen: number
  /** `seen` as of the last decision: a request from a client that had seen less is outdated. */
  lastDecision: number
  /** The same for the cells of symptoms and rollbacks. */
  lastContingency: number
  updatedAt: number
  /** Its cells reach a shell by copy and paste. */
  isPasted: boolean
  hasLock: boolean
  lockTrouble?: LockTrouble
  /** Actions may start although the shared lock is out of reach. It ends with the outage. */
  isLockWaived?: boolean
  /** A rollback has started, so steps that passed may no longer hold, and the only way on is to abort. */
  isAborting: boolean
  isAborted: boolean
  inputs: Inputs
  root: Scope
  stepRuns: Map<string, StepRun>
  groups: Map<string, Group>
  /** Attempt n is at index n - 1. */
  attempts: Attempt[]
  running: Set<Attempt>
  /** Oldest first. */
  acts: Act[]
  /** Those of them whose step owes another, which has not been done for them. */
  unpaid: Set<Act>
  /** The attempts in which `keep` cells passed, by slot and part, oldest first. Going back does not forget them. */
  kept: Map<string, Attempt[]>
  secrets: MadeSecret[]
}
