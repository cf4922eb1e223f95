// What `import … from 'stepgate/api'` gives. It imports only files that a strict program can check without ours.
import type { Plan } from '../../src/plan/plan.ts'
import type { ChoiceSummary, RunRecord, RunSummary } from '../../src/report/json.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import type { Diagnostic } from '../../src/runbook/source/diagnostic.ts'

export type { Diagnostic, Plan, RunEvent, RunRecord, RunSummary }

/** A bad file, input or id. Nothing has run, and the message is for a person. */
export class Refusal extends Error {}

/** Reads a runbook with its includes, and runs nothing. @throws Refusal if the file cannot be read. */
export function parse(file: string): { plan: Plan; diagnostics: Diagnostic[] }

export interface LintResult {
  files: string[]
  errors: number
  warnings: number
  /** Whether shellcheck was used. */
  shellcheck: boolean
  diagnostics: Diagnostic[]
}

/** Takes runbooks, or folders of them. shellcheck is used where it is installed, unless it is switched off. */
export function lint(paths: string[], options?: { shellcheck?: boolean }): LintResult

export interface CreateOptions {
  inputs?: Record<string, string>
  /** As `--preset`. `inputs` win over it. */
  preset?: string
  cwd?: string
  /** As `--doubtful` and `--only`, for plain Markdown. */
  doubtful?: 'skip' | 'run' | 'refuse'
  only?: string[]
  /** As `--rehearse`, `--fault` and `--unconfined`. */
  rehearse?: { fault?: string; unconfined?: boolean }
}

export interface GoOnOptions {
  /** As `--confirm-all`. Without it, the run stops at the first confirmation. */
  confirmAll?: boolean
  /** Stops the running cell, and starts nothing more. */
  signal?: AbortSignal
}

export interface RunOptions extends CreateOptions, GoOnOptions {}

/** What a cell has printed, with its secrets masked. */
export interface OutputEvent {
  type: 'output'
  attempt: number
  text: string
}

export interface Run {
  id: string
  /** The journal from its first event, with the output in between. It ends when `result` settles. */
  events: AsyncIterable<RunEvent | OutputEvent>
  /** Where the run came to rest. A step that fails does not make this reject. */
  result: Promise<RunSummary>
}

/** Runs a runbook in this process, as `stepgate run --yes` does. @throws Refusal */
export function run(file: string, options?: RunOptions): Promise<Run>

/** Take a request from a choice. Only `{ type: 'note', text }` is none's. */
export interface Request {
  type: string
  [field: string]: unknown
}

export interface Choice extends ChoiceSummary {
  /** This is absent where only a command or a person can take the choice. */
  request?: Request
  /** The field of the request that the program has to fill in. */
  needs?: 'reason' | 'pastIrreversible' | 'text' | 'signatures' | 'inputs' | 'key'
}

export interface OpenRun {
  id: string
  /** The journal from its first event, with the output from now on in between. It ends with `close`. */
  events: AsyncIterable<RunEvent | OutputEvent>
  state(): RunSummary
  /** What may be done next, in order. In a batch, `key` names the item that is meant. */
  choices(key?: string): Choice[]
  /** Resolves once the run has come to rest. A step that fails does not make this reject. @throws Refusal */
  request(request: Request): Promise<RunSummary>
  /** Goes on as `stepgate resume --yes` does, until a step fails or needs a person. @throws Refusal */
  goOn(options?: GoOnOptions): Promise<RunSummary>
  /** Stops what this process runs, and lets the run go. It can be opened again. */
  close(): Promise<void>
}

/** Makes a new run and opens it. Nothing starts. @throws Refusal */
export function create(file: string, options?: CreateOptions): Promise<OpenRun>

/** Opens a stored run. Nothing starts. `inputs` are as `resume --inputs`, and may give its secrets again. @throws Refusal */
export function open(id: string, options?: { inputs?: Record<string, string> }): Promise<OpenRun>

/** Everything that is known of a stored run, as in its JSON report. @throws Refusal */
export function readRun(id: string): RunRecord

/** Lists the stored runs, newest first. */
export function listRuns(): { runs: RunSummary[]; damaged: { id: string; message: string }[] }
