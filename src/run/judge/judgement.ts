// Decides whether one process of a cell has passed. Whenever that cannot be known, the cell has not passed.
import { checksum } from '../../plan/checksum.ts'
import { clip } from '../../expect/output/shown.ts'
import { capturedText, cleanOutput } from '../../expect/output/text.ts'
import type { Output, Verdict } from '../../expect/output/verdict.ts'
import { hasLostBytes } from '../../plan/bytes.ts'
import { MAX_EXPORTED_BYTES, MAX_JUDGED_MEGABYTES } from '../../plan/limits.ts'
import { variableOf, type Cell, type Contingency, type Input } from '../../plan/plan.ts'
import { describeChange, inputTarget, itemTarget, refusalOfChange, type Target } from '../../plan/targets.ts'
import type { Lookup } from '../../plan/template.ts'
import type { Masker } from '../../secrets/masker.ts'
import { IF_NO_SECRET } from '../../secrets/names.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { scopesAround } from '../state/tree.ts'
import { noChanges, textIn, type OpenChanges } from '../state/values.ts'
import { judgeBreak, type Break } from './connection-loss.ts'
import { complaintOf, hiddenFailure, NEVER_RAN, neverRanFailure, pipedFailure, type Unrun } from './never-ran.ts'

const MAX_QUOTED_CHARACTERS = 2000
/** A note has to fit on one line. */
const MAX_NOTED_CHARACTERS = 200

/** How a cell's process ended, beyond its status. */
export interface Ending {
  /** This is absent if the cell ended before it could report its changes. */
  changes?: OpenChanges
  /** Why none of its code ran. */
  notStarted?: string
  /** What could not be run at the cell's end, whatever status the cell ended with. */
  unrun?: Unrun
  /** What a zx cell's commands printed that its script never read. */
  unread?: string
  /** The error that a zx cell threw. */
  error?: string
  /** How the connection failed, for a cell on another host whose end was not seen. */
  broken?: Break
}

export interface Outcome extends Ending {
  status: number
  /** The name of the signal that this status stands for, if any. */
  signal?: string
  /** This is absent if the cell printed more than can be judged. */
  output?: Output
}

export interface Judgement {
  /** This is absent if the cell passed. */
  failure?: string
  /** Whether the cell is an action on another host whose end nobody saw. */
  isUnknown?: boolean
  exit?: number
  verdicts: Verdict[]
  changes: OpenChanges
  /** The names in `changes`, if the cell is an action that has failed, and has reported them. */
  discarded?: string[]
  /** A checksum of each of their values that is no secret. */
  sums?: Record<string, string>
  notes?: string[]
  /** The output, if it is not withheld and any other `expect` blocks could be judged on it alone. */
  decidingOutput?: Output
}

export interface Criteria {
  cell: Cell
  exit: number[] | 'any'
  /** The values that the cell began with, under these changes. */
  lookup(changes: OpenChanges): Lookup
  /** The names of baselines, which the cell may not change. */
  kept: ReadonlySet<string>
  givenAs: GivenAs
  masker: Pick<Masker, 'mask' | 'isIn'>
  verdictsOn(output: Output, lookup: Lookup): Verdict[]
  /** Tells the masker of the secrets among these changes. Returns whether the output may hold one that is still unknown. */
  learn(changes: OpenChanges, outcome: Outcome): boolean
}

export function judgeOutcome(outcome: Outcome, criteria: Criteria): Judgement {
  const { cell, masker } = criteria
  const { status, output, notStarted } = outcome
  const changes = outcome.changes ?? noChanges()
  if (notStarted) return { failure: masker.mask(notStarted), verdicts: [], changes }
  if (outcome.broken) {
    const { failure, isUnknown } = judgeBreak(outcome.broken, cell, criteria.exit)
    return { failure: failure && masker.mask(failure), isUnknown, verdicts: [], changes }
  }
  if (!output) {
    const failure = `The cell printed more than ${MAX_JUDGED_MEGABYTES} MB, which is too much to judge.`
    return { failure, exit: status, verdicts: [], changes }
  }
  const captureFailure = cell.capture === undefined ? undefined : capture(cell, cell.capture, output, changes)
  const isWithheld = criteria.learn(changes, outcome)
  const verdicts = criteria
    .verdictsOn(output, criteria.lookup(changes))
    .map((verdict) => (isWithheld ? withheld(verdict) : verdict))
  const complaint = complaintOf(cell, status, output, outcome.unrun)
  const runFailure = exitFailure(outcome, criteria, isWithheld, complaint) ?? captureFailure
  const refusedChange = changeFailure(changes, criteria)
  const failure = runFailure ?? verdicts.find(({ ok }) => !ok)?.message ?? refusedChange
  const isInDoubt = isWithheld || complaint !== undefined
  const decidingOutput = isInDoubt || (runFailure ?? refusedChange) !== undefined ? undefined : output
  const notes = failure ? [] : notesOn(outcome, changes, criteria)
  const lost =
    failure && !cell.verify && outcome.changes && discardedOf(changes, cell, (text) => isWithheld || masker.isIn(text))
  return { failure: failure && masker.mask(failure), exit: status, verdicts, changes, ...lost, notes, decidingOutput }
}

function discardedOf(
  { variables, cwd }: OpenChanges,
  cell: Cell,
  isSecret: (text: string) => boolean,
): Pick<Judgement, 'discarded' | 'sums'> {
  // What a failed cell has printed is no value that it acted on.
  const texts = [...variables].map(
    ([name, variable]) => [name, name === cell.capture ? undefined : variable?.value] as const,
  )
  if (cwd !== undefined) texts.push(['PWD', cwd])
  const sums = texts.flatMap(([name, text]) =>
    text === undefined || isSecret(text) ? [] : [[name, checksum(text)] as const],
  )
  return { discarded: texts.map(([name]) => name), sums: sums.length ? Object.fromEntries(sums) : undefined }
}

/** The verdict with none of the output in it. */
function withheld({ mode, ok, expected, checklist }: Verdict): Verdict {
  const message = ok ? '' : 'The output is not as expected.'
  return { mode, ok, message, expected, checklist, seen: [{ text: '(withheld, since it may hold a secret)' }] }
}

function exitFailure(
  { status, signal, changes, error, output, unrun }: Outcome,
  { cell, exit, masker }: Criteria,
  isWithheld: boolean,
  complaint: string | undefined,
): string | undefined {
  if (exit !== 'any' && !exit.includes(status)) {
    if (error && !isWithheld) return masker.mask(error).slice(0, MAX_QUOTED_CHARACTERS)
    const meaning = NEVER_RAN[status] ?? signal
    const errors = cleanOutput(masker.mask(output?.stderr ?? '').slice(-MAX_QUOTED_CHARACTERS))
    const said = !isWithheld && errors.trim().split('\n').at(-1)
    return `Expected exit code ${exit.join(' or ')}, but saw ${status}${meaning ? ` (${meaning})` : ''}.${said ? ` Its last error line: ${said}` : ''}`
  }
  const shown = complaint && (isWithheld ? '' : complaint)
  const unproved =
    neverRanFailure(cell, exit, [status, ...(unrun?.statuses ?? [])], shown) ??
    hiddenFailure(cell, status, unrun) ??
    (output && pipedFailure(cell, output, isWithheld))
  if (unproved && !cell.evidence) return unproved
  return !changes && signal && exit === 'any' ? `The cell was ended by ${signal}.` : undefined
}

function notesOn(outcome: Outcome, changes: OpenChanges, { cell, givenAs, lookup, masker }: Criteria): string[] {
  const shown = (value: string | undefined): string | undefined =>
    value && clip(masker.mask(value), MAX_NOTED_CHARACTERS)
  const notes = [...changes.variables].flatMap(([name, variable]) => {
    const [before, after] = [lookup(noChanges())(name), variable?.value]
    return before !== after && givenAs(name)
      ? [`The cell changed ${describeChange(name, shown(before), shown(after))}.`]
      : []
  })
  const hasPassedOn = outcome.changes !== undefined || cell.host !== undefined
  return hasPassedOn
    ? notes
    : [...notes, 'The cell left its shell early, as exec does, so it passes on no variable or folder.']
}

function capture(cell: Cell, name: string, { stdout }: Output, changes: OpenChanges): string | undefined {
  const value = capturedText(cell.tty ? cleanOutput(stdout) : stdout)
  if (value.includes('\0')) return `${name} cannot hold this output, which has a NUL byte. Write it to a file instead.`
  changes.variables.set(name, { value, exported: true })
  if (hasLostBytes(value)) return describeUnfitCapture(name)
  return value.trim() || cell.allowEmpty ? undefined : `Expected output to keep as ${name}, but saw none.`
}

export function describeUnfitCapture(name: string): string {
  return `${name} cannot hold this output, which is not UTF-8 text. Write it to a file instead.`
}

function changeFailure(changes: OpenChanges, criteria: Criteria): string | undefined {
  const before = criteria.lookup(noChanges())
  if (criteria.masker.isIn(changes.cwd ?? ''))
    return `The cell ended in a folder whose name holds a secret, and that would be stored. ${IF_NO_SECRET}`
  for (const [name, variable] of changes.variables) {
    if (criteria.kept.has(name) && variable?.value !== before(name))
      return `The cell changed ${name}, which is a kept baseline.`
    const target = criteria.givenAs(name)
    const refusal = typeof target === 'object' && refusalOfChange(target, before(name), variable?.value)
    if (refusal) return clip(criteria.masker.mask(refusal), MAX_QUOTED_CHARACTERS)
    if (variable?.exported && new TextEncoder().encode(variable.value).length > MAX_EXPORTED_BYTES) {
      return `${name} is over ${MAX_EXPORTED_BYTES / 1000} kB, too large to export. Write it to a file in $STEPGATE_RUN_DIR.`
    }
  }
  return undefined
}

/** `complaint` is what `bash -n` said of a script named "cell". */
export function describeSyntaxError(complaint: string): string {
  const reason = complaint.replace(/^cell: (-c: )?/gm, '') || 'bash does not say where.'
  return `The cell has a syntax error, so none of it ran: ${reason}`
}

/** Says whether a variable that the operator or a loop gave is a target, or an input that a cell may change. */
type GivenAs = (name: string) => Target | 'input' | undefined

export function givenIn(state: RunState, stepRun: StepRun, part: number, contingency?: Contingency): GivenAs {
  // No other cell sees what the last cell of a symptom or a rollback changes, so that cell may change anything.
  return (name) => (contingency && part === contingency.parts.length - 1 ? undefined : givenAs(state, stepRun, name))
}

function givenAs(state: RunState, stepRun: StepRun, name: string): Target | 'input' | undefined {
  const { plan } = state.created
  const ofInput = (input: Input, given: string | undefined): Target | 'input' =>
    inputTarget(plan, input, given) ?? 'input'
  const found = scopesAround(stepRun).flatMap(({ group, item, locals }) => {
    const { node, passes = [] } = group ?? {}
    if (node?.kind === 'include') {
      return node.inputs.filter((input) => input.name === name).map((input) => ofInput(input, textIn(locals?.[name])))
    }
    if (node?.item !== name || item === undefined) return []
    const items = passes.flatMap((pass) => pass.item ?? [])
    return [itemTarget(name, item, items)]
  })
  const input = plan.inputs.find((each) => variableOf(each) === name)
  const all = [...(input ? [ofInput(input, state.inputs.get(input.name) ?? undefined)] : []), ...found]
  // An included runbook's input that takes the name of a target around it stands for the same thing.
  return all.findLast((each) => each !== 'input') ?? all[0]
}
