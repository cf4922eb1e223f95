import { chainOf, namesInCondition } from './condition.ts'
import {
  type Cell,
  type Condition,
  type Expectation,
  type Input,
  type Part,
  type Plan,
  type PlanNode,
  type Template,
  variableOf,
} from './plan.ts'
import { namesIn } from './template.ts'

function inTemplates(templates: (Template | undefined)[]): string[] {
  return templates.flatMap((template) => namesIn(template ?? ''))
}

function inCondition(condition: Condition | undefined): string[] {
  return chainOf(condition).flatMap(namesInCondition)
}

/** Where bash may do arithmetic, so that `-n` is minus a variable: `((…))`, `${…}`, `$[…]`, an index, and `let`. */
const ARITHMETIC =
  /\(\((?:[^]*\)\)|[^]*)|\$\{(?:[^{}]|\{[^{}]*\})*|[\w$]\[.*|\b(?:let|(?:declare|local|typeset) -\w*i)\b.*/
const ARITHMETIC_OR_OPTION = new RegExp(`(${ARITHMETIC.source})|(?<=\\s)--?[A-Za-z][\\w-]*`, 'g')

/** Code can read a variable in too many ways to list, so each of its words counts, except for an option such as `-p`. */
export function namesInCode(code: string): string[] {
  return code.replace(ARITHMETIC_OR_OPTION, '$1').match(/\b[A-Za-z_]\w*/g) ?? []
}

/** The name in each `$NAME`, `${NAME}` and `process.env.NAME`. */
export function namesExpandedIn(code: string): string[] {
  return code.match(/(?<=\$\{?|\benv\.)[A-Za-z_]\w*/g) ?? []
}

export function namesInExpectation({ names, body, rows }: Expectation): string[] {
  return names ?? inTemplates([body, rows])
}

export function namesInCell(cell: Cell): string[] {
  const { code, title, within, every, stable, timeout, exit, host, expectations } = cell
  const judged = expectations.flatMap(namesInExpectation)
  return [...namesInCode(code), ...inTemplates([title, within, every, stable, timeout, exit, host]), ...judged]
}

/** A variable of plain Markdown is left out, since a cell may name one in order to set it. */
export function inputsNamedIn({ inputs }: Plan, cells: Cell[]): Input[] {
  const used = new Set(cells.flatMap(namesInCell))
  return inputs.filter((input) => !input.inPage && used.has(variableOf(input)))
}

/** The names that a step may read. For a loop or an include, these are only the names that are read on entry. */
export function namesUsedBy(node: PlanNode): Set<string> {
  return new Set([...inCondition(node.when), ...namesUsedOnceEntered(node)])
}

/** The same, without the names that only its condition reads. */
export function namesUsedOnceEntered(node: PlanNode): string[] {
  if (node.kind === 'loop') return [node.of, ...inTemplates([node.parallel, node.tolerate])]
  if (node.kind === 'include') return inTemplates(node.inputs.map(({ name }) => node.bindings[name] ?? `\${${name}}`))
  return [...inTemplates([node.title, node.confirm]), ...node.parts.flatMap(namesInPart)]
}

export function namesInPart(part: Part): string[] {
  if (part.kind === 'cell') return namesInCell(part)
  if (part.kind !== 'decision') return namesIn(part.text)
  return [...(part.on === undefined ? [] : [part.on]), ...part.cases.flatMap(({ when }) => inCondition(when))]
}

const SECRET = /pass(word|wd|phrase)|token|secret|(api|access|private).?key|(^|[^a-z])(pass|pwd)$/i
const ABOUT_A_SECRET = /(name|file|path|dir|directory|[^a-z]id)$/i

/** Whether a value of this name is likely to be a secret, although nothing declares it one. */
export function soundsSecret(name: string): boolean {
  return SECRET.test(name) && !ABOUT_A_SECRET.test(name)
}
