import type { Contexts, Contingency, Cell, Include, Loop, Step, Shell } from '../../plan/plan.ts'
import type {
  Actor,
  AddressDigests,
  Signed,
  CellResult,
  Created,
  EventOf,
  Item,
  LockProblem,
  Question,
} from './events.ts'
import type { Given, Values, Variable } from './values.ts'

/**
 * The current step is `waiting` until somebody starts it; only those after it are `locked`. A step that has nothing but
 * evidence is `collected`, an `<End>` that the run has come to is `ended`, and a step whose item was set aside is `dropped`.
 */
export type StepStatus =
  | 'locked'
  | 'waiting'
  | 'running'
  | 'failed'
  | 'unknown'
  | 'passed'
  | 'attested'
  | 'overridden'
  | 'skipped'
  | 'collected'
  | 'ended'
  | 'dropped'

export type RunStatus = 'passed' | 'failed' | 'unknown' | 'waiting' | 'running' | 'aborted' | 'unresolved'

/** What has become of the acts of a step, a pass or a run, once a rollback of any of them has started. */
export type UndoStanding =
  'rolling back' | 'rolled back' | 'partly rolled back' | 'rollback failed' | 'rollback unknown'

/**
 * How a step or a pass stands; see `standing.ts`. Only an aborted run leaves anything. A `reopened` step has run, and is
 * locked again because the run went back.
 */
export type Standing =
  | StepStatus
  | UndoStanding
  | 'left owing'
  | 'left unfinished'
  | 'reopened'
  | 'skipped as doubtful'
  | 'not taken'
  | 'abandoned'
  | 'unresolved'

export type RunStanding = RunStatus | UndoStanding | 'left owing' | 'passed with caveats'

/** Input name to value; `null` stands for a secret. Never changed in place. */
export type Inputs = ReadonlyMap<string, string | null>

/** The state of the run at the moment when a person confirmed. */
export interface Confirmed {
  values: Values
  /** How many attempts the run had made. */
  attempts: number
  /** How often this confirmation has been given in this pass. */
  times: number
  /** Whether the person chose to confirm whatever values the checks give next. */
  anyValue?: boolean
}

export interface PartState {
  /** `stale` is a precondition that passed before a pause, and so has to run again. */
  status: 'pending' | 'stale' | 'running' | 'failed' | 'unknown' | 'passed' | 'attested' | 'overridden' | 'collected'
  /** The part's latest attempt since the step was last started from the top. */
  attempt?: number
  /** Whether this action has run, and is `pending` only until its output is judged under a mended `expect`. */
  isToBeJudged?: boolean
  confirmed?: Confirmed
  /** The signatures of an approval's latest request. */
  signed?: Signed[]
  /** The run's `occasionOf` at the latest signature. */
  signedOn?: string
}

/** An answer to the question whether a step of plain Markdown is to run, and where. */
export interface Choice {
  key: string
  promptHost?: string
  onHost: boolean
}

/** One run of one step. A step in a loop has a step run for each item. */
export interface StepRun {
  kind: 'step-run'
  key: string
  step: Step
  scope: Scope
  /** Read this through `statusOf`, which tells the current step from the locked ones. */
  phase: 'idle' | Exclude<StepStatus, 'locked'>
  parts: PartState[]
  message?: string
  /** The value of `seen` when the step failed. A reload that only bars the way on is no failure, and sets none. */
  failedAt?: number
  question?: Question
  typed?: Confirmed & { text: string }
  choice?: Choice
  /** The id of the case that a `<Choose>` has taken. */
  taken?: string
  /** Whether it was skipped because of a case or an ending. */
  isNotTaken?: boolean
  /** Whether a reload has changed the step since it began. */
  isEdited?: boolean
  /** Whether that change reached an action that had started, so that only running the step again is a way on. */
  mustRerun?: boolean
  /** This is set once the step has started an action. */
  act?: Act
  overrideReason?: string
  /** The attempts of guards that have passed since the step last ran a cell or paused. */
  passedGuards?: Attempt[]
  /** How often, in that time, one of them had to wait. */
  guardWaits?: number
  /** The attempt of the guard that has failed the step. */
  failedGuard?: Attempt
  /** The failed attempts of guards that a person has accepted, for the next action alone. */
  acceptedGuards?: Attempt[]
  /** Whether the step became `unknown` between two cells or was failed by a guard, and a person let it go on. */
  gapAccepted?: boolean
  /** The values as the step's last passing cell left them. They are absent until the step starts or is skipped. */
  values?: Values
  /** The run's contexts as the step began, to which going back returns. */
  contexts?: Contexts
}

/** A step run that has started an action. The run remembers it even after going back. */
export interface Act {
  /** The id of the attempt at its first action. */
  id: number
  /** Once the run has gone back over this act, `stepRun.values` also holds what it was `given`. */
  stepRun: StepRun
  /** The values as the first action began. */
  before: Values
  /** What the run was given when it acted. Its rollback and its debt run with exactly that. */
  given: Given
  /** The contexts that its cells followed or chose. */
  contexts: Contexts
  /** Where the folders of its actions led, for those whose path has a link in it. */
  realFolders: Map<string, string>
  /** Of its failed action's `sums`, those that what was then to undo it depended on. One that it never reported is empty. */
  doubted?: Record<string, string>
  /** The act's place in the order of the run; see `turnOf`. */
  turn: number[]
  /** Whether the run has gone back over this act, or begun its step again. */
  isReplaced: boolean
  /** An extra run of the owed step with this act's values. It is offered at the run's end if the debt still stands. */
  repayment?: Scope
}

/** An item that has been set aside. Read these through `drops.ts`, since the run may have gone back over one. */
export interface Drop {
  /** Its message is the reason. */
  stepRun: StepRun
  /** The item comes last, after those of the loops around its own. */
  items: Item[]
  /** This is absent where the loop's `tolerate` dropped it. */
  by?: Actor
}

export interface Debt {
  /** The key of the pass that acted. */
  by: string
  /** The id of the step that is owed. */
  step: string
  /** If the run has gone back since, the values that tell this debt from the step's other debts. */
  values?: Record<string, string>
}

/** `held` is a rollback that lies before a point of no return. `partial` is a section of which only some cells have run. */
export type UndoStatus = 'no rollback' | 'held' | 'offered' | 'running' | 'partial' | 'passed' | 'failed' | 'unknown'

export interface EditedGate {
  /** The key of the step that failed. */
  step: string
  /** `edited` is a step that has settled under its new text. */
  how: 'edited' | 'removed'
}

/** Stands for a value that a secret has had, which is never stored. */
export interface SecretValue {
  name: string
  /** Whether a person chose to go on without the secret. */
  isForgone?: boolean
}

/** A secret that a cell put in a variable. Only the runner of that attempt knows it. */
export interface MadeSecret extends SecretValue {
  attempt: number
  stepRun: StepRun
  /** The digest of its address, if it holds one. */
  digest?: string
  /** Whether the next secret in this variable was the same. */
  isRepeated?: boolean
}

/** One entry into a loop, or into an included runbook, which has one pass. */
export interface Group {
  kind: 'group'
  key: string
  node: Loop | Include
  scope: Scope
  /** The values on entry. Until the group is entered, `passes` has one placeholder pass with no item. */
  entry?: Values
  passes: Scope[]
  /** Before version 3 of the journal, a pass that set nothing gave `collect` the value from before the loop. */
  collectsEarlierValues?: boolean
  /** The same passes, in batches that take each step together. */
  batches: Scope[][]
  /** Whether a batch may have several passes. */
  isParallel?: boolean
  /** Whether its first batch has a size of its own. */
  hasCanary?: boolean
  /** How many of its items may be dropped before a failure stops it. */
  tolerance?: number
  /** The passes before this index are settled. */
  cursor: number
}

/** The runbook's top level, one pass of a loop, or a repayment. */
export interface Scope {
  group?: Group
  item?: string
  /** The index of its batch. Outside a loop it is absent, which counts as 0. */
  round?: number
  /** The loop's item, or the included runbook's inputs. They are absent at the top level, and before entry. */
  locals?: Record<string, Variable>
  /** This is set for a repayment, whose one step runs only once a person has agreed. */
  debt?: { act: Act; isAgreed: boolean }
  /** What the keys in this scope end with. */
  suffix: string
  /** Names a sequence of cells that run one at a time. The items of a batch each have their own lane. */
  lane: string
  children: (StepRun | Group)[]
  /** The children before this index are settled. `advanceCursors` keeps it as high as it can be. */
  cursor: number
}

export interface Attempt {
  id: number
  key: string
  /** The key under which the attempt started, if a reload has renamed steps since. */
  firstKey?: string
  step: Step
  /** The symptom, rollback or guard that the cell belongs to, if any. `part` then counts its cells, not the step's. */
  contingency?: Contingency
  /** What a rollback's cell undoes. */
  act?: Act
  part: number
  cell: Cell
  /** The values that the cell began with. */
  values: Values
  inputs: Inputs
  given: Given
  /** The contexts that the cell followed. */
  contexts?: Contexts
  /** Where the folder that an action began in leads, if that is through a link. */
  realCwd?: string
  lane: string
  /** The cell's `host=`, with its values filled in. */
  host?: string
  /** Ids of the symptoms that were found in its output. */
  symptoms: string[]
  /** Whether a program in it may have been given a hidden answer. */
  hasHiddenAnswer?: boolean
  startedAt: number
  /** If the runner died, this is the time of the last event that it recorded. */
  endedAt?: number
  /** This is absent while the cell runs, and stays absent if its runner died. */
  result?: CellResult & { contexts?: Contexts }
  /** How the cell ended, if its output has been judged again since. */
  firstResult?: CellResult
}

/** The fold of a journal; see `fold.ts`. */
export interface RunState {
  created: Created & { at: number }
  /** The journal version of the latest events. */
  version: number
  /** Where the first cell starts. */
  cwd: string
  /** How many events were applied. */
  seen: number
  /** The value of `seen` at the last decision. A request from a client that has seen fewer events is outdated. */
  lastDecision: number
  /** The value of `seen` when the run last went back, began a step again or was reloaded. */
  lastRestart: number
  /** The value of `seen` when another shell was last accepted. */
  lastShellChange: number
  /** The value of `seen` when inputs were last given. */
  lastInputs: number
  /** The value of `seen` when a cell of a symptom or a rollback last started. */
  lastContingency: number
  updatedAt: number
  /** Whether the run's cells reach a shell by copy and paste. */
  isPasted: boolean
  /** Whether a person has moved a run that an agent started. */
  isTakenOver?: boolean
  hasLock: boolean
  /** Whether the run has come from another machine since it last confirmed its lock. */
  lacksLocalLock?: boolean
  lockProblem?: LockProblem
  /** Whether actions may start although the shared lock is out of reach. The waiver ends with the outage. */
  isLockWaived?: boolean
  /** A rollback has started, so steps that passed may no longer hold, and the only way on is to abort. */
  isAborting: boolean
  isAborted: boolean
  /** Each `<End>` that the run has come to. Read it through `endingReached`, since the run may have gone back. */
  ends: StepRun[]
  /** The drops, by the values of their items. */
  drops: Map<string, Drop[]>
  /** The acts whose rollbacks have started for an item alone, each with that item. */
  undoneForItems: Map<Act, Item[]>
  inputs: Inputs
  /** The inputs whose values come from their commands, and so follow what those read. */
  fetched: Set<string>
  /** What the run remembers of the operator's shell. A rehearsal has none. */
  shell?: Shell
  /** The contexts that the run's cells are to follow. Never changed in place. */
  contexts: Contexts
  /** Those of them that a person has accepted after a switch. */
  acceptedContexts: Contexts
  digests: AddressDigests
  given: Given
  root: Scope
  stepRuns: Map<string, StepRun>
  groups: Map<string, Group>
  /** Attempt n is at index n - 1. */
  attempts: Attempt[]
  /** By the key of a step run, the latest attempt at one of its own cells, even if the step has been reopened since. */
  lastAttempts: Map<string, Attempt>
  running: Set<Attempt>
  choices: Choice[]
  /** How often the run has taken a changed text. */
  reloads: number
  /** How many attempts the run had made when a reload last changed a `<Choose>` or an `<End>`. */
  attemptsBeforeNewBranches: number
  /** The latest reload's `comparesExpected`, which also holds when the run goes back into an earlier text. */
  comparesExpected?: boolean
  /** Every act of the run, oldest first. */
  acts: Act[]
  /** The acts whose step owes another step that has not yet been done for them. */
  unpaid: Set<Act>
  /** The attempts in which `keep` cells passed, by `keptKey`, oldest first. Going back does not forget them. */
  kept: Map<string, Attempt[]>
  secrets: MadeSecret[]
  /** The values that a secret input's variable has had beside the one that is given now. */
  replacedSecrets: SecretValue[]
  notes: { text: string; at: number; by: Actor }[]
  /** This is set while this copy of the run is frozen. `team` is where the last push went. */
  handOff?: EventOf<'handed-off'> & { team?: string; pushesInDoubt: number; isPushed: boolean }
  /** Whether the run was taken back without the team's repository, which may so still offer it. */
  mayBeOnOffer?: boolean
  /** Who took the run at its last hand-off. */
  takenBy?: Actor
  /** Everybody who has taken the run on, each with their own name, their logins and their git addresses. */
  drivers: Map<string, Set<string>>
  /** The reasons that people have given for their decisions. */
  reasons: string[]
  /** Why STEPGATE_NOTIFY last failed, if it ever has. */
  notifyProblem?: string
}
