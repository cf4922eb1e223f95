// Turns a receipt into the outcome that a cell gives the runner, and has it judged in the same way.
import { endAfterSwitch, SWITCH_BACK } from '../contexts/rules.ts'
import { judge } from '../expect/judge.ts'
import type { Verdict } from '../expect/output/verdict.ts'
import { TOOK_TOO_LONG, TRAITS } from '../expect/traits.ts'
import { namesAlwaysAssigned } from '../plan/assignments.ts'
import { shellDifferences, type ShellDifference } from '../plan/shell.ts'
import { formatDuration } from '../plan/cell-options.ts'
import { commandsToStore } from '../run/judge/commands.ts'
import { breakIn, refusalOn } from '../run/judge/connection-loss.ts'
import {
  describeSyntaxError,
  describeUnfitCapture,
  givenIn,
  judgeOutcome,
  type Judgement,
  type Outcome,
} from '../run/judge/judgement.ts'
import { unrunIn } from '../run/judge/never-ran.ts'
import type { CellResult } from '../run/state/events.ts'
import type { Attempt } from '../run/state/state.ts'
import { noChanges, type OpenChanges, type Variable } from '../run/state/values.ts'
import { isHeldToContexts } from './contexts.ts'
import { importsKey } from './data.ts'
import { neededNames, recordedNames } from './names.ts'
import { inSeconds, optionsOf, ticketOf } from './order.ts'
import type { PasteState } from './progress.ts'
import { readReceipt, type Receipt, type Try } from './receipt.ts'
import { addressesFromRunner, isMasked, shellFor } from './shell.ts'
import { lookupAt, secretsOf, variablesAt } from './values.ts'

/** What was pasted is not this attempt's receipt, and so says nothing of the cell. */
export interface Unproven {
  problem: string
  verdicts: Verdict[]
  isInFile?: boolean
  otherShell?: OtherShell
}

/** What a shell said as it refused a cell, because it is not the one that the run remembers. */
export interface OtherShell extends Pick<Receipt, 'runs' | 'was' | 'is' | 'contexts'> {
  differences: ShellDifference[]
  mayAccept: boolean
}

export interface Proven extends Pick<Receipt, 'runs' | 'environment' | 'was' | 'contexts' | 'links'> {
  result: CellResult
  tookMs: number
  /** This is true if only the output is wrong, which a later try of a polled check may put right. */
  mayYetPass?: boolean
}

export type ReceiptVerdict = Unproven | Proven

/** A shell adds this to the number of the signal that ended a process. */
const SIGNALLED = 128
const UNSOUND = 'The cell has a syntax error or a bad import, so none of it ran.'

/** `beforeJudging` is given the finding that stands if the judging never ends. */
export async function judgePasted(
  run: PasteState,
  attempt: Attempt,
  pasted: string,
  beforeJudging: (overdue: ReceiptVerdict) => void = () => undefined,
): Promise<ReceiptVerdict> {
  const reading = await readReceipt(pasted, ticketOf(run, attempt))
  if ('problem' in reading) {
    const { isBare, ...unproven } = reading
    beforeJudging({ ...unproven, verdicts: [] })
    // Output with no receipt is still compared, to help a reader who decides by hand, unless it may hold a secret.
    const compared = isBare && !secretsOf(run).length && !run.data.setters ? attempt.cell.expectations : []
    const output = { stdout: pasted, stderr: pasted, both: pasted }
    return { ...unproven, verdicts: compared.map((each) => judge(each, output, lookupAt(run, attempt))) }
  }
  const { runs, environment, was, contexts, links, tries } = reading.receipt
  if (!tries.length) return refusalByShell(run, attempt, reading.receipt)
  const facts = { runs, environment, was, contexts, links, tookMs: (tries.at(-1)?.ended ?? 0) * 1000 }
  beforeJudging({ ...facts, result: { outcome: 'failed', message: TOOK_TOO_LONG, verdicts: [], tries: 1 } })
  return { ...facts, ...resultOf(run, attempt, reading.receipt) }
}

function refusalByShell(run: PasteState, attempt: Attempt, { runs, was, is, contexts }: Receipt): Unproven {
  const isForAct = attempt.contingency?.kind === 'rollback' || attempt.values.given !== undefined
  const own = Object.entries({ ...was, ...shellFor(run, attempt) })
  const fixed = addressesFromRunner(run, attempt)
  const lost = own.filter(([name, value]) => (isForAct || name in fixed) && name in is && isMasked(value))
  const differences = shellDifferences(
    { ...was, ...run.state.shell, ...Object.fromEntries(lost), ...contexts.was },
    { ...is, ...contexts.is },
  )
  const isHeld = contexts.is !== undefined && isHeldToContexts(run, attempt)
  const remedy = lost.length
    ? `A secret is not stored, so paste it into a shell that has ${lost.map(([name]) => name).join(' and ')} as it was.`
    : isHeld
      ? `Its action had another context. ${SWITCH_BACK}`
      : 'Paste it into the run’s own shell, or accept this one.'
  return {
    problem: `The cell did not run: this shell may be meant for another target than the run’s. ${remedy}`,
    verdicts: [],
    otherShell: { runs, was, is, contexts, differences, mayAccept: differences.length > 0 && !lost.length && !isHeld },
  }
}

function resultOf(run: PasteState, attempt: Attempt, receipt: Receipt): Pick<Proven, 'result' | 'mayYetPass'> {
  const { withinMs, stableMs } = optionsOf(run, attempt)
  const judged = receipt.tries.map((each) => ({ ...each, ...judgeTry(run, attempt, receipt, each) }))
  const last = judged.at(-1) as (typeof judged)[number]
  const [firstPassing] = judged.slice(judged.findLastIndex(({ failure }) => failure) + 1)
  const stable = withinMs && inSeconds(stableMs)
  // Each time was rounded down, so the gap has to be more than the period.
  const isUnsteady = stable && firstPassing && last.began - firstPassing.ended <= stable
  const message = isUnsteady
    ? `It passed at the end, but did not keep passing for ${formatDuration(stable * 1000)}.`
    : last.failure
  const repeats = receipt.runs > 1 && !attempt.cell.verify ? [`It was run ${receipt.runs} times in the terminal.`] : []
  const notes = [...(last.notes ?? []), ...repeats]
  const commands = commandsToStore(receipt.commands)
  const result = {
    exit: last.exit,
    verdicts: last.verdicts,
    tries: 1,
    commands,
    notes: notes.length ? notes : undefined,
  }
  const [switched] = shellDifferences(receipt.contexts.followed ?? {}, receipt.contexts.switched ?? {})
  if (switched && message === undefined) return { result: { ...result, ...endAfterSwitch(attempt.cell, switched) } }
  if (message === undefined)
    return { result: { ...result, outcome: 'passed', changes: changesToStore(run, attempt, receipt, last) } }
  const discarded = last.discarded && [...new Set([...last.discarded, ...receipt.changes.map(({ name }) => name)])]
  return {
    result: { ...result, outcome: last.isUnknown ? 'unknown' : 'failed', message, discarded, sums: last.sums },
    mayYetPass:
      withinMs !== undefined && (isUnsteady === true || last.verdicts.some((verdict) => verdict.message === message)),
  }
}

function judgeTry(run: PasteState, attempt: Attempt, receipt: Receipt, each: Try): Judgement {
  const { state, progress } = run
  const { cell, values, part, contingency } = attempt
  const { exit, timeoutMs = Infinity, withinMs = Infinity } = optionsOf(run, attempt)
  const environment = { ...progress.environment, ...receipt.environment }
  const known = lookupAt({ ...run, progress: { ...progress, environment } }, attempt)
  const stepRun = attempt.act?.stepRun ?? state.stepRuns.get(attempt.key)
  const now = each.clock ? each.clock * 1000 : Date.now()
  const judgement = judgeOutcome(outcomeOf(attempt, receipt, each), {
    cell,
    exit,
    kept: values.kept,
    lookup:
      ({ variables }) =>
      (name) =>
        variables.has(name) ? variables.get(name)?.value : known(name),
    givenAs: stepRun ? givenIn(state, stepRun, part, contingency) : () => undefined,
    verdictsOn: (output, lookup) =>
      cell.expectations.map((expectation) => {
        // The shell mixes the streams in blocks, which can cut a forbidden word in two.
        const mixed = expectation.mode === 'absent' ? `${output.stdout}\n${output.stderr}` : output.both
        return judge(expectation, { ...output, both: cell.tty ? output.stdout : mixed }, lookup, now)
      }),
    // The shell has done the masking, before it made the receipt.
    masker: { mask: (text) => text, isIn: () => false },
    learn: () => isDoubted(run, attempt, each),
  })
  const { flags } = each
  const seeksAbsence = cell.expectations.some(({ mode }) => TRAITS[mode].seeksAbsence)
  // A shell that the release before set up drops the output of a cell that reports no values, and says so by this flag.
  const isHidden = flags.includes('withheld') ? cell.expectations.length > 0 : flags.includes('masked') && seeksAbsence
  // In CEL, `has(vars.NAME)` would take a value that only the shell has for one that is not set.
  const secret = cell.expectations.flatMap(({ names = [] }) => names).find((name) => secretsOf(run).includes(name))
  const failure = [
    flags.includes('interrupted') && 'An interrupted cell proves nothing, whatever it exits with.',
    flags.includes('late') && `The cell timed out after ${formatDuration(Math.min(timeoutMs, withinMs))}.`,
    flags.includes('binary') && describeUnfitCapture(cell.capture ?? ''),
    isHidden && 'Output was hidden to keep a secret, so this page cannot judge it.',
    secret && `The check reads ${secret}, which is a secret, so this page cannot judge it.`,
  ].find(Boolean)
  const verdicts = isHidden || secret ? judgement.verdicts.map(withoutTicks) : judgement.verdicts
  return failure ? { ...judgement, verdicts, failure } : judgement
}

/** What is true of masked output, or without a secret's value, says nothing about the real thing. */
function withoutTicks(verdict: Verdict): Verdict {
  return verdict.checklist ? { ...verdict, checklist: { ...verdict.checklist, held: [] } } : verdict
}

/** Whether the shell may have missed a secret that the cell had, in which case nothing that it printed is stored. */
function isDoubted(run: PasteState, { cell }: Attempt, { flags, status }: Try): boolean {
  const setter = run.data.setters?.[importsKey(cell)]
  if (flags.includes('vanished')) return setter !== undefined || secretsOf(run).length > 0
  return setter === 'doubted' || (setter !== undefined && status !== 0)
}

function outcomeOf({ host }: Attempt, { changes, cwd, complaint }: Receipt, { status, flags, output }: Try): Outcome {
  const variables: OpenChanges['variables'] = new Map()
  for (const { name, value, flags } of changes) {
    if (flags.includes('unset')) variables.set(name, null)
    else if (flags.includes('given')) variables.set(name, { value, exported: flags.includes('exported') })
  }
  const kind = host === undefined ? undefined : breakIn(flags)
  const unsound = flags.includes('unsound') ? UNSOUND : undefined
  return {
    status,
    output,
    signal: status > SIGNALLED && flags.includes('vanished') ? 'a signal' : undefined,
    changes: flags.includes('vanished') ? undefined : { ...noChanges(), variables, cwd },
    notStarted:
      complaint === undefined ? ((host && refusalOn(host, flags)) ?? unsound) : describeSyntaxError(complaint),
    unrun: unrunIn(flags),
    broken: kind && host ? { kind, host, said: 'The terminal shows why.' } : undefined,
  }
}

/** A value is stored only if the page has asked for it, and it holds no secret. The shell keeps the others. */
function changesToStore(
  run: PasteState,
  attempt: Attempt,
  receipt: Receipt,
  last: Try & Judgement,
): CellResult['changes'] {
  const { cell, id } = attempt
  const { changes, flags } = last
  const variables: Record<string, Variable | null> = {}
  const mayBeStored = (name: string): boolean =>
    !isDoubted(run, attempt, last) || neededNames(run.data.plan).includes(name)
  for (const { name, flags } of receipt.changes) {
    const known = flags.includes('masked') || !mayBeStored(name) ? undefined : changes.variables.get(name)
    variables[name] = known === undefined ? { withheld: id, exported: flags.includes('exported') } : known
  }
  // The shell reports only what differs, but a value that the cell has set must not follow an accepted shell.
  const shell = { ...receipt.was, ...shellFor(run, attempt) }
  for (const name of namesAlwaysAssigned(cell)) {
    const value = shell[name]
    if (typeof value === 'string' && !(name in variables) && !variablesAt(run.state, attempt).has(name))
      variables[name] = { value, exported: true }
  }
  if (cell.capture !== undefined) {
    // A capture may hold a secret in a form that the shell did not mask, so with secrets it is stored only if needed.
    const isWanted =
      !secretsOf(run).length || [...neededNames(run.data.plan), ...recordedNames(run.data, cell)].includes(cell.capture)
    const known =
      isWanted && mayBeStored(cell.capture) && !flags.includes('masked')
        ? changes.variables.get(cell.capture)
        : undefined
    variables[cell.capture] = known ?? { withheld: id, exported: true }
  }
  return { variables, cwd: changes.cwd, snapshots: [ticketOf(run, attempt)] }
}
