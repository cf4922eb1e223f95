// Writes one cell of plain Markdown as the blocks of a step.
import { infoOf, propose } from '../expect/propose.ts'
import { chainOf } from '../plan/condition.ts'
import type { Cell, Condition } from '../plan/plan.ts'
import { fill } from '../plan/template.ts'
import { describeCaution } from '../report/plain.ts'
import { fence } from '../runbook/fences/write.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { comment, proseOf } from './prose.ts'

export function whenOf(when: Condition | undefined): string | undefined {
  const tabs = chainOf(when).flatMap((each) => ('text' in each ? each : []))
  const [only, more] = tabs
  if (!only || (!more && /^[\p{L}\p{N}][\p{L}\p{N} .,()/+-]*$/u.test(only.text)))
    return only && `${only.name} == ${only.text}`
  return `cel: ${tabs.map(({ name, text }) => `vars.${name} == ${JSON.stringify(fill(text, () => ''))}`).join(' && ')}`
}

function optionsOf(cell: Cell): string[] {
  const { verify, within, every, stable, timeout, exit, capture, keep, tty, host, title } = cell
  const all = {
    verify,
    evidence: cell.evidence,
    within,
    every,
    stable,
    timeout,
    exit,
    capture,
    'allow-empty': cell.allowEmpty,
    keep,
    tty,
    host,
    title,
    with: cell.with?.command,
  }
  return Object.entries(all).flatMap(([name, value]) => {
    if (typeof value !== 'string') return value ? name : []
    return /^[^\s"']+$/.test(value)
      ? `${name}=${value}`
      : value.includes('"')
        ? `${name}='${value}'`
        : `${name}="${value}"`
  })
}

export function cellFence(cell: Cell, names: Map<string, string>): string {
  const { lang, cwd, host } = cell
  const code =
    cell.with?.text ?? cell.code.replace(/(?<=\$\{)SG_\w+(?=\})/g, (variable) => names.get(variable) ?? variable)
  const folder = cwd && `${cwd.startsWith('/') || host ? '' : '"$STEPGATE_RUNBOOK_DIR"/'}${quoteIfNeeded(cwd)}`
  if (cell.with && folder) return cellFence({ ...cell, with: undefined }, names)
  const text = folder ? `pushd ${folder} >/dev/null\n${code}\npopd >/dev/null` : code
  return fence([cell.with ? cell.with.label || 'text' : lang, ...optionsOf(cell)].join(' '), text)
}

export function sentence(text: string): string {
  return proseOf([{ type: 'paragraph', children: [{ type: 'text', value: text }] }])
}

/** What the plain file asked a person before a cell, the runbook has to ask too, until its author has decided. */
export function cautionOf(cell: Cell): string {
  const caution = describeCaution(cell)
  const remedy = cell.promptHost
    ? `Add host=${cell.promptHost} to the fence if it is to run there.`
    : 'Remove the step if it is not to run.'
  return (
    caution &&
    `${comment(`To decide: ${caution} ${remedy} Then remove the confirmation.`)}\n\n<Confirm>The commands below are meant to run, on this machine.</Confirm>`
  )
}

/** Sample output may be out of date, so the check that it suggests is only a comment. */
export function proposedCheck(sample: string): string {
  const proposal = propose(sample, {})
  return proposal
    ? comment(
        `A check from the sample. To use it, put these lines in an "${infoOf(proposal)}" fence under the cell:\n\n${proposal.body}\n`,
      )
    : ''
}
