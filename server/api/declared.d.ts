// What `import … from 'stepgate/api'` gives. It imports only files that a strict program can check without ours.
import type { Plan } from '../../src/plan/plan.ts'
import type { RunRecord, RunSummary } from '../../src/report/json.ts'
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

export interface RunOptions {
  inputs?: Record<string, string>
  /** As `--preset`. `inputs` win over it. */
  preset?: string
  cwd?: string
  /** As `--confirm-all`. Without it, the run stops at the first confirmation. */
  confirmAll?: boolean
  /** As `--doubtful` and `--only`, for plain Markdown. */
  doubtful?: 'skip' | 'run' | 'refuse'
  only?: string[]
  /** As `--rehearse`, `--fault` and `--unconfined`. */
  rehearse?: { fault?: string; unconfined?: boolean }
  /** Stops the running cell, and starts nothing more. */
  signal?: AbortSignal
}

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

/** Everything that is known of a stored run, as in its JSON report. @throws Refusal */
export function readRun(id: string): RunRecord

/** Lists the stored runs, newest first. */
export function listRuns(): { runs: RunSummary[]; damaged: { id: string; message: string }[] }
