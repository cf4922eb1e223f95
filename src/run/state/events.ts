// The events of a run's journal. They are stored, so three names differ from those in the code:
// - `slot` is the key of a step run (one run of one step), such as `restart[cache-1]`.
// - `aside-started` is the start of a cell of a contingency, that is, of a symptom, a rollback or a guard.
// - `beside` is the key of the step run that such a cell belongs to.
import type { Verdict } from '../../expect/output/verdict.ts'
import type { Contexts, Preset, DoubtfulWay, Expectation, Plan, Template, Renamed, Shell } from '../../plan/plan.ts'
import type { Changes } from './values.ts'

export const JOURNAL_VERSION = 3

/** A runbook's text as the run began with it. */
export interface Source {
  /** The path is absolute. */
  path: string
  text: string
}

export interface Actor {
  /** The person. */
  user: string
  /** The login that they used, if that has another name. */
  account?: string
  host: string
  via: 'page' | 'terminal' | 'api' | 'agent' | 'flag' | 'paste'
  /** The name that an agent's program has given itself. */
  client?: string
  /** Whether an agent has been allowed to start actions. */
  mayAct?: boolean
}

/** How a client that reaches a runner by this name counts. */
export function viaNamed(name: string | undefined): Actor['via'] {
  return name === 'page' || name === 'api' || name === 'agent' ? name : 'terminal'
}

/** Why a confirmation is asked again: checks that ran after it gave the action other values than the person saw. */
export interface Changed {
  /** One sentence that says what changed. */
  text: string
  /** The latest attempt that changed a value. A flag that was given before that attempt does not confirm it. */
  attempt: number
  /** Whether this has happened before, in which case the person may confirm whatever value comes next. */
  isRepeated: boolean
}

/** What a step needs from a person before it can go on. */
export type Question =
  | { kind: 'attest'; part: number; text: string; changed?: Changed }
  | { kind: 'approve'; part: number; text: string; changed?: Changed }
  | { kind: 'type'; text: string; changed?: Changed }
  /** Whether to run an owed step once more, for the values that an action had before the run went back. */
  | { kind: 'debt'; text: string }
  | { kind: 'input'; names: string[] }
  /** Whether a doubtful step is to run, and where, if its prompt names a host. */
  | { kind: 'choice' }
  /** Which case of a `<Choose>` to take. */
  | { kind: 'case' }
  /** The step waits for the lock, and needs no answer. `text` says what is in the way, and `holder` is a run's id. */
  | { kind: 'lock'; text: string; holder?: string }

/** Input name to value; `null` stands for a secret, which is never recorded. */
export type InputValues = Record<string, string | null>

/** For each secret input that holds an address, such as a database's URL, a digest of that address. */
export type AddressDigests = Record<string, string>

/** An included runbook's inputs. One that holds a secret is kept as the template that makes it. */
export type Bindings = Record<string, string | { template: Template }>

/** One item of a loop: its variable, the variable of its list, and its value. In nested loops, a pass has one for each. */
export interface Item {
  name: string
  of: string
  value: string
}

/** An item that a run has left out, after those of the loops around its own. `step` is the key at which it did. */
export interface SetAside {
  items: Item[]
  step: string
  reason: string
}

export interface Rehearsal {
  /** The name of the fault or variant. */
  fault?: string
  /** The folder in which the stand-ins keep their pretend machine. */
  folder: string
  /** The whole starting environment. */
  env: Record<string, string>
  /** A step whose time limits are cut short, for a fault that hangs. */
  hurry?: { step: string; ms: number }
  /** The step at which the fault begins, if not at the start. */
  from?: string
  mutation?: Mutation
  /** Whether checks poll at the runbook's own pace. */
  keepsTime?: boolean
  /** What CEL's `now` is throughout, in milliseconds. Without it, that is the real time. */
  now?: number
  /** The time limit for any cell, in a rehearsal that nobody is watching. */
  longestMs?: number
  /** Whether it was started with `--unconfined`. */
  unconfined?: boolean
}

/** One call to a real program, with its secrets masked. */
export interface ProgramCall {
  program: string
  args: string[]
  stdout: string
  stderr: string
  exit: number
}

export const MUTATIONS = ['silent', 'failing', 'stale'] as const

/** How one stand-in misbehaves during one attempt. */
export interface Mutation {
  attempt: number
  program: string
  kind: (typeof MUTATIONS)[number]
}

/** Where a shared lock's Lease is kept. */
export interface LeaseLocation {
  context: string
  namespace: string
  /** KUBECONFIG as the run began. Under another KUBECONFIG, the same context may be another cluster. */
  kubeconfig?: string
}

/** Where a lock is shared: in a Lease, or in the team's git repository. */
export type LockLocation = LeaseLocation | { repository: string }

/** A path of the giver's, and the same file or folder as the taker has it. */
export type Move = [from: string, to: string]

export interface FileCount {
  count: number
  bytes: number
}

/** A signature that `ssh-keygen -Y verify` has accepted. */
export interface Signed {
  /** The names that the signers' file gives the key. */
  signers: string[]
  /** The key's fingerprint. */
  key: string
  /** The text exactly as it was signed. */
  request: string
  signature: string
}

export interface LockProblem {
  kind: 'unreachable' | 'lost' | 'unreleased'
  text: string
}

export interface CellResult {
  /** `unknown` is a cell whose end nobody saw. `attested` is a pasted cell that its reader has ticked by hand. Evidence is always `collected`. */
  outcome: 'passed' | 'attested' | 'failed' | 'unknown' | 'collected'
  /** Why the cell did not pass. */
  message?: string
  exit?: number
  /** Whether Stop, Ctrl-C or a signal to the command ended the cell. */
  interrupted?: boolean
  verdicts: Verdict[]
  /** A polled check may take more than one try. */
  tries: number
  /** The commands that a zx cell ran in its last try, masked. A long list is cut. */
  commands?: string[]
  /** The changes of an `unknown` cell take effect only once it is overridden. */
  changes?: Changes
  /** The variables that a failed action had changed, with `PWD` if it had moved. This is absent if it did not report them. */
  discarded?: string[]
  /** A checksum of each such value that is no secret, to tell whether a rerun has had the same. */
  sums?: Record<string, string>
  /** Whether some of its output is in no recording, because it may hold a secret. The notes say why. */
  isWithheld?: boolean
  /**
   * The streams of an action that the run's folder has whole. This is set only if nothing but an `expect` block could
   * fail the cell. `hasUnread` says that a zx cell's commands printed more, which a check for absence would need.
   */
  keptOutput?: { streams: Expectation['stream'][]; hasUnread?: boolean }
  /** What the operator should know, whatever the outcome: an input that it changed, or a recording that was cut. */
  notes?: string[]
}

/** The parts of a result that may quote what the cell printed or ran. */
export type Quotes = Pick<CellResult, 'message' | 'verdicts' | 'commands' | 'notes'>

export interface Created {
  type: 'created'
  version: number
  run: string
  source: Source
  /** The runbooks that this runbook includes. */
  includes?: Source[]
  rehearsal?: Rehearsal
  plan: Plan
  cwd: string
  /** The hash of the runbook's text, as UTF-8 with plain line ends. */
  sha256?: string
  git?: { commit: string; isModified: boolean }
  /** The lock's name, with its values filled in. */
  lock?: string
  sharedLock?: LockLocation
  /** The git repository to which the run's record is pushed. */
  team?: string
  inputs: InputValues
  digests?: AddressDigests
  preset?: Preset
  /** The inputs whose values came from their commands. */
  fetched?: string[]
  shell?: Shell
  /** The starter's git addresses, where the runbook has an approval, which the starter may not give. */
  addresses?: string[]
  /** The ids of the only steps that are to run. */
  only?: string[]
  /** The items that an earlier run has dropped, which are the only ones that their loops take. */
  retry?: { run: string; dropped: Omit<SetAside, 'reason'>[] }
  doubtful?: DoubtfulWay
  /** This is set for `stepgate check`, which is not kept as a run. `seeds` are an earlier run's values, by `seedKeyOf`. */
  check?: { seeds: Record<string, Changes> }
  /** This is set for `--record-rehearsal`. `calls` are those that asked for the programs' versions. */
  recording?: { programs: string[]; calls: ProgramCall[] }
  by: Actor
}

/** What the inputs' commands made of a change. */
export interface Refetched {
  /** The inputs of the event whose values came from their commands. */
  fetched?: string[]
  /** The new choices of each input whose `options-from` was run again. */
  options?: Record<string, string[]>
}

/** Which text a run follows. A published page has only the plan. */
export type Text = Pick<Created, 'source' | 'includes' | 'sha256' | 'git'>

/** What a reload has decided about the steps that have begun. Versions 1 and 2 have none of this. */
export interface Mending {
  /** Without this, a change to the text of an `expect` block counts as no change to its step. */
  comparesExpected?: boolean
  renamed?: Renamed
  /** The settled items of the current batch, by their new keys. They keep their actions, and take the new checks. */
  rechecks?: string[]
  /** The attempts at actions whose output is to be judged under the new `expect` blocks. */
  rejudges?: number[]
}

export type EventBody =
  | Created
  /** The events from here on are of this version, in a run that began under an earlier one. */
  | { type: 'version-raised'; version: number }
  | { type: 'runner-started'; by: Actor }
  /** From here on the run is followed by copy and paste, and holds no lock. */
  | { type: 'handed-over'; by: Actor }
  /** The run is given to the team, and this copy is frozen. `files` are those in `runDir`, which stay behind. */
  | {
      type: 'handed-off'
      nonce: string
      to?: string
      note?: string
      runDir: string
      files: FileCount
      hadJobs?: boolean
      by: Actor
    }
  /** A push that has `started`, and is neither `refused` nor `done`, may have arrived. */
  | { type: 'hand-off-pushed'; stage: 'started' | 'refused' | 'done'; team: string }
  /** Without `team`, the giver has taken the run back without asking there, for a `reason` if a push was in doubt. */
  | {
      type: 'taken'
      nonce: string
      team?: string
      moves: Move[]
      sharedLock?: LockLocation
      addresses: string[]
      lacksFiles?: boolean
      reason?: string
      by: Actor
    }
  /**
   * The runbook's text has changed. The run is reopened from the first step that differs; see `reload.ts`.
   * A changed rollback of an act has a `reason`.
   */
  | ({ type: 'reloaded'; plan: Plan; text?: Text; reason?: string; by: Actor } & Mending)
  /** The working folder `from` has gone, and `to` takes its place. */
  | { type: 'folder-replaced'; from: string; to: string; by: Actor }
  /** The inputs may include a secret that a cell made. If that is given as empty, the run goes on without it. */
  | ({ type: 'inputs-given'; inputs: InputValues; digests?: AddressDigests; by: Actor } & Refetched)
  /**
   * With `reason`, a person has accepted a shell that differs from the run's: from here on, or only to roll back from.
   * Without one, the run remembers variables and contexts that it had not looked at before.
   */
  | { type: 'shell-taken'; shell: Shell; contexts?: Contexts; reason?: string; isForRollback?: boolean; by?: Actor }
  /** `first` are the sizes of the batches that come before those of `width`. */
  | { type: 'group-entered'; group: string; items: string[]; first?: number[]; width?: number; tolerance?: number }
  | { type: 'include-entered'; group: string; bindings: Bindings }
  | { type: 'group-skipped'; group: string; reason: string; isNotTaken?: boolean }
  | { type: 'step-started'; slot: string; by: Actor }
  /** With `by`, a person chose to skip the step. With `isNotTaken`, a case or an ending has left it out. Otherwise its condition was false. */
  | { type: 'step-skipped'; slot: string; reason: string; isNotTaken?: boolean; by?: Actor }
  /** The step is to run although it is doubtful, or its prompt names a host. */
  | { type: 'step-chosen'; slot: string; onHost: boolean; by: Actor }
  /** Without `by`, the values decided, as `because` says. With `reason`, a person decided in their place. */
  | { type: 'case-taken'; slot: string; id: string; because?: string; reason?: string; by?: Actor }
  /** The run has come to an `<End>`, and skips every step that is left. */
  | { type: 'ended'; slot: string }
  /** The last of these items is set aside at this step. Without `by` and `reason`, its loop's `tolerate` did that. */
  | { type: 'dropped'; slot: string; items: Item[]; reason?: string; by?: Actor }
  | { type: 'step-failed'; slot: string; message: string }
  /** Without a question, the step was merely told to start nothing more. */
  | { type: 'step-paused'; slot: string; question?: Question }
  | { type: 'step-resumed'; slot: string; by?: Actor }
  | { type: 'attested'; slot: string; part: number; anyValue?: boolean; by: Actor }
  | ({ type: 'approved'; slot: string; part: number; by: Actor } & Signed)
  | { type: 'typed'; slot: string; text: string; anyValue?: boolean; by: Actor }
  /** `contexts` are those that the cell follows. `realCwd` is where an action's folder leads, if that is through a link. */
  | {
      type: 'cell-started'
      attempt: number
      slot: string
      part: number
      lane: string
      host?: string
      contexts?: Contexts
      realCwd?: string
    }
  /** `contexts` are those that the cell may have switched, as it left them. A pasted cell tells only now which it `followed`. */
  | ({ type: 'cell-ended'; attempt: number; contexts?: Contexts; followed?: Contexts; realCwd?: string } & CellResult)
  /** Starts a cell of the symptom `trouble`, of the `guard`, or else of the step's rollback. `cell-ended` ends it. */
  | {
      type: 'aside-started'
      attempt: number
      beside: string
      trouble?: string
      guard?: string
      /** The items that are rolled back by themselves, so that the run can go on for the others. */
      items?: Item[]
      /** Which of the step's acts a rollback undoes. The default is the newest. */
      act?: number
      /** Why a rollback runs although an irreversible step has acted since. */
      reason?: string
      part: number
      lane: string
      host?: string
      /** A guard is tried without anybody asking. */
      by?: Actor
    }
  /**
   * The cell has put a new secret in this variable. With `isRepeat`, it is the one that was last made there. `digest` is
   * that of its address, if it holds one.
   */
  | { type: 'secret-made'; attempt: number; name: string; isRepeat?: boolean; digest?: string }
  /** A secret input that cells have had has been given another value, or a cell may have set one unreported. */
  | { type: 'secret-replaced'; name: string }
  /** A hidden answer has been typed in this cell, which a program may have kept. */
  | { type: 'secret-typed'; attempt: number }
  /**
   * The cell's result holds what has since become a secret. Views show these quotes in place of its own, and none of
   * these variables. `first` is for the result that it had before its output was judged again.
   */
  | { type: 'cell-masked'; attempt: number; quotes: Quotes; first?: Quotes; variables: string[] }
  | { type: 'trouble-matched'; attempt: number; trouble: string }
  | { type: 'signalled'; attempt: number; pid: number; command: string; signal: string; by: Actor }
  /** The run has taken its lock, or has confirmed it again after an outage. */
  | { type: 'lock-taken' }
  /** Without `trouble`, an outage is over. `by` and `reason` say who took the lock away, and why. */
  | { type: 'lock-troubled'; trouble?: LockProblem; by?: Actor; reason?: string }
  /** A person chose to go on while the lock is out of reach (`waive`), or to ask again for a lost one (`retake`). */
  | { type: 'lock-decided'; way: 'waive' | 'retake'; reason: string; by: Actor }
  /** A person has moved a run that an agent started, and from here on no agent may. */
  | { type: 'taken-from-agent'; by: Actor }
  | { type: 'noted'; text: string; by: Actor }
  | { type: 'notify-failed'; message: string }
  | { type: 'aborted'; reason?: string; by: Actor }
  /** A `keep` cell reuses its baseline. `baseline` is the attempt that took it, by default the latest. */
  | { type: 'cell-kept'; slot: string; part: number; baseline?: number }
  /** An action's kept output was judged under a mended `expect`. It failed if there is a `message`. */
  | { type: 'rejudged'; slot: string; part: number; verdicts: Verdict[]; message?: string; changes?: Changes }
  | { type: 'rerun'; slot: string; by: Actor }
  | { type: 'rechecked'; slot: string; by: Actor }
  | { type: 'overridden'; slot: string; reason: string; by: Actor }
  /** The run goes back to this step. With `reason`, it goes back past an irreversible step. */
  | { type: 'reopened'; slot: string; reason?: string; by: Actor }

/** `at` is in milliseconds since 1970. With `lackedSecrets`, a note or a reason could not be masked with all of them. */
export type RunEvent = EventBody & { at: number; lackedSecrets?: true }

export type EventOf<Type> = Extract<RunEvent, { type: Type }>
