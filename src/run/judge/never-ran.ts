// A command that never ran finds nothing and counts nothing, which many checks take for good news.
import { cleanOutput } from '../../expect/output/text.ts'
import type { Output } from '../../expect/output/verdict.ts'
import { TRAITS } from '../../expect/traits.ts'
import type { Cell } from '../../plan/plan.ts'
import { hasPipeline, pipedErrorIn } from './piped-errors.ts'

/** A shell's statuses for a command that could not be run. */
export const NEVER_RAN: Record<number, string> = { 126: 'not executable', 127: 'command not found' }

/** What bash and dash say where such a status is lost on the way, as in `(kubetcl get pods | grep -c Failed)`. */
const COMPLAINTS = [
  /^\S+: (?:eval: )?(?:line \d+: )?(?:.{1,200}: (?:command not found|unbound variable)$|syntax error.{0,200})/m,
  /^(?:\S+: (?:line )?\d+|cell): [^:\n]{1,200}: (?:not found|No such file or directory|Permission denied|Is a directory)$/m,
  /^\S+: .{1,200}: (?:cannot execute(?:: | binary file)|bad interpreter\b).{0,200}/m,
  /^(?:\/usr\/bin\/)?env: .{1,200}: No such file or directory$/m,
]
/** What the cell's own bash says of a command that `set -e` does not stop at, such as a test that it could not make. */
const PASSED_OVER =
  /^(?:cell|environment|main): (?:eval: )?(?:line \d+: )?(?:(\S+): command not found|(?:\[|test): .*(?:expected|too many arguments)|.*\(error token is .*)$/gm
/** Where a cell may go on after such a command: a condition, a negation, arithmetic or a substitution. */
const MAY_PASS_OVER = /\$\(|\(\(|<\(|`|\|\||&&|(?:^|[\s;(])(?:if|while|until|!)\s/
/** Such a shell has no `pipefail` unless it is told to. */
const OTHER_SHELL = /(?:^|[\s/])(?:(?:ba|da|z|k|s)?sh|su)\s/
/** A host's profile may complain at every login, which says nothing about the cell's own commands. */
const FROM_PROFILE = /^\S*\/(?:\.|bash\.)?(?:bashrc|bash_profile|profile)\b.*/gm

export interface Unrun {
  /** The statuses of those commands in the last pipeline that could not be run. */
  statuses: number[]
  /** Whether a zx cell ended at a mistake in its own script. */
  hasMistake: boolean
  /** Whether a command of the last pipeline failed, and its status was lost because a later one failed too. */
  hasHiddenFailure: boolean
}

/** Reads the words that a cell's shell has told. */
export function unrunIn(words: string[]): Unrun {
  const statuses = Object.keys(NEVER_RAN).filter((status) => words.includes(`unrun${status}`))
  return {
    statuses: statuses.map(Number),
    hasMistake: words.includes('unrun'),
    hasHiddenFailure: words.includes('pipefail'),
  }
}

export function isJudged({ verify, expectations, capture }: Cell): boolean {
  return Boolean(verify) || expectations.length > 0 || capture !== undefined
}

/** Whether the cell may end with an exit code that passes, after a command that never ran. */
export function mayHideComplaint(cell: Cell): boolean {
  return (cell.exit ?? '0') !== '0' || mayPassOver(cell)
}

function mayPassOver(cell: Cell): boolean {
  const hasOtherShell = cell.with !== undefined || OTHER_SHELL.test(cell.code)
  return (cell.lang === 'sh' && MAY_PASS_OVER.test(cell.code)) || (hasOtherShell && hasPipeline(cell))
}

function isMerged(cell: Cell): boolean {
  return Boolean(cell.tty) || isReadForComplaints(cell)
}

function errorsIn(cell: Cell, output: Output): string {
  return (isMerged(cell) ? cleanOutput(output.stdout) : output.stderr).replace(FROM_PROFILE, '')
}

/** Whether a check rests on its exit code alone and that may hide such a command, so that its terminal has to be read. */
export function isReadForComplaints(cell: Cell): boolean {
  return Boolean(cell.verify) && !cell.expectations.length && cell.capture === undefined && mayHideComplaint(cell)
}

/** A program that stands right before `||` is one that the author allows to be missing. */
function hasFallback(code: string, program: string): boolean {
  return code
    .replaceAll('\\\n', ' ')
    .split(program)
    .some((after, at) => at > 0 && /^[^|;\n]*\|\|/.test(after))
}

/** Returns an empty text for a mistake in a zx script, and undefined where nothing points to a command that never ran. */
export function complaintOf(cell: Cell, status: number, output: Output, unrun?: Unrun): string | undefined {
  const errors = errorsIn(cell, output)
  const [passedOver] =
    [...errors.matchAll(PASSED_OVER)].find(([, program]) => !program || !hasFallback(cell.code, program)) ?? []
  if (status === 0) return passedOver
  const complaint = COMPLAINTS.map((form) => form.exec(errors)?.[0]).find(Boolean) ?? passedOver
  return complaint ?? (unrun?.hasMistake ? '' : undefined)
}

/** A block that spells out what stderr has to say may be about a command that never ran. */
export function expectsComplaint({ expectations }: Cell): boolean {
  return expectations.some(({ mode, stream }) => stream !== 'stdout' && TRAITS[mode].needsItsWords)
}

/** Says why a cell fails although `exit=` allows its status, if it does. */
export function neverRanFailure(
  cell: Cell,
  exit: number[] | 'any',
  statuses: number[],
  complaint: string | undefined,
): string | undefined {
  const isNamed = (status: number): boolean => exit !== 'any' && exit.includes(status)
  const said = complaint ? ` The shell said: ${complaint}` : ''
  const unnamed = statuses.find((status) => status in NEVER_RAN && !isNamed(status))
  if (unnamed !== undefined)
    return `A command in the cell's last pipeline never ran (${unnamed}, ${NEVER_RAN[unnamed]}). If that is meant, name ${unnamed} in exit=.${said}`
  const isMeant = [126, 127].some(isNamed) || expectsComplaint(cell)
  if (complaint === undefined || !isJudged(cell) || isMeant) return undefined
  return `A command never ran, so the cell proves nothing. If that is meant, name 127 in exit=.${said}`
}

const IF_MEANT = 'If that is meant, write it as "{ COMMAND || true; }".'

/** An action that ends with 0 has only looked something up in that pipeline, and may well find that it is not there. */
export function hiddenFailure(cell: Cell, status: number, unrun?: Unrun): string | undefined {
  if (!unrun?.hasHiddenFailure || (status === 0 && !isJudged(cell))) return undefined
  return `A command before the end of the cell's last pipeline failed, so what follows it had nothing to go on. ${IF_MEANT}`
}

/** Says why a judged cell fails, if a command in a pipeline whose statuses bash has lost has printed an error. */
export function pipedFailure(cell: Cell, output: Output, isWithheld: boolean): string | undefined {
  if (!isJudged(cell) || expectsComplaint(cell)) return undefined
  const mayLoseStatus = mayPassOver(cell) || (mayHideComplaint(cell) && /\([^()]*\|/.test(cell.code))
  if (!mayLoseStatus) return undefined
  const error = pipedErrorIn(errorsIn(cell, output), cell, isMerged(cell))
  const said = isWithheld ? '' : ` It said: ${error}`
  return (
    error &&
    `A command before the end of a pipeline failed, so what follows it had nothing to go on. ${IF_MEANT}${said}`
  )
}
