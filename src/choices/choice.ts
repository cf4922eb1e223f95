import type { Input } from '../plan/plan.ts'
import type { Request } from '../run/protocol/messages.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { quoteIfNeeded } from '../shell/quote.ts'

/** One thing that a person or a program may do next. Every view draws these, and none adds to them. */
export interface Choice {
  /** What kind of choice this is. Several may share one, as the cells of symptoms do. */
  id: ChoiceId
  /** What the choice is about, which tells a view where to draw it. */
  about:
    | 'start'
    | 'answer'
    | 'case'
    | 'evidence'
    | 'failure'
    | 'batch'
    | 'dropped'
    | 'lock'
    | 'correction'
    | 'symptom'
    | 'ending'
  /** The text of a button. */
  label: string
  /** A phrase that begins with a verb. */
  meaning: string
  warning?: string
  /** Whether taking it may run an action that has run before. */
  repeatsAction: boolean
  /** Whether a view may set it off from the others. Enter alone takes it only if it starts a step. */
  isSuggested?: boolean
  /** The arguments of `stepgate` that take it. Words in capitals are for the user to fill in. */
  command?: string
  /** What only the reader of the command needs to know. */
  commandNote?: string
  /** This is absent where the choice is not the runner's to carry out, such as printing the request for an approval. */
  request?: Request
  /** The field of the request that whoever takes the choice has to fill in. */
  needs?: 'reason' | 'pastIrreversible' | 'text' | 'signatures' | 'inputs' | 'key' | 'version'
  /** The inputs that are to be given or, for a rollback, that may be changed first. */
  inputs?: Input[]
  /** The steps that can be named. One that `isBarred` lies before a point of no return. */
  steps?: { stepRun: StepRun; isBarred: boolean }[]
}

export type ChoiceId =
  | 'run'
  | 'run-batch'
  | 'run-on'
  | 'skip'
  | 'choose'
  | 'case'
  | 'collect'
  | 'confirm'
  | 'confirm-any'
  | 'type'
  | 'request'
  | 'approve'
  | 'inputs'
  | 'recheck'
  | 'rerun'
  | 'override'
  | 'recheck-all'
  | 'rerun-all'
  | 'drop'
  | 'drop-all'
  | 'roll-back-item'
  | 'retry-dropped'
  | 'reveal'
  | 'unlock'
  | 'waive-lock'
  | 'retake-lock'
  | 'change'
  | 'give-again'
  | 'from'
  | 'reload'
  | 'look-up'
  | 'symptom'
  | 'section'
  | 'rollback-section'
  | 'roll-back'
  | 'roll-back-all'
  | 'roll-back-past'
  | 'abort'
  | 'follow'
  | 'stop'

/** The words that `--help` shares with the choices. */
export const MEANINGS = {
  rerun: 'run the step again, from its top',
  recheck: 'run only the checks after its last action',
  from: 'go back to an earlier step',
  override: 'accept the cell that failed, on record',
  drop: 'set the item aside and skip its later steps, on record',
  retry: 'take only the dropped items in a new run, with the same inputs',
  waive: 'go on without the lock until it answers, on record',
  retake: 'ask for the lock again, on record',
}

export const ASKS_WITHOUT_YES = 'In a terminal, leave out --yes to be asked.'

/** The command carries `--step`, so that it does nothing if it is run a second time, or too late. */
export function resumeAt({ created }: RunState, step: string, flags: string): string {
  return `resume ${created.run} --step ${quoteIfNeeded(step)} ${flags}`
}

/** A request says what had happened when it was offered, so that it is refused if somebody has acted since. */
export function at({ seen }: RunState, { key }: StepRun): { key: string; seen: number } {
  return { key, seen }
}
