// Reads CEL, and finds the mistakes that need no output to be seen.
import type { ASTNode, Environment, ParseError } from '@marcbachmann/cel-js'
import { suggest } from '../../plan/suggest.ts'
import { ValueError } from '../../plan/template.ts'
import { environment } from './functions.ts'

/** The names under which an expression sees a cell's output, and their types. A condition sees none of them. */
const OUTPUT_TYPES = {
  text: 'string',
  lines: 'list<string>',
  json: 'dyn',
  documents: 'list',
  rows: 'list<map<string, string>>',
}
export type OutputName = keyof typeof OUTPUT_TYPES

const COMMENT = /^\s*\/\/\s*(.*)/

export interface Expression {
  tree: ASTNode
  /** The variables that it reads from `vars`. */
  names: string[]
  /** The fields and texts that it spells, some of which may name a table's columns. */
  words: string[]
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
  checker.registerFunction('HAS(dyn): bool', () => true)
  for (const [name, type] of seesOutput ? Object.entries(OUTPUT_TYPES) : []) checker.registerVariable(name, type)
  checkers.set(seesOutput, checker)
  return checker
}

function nodesIn(value: unknown): ASTNode[] {
  if (Array.isArray(value)) return value.flatMap(nodesIn)
  return value instanceof Object && 'op' in value ? [value as ASTNode, ...nodesIn((value as ASTNode).args)] : []
}

function mistakeFrom({ code, summary, range }: ParseError, text: string, seesOutput: boolean): CelMistake {
  const offset = range?.start ?? 0
  const [word = ''] = /^\w*/.exec(text.slice(offset)) ?? []
  const known = ['vars', ...(seesOutput ? Object.keys(OUTPUT_TYPES) : [])]
  let remedy = 'Correct it. To go on with an expression on the next line, indent that line.'
  if (code === 'unknown_variable') remedy = /^[A-Z]/.test(word) ? `Write vars.${word}.` : suggest(word, known)
  if (code?.includes('overload'))
    remedy = 'Check the name and the types. A variable is text: int(vars.NAME) is its number.'
  if (text[offset] === '$') remedy = 'Write a variable as vars.NAME.'
  return new CelMistake(`This is not valid CEL: ${summary}.`, offset, remedy)
}

/** The key that a node reads, if it is spelt out. */
function keyOf(node: ASTNode): string | undefined {
  if (node.op === '.' || node.op === '.?') return node.args[1]
  const key = (node.op === '[]' || node.op === '[?]') && node.args[1].op === 'value' ? node.args[1].args : undefined
  return typeof key === 'string' ? key : undefined
}

/** Stepgate has to know which variables are read, so that it can ask for them first. */
function variablesIn(nodes: ASTNode[]): string[] {
  return nodes.flatMap((node, index) => {
    if (node.op !== 'id' || node.args !== 'vars') return []
    const before = nodes[index - 1]
    const name = before && nodesIn(before.args)[0] === node ? keyOf(before) : undefined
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
  const { error, type = '' } = checker.check(withoutHas(text, nodes))
  if (error) throw mistakeFrom(error as ParseError, text, seesOutput)
  if (!['bool', 'dyn'].includes(type))
    throw new CelMistake(`Expected true or false from this, but its type is ${type}.`, 0, 'Compare it with something.')
  return { tree, names: variablesIn(nodes), words: nodes.flatMap((node) => keyOf(node) ?? []) }
}
