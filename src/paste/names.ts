import { namesInCell, namesUsedBy } from '../runbook/names.ts'
import type { Cell, Plan, PlanNode } from '../runbook/plan.ts'
import { namesIn } from '../runbook/template.ts'
import { cellsOf, includesIn, type PasteData, placeOf, secretNames } from './data.ts'

export function helpersOf({ imports }: PasteData, cell: Cell): string[] {
  return cell.lang === 'zx' ? (imports[placeOf(cell)] ?? []) : []
}

/** The variables that a cell may read, in its helpers too. A placeholder's variable is a word of the code. */
export function namesReadBy(data: PasteData, cell: Cell): Set<string> {
  const words = helpersOf(data, cell).flatMap((name) => data.helpers[name]?.match(/\b[A-Za-z_]\w*/g) ?? [])
  return new Set([...namesInCell(cell), ...words])
}

/** The variables whose values the page itself needs. No other leaves the reader's shell. */
export function watchedNames(plan: Plan): string[] {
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
  const inTitles = [plan, ...includesIn(plan.body)].flatMap(({ troubles = [] }) =>
    troubles.flatMap(({ title }) => namesIn(title)),
  )
  const secrets = secretNames(plan)
  return [...new Set([...inBody(plan.body), ...inCells, ...inTitles, ...namesIn(plan.lock ?? '')])].filter(
    (name) => !secrets.includes(name),
  )
}

/** Without a receipt the page cannot know these any more: any that the code names other than to read it. */
export function namesAtRisk(data: PasteData, cell: Cell): string[] {
  const code = [
    cell.host === undefined ? cell.code : '',
    ...helpersOf(data, cell).map((name) => data.helpers[name]),
  ].join('\n')
  const mayBeSet = (name: string): boolean => {
    const inShell = `(^|[^\\w$\{])${name}\\b|\\{${name}:?=`
    const inScript = `\\b${name}\\b['"\\]]*\\s*(:|[+?|&]*=(?!=))|delete .*\\b${name}\\b`
    return new RegExp(cell.lang === 'sh' ? inShell : inScript).test(code)
  }
  return [...new Set([...watchedNames(data.plan).filter(mayBeSet), ...(cell.capture ? [cell.capture] : [])])]
}
