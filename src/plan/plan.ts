/**
 * What a runbook's text means. A plan is plain JSON and is stored in each run's journal,
 * so a field may be added here, but none may change its meaning.
 */

/** One-based. `file` is the path as it is shown to the user. */
export interface SourcePosition {
  file: string
  line: number
  column: number
}

/** Text in which `${NAME}` is replaced when it is used; see `template.ts`. */
export type Template = string

export type InputType = 'string' | 'number' | 'boolean' | 'choice' | 'semver' | 'ip' | 'path' | 'list'

export interface Input {
  name: string
  type: InputType
  /** As it was spelt; a list has one item a line. */
  default?: string
  description?: string
  options?: string[]
  pattern?: string
  secret: boolean
  optional: boolean
  askLater: boolean
  /** For a `<placeholder>`, whose name may be any words: the variable that holds its value. */
  variable?: string
}

export interface Requirement {
  program: Template
  range: Template
  /** A shell command that prints the version, in place of `--version`. */
  version?: Template
}

export type ExpectMode = 'lines' | 'exact' | 'absent' | 'regex' | 'json' | 'semver' | 'table'

export interface Expectation {
  mode: ExpectMode
  body: Template
  stream: 'stdout' | 'stderr' | 'both'
  rows?: Template
  allowEmpty: boolean
  place: SourcePosition
}

export interface Cell {
  kind: 'cell'
  lang: 'sh' | 'zx'
  code: string
  verify: boolean
  within?: Template
  every?: Template
  stable?: Template
  timeout?: Template
  exit?: Template
  capture?: string
  allowEmpty: boolean
  keep: boolean
  tty: boolean
  /** Where ssh is to run it. */
  host?: Template
  title?: Template
  expectations: Expectation[]
  /** The rest is for plain Markdown. The file's line for each line of the code, where sample output was cut. */
  lines?: number[]
  allowsUnset?: boolean
  /** For this cell alone, relative to the file. */
  cwd?: string
  /** Why it must not run as it is written. */
  flaw?: string
  place: SourcePosition
}

export interface Confirmation {
  kind: 'confirmation'
  /** The prose inside `<Confirm>`, as plain text. */
  text: string
  place: SourcePosition
}

export type Part = Cell | Confirmation

export type Condition = (
  { test: 'true' | 'false'; name: string } | { test: 'equals' | 'differs'; name: string; text: Template }
) & {
  /** For a tab inside a tab: what has to hold first. */
  outer?: Condition
}

/** Cells that run only on request. `prose` is laid out as a step's. */
interface Beside {
  parts: Cell[]
  prose: string[]
  place: SourcePosition
}

export interface Trouble extends Beside {
  kind: 'trouble'
  /** A slug of the title, unique in the runbook. */
  id: string
  title: Template
  match?: Template
}

export interface Rollback extends Beside {
  kind: 'rollback'
}

export type Contingency = Trouble | Rollback

export interface Step {
  kind: 'step'
  id: string
  title: Template
  when?: Condition
  confirm?: Template
  /** The id of a later step. */
  owes?: string
  /** Once it has started an action, the steps before it are neither reopened nor rolled back without a reason. */
  irreversible?: boolean
  troubles?: Trouble[]
  rollback?: Rollback
  parts: Part[]
  /**
   * Markdown for the terminal, one entry more than `parts`: what stands before each part, then what follows the last.
   * Prose between steps goes to the start of the next step, and prose after the last step to its end.
   */
  prose: string[]
  place: SourcePosition
}

export interface Loop {
  kind: 'loop'
  /** Made by the parser, and unlike every step's id. */
  id: string
  item: string
  of: string
  /** How many items take each step together. */
  parallel?: Template
  /** Variables that come out of the loop, each as a JSON object from item to value. */
  collect?: string[]
  when?: Condition
  allowEmpty: boolean
  body: PlanNode[]
  place: SourcePosition
}

export interface Include {
  kind: 'include'
  /** With a slash at its end: what the ids of its steps begin with. */
  id: string
  title: string
  /** The file, relative to the folder of the runbook that is being run. */
  src: string
  when?: Condition
  /** Bound on entry, and gone again after it. */
  inputs: Input[]
  /** What the attributes set. */
  bindings: Record<string, Template>
  troubles?: Trouble[]
  body: PlanNode[]
  place: SourcePosition
}

export type PlanNode = Step | Loop | Include

export interface Plan {
  title: string
  description?: string
  inputs: Input[]
  requires: Requirement[]
  cwd?: string
  lock?: Template
  /** Names of variables that cells set to secrets. */
  secrets?: string[]
  /** Those for the whole runbook. */
  troubles?: Trouble[]
  /** Its steps are the fences of a document with no `<Step>`, and may be skipped. */
  isPlain?: boolean
  body: PlanNode[]
}

/** Every step, in the order of the text. */
export function stepsOf(body: PlanNode[]): Step[] {
  return body.flatMap((node) => (node.kind === 'step' ? [node] : stepsOf(node.body)))
}

/** Every cell, those of symptoms, rollbacks and included runbooks too. */
export function cellsOf({ body, troubles = [] }: Pick<Plan, 'body' | 'troubles'>): Cell[] {
  const inBody = body.flatMap((node) => {
    if (node.kind !== 'step') return cellsOf(node)
    return [node, ...(node.troubles ?? []), node.rollback].flatMap((holder) => holder?.parts ?? [])
  })
  return [...inBody, ...troubles.flatMap(({ parts }) => parts)].filter((part) => part.kind === 'cell')
}

/** Every step, loop and include. Each comes before those inside it. */
export function planNodesIn(body: PlanNode[]): PlanNode[] {
  return body.flatMap((node) => (node.kind === 'step' ? [node] : [node, ...planNodesIn(node.body)]))
}

export function includesIn(body: PlanNode[]): Include[] {
  return planNodesIn(body).filter((node) => node.kind === 'include')
}

export function isAction(part: Part): boolean {
  return part.kind === 'cell' && !part.verify
}

/** The file's line for a line of the code, counted from 0. */
export function lineOf({ lines, place }: Cell, index: number): number {
  return lines?.[index] ?? place.line + 1 + index
}

export function variableOf({ name, variable }: Input): string {
  return variable ?? name
}
