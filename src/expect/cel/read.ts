// Reads CEL, and finds the mistakes that need no output to be seen.
import type { ASTNode, Environment, ParseError } from '@marcbachmann/cel-js'
import { suggest } from '../../plan/suggest.ts'
import { ValueError } from '../../plan/template.ts'
import { environment, ORDERINGS } from './functions.ts'
import { originsIn, OUTPUT_TYPES, type Origins } from './origins.ts'
import { OVERLOADS } from './overloads.ts'
import { childrenOf, keyOf, literalText, nodesIn } from './syntax.ts'

const COMMENT = /^\s*\/\/\s*(.*)/

export interface Expression {
  tree: ASTNode
  /** The variables that it reads from `vars`. */
  names: string[]
  /** The other fields that it reads, some of which may name a table's columns. */
  columns: string[]
  /** Every text that it spells out. */
  spelt: ReadonlySet<string>
  origins: Origins
}

export interface Entry {
  text: string
  /** The line of the block on which it starts, counted from 0. */
  line: number
  /** The comment straight above it. */
  comment: string
}

export class CelMistake extends ValueError {
  /** Where the mistake is in the expression's text. */
  readonly offset: number
  readonly remedy: string

  constructor(reason: string, offset: number, remedy: string) {
    super(reason)
    this.offset = offset
    this.remedy = remedy
  }
}

/** Splits a block into its expressions. An indented line continues the one above. */
export function entriesOf(body: string): Entry[] {
  const entries: Entry[] = []
  const lines = body.split('\n')
  let comments: string[] = []
  lines.forEach((text, line) => {
    const [, comment] = COMMENT.exec(text) ?? []
    if (comment !== undefined) return comments.push(comment)
    const last = entries.at(-1)
    if (last && /^\s+\S/.test(text)) last.text = lines.slice(last.line, line + 1).join('\n')
    else if (text.trim()) entries.push({ text, line, comment: comments.join(' ') })
    comments = []
  })
  return entries
}

const checkers = new Map<boolean, Environment>()

function checkerFor(seesOutput: boolean): Environment {
  const known = checkers.get(seesOutput)
  if (known) return known
  const checker = environment().clone().registerVariable('vars', 'map<string, string>')
  checker.registerVariable('now', 'google.protobuf.Timestamp')
  // The checker needs only the signatures, and never calls anything.
  const additions = Object.keys(OVERLOADS).filter((signature) => signature.includes(':'))
  for (const signature of [...additions, 'fromTable(string): list<map<string, string>>', 'HAS(dyn): bool'])
    checker.registerFunction(signature, () => true)
  for (const operator of [...ORDERINGS.keys(), '=='])
    checker.registerOperator(`Quantity ${operator} Quantity`, () => true)
  for (const [name, type] of seesOutput ? Object.entries(OUTPUT_TYPES) : []) checker.registerVariable(name, type)
  checkers.set(seesOutput, checker)
  return checker
}

function mistakeFrom({ code, summary, range }: ParseError, text: string, seesOutput: boolean): CelMistake {
  const offset = range?.start ?? 0
  const [word = ''] = /^\w*/.exec(text.slice(offset)) ?? []
  const known = ['vars', 'now', ...(seesOutput ? Object.keys(OUTPUT_TYPES) : [])]
  let remedy = 'Correct it. To go on with an expression on the next line, indent that line.'
  if (code === 'unknown_variable') remedy = /^[A-Z]/.test(word) ? `Write vars.${word}.` : suggest(word, known)
  if (code?.includes('overload'))
    remedy = 'Check the name and the types. A variable is text: int(vars.NAME) is its number.'
  if (text[offset] === '$') remedy = 'Write a variable as vars.NAME.'
  return new CelMistake(`This is not valid CEL: ${summary}.`, offset, remedy)
}

/** Stepgate has to know which variables are read, so that it can ask for them first. */
function variablesIn(nodes: ASTNode[]): string[] {
  return nodes.flatMap((node, index) => {
    if (node.op !== 'id' || node.args !== 'vars') return []
    const before = nodes[index - 1]
    const name = before && childrenOf(before)[0] === node ? keyOf(before) : undefined
    if (name !== undefined) return name
    throw new CelMistake('Expected the name of a variable after "vars".', node.start, 'Write vars.NAME.')
  })
}

/** The library takes only a chain of fields in `has()`, so a function of the same length stands in for the type check. */
function withoutHas(text: string, nodes: ASTNode[]): string {
  return nodes.reduce((edited, node) => {
    if (node.op !== 'call' || node.args[0] !== 'has') return edited
    const at = text.indexOf('has', node.start)
    if (node.args[1][0]?.op === '.') return `${edited.slice(0, at)}HAS${edited.slice(at + 'has'.length)}`
    throw new CelMistake('Expected a field in has().', at, 'Write has(json.field), or "key" in json.')
  }, text)
}

/** The library keeps one byte of each such character, where CEL has its UTF-8. */
function refuseWideBytes({ op, args, input, range }: ASTNode): void {
  if (op === 'value' && args instanceof Uint8Array && /\P{ASCII}/u.test(input.slice(range.start, range.end)))
    throw new CelMistake('Expected only ASCII in b"…".', range.start, 'Write bytes("…").')
}

/** @throws CelMistake */
export function readExpression(text: string, seesOutput: boolean): Expression {
  const checker = checkerFor(seesOutput)
  let tree: ASTNode
  try {
    tree = checker.parse(text).ast
  } catch (error) {
    throw mistakeFrom(error as ParseError, text, seesOutput)
  }
  const nodes = nodesIn(tree)
  nodes.forEach(refuseWideBytes)
  const { error, type = '' } = checker.check(withoutHas(text, nodes))
  if (error) throw mistakeFrom(error as ParseError, text, seesOutput)
  if (!['bool', 'dyn'].includes(type))
    throw new CelMistake(`Expected true or false from this, but its type is ${type}.`, 0, 'Compare it with something.')
  const columns = nodes.flatMap((node) => (childrenOf(node)[0]?.args === 'vars' ? [] : (keyOf(node) ?? [])))
  const spelt = new Set(nodes.flatMap((node) => literalText(node) ?? []))
  return { tree, names: variablesIn(nodes), columns, spelt, origins: originsIn(tree) }
}
