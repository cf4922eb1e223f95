// The JSON messages that a runner and its clients send each other.
import * as z from 'zod'
import type { Verdict } from '../../expect/output/verdict.ts'
import type { ShellDifference } from '../../plan/shell.ts'
import type { RunEvent } from '../state/events.ts'
import { SIGNALS, type Watch } from './watch.ts'

const key = z.string().max(10_000)
const attempt = z.int().positive()
/** How many events the client had seen, so that a click on an outdated page is refused. */
const seen = z.int().nonnegative()
const inputs = z.record(z.string(), z.string())
/** `step` pauses once this step is settled, and `batch` before the next batch. `on` goes on until a step fails or needs a person. */
const pace = z.enum(['step', 'batch', 'on'])
/** Rolls back only this item, which has failed or been dropped, and does not end the run. */
const items = z
  .array(z.strictObject({ name: z.string(), of: z.string(), value: z.string() }))
  .min(1)
  .optional()

/** Confirmations given ahead, by flag. `step` is a step's id or a step run's key; `text` is for `confirm=`. */
const answers = z.strictObject({
  all: z.boolean(),
  given: z.array(z.strictObject({ step: z.string(), text: z.string().optional() })),
  /** The cases that `--choose` names, and the reason for taking one that the values do not give. */
  cases: z.array(z.strictObject({ step: z.string(), id: z.string() })).optional(),
  reason: z.string().optional(),
  /** How many attempts the run had made when the flags were given. */
  attempts: z.int().nonnegative().optional(),
})
/** The operator's reason for going back, or rolling back, past an irreversible step. */
const pastIrreversible = z.string().optional()
/** Confirms whatever values the checks give next; see `Changed`. */
const anyValue = z.boolean().optional()
/** Whether a flag made the choice, and not a person. */
const byFlag = z.boolean().optional()
const go = { key, pace, seen, answers: answers.optional(), noWait: z.boolean().optional() }
/** With `batch`, the request applies to every item of the step's batch that has failed. */
const wayOn = { ...go, batch: z.boolean().optional() }

export const request = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('run'), ...go }),
  /** An answer lets its step go on to its end, and no further. */
  z.strictObject({ type: z.literal('attest'), key, part: z.int().nonnegative(), anyValue, seen }),
  z.strictObject({ type: z.literal('type'), key, text: z.string(), anyValue, seen }),
  /** Gives signatures of the step's request. If one of them is refused, none is taken. */
  z.strictObject({ type: z.literal('approve'), signatures: z.array(z.string()).min(1).max(100), ...go }),
  /** Adds a note to the record, at any time. */
  z.strictObject({ type: z.literal('note'), text: z.string() }),
  /** Gives values, and starts nothing. */
  z.strictObject({ type: z.literal('inputs'), inputs }),
  z.strictObject({ type: z.literal('rerun'), ...wayOn }),
  z.strictObject({ type: z.literal('recheck'), ...wayOn }),
  z.strictObject({ type: z.literal('override'), reason: z.string(), ...wayOn }),
  /** Sets aside the item of the innermost loop, or of the loop whose variable is `loop`. Starts nothing. */
  z.strictObject({
    type: z.literal('drop'),
    key,
    reason: z.string(),
    loop: z.string().optional(),
    batch: z.boolean().optional(),
    seen,
  }),
  /** Skips a step of plain Markdown, and starts nothing. */
  z.strictObject({ type: z.literal('skip'), key, byFlag, seen }),
  /** Runs a step that is doubtful, or whose prompt names a host. */
  z.strictObject({ type: z.literal('choose'), key, onHost: z.boolean(), byFlag, seen }),
  /** Takes a case of a `<Choose>`, and starts nothing. Where values would decide, it needs a reason. */
  z.strictObject({ type: z.literal('case'), key, id: z.string(), reason: z.string().optional(), byFlag, seen }),
  /** Reopens the step and starts nothing. */
  z.strictObject({ type: z.literal('from'), key, inputs: inputs.optional(), pastIrreversible, seen }),
  /** The runner reads the file anew, and takes it if it is the `version` that the client has seen. Starts nothing. */
  z.strictObject({
    type: z.literal('reload'),
    version: z.string(),
    from: z.strictObject({ key, pastIrreversible }).optional(),
    /** Why the text may change what undoes an act. */
    reason: z.string().optional(),
    inputs: inputs.optional(),
    seen,
  }),
  /** Accepts a shell that differs from the run's, and starts nothing. Without `values`, it is the runner's own. */
  z.strictObject({
    type: z.literal('accept-shell'),
    reason: z.string(),
    values: z.record(z.string(), z.string().nullable()).optional(),
    isForRollback: z.boolean().optional(),
    inputs: inputs.optional(),
  }),
  /** Puts one folder in the place of a working folder that has gone. Starts nothing. */
  z.strictObject({ type: z.literal('replace-folder'), from: z.string(), to: z.string() }),
  /** Stops every cell and starts nothing more or, with `attempt`, stops that cell alone. */
  z.strictObject({ type: z.literal('stop'), attempt: attempt.optional() }),
  /** `started` is the process's start time as it was listed, so that a reused process id is refused. */
  z.strictObject({
    type: z.literal('signal'),
    attempt,
    pid: z.int().min(2),
    started: z.string(),
    signal: z.enum(SIGNALS),
  }),
  /** Runs one cell of a symptom, with the values of this step. Without `part`, it collects all of a step's evidence again. */
  z.strictObject({
    type: z.literal('symptom'),
    key,
    symptom: z.string(),
    part: z.int().nonnegative().optional(),
    onHost: z.boolean().optional(),
    seen,
  }),
  /** Runs a step's rollback, after which the run can only be aborted. `act` defaults to the newest one not undone. */
  z.strictObject({ type: z.literal('rollback'), key, act: attempt.optional(), items, pastIrreversible, seen }),
  /** Runs the open rollbacks, newest first, until one does not pass. Without a reason, it stops at a point of no return. */
  z.strictObject({ type: z.literal('roll-back-all'), items, pastIrreversible, seen }),
  /** Decides about a lost or unreachable lock. It starts nothing, but a run that waits for its lock may then go on. */
  z.strictObject({ type: z.literal('lock'), way: z.enum(['waive', 'retake']), reason: z.string() }),
  /** The runner replies once it has found out whether the run still holds its lock. */
  z.strictObject({ type: z.literal('check-lock') }),
  /** Freezes the run, and replies once it is pushed. `team` is the repository, if it is not the run's own. */
  z.strictObject({
    type: z.literal('hand-off'),
    to: z.string().max(200).optional(),
    note: z.string().optional(),
    team: z.string().optional(),
  }),
  z.strictObject({ type: z.literal('abort'), reason: z.string().optional(), seen }),
])

export const clientMessage = z.discriminatedUnion('type', [
  /** The runner answers with a `reply` that has the same id. */
  z.strictObject({ type: z.literal('request'), id: z.int(), request }),
  z.strictObject({ type: z.literal('keys'), attempt, data: z.string() }),
  /** Asks for output that is held back or withheld, for this client alone. Without `attempt`, for all from now on. */
  z.strictObject({ type: z.literal('reveal'), attempt: attempt.optional() }),
  z.strictObject({ type: z.literal('resize'), cols: z.int().min(2).max(1000), rows: z.int().min(1).max(1000) }),
  /** Bytes of output that the client has drawn. A client that falls behind is skipped ahead. */
  z.strictObject({ type: z.literal('ack'), bytes: z.int().nonnegative() }),
])

/** What the inputs' commands have made of a request's change: the values that differ, and the new choices. */
export interface Remade {
  inputs?: Record<string, string>
  options?: Record<string, string[]>
}

/** Only the runner adds `remade`. */
export type Request = z.infer<typeof request> & { remade?: Remade }
export type StepRequest = Extract<Request, { key: string }>
export type Answers = z.infer<typeof answers>
export type Pace = z.infer<typeof pace>
export type ClientMessage = z.infer<typeof clientMessage>

/** A polled check between its start and its end. Times are in milliseconds since 1970. */
export interface Polling {
  attempt: number
  tries: number
  deadline: number
  /** While a check with `stable` is passing, the time at which it will have passed for long enough. */
  stableAt?: number
  last?: { ok: boolean; message?: string; verdicts: Verdict[] }
}

/** Why the runner has come to rest before the end of what it was asked for, where the journal does not say. */
export interface Rest {
  /** Whether it was told to stop. */
  held?: boolean
  /** Why the next rollback could not start. */
  obstacle?: string
}

/** Terminal output is not among these messages. It travels in binary frames; see `frames.ts`. */
export type RunnerMessage =
  /** First comes the whole journal, then the output so far of the cells that are running, then each new event. */
  | { type: 'events'; events: RunEvent[] }
  /** Says whether the runner is taking steps. If not, it waits for a request. */
  | ({ type: 'busy'; busy: boolean } & Rest)
  /** The runner cannot go on, and is about to leave. */
  | { type: 'fatal'; message: string }
  | { type: 'polling'; polling: Polling }
  | { type: 'watch'; watch: Watch }
  /** An ended attempt's withheld output, if this runner still has it. With `wasShown`, the client has had it live. */
  | { type: 'revealed'; attempt: number; text?: string; wasShown?: boolean }
  /** How the runner's own shell, and the contexts that the current step follows, differ from the run's. No cell starts then. */
  | { type: 'shell'; differences: ShellDifference[] }
  /** Secret inputs that this runner has not been given. No cell runs without them. */
  | { type: 'lost-inputs'; names: string[] }
  | { type: 'reply'; id: number; refusal?: string }
