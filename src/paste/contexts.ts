// Holds each pasted cell to the contexts of its run. Only the reader's shell can read them; see `target-script.ts`.
import { isWatched, refusalOfUnclear, reliedOn, reliedOnToUndo, SWITCH_BACK, type NamedUse } from '../contexts/rules.ts'
import { cellsOf, isAction, type Cell, type Contexts } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'
import { refusalToPay } from '../run/actions/debts.ts'
import { refusalOfDoubt } from '../run/actions/doubt.ts'
import type { Act, Attempt } from '../run/state/state.ts'
import { outerBatchPassOf } from '../run/state/tree.ts'
import { quoteIfNeeded as quote } from '../shell/quote.ts'
import { checksum } from '../plan/checksum.ts'
import { importsKey } from './data.ts'
import type { Planned } from './order.ts'
import type { PasteState } from './progress.ts'
import { IF_OUTDATED, isUndoing } from './shell.ts'

/** The page knows a context only by how the cell names it. The shell finds which of these are one file. */
function usesBy({ data }: PasteState, cell: Cell): NamedUse[] {
  const uses = cell.host === undefined ? (data.contextUses?.[importsKey(cell)] ?? []) : []
  return uses.map((use) => ({
    ...use,
    name: [`${use.tool}'s context`, ...use.folders, use.file, use.unless].filter(Boolean).join(' in '),
  }))
}

/** The act that this cell undoes or pays for. */
export function actBehind({ state }: PasteState, { key, contingency, act }: Planned): Act | undefined {
  if (!contingency) return state.stepRuns.get(key)?.scope.debt?.act
  return contingency.kind === 'rollback' ? act : undefined
}

/** No reason lets a cell undo an action under another context than the action had. */
export function isHeldToContexts(run: PasteState, attempt: Planned): boolean {
  return isUndoing(run, attempt) || actBehind(run, attempt) !== undefined
}

function linesOf(list: 'known' | 'acted', contexts: Contexts = {}): string[] {
  return Object.entries(contexts).map(([name, value]) => `context ${list} ${quote(name)} ${quote(value)}`)
}

const hasReceipt = ({ result }: Attempt): boolean => result?.exit !== undefined

/** Only the run's folder knows what a cell with no receipt has switched. Later switches and acceptances lie over that. */
function linesSinceUnproven(run: PasteState): string[] {
  const { state, progress } = run
  const lines: string[] = []
  for (const event of progress.events) {
    if (event.type === 'shell-taken' && event.by && lines.length) lines.push(...linesOf('known', event.contexts))
    if (event.type !== 'cell-ended') continue
    const attempt = state.attempts[event.attempt - 1]
    if (
      !attempt ||
      !(attempt.contingency ?? state.stepRuns.get(attempt.key)?.parts[attempt.part]?.attempt === attempt.id)
    )
      continue
    if (!hasReceipt(attempt) && usesBy(run, attempt.cell).some(({ kind }) => kind !== 'follow'))
      lines.push(`contexts_of known left-${attempt.id}`)
    if (lines.length) lines.push(...linesOf('known', event.contexts))
  }
  return lines
}

export function actionsOfAct({ state }: PasteState, act: Act): Attempt[] {
  const isOfAct = ({ id, key, cell, contingency }: Attempt): boolean =>
    id >= act.id && key === act.stepRun.key && !contingency && !cell.verify
  const next = state.acts.find(({ id, stepRun }) => id > act.id && stepRun.key === act.stepRun.key)
  return state.attempts.slice(0, next && next.id - 1).filter(isOfAct)
}

function linesOfAct(run: PasteState, act: Act): string[] {
  const unproven = actionsOfAct(run, act).filter((each) => !hasReceipt(each))
  const files = (name: string): string[] => unproven.map(({ id }) => `contexts_of acted ${name}-${id}`)
  return [...files('left'), ...linesOf('acted', act.contexts), ...files('followed')]
}

/** As a runner does when it starts, a text's first cell notes the contexts that later ones rely on. */
function laterUses(run: PasteState): NamedUse[] {
  const last = run.progress.events.findLast((event) => event.type === 'reloaded' || 'followed' in event)
  return last && 'followed' in last ? [] : cellsOf(run.data.plan).flatMap((cell) => reliedOn(usesBy(run, cell)))
}

/** The items of a batch take turns cell by cell, so the shell lets only one of them choose a context. */
function batchOf({ state }: PasteState, { key, contingency }: Planned): string {
  const stepRun = contingency ? undefined : state.stepRuns.get(key)
  const scope = stepRun && outerBatchPassOf(stepRun)
  if (!scope?.group) return ''
  const batch = checksum(`${scope.group.key} ${scope.round}`)
  return ` sg_batch=${batch} sg_item=${checksum(scope.suffix)}`
}

/** @throws ValueError where it is not known which context or value the cell's action had. */
export function contextLinesFor(run: PasteState, attempt: Planned): string[] {
  const { state } = run
  const { id, cell } = attempt
  const [uses, act] = [usesBy(run, cell), actBehind(run, attempt)]
  const relied = act ? reliedOnToUndo(uses) : reliedOn(uses)
  const actions = act?.stepRun.step.parts.filter((each): each is Cell => isAction(each)) ?? []
  const ofActions = actions.flatMap((each, at) =>
    usesBy(run, each).map((use) => ({ ...use, command: use.command * actions.length + at })),
  )
  const undoing = (attempt.contingency ?? state.stepRuns.get(attempt.key)?.step)?.parts ?? []
  const cells = undoing.filter((part) => part.kind === 'cell')
  const unclear = act && (refusalOfDoubt(state, act, cells) ?? refusalOfUnclear(act.stepRun.key, relied, ofActions))
  const stepRun = attempt.contingency || cell.verify ? undefined : state.stepRuns.get(attempt.key)
  const refusal = unclear ?? (stepRun && refusalToPay(state, stepRun))
  if (refusal) throw new ValueError(refusal)
  const rolesOf = (use: NamedUse): string =>
    [
      relied.includes(use) && 'relies',
      use.kind === 'follow' ? 'follows' : 'switches',
      use.kind === 'follow' && isWatched(use, cell) && 'watches',
      use.kind === 'select' && 'selects',
    ]
      .filter(Boolean)
      .join()
  const lineOf = (roles: string, { tool, file, folders, unless = '' }: NamedUse): string =>
    `uses ${[roles, tool, file, unless, ...folders].map(quote).join(' ')}`
  const lines = [...uses.map((use) => lineOf(rolesOf(use), use)), ...laterUses(run).map((use) => lineOf('later', use))]
  if (!lines.length) return []
  const remedy = isHeldToContexts(run, attempt)
    ? SWITCH_BACK
    : 'Put that back, or give the page this output to accept it.'
  return [
    `sg_attempt=${id}${batchOf(run, attempt)}`,
    ...linesOf('known', state.contexts),
    ...linesSinceUnproven(run),
    ...(act ? linesOfAct(run, act) : []),
    ...new Set(lines),
    `same_contexts ${quote(remedy)} ${IF_OUTDATED}`,
  ]
}
