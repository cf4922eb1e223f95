/** What the page and the local server say to each other. For the socket, see `run/protocol/messages.ts`. */
import type { Offer } from '../../run/engine/reloading.ts'
import type { Input, Plan } from '../../plan/plan.ts'
import type { RunFilter } from '../../report/filter.ts'
import type { StepSummary } from '../../report/json.ts'
import type { ReportFormat } from '../../report/record.ts'
import type { Actor, InputValues } from '../../run/state/events.ts'
import type { RunStanding } from '../../run/state/state.ts'

export const API_PREFIX = '/_stepgate/api/'
export const SOCKET_PATH = `${API_PREFIX}socket`
export const TOKEN_HEADER = 'x-stepgate-token'
export const SOCKET_PROTOCOL = 'stepgate'
export const TOKEN_PROTOCOL_PREFIX = 'token.'
/** The socket's close code when the run's runner cannot be reached. The close reason says why. */
export const SOCKET_REFUSED = 4000

/** The underscore keeps this address from clashing with any runbook's page. */
export const HISTORY_PAGE = '/_stepgate/runs/'
export const WATCH_MS = 1000

export interface ListedRun {
  run: string
  standing: RunStanding
  /** The standing in words. */
  outcome: string
  /** The words that mark a run against stand-ins. */
  rehearsal?: string
  preset?: string
  title: string
  file: string
  /** The address of the runbook's page, if this server has one. */
  address?: string
  /** Whether the run is read from the team's repository. */
  isOfTeam?: boolean
  by: Actor
  takenBy?: Actor
  isHandedOff: boolean
  pushProblem?: string
  inputs: InputValues
  /** The time is in milliseconds since 1970. */
  started: number
  /** The title of the step at which the run stands. */
  at?: string
  lock?: string
  holdsLock: boolean
  lockProblem?: string
  debts: string[]
}

/** What `stepgate check --json` prints. */
export interface CheckResult {
  status: 'passed' | 'failed'
  title: string
  file: string
  steps: StepSummary[]
}

export interface Scenario {
  kind: 'plain' | 'variant' | 'fault'
  /** The plain scenario has no name. */
  name?: string
  description?: string
  inputs: Record<string, string>
}

/** What a server that rehearses can start. Where there is nothing, `problem` says why. */
export interface RehearsalOffer {
  scenarios: Scenario[]
  problem?: string
}

/** What the server has for a start form. */
export interface StartForm {
  /** The secret inputs that the server has, from its environment or from `--inputs`. */
  secretsAtHand: string[]
  filled?: Record<string, string>
  preset?: string
}

/** What has been entered in a start form. */
export interface Entered {
  inputs: Record<string, string>
  preset?: string
}

type Form = Entered & { page: string; version: string }

/** `page` is a page's path, such as `/tour/`. A `version` is the hash of a runbook's text. */
export interface Api {
  /**
   * A page whose file is gone has an empty version. `runs` changes when a run is made. While the version is `unless`,
   * the reply waits for a change, for `WATCH_MS` at most.
   */
  version: { body: { page: string; unless?: string }; reply: { version: string; runs: number } }
  /** `plan` is missing if the file has errors. `newest` and `unfinished` are ids of this file's runs. */
  runbook: {
    body: { page: string }
    reply: StartForm & {
      plan?: Plan
      newest?: string
      unfinished?: string
      rehearsal?: RehearsalOffer
      /** How the newest run ended, if it has. */
      ending?: { outcome: string; at: number; preset?: string }
    }
  }
  /** If a run newer than `after` has begun meanwhile, no other is made: the reply names it, as `joined`. */
  start: {
    body: Form & { after?: string; rehearse?: { fault?: string } }
    reply: { run: string; joined: boolean }
  }
  /**
   * Gives the article that the run began with, its `STEPGATE_RUN_DIR`, and the inputs that a rehearsal suggests.
   * `formerFile` is the file that it began from, if that has gone.
   */
  article: {
    body: { page: string; run: string }
    reply: {
      run: string
      formerFile?: string
      version: string
      html: string
      /** Whether the file's own page differs, as it does where `--only` or an earlier version chose other steps. */
      isReadOtherwise: boolean
      inputs?: Record<string, string>
      folder: string
    }
  }
  /** How the run's file differs from the text that it follows. `from` is a step that a reload would have to go back to. */
  changes: {
    body: { run: string }
    reply: {
      difference?: string
      version?: string
      added?: Input[]
      refusal?: string
      from?: string
      offers?: Offer[]
      caution?: string
    }
  }
  /** Prepares the checks before the first action, as a run to which the page can connect. */
  check: { body: Form; reply: { run: string } }
  /** Tries them, as `stepgate check` does, for as long as the page waits. `outputs` has what each step's cells printed. */
  checked: { body: { run: string }; reply: CheckResult & { outputs: [key: string, text: string][] } }
  /** Runs the `options-from` of the input `name`. */
  options: { body: Form & { name: string }; reply: { options: string[] } }
  /** Runs the `from` of these secrets, and gives the values to the run's runner. They never reach the page. */
  secrets: { body: { run: string; names: string[] }; reply: { fetched: string[] } }
  /** Proposes an `expect` block for what an attempt printed. */
  proposal: { body: { run: string; attempt: number }; reply: { block: string; evidence: string } }
  recording: { body: { run: string; attempt: number }; reply: { text: string } }
  /** Takes the lock that `run` waits for away from the run `holder`. */
  unlock: { body: { run: string; holder: string; reason: string }; reply: { note?: string } }
  /** The runs in the state folder, or the team's, newest first. `total` counts those that meet the filter, whatever the limit. */
  history: {
    body: { filter?: RunFilter; limit?: number; team?: boolean }
    reply: {
      runs: ListedRun[]
      total: number
      damaged: { id: string; message: string }[]
      rehearses: boolean
      hasTeam: boolean
    }
  }
  report: { body: { run: string; format: ReportFormat; team?: boolean }; reply: { text: string } }
}

export type Route = keyof Api
