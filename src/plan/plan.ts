/**
 * What a runbook's text means. A plan is plain JSON and is stored in each run's journal,
 * so a field may be added here, but none may change its meaning.
 */

/** `line` and `column` count from 1. `file` is the path as it is shown to the user. */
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
  /** The default keeps the author's spelling. For a list, it has one item on each line. */
  default?: string
  description?: string
  options?: string[]
  pattern?: string
  secret: boolean
  /** Whether its name, or what is cut from it, makes it likely to be a secret, although it is not declared one. */
  mayBeSecret?: boolean
  /** Whether it may be a path, and a cell on another host may be sent it. It then cannot start with `~`. */
  isForHost?: boolean
  optional: boolean
  askLater: boolean
  /** A bash command that prints the value, where none is given. */
  from?: string
  /** A bash command that prints the choices. A run's plan has them as `options`. */
  optionsFrom?: string
  /** For a `<placeholder>`, whose name may be any words: the variable that holds its value. */
  variable?: string
  /** For a `$VARIABLE` that plain Markdown reads. It is asked for only where a cell would find it unset. */
  inPage?: InPage
}

/** No step is sure to set it; a sourced file or `eval` may; the page tests it or has a default; a step sets it. */
export type InPage = 'unset' | 'loaded' | 'optional' | 'set'

/** What a cell of plain Markdown does with variables, apart from declared inputs and those that bash sets. */
export interface CellVariables {
  /** Those that it needs at its start. */
  reads: string[]
  /** Those that it reads after a `source` or `eval` of its own. */
  readsLoaded: string[]
  /** Those that it does arithmetic on. */
  numbers: string[]
  sets: string[]
  /** Those that it tests or has a default for. */
  tests: string[]
  /** Whether it runs code that cannot be seen, which may set anything. */
  loads: boolean
}

export interface Preset {
  name: string
  values: Record<string, string>
}

export interface Requirement {
  program: Template
  range: Template
  /** A shell command that prints the version, in place of `--version`. */
  version?: Template
}

export type ExpectMode = 'lines' | 'exact' | 'absent' | 'regex' | 'json' | 'semver' | 'table' | 'number' | 'cel'

export interface Expectation {
  mode: ExpectMode
  body: Template
  stream: 'stdout' | 'stderr' | 'both'
  rows?: Template
  allowEmpty: boolean
  /** The variables that a CEL block reads. Its body is code, and not a template. */
  names?: string[]
  place: SourcePosition
}

export interface Cell {
  kind: 'cell'
  lang: 'sh' | 'zx'
  code: string
  /** Whether it changes nothing. This is true of evidence too. */
  verify: boolean
  /** Whether it only gathers output, and gates nothing. */
  evidence?: boolean
  within?: Template
  every?: Template
  stable?: Template
  timeout?: Template
  exit?: Template
  capture?: string
  allowEmpty: boolean
  keep: boolean
  tty: boolean
  /** The host on which ssh runs the cell. */
  host?: Template
  title?: Template
  /** For a fence with `with=`, whose `code` is the bash that hands the fence's text to the command. */
  with?: { command: string; label: string; text: string }
  expectations: Expectation[]
  /** The file's line number for each line of the code. It is set where the two do not simply follow each other. */
  lines?: number[]
  /** For plain Markdown with placeholders: the code as the page has it. */
  written?: string
  variables?: CellVariables
  /** For plain Markdown: the code that bash is given, which stops at a variable that has no value. */
  guarded?: string
  // Only the cells of plain Markdown have the next six fields.
  allowsUnset?: boolean
  /** The folder in which this one cell runs, relative to the file. */
  cwd?: string
  /** Why the cell must not run as it is written. */
  flaw?: string
  /** Why the cell may not be meant to run. Its step is then doubtful. */
  doubt?: string
  /** This is absent where the doubt is whether the block holds commands at all. */
  doubtIsIn?: 'surroundings' | 'login' | 'login and surroundings'
  /** The host that the cell's prompt, or a login before it, names. The cell runs there only if somebody chooses so. */
  promptHost?: string
  place: SourcePosition
}

export interface Approval {
  /** The path of an OpenSSH `allowed_signers` file, as it is written. */
  signers: string
  /** The text of that file. A published page does not have it. */
  keys: string
  count: number
}

export interface Confirmation {
  kind: 'confirmation'
  /** The prose inside `<Confirm>` or `<Approve>`, as plain text. */
  text: string
  /** This is set for `<Approve>`, which takes signatures in place of the operator's word. */
  approval?: Approval
  place: SourcePosition
}

export interface Case {
  kind: 'case'
  id: string
  title: Template
  when?: Condition
  isOtherwise?: boolean
  /** The Markdown of a case that has no step. */
  prose?: string
  place: SourcePosition
}

/** The one part of a `<Choose>`; see `branches.ts`. */
export interface Decision {
  kind: 'decision'
  /** The variable whose value is the id of the case to take. */
  on?: string
  cases: Case[]
  place: SourcePosition
}

/** The one part of an `<End>`. */
export interface Ending {
  kind: 'ending'
  outcome: string
  isUnresolved?: boolean
  /** The prose inside it, as plain text. */
  text: string
  place: SourcePosition
}

export type Part = Cell | Confirmation | Decision | Ending

export type Condition = (
  | { test: 'true' | 'false'; name: string }
  | { test: 'equals' | 'differs'; name: string; text: Template }
  | { test: 'cel'; expression: string; names: string[] }
  /** The `<Choose>` with the id `choose`, earlier in the same body, has taken this case. */
  | { test: 'case'; choose: string; id: string; title: Template }
) & {
  /** The condition of the case or the tab around this one, which has to hold first. */
  outer?: Condition
}

/** A symptom, a rollback or a guard holds cells that run beside a step. Its `prose` is laid out like a step's. */
interface ContingencyBase {
  parts: Cell[]
  prose: string[]
  place: SourcePosition
}

/** What an unattended run does with a doubtful step. */
export const DOUBTFUL_WAYS = ['skip', 'run', 'refuse'] as const
export type DoubtfulWay = (typeof DOUBTFUL_WAYS)[number]

export type SectionKind = 'rollback' | 'troubleshooting'

export interface Symptom extends ContingencyBase {
  kind: 'trouble'
  /** A slug of the title, unique in the runbook. */
  id: string
  title: Template
  match?: Template
  /** Whether this only stands for a step's evidence cells. No plan has such a one. */
  isEvidence?: boolean
  /** A section of plain Markdown that is only offered has its kind, and for each cell the step that it would be. */
  section?: SectionKind
  steps?: Step[]
  /** The slugs of the headings that such a section stands under. */
  headings?: string[]
}

export interface Rollback extends ContingencyBase {
  kind: 'rollback'
}

export interface Guard extends ContingencyBase {
  kind: 'guard'
  id: string
  title: Template
}

export type Contingency = Symptom | Rollback | Guard

interface NodeBase {
  /** The guards that stand directly above it. They hold from here to the end of its runbook, loop or case. */
  guards?: Guard[]
}

export interface Step extends NodeBase {
  kind: 'step'
  id: string
  title: Template
  when?: Condition
  confirm?: Template
  /** The id of a later step that has to be done once this one has started an action. */
  owes?: string
  /** Once it has started an action, the steps before it are neither reopened nor rolled back without a reason. */
  irreversible?: boolean
  /** Nobody's word gets a run past a failure of this step; see `no-override.ts`. */
  override?: 'never'
  troubles?: Symptom[]
  rollback?: Rollback
  parts: Part[]
  /**
   * Markdown for the terminal, one entry more than `parts`: what stands before each part, then what follows the last.
   * Prose between steps goes to the start of the next step, and prose after the last step to its end.
   */
  prose: string[]
  place: SourcePosition
  /** In plain Markdown, the slugs of the headings that it stands under. */
  headings?: string[]
}

export interface Loop extends NodeBase {
  kind: 'loop'
  /** The parser makes this id, and no step can have the same one. */
  id: string
  item: string
  of: string
  /** The sizes of its batches, whose items take each step together; see `batches.ts`. */
  parallel?: Template
  /** How many failed items it may drop by itself. */
  tolerate?: Template
  /** Variables that come out of the loop, each as a JSON object from item to value. */
  collect?: string[]
  when?: Condition
  allowEmpty: boolean
  body: PlanNode[]
  place: SourcePosition
}

export interface Include extends NodeBase {
  kind: 'include'
  /** The prefix of the ids of the included steps. It ends with a slash. */
  id: string
  title: string
  /** The file, relative to the folder of the runbook that is being run. */
  src: string
  when?: Condition
  /** The included runbook's inputs, which have values only while its steps run. */
  inputs: Input[]
  /** The values that the attributes of `<Include>` give to those inputs. */
  bindings: Record<string, Template>
  /** The included runbook's `env`, which also holds only while its steps run. */
  env?: Record<string, Template>
  troubles?: Symptom[]
  body: PlanNode[]
  place: SourcePosition
}

export type PlanNode = Step | Loop | Include

export interface Plan {
  title: string
  description?: string
  inputs: Input[]
  requires: Requirement[]
  /** Variables for every cell. A template names inputs, and variables of the starting environment. */
  env?: Record<string, Template>
  /** Sets of values for the inputs, by name. */
  presets?: Record<string, Record<string, string>>
  cwd?: string
  lock?: Template
  /** Each step has this too. */
  override?: 'never'
  /** Names of variables that cells set to secrets. */
  secrets?: string[]
  /** Names that look like those of secrets, and are not. */
  notSecret?: string[]
  /** The variables that a secret is copied or cut from. */
  secretSources?: string[]
  /** The symptoms that apply to the whole runbook. */
  troubles?: Symptom[]
  /** Whether the document has no `<Step>`. Its steps are then its fences, and may be skipped. */
  isPlain?: boolean
  /** The code blocks of plain Markdown that are no steps. `why` is a clause, such as "it is labelled yaml". */
  shown?: { line: number; why: string }[]
  body: PlanNode[]
}

export function emptyPlan(title = ''): Plan {
  return { title, inputs: [], requires: [], body: [] }
}

/** Every step, in the order of the text. */
export function stepsOf(body: PlanNode[]): Step[] {
  return body.flatMap((node) => (node.kind === 'step' ? [node] : stepsOf(node.body)))
}

/** The languages of the steps' cells that run on this machine. */
export function languagesOf({ body }: Plan): Set<Cell['lang']> {
  const parts = stepsOf(body).flatMap((step) => step.parts)
  return new Set(parts.flatMap((part) => (part.kind === 'cell' && part.host === undefined ? part.lang : [])))
}

/** Every cell, including those of guards, symptoms, rollbacks and included runbooks. */
export function cellsOf({ body, troubles: symptoms = [] }: Pick<Plan, 'body' | 'troubles'>): Cell[] {
  const inBody = body.flatMap((node) => {
    const holders = node.kind === 'step' ? [node, ...(node.troubles ?? []), node.rollback] : [{ parts: cellsOf(node) }]
    return [...(node.guards ?? []), ...holders].flatMap((holder) => holder?.parts ?? [])
  })
  return [...inBody, ...symptoms.flatMap(({ parts }) => parts)].filter((part) => part.kind === 'cell')
}

/** Every step, loop and include. Each comes before those inside it. */
export function planNodesIn(body: PlanNode[]): PlanNode[] {
  return body.flatMap((node) => (node.kind === 'step' ? [node] : [node, ...planNodesIn(node.body)]))
}

export function guardsIn(body: PlanNode[]): Guard[] {
  return planNodesIn(body).flatMap(({ guards = [] }) => guards)
}

export function includesIn(body: PlanNode[]): Include[] {
  return planNodesIn(body).filter((node) => node.kind === 'include')
}

export function isAction(part: Part): boolean {
  return part.kind === 'cell' && !part.verify
}

export function approvalOf(part: Part | undefined): Approval | undefined {
  return part?.kind === 'confirmation' ? part.approval : undefined
}

/** The file's line for a line of the code, counted from 0. */
export function lineOf({ lines, place }: Cell, index: number): number {
  return lines?.[index] ?? place.line + 1 + index
}

/** The code as a person is shown it, with each placeholder under its own name. */
export function writtenCode({ written, code }: Cell): string {
  return written ?? code
}

export function variableOf({ name, variable }: Input): string {
  return variable ?? name
}

/** Whether the value is asked for without being shown. */
export function isHidden({ secret, mayBeSecret = false }: Input): boolean {
  return secret || mayBeSecret
}

/** `null` is a variable that is not set. Of one that holds a secret, only the masked text is kept. */
export type ShellValue = string | null | { masked: string }
/** What a run remembers of the operator's shell; see `shell.ts`. */
export type Shell = Record<string, ShellValue>

/** The targets that tools keep in files, such as kubectl's current context. Each name says which tool and file. */
export type Contexts = Record<string, string>

/** The new id of each step that a reload has renamed, by its old id. */
export type Renamed = Record<string, string>
