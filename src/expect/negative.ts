// A negative check expects something to be absent. A command that never ran satisfies it too, so it needs more care.
import type { Cell, Expectation } from '../plan/plan.ts'
import { isBlank } from './output/text.ts'

/** Bash's statuses for a command that is not executable, and for one that is not found. */
const NEVER_RAN = [126, 127]
/** What bash says where such a status is lost on the way, as in `$(kubetcl get pods | grep Failed)`. */
const COMPLAINT =
  /^\S+: (?:eval: )?(?:line \d+: )?(?:.{1,200}: (?:command not found|unbound variable)$|syntax error.{0,200})/m

export function isNegative({ mode, body }: Expectation): boolean {
  return mode === 'absent' || (mode === 'exact' && isBlank(body))
}

export function hasOnlyNegativeChecks({ expectations, capture, allowEmpty }: Cell): boolean {
  const mayPassUnrun = (expectation: Expectation): boolean => isNegative(expectation) || expectation.mode === 'cel'
  return expectations.length > 0 && expectations.every(mayPassUnrun) && (capture === undefined || allowEmpty)
}

export function mayNotHaveRun(status: number, hasUnrunCommand: boolean, errors: string): boolean {
  return status !== 0 && (hasUnrunCommand || NEVER_RAN.includes(status) || COMPLAINT.test(errors))
}

/** Says why the cell fails in spite of `exit=any`, if it does. `errors` is what the cell wrote to stderr. */
export function neverRanFailure(
  cell: Cell,
  status: number,
  hasUnrunCommand: boolean,
  errors: string,
): string | undefined {
  if (!hasOnlyNegativeChecks(cell) || !mayNotHaveRun(status, hasUnrunCommand, errors)) return undefined
  const [complaint] = COMPLAINT.exec(errors) ?? []
  const reason = 'A command never ran, so finding nothing in the output proves nothing. exit=any does not cover that.'
  return complaint ? `${reason} Bash said: ${complaint}` : reason
}
