// Reads a runbook into the form that the rules work on.
import type { Root, Nodes } from 'mdast'
import { parse } from 'unbash'
import { folderOf, joinPath } from '../../plan/paths.ts'
import {
  type Cell,
  type Contingency,
  type Plan,
  type PlanNode,
  type SourcePosition,
  type Step,
  lineOf,
} from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import type { ParsedRunbook, ReadFile } from '../../runbook/parse.ts'
import { childrenOf, isElement } from '../../runbook/syntax/tree.ts'
import { callsIn, type Call } from '../../bash/calls.ts'
import { memoise } from './memoise.ts'
import { walk, type Visit } from '../../bash/tree.ts'
import { commandsInZx, relativeImports } from './zx.ts'

/** A syntax error in a cell. `line` and `column` count from 0, in the cell's code. */
export interface CodeError {
  message: string
  line: number
  column: number
}

/** All that lint asks of the machine. Paths are as the user sees them. */
export interface LintMachine {
  read: ReadFile
  exists: (path: string) => boolean
  /** Parses TypeScript, and runs none of it. */
  errorsInZx: (code: string) => CodeError[]
  /** An editor gives a reader that remembers the parts of a text that have not changed. */
  readMdx?: (text: string) => Root
}

/** A cell, with what has been read from its code. */
export interface Code {
  cell: Cell
  /** The step, guard, symptom or rollback that it is a part of. */
  owner: Step | Contingency
  /** The nodes of a shell cell's syntax tree, root first. A zx cell has none. */
  visits: Visit[]
  calls: Call[]
}

export interface LintedFile {
  file: string
  lines: string[]
  plan: Plan
  host: LintMachine
  /** `nodes`, `steps` and `codes` leave out included runbooks, since each file is linted by itself. */
  nodes: Nodes[]
  steps: Step[]
  codes: Code[]
  /** The linted runbooks that include this one. */
  includers: LintedFile[]
}

export function readLintedFile(file: string, text: string, runbook: ParsedRunbook, host: LintMachine): LintedFile {
  const { plan, tree } = runbook
  const nodes = ownNodes(tree)
  const steps = ownPlanNodes(plan.body).filter((node) => node.kind === 'step')
  const codes = ownersOfCells(ownPlanNodes(plan.body), plan).flatMap(codesOf)
  return { file, lines: text.split('\n'), plan, host, nodes, steps, codes, includers: [] }
}

function ownNodes(node: Nodes): Nodes[] {
  return isElement(node) && node.name === 'Include' ? [node] : [node, ...childrenOf(node).flatMap(ownNodes)]
}

function ownPlanNodes(body: PlanNode[]): PlanNode[] {
  return body.flatMap((node) => (node.kind === 'loop' ? [node, ...ownPlanNodes(node.body)] : [node]))
}

export function contingenciesOf({ troubles: symptoms = [], rollback }: Step): Contingency[] {
  return rollback ? [...symptoms, rollback] : symptoms
}

/** The guards and steps, each step followed by its symptoms and its rollback, and then the symptoms of the whole runbook. */
export function ownersOfCells(nodes: PlanNode[], { troubles: symptoms = [] }: Plan): (Step | Contingency)[] {
  return [
    ...nodes.flatMap((node) => [
      ...(node.guards ?? []),
      ...(node.kind === 'step' ? [node, ...contingenciesOf(node)] : []),
    ]),
    ...symptoms,
  ]
}

const readShell = memoise((code) => {
  const visits = walk(parse(code))
  return { visits, calls: callsIn(visits) }
})
const readZx = memoise((code) => ({
  visits: [],
  calls: callsIn(commandsInZx(code).flatMap((text) => walk(parse(text)))),
}))

export function codesOf(owner: Step | Contingency): Code[] {
  return owner.parts.flatMap((cell) => {
    // A cell that may be no shell at all gets one warning, which is that it is doubtful.
    if (cell.kind !== 'cell' || (cell.doubt && !cell.doubtIsIn)) return []
    return { cell, owner, ...(cell.lang === 'sh' ? readShell : readZx)(cell.code) }
  })
}

/** The place in the file of a line and a column of the cell's code, which count from 0. */
export function positionInCell({ file, lines }: LintedFile, cell: Cell, index: number, column: number): SourcePosition {
  const codeLines = cell.code.split('\n')
  const last = Math.min(index, codeLines.length - 1)
  const line = lineOf(cell, last)
  const [written = '', code = ''] = [lines[line - 1], codeLines[last]]
  // Indentation, a quote's marker or a prompt may stand before the code, and a placeholder is rewritten.
  const found = written.endsWith(code) ? written.length - code.length : written.indexOf(code.slice(0, column + 1))
  return { file, line, column: (found < 0 ? Math.max(0, written.search(/\S/)) : found + column) + 1 }
}

export function positionAt(linted: LintedFile, cell: Cell, offset: number): SourcePosition {
  const before = cell.code.slice(0, offset).split('\n')
  return positionInCell(linted, cell, before.length - 1, before.at(-1)?.length ?? 0)
}

export function positionOf({ file }: LintedFile, { position }: Nodes): SourcePosition {
  return { file, line: position?.start.line ?? 1, column: position?.start.column ?? 1 }
}

export function textIfReadable(host: Pick<LintMachine, 'read'>, file: string): string | undefined {
  try {
    return host.read(file)
  } catch (error) {
    if (error instanceof ValueError) return undefined
    throw error
  }
}

/** The text of each file that the cell imports, however indirectly, or names under STEPGATE_RUNBOOK_DIR. */
export function helpersOf({ code, lang, place }: Cell, host: Pick<LintMachine, 'read'>): string[] {
  const named = [...code.matchAll(/STEPGATE_RUNBOOK_DIR\}?"?\/([\w./-]+)/g)].map(([, path = '']) => path)
  const imported = lang === 'zx' ? relativeImports(code).map(({ path }) => path) : []
  const files = new Set([...named, ...imported].map((path) => joinPath(folderOf(place.file), path)))
  const texts: string[] = []
  for (const file of files) {
    const text = textIfReadable(host, file) ?? ''
    texts.push(text)
    for (const { path } of relativeImports(text)) files.add(joinPath(folderOf(file), path))
  }
  return texts
}
