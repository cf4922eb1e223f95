// What `--json`, the JSON report and the API give. Programs depend on these shapes, so fields may only be added.
import type { Verdict } from '../expect/output/verdict.ts'
import type { Plan } from '../plan/plan.ts'
import type {
  Signed,
  Actor,
  CellResult,
  Created,
  InputValues,
  RunEvent,
  LockLocation,
  LockProblem,
  Text,
} from '../run/state/events.ts'
import type { Debt, EditedGate, RunStanding, RunStatus, Standing, StepStatus, UndoStatus } from '../run/state/state.ts'

export interface StepSummary {
  id: string
  /** The innermost loop's item. */
  item?: string
  /** What `resume --from` takes for this very pass. */
  key: string
  title: string
  /** What the gate made of the step. */
  status: StepStatus
  /** The status, or what has become of the step since. This is what people are shown. */
  standing: Standing
  message?: string
  /** Titles of the symptoms that were found in its output. */
  symptoms?: string[]
  /** For a `<Choose>`, the id of the case that it has taken. */
  case?: string
  irreversible?: boolean
  doubtful?: boolean
}

/** Something that the run has done, and whether it has been undone. */
export interface ActSummary {
  /** The key of the pass that acted. */
  step: string
  title: string
  /** If the run has gone back since, the values that tell this act from what the step did at other times. */
  values?: Record<string, string>
  undo: UndoStatus
}

export interface DroppedItem {
  /** In nested loops, the items of the outer ones come first, parted by blanks. */
  item: string
  /** The key of the pass at which it was dropped. */
  step: string
  /** A person's reason, or else the failure that its loop tolerated. */
  reason: string
}

/** An item of a loop that still needs work. */
export interface ItemLeft {
  item: string
  standing: Standing | 'not started'
  /** The id of the step at which it stopped. */
  step?: string
  why?: string
  /** Its steps that have started an action, oldest first. */
  acted: { step: string; undo: UndoStatus }[]
  /** The ids of the steps that it still owes. */
  owes: string[]
}

/** One thing that may be done next. */
export interface ChoiceSummary {
  /** The kind of choice, such as `recheck` or `rerun`. */
  id: string
  label: string
  meaning: string
  warning?: string
  /** The command that takes it. Words in capitals are to be filled in. */
  command?: string
  /** Whether taking it may run an action that has run before. */
  repeatsAction: boolean
}

/** What `--json` prints. */
export interface RunSummary {
  run: string
  status: RunStatus
  /** How many steps ended `overridden`. A run may have passed in spite of them. */
  overrides: number
  /** The name of the `<End>` with which the run is over. */
  outcome?: string
  standing: RunStanding
  title: string
  file: string
  started: string
  updated: string
  by: Actor
  /** This is present from a hand-off until the run is taken. In the giver's frozen copy, it stays. */
  handOff?: { at: string; by: Actor; to?: string }
  /** Who took the run at its last hand-off. */
  takenBy?: Actor
  /** The inputs as they are now, with `null` for a secret. A report's `decisions` lists the changes to them. */
  inputs: InputValues
  preset?: string
  /** The inputs whose values differ from those of the preset. */
  presetChanges?: string[]
  lock?: string
  /** This is absent if the lock is local. */
  sharedLock?: LockLocation
  /** Says that the lock is out of reach, was lost, or could not be released. */
  lockProblem?: string
  /** This is present only for a run against stand-ins. */
  rehearsal?: { fault?: string; folder: string; unconfined?: boolean }
  /** Later steps that earlier actions have made necessary, and that are not done. */
  owes: Debt[]
  /** The items that were set aside. A run that has passed has not done its work for these. */
  dropped: DroppedItem[]
  /** The run whose dropped items are the only ones that this run takes. */
  retryOf?: string
  /** What the run has done, newest first. This is present once the run is being aborted, or has been. */
  acts?: ActSummary[]
  steps: StepSummary[]
  /** The steps that failed, and that the run got past only after a reload had changed them. */
  edited?: EditedGate[]
  /** The code blocks of plain Markdown that were no steps. */
  shown?: Plan['shown']
  /** What a command can do next, with the safest way on first. Lists of runs and reports leave this out. */
  choices?: ChoiceSummary[]
  notes?: { at: string; by: Actor; text: string }[]
  /** The reasons that people have given for their decisions. */
  reasons?: string[]
}

export interface AttemptRecord {
  attempt: number
  step: string
  purpose: 'action' | 'check' | 'evidence' | 'symptom' | 'rollback' | 'guard'
  /** The title of the guard, of the symptom, or of the section of a plain page, that the cell belongs to. */
  section?: string
  /** The title of an evidence cell. */
  title?: string
  lang: string
  host?: string
  code: string
  /** The commands that a zx cell ran in its last try. */
  commands?: string[]
  /** The values that the code names, as they were when the attempt began. A secret is never among them. */
  values: Record<string, string>
  started: string
  /** This is absent while the attempt runs, and if nobody saw it end. */
  seconds?: number
  outcome: CellResult['outcome'] | 'running'
  exit?: number
  tries?: number
  message?: string
  /** If the cell did not pass, and the run has got past that: how. */
  mended?: string
  notes?: string[]
  verdicts: Verdict[]
  output: string
  /** If the check took several tries, the output of the first and of the last. */
  firstAndLastTry?: string
}

export interface LockEvent {
  at: string
  kind: 'waited' | 'taken' | LockProblem['kind']
  what: string
}

/** A stretch of the run that one person, or one agent, has driven. */
export interface Shift {
  at: string
  by: Actor
  /** The keys of the steps in which a cell ran, or something was decided. */
  steps: string[]
}

export interface RunRecord extends RunSummary, Pick<Created, 'sha256' | 'git' | 'cwd'> {
  acts: ActSummary[]
  attempts: AttemptRecord[]
  decisions: Decision[]
  /** This is present if more than one has driven the run. */
  shifts?: Shift[]
  /** Each time that a `<Choose>` was decided, also if the run has gone back over it since. */
  cases?: CaseRecord[]
  approvals?: ApprovalRecord[]
  lockHistory?: LockEvent[]
  /** The passes of loops that ran cleanly to their end, as the keys of their steps end: `[cache-1]`. */
  wentWell?: string[]
  itemsLeft?: ItemLeft[]
  /** Why STEPGATE_NOTIFY last failed. */
  notifyProblem?: string
  /** If the run was reloaded: each text that it has followed, oldest first. */
  texts?: (Text & { at: string; by: Actor })[]
}

/** Something that a person, or a flag in their place, said or chose. */
export interface Decision {
  at: string
  kind: RunEvent['type']
  step?: string
  by: Actor
  what: string
  reason?: string
}

export interface CaseRecord {
  at: string
  step: string
  case: string
  /** This is absent where the values decided. */
  by?: Actor
  /** What the values said. */
  because?: string
  /** Why a person decided in the place of the values. */
  reason?: string
}

export interface ApprovalRecord extends Signed {
  at: string
  step: string
  /** Who handed the signature in. */
  by: Actor
}
