// Which variables the page has to learn from the reader's shell. No other value leaves that shell.
import { mayAssign } from '../plan/assignments.ts'
import { namesExpandedIn, namesInCell, namesInCode, namesUsedBy, soundsSecret } from '../plan/names.ts'
import { type Cell, cellsOf, guardsIn, includesIn, type Plan, type PlanNode, variableOf } from '../plan/plan.ts'
import { namesIn } from '../plan/template.ts'
import { declaredSecrets } from '../secrets/names.ts'
import { importsKey, type PasteData } from './data.ts'

/** The variables that hold a secret, whatever their values are. */
export function secretNames(plan: PasteData['plan']): string[] {
  return [...declaredSecrets(plan), ...(plan.typedSecrets ?? [])]
}

export function helpersOf({ imports }: PasteData, cell: Cell): string[] {
  return cell.lang === 'zx' ? (imports[importsKey(cell)] ?? []) : []
}

export function codeWithHelpers(data: PasteData, cell: Cell): string {
  return [cell.code, ...helpersOf(data, cell).map((name) => data.helpers[name])].join('\n')
}

/** The variables that a cell may read, in its helpers too. A placeholder's variable is a word of the code. */
export function namesMentionedBy(data: PasteData, cell: Cell): Set<string> {
  return new Set([...namesInCell(cell), ...namesInCode(codeWithHelpers(data, cell))])
}

/** The variables without which the page cannot choose the next step, or judge a cell. */
export function neededNames(plan: Plan): string[] {
  const inBody = (body: PlanNode[]): string[] =>
    body.flatMap((node) => {
      const ofLoop = node.kind === 'loop' ? [node.item, ...(node.collect ?? [])] : []
      if (node.kind !== 'step') return [...namesUsedBy(node), ...ofLoop, ...inBody(node.body)]
      return [...namesUsedBy({ ...node, parts: node.parts.filter(({ kind }) => kind !== 'cell') })]
    })
  const inCells = cellsOf(plan).flatMap((cell) => [
    ...namesInCell({ ...cell, code: '' }),
    ...(cell.keep && cell.capture ? [cell.capture] : []),
  ])
  const inTitles = [plan, ...includesIn(plan.body)].flatMap(({ troubles: symptoms = [] }) =>
    symptoms.flatMap(({ title }) => namesIn(title)),
  )
  const secrets = secretNames(plan)
  const inGuards = guardsIn(plan.body).flatMap(({ title }) => namesIn(title))
  const names = new Set([...inBody(plan.body), ...inCells, ...inTitles, ...inGuards, ...namesIn(plan.lock ?? '')])
  return [...names].filter((name) => !secrets.includes(name))
}

/** The variables that this cell may set and that the report should show: inputs, and what another cell expands. */
export function recordedNames(data: PasteData, cell: Cell): string[] {
  const { plan } = data
  const others = cellsOf(plan).filter(({ code }) => code !== cell.code)
  const wanted = new Set([
    ...plan.inputs.map(variableOf),
    ...Object.keys(plan.env ?? {}),
    ...others.flatMap(({ code }) => namesExpandedIn(code)),
  ])
  const secrets = secretNames(plan)
  return namesAtRisk(data, cell, [...wanted]).filter(
    (name) => wanted.has(name) && !secrets.includes(name) && !soundsSecret(name),
  )
}

/** The variables that a cell may change: its capture, and any of `names` that its code does more than read. */
export function namesAtRisk(data: PasteData, cell: Cell, names: string[]): string[] {
  const code = cell.host === undefined ? codeWithHelpers(data, cell) : ''
  return [
    ...new Set([...names.filter((name) => mayAssign(cell.lang, code, name)), ...(cell.capture ? [cell.capture] : [])]),
  ]
}
