/** Decides whether pasted output proves a cell. Every way of not knowing is a failure. */
import { cleanOutput } from '../expect/clean.ts'
import { judge } from '../expect/judge.ts'
import { neverRanFailure } from '../expect/negative.ts'
import { capturedText } from '../expect/text.ts'
import type { Verdict } from '../expect/verdict.ts'
import { breakIn, judgeBreak, refusalOn } from '../remote/reach.ts'
import { formatDuration } from '../runbook/cell-options.ts'
import { type Plan, variableOf } from '../runbook/plan.ts'
import { refusalOfChange } from '../runbook/targets.ts'
import type { Lookup } from '../runbook/template.ts'
import { lookupIn } from './context.ts'
import { secretNames } from './data.ts'
import { inSeconds, type Order } from './order.ts'
import { readReceipt, type Receipt, type Try } from './receipt.ts'

export interface Assessment {
  /** `unread` says nothing of the cell: what was pasted is not its receipt. */
  outcome: 'passed' | 'failed' | 'unread'
  message?: string
  verdicts: Verdict[]
  learned: Record<string, string | null>
  inherited?: string[]
  attempt?: number
  tookMs?: number
}

/** @param failedAt The latest attempt at this order that is known to have failed. */
export function assess(plan: Plan, order: Order, pasted: string, failedAt = 0): Assessment {
  const { cell, context, options } = order
  const hasSecrets = secretNames(plan).length > 0
  const reading = readReceipt(pasted, order.id)
  if ('problem' in reading) {
    // Output on its own is compared, to help a reader who decides by hand. No secret has been taken out of it.
    const output = { stdout: pasted, stderr: pasted, both: pasted }
    const compared = reading.isBare && !hasSecrets ? cell.expectations : []
    const verdicts = compared.map((expectation) => judge(expectation, output, lookupIn(context)))
    return { outcome: 'unread', message: reading.problem, verdicts, learned: {} }
  }

  const { tries, attempt, inherited } = reading.receipt
  if (attempt < failedAt) {
    const message = 'This is from before the attempt that failed. Run the cell again.'
    return { outcome: 'unread', message, verdicts: [], learned: {} }
  }
  const learned = learnedFrom(plan, order, reading.receipt)
  const lookup = lookupIn({ ...context, learned: { ...context.learned, ...learned } })
  const judged = tries.map((each) => ({ ...each, ...judgeTry(order, each, lookup) }))
  const streak = judged.slice(judged.findLastIndex(({ failure }) => failure) + 1)
  const { verdicts = [], failure, began = 0, ended = 0 } = judged.at(-1) ?? {}
  const stable = options.withinMs && inSeconds(options.stableMs)
  // Each time was rounded down, so the gap has to be more than the period.
  const isUnsteady = stable && !(began - (streak[0]?.ended ?? began) > stable)
  const changed = context.kept.find((name) => Object.hasOwn(learned, name))
  const message =
    failure ??
    (isUnsteady ? `It passed at the end, but did not keep passing for ${formatDuration(stable * 1000)}.` : undefined) ??
    (changed && `The cell changed ${changed}, which is a kept baseline.`) ??
    changedTarget(order, learned)
  return {
    outcome: message ? 'failed' : 'passed',
    message,
    verdicts,
    learned,
    inherited,
    attempt,
    tookMs: ended * 1000,
  }
}

function changedTarget({ context, isBeside }: Order, learned: Assessment['learned']): string | undefined {
  const known = lookupIn(context)
  const changed = isBeside ? [] : context.targets.filter(({ name }) => Object.hasOwn(learned, name))
  return changed
    .map((target) => refusalOfChange(target, known(target.name), learned[target.name] ?? undefined))
    .find(Boolean)
}

/** What stands in for an assessment that never ends. */
export function assessOverdue({ id }: Order, pasted: string): Assessment {
  const reading = readReceipt(pasted, id)
  if ('problem' in reading) return { outcome: 'unread', message: reading.problem, verdicts: [], learned: {} }
  const message = 'The pattern took too long, so it proves nothing. Look for a repeat inside a repeat.'
  return { outcome: 'failed', message, verdicts: [], learned: {}, attempt: reading.receipt.attempt }
}

function learnedFrom(plan: Plan, { cell, context }: Order, { values, tries }: Receipt): Assessment['learned'] {
  const known = lookupIn(context)
  const unasked = plan.inputs.map(variableOf).filter((name) => !Object.hasOwn(context.values, name))
  const changes = Object.entries(values)
    .filter(([name, value]) => value !== known(name) && !unasked.includes(name))
    .map(([name, value]) => [name, value ?? null] as const)
  const last = tries.at(-1)
  if (cell.capture !== undefined && last) {
    // A secret may be in it in a form that the shell did not know, so it is stored only if the page needs it.
    const isStored = !secretNames(plan).length || typeof values[cell.capture] === 'string'
    changes.push([cell.capture, isStored ? capturedText(last.stdout) : null])
  }
  return Object.fromEntries(changes)
}

function judgeTry(order: Order, attempt: Try, lookup: Lookup): { failure?: string; verdicts: Verdict[] } {
  const { cell } = order
  const { stdout, stderr, unread, flags } = attempt
  const verdicts = cell.expectations.map((expectation) => {
    // The streams are mixed in blocks, which can cut a forbidden word in two.
    const both = cell.tty ? stdout : expectation.mode === 'absent' ? `${stdout}\n${stderr}` : attempt.both
    return judge(expectation, { stdout, stderr, both, unread }, lookup)
  })
  const looksForAbsence = cell.expectations.some(({ mode }) => mode === 'absent' || mode === 'regex')
  const isHidden = flags.includes('withheld') ? verdicts.length > 0 : flags.includes('masked') && looksForAbsence
  const isEmpty = cell.capture !== undefined && !cell.allowEmpty && cleanOutput(stdout).trim() === ''
  const failure =
    endingFailure(order, attempt) ??
    (isHidden ? 'Output was hidden to keep a secret, so this page cannot judge it.' : undefined) ??
    (isEmpty ? `Expected output to keep as ${cell.capture}, but saw none.` : undefined) ??
    verdicts.find(({ ok }) => !ok)?.message
  return { failure, verdicts }
}

/** A shell adds this to the number of the signal that ended a process. */
const SIGNALLED = 128

function endingFailure({ cell, options }: Order, { status, flags, stderr }: Try): string | undefined {
  const { host, exit, timeoutMs = Infinity, withinMs = Infinity } = options
  if (flags.includes('interrupted')) return 'The cell was interrupted, so it proves nothing, whatever it exits with.'
  if (flags.includes('late')) return `The cell ran past its limit of ${formatDuration(Math.min(timeoutMs, withinMs))}.`
  if (host !== undefined) {
    const kind = breakIn(flags)
    if (kind) return judgeBreak({ kind, host, said: 'The terminal shows why.' }, cell, exit).failure
    const refusal = refusalOn(host, flags)
    if (refusal) return refusal
  }
  if (flags.includes('unsound')) return 'The cell has a syntax error or a bad import, so none of it ran.'
  if (exit !== 'any' && !exit.includes(status)) {
    return `Expected exit code ${exit.join(' or ')}, but saw ${status}. The terminal shows what the cell said.`
  }
  if (exit !== 'any') return undefined
  if (flags.includes('vanished') && status > SIGNALLED) return 'The cell was ended by a signal.'
  return neverRanFailure(cell, status, flags.includes('unrun'), stderr)
}
