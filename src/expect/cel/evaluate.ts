// Works out the value of a CEL expression. The library's own evaluator follows the standard, in which `||`, `&&`, `all`
// and `exists` swallow errors. Here every error fails the check, so this file walks the syntax tree itself.
import { Optional, type ASTNode } from '@marcbachmann/cel-js'
import { errorMessage } from '../../plan/wording.ts'
import type { Lookup } from '../../plan/template.ts'
import { apply, environment } from './functions.ts'
import { areEqual, nameOfItem, show } from './values.ts'

export interface Scope {
  /** Gives the value of a name such as `json`, or undefined for one that the library defines. */
  valueOf(name: string): unknown
  lookup: Lookup
  /** Whether a list may have no items, as it may inside another list's loop. */
  allowsEmpty: boolean
  /** Names the item that each loop around this place has reached, outermost first. */
  items(): string[]
}

/** A macro that goes through a list or the keys of a map, such as `range.all(variable, body)`. */
export interface Loop {
  name: string
  range: ASTNode
  variable: string
  body: ASTNode
  /** In `map` with three arguments, this says which items are taken. */
  filter?: ASTNode
}

/** An expression has no value. The message is worded to follow "but". */
export class CelError extends Error {
  readonly items: string[]

  constructor(problem: string, items: string[]) {
    super(problem)
    this.items = items
  }
}

const TEXT_COMMENT_OR_BRACKET = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\/.*|[()]/g
const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map']
/** What `vars` stands for. The parser sees to it that only its fields are read. */
const VARS = Symbol('vars')

/** A node's text on one line. Its range leaves out the brackets at its ends, so those are put back. */
export function textOf({ input, range }: ASTNode): string {
  let [open, lacking] = [0, 0]
  const text = input.slice(range.start, range.end).replace(TEXT_COMMENT_OR_BRACKET, (token) => {
    if (token === '(') open++
    else if (token === ')' && open > 0) open--
    else if (token === ')') lacking++
    return token.startsWith('//') ? '' : token
  })
  return '('.repeat(lacking) + text.replace(/\s*\n\s*/g, ' ') + ')'.repeat(open)
}

export function loopIn(node: ASTNode): Loop | undefined {
  if (node.op !== 'rcall' || !LOOPS.includes(node.args[0])) return undefined
  const [name, range, [variable, first, second]] = node.args
  const body = second ?? first
  return variable?.op === 'id' && body
    ? { name, range, variable: variable.args, body, filter: second && first }
    : undefined
}

function bind(scope: Scope, name: string, value: unknown): Scope {
  return { ...scope, valueOf: (wanted) => (wanted === name ? value : scope.valueOf(wanted)) }
}

/** The body of `cel.bind(name, value, body)`, and the scope in which it is worked out. */
export function bindingIn(node: ASTNode, scope: Scope): [ASTNode, Scope] | undefined {
  const [name, value, body] = node.op === 'rcall' && node.args[0] === 'bind' ? node.args[2] : []
  return name?.op === 'id' && value && body ? [body, bind(scope, name.args, evaluate(value, scope))] : undefined
}

/** One scope for each item of the loop. */
export function turnsOf({ name, range, variable, filter }: Loop, scope: Scope): Scope[] {
  const value = evaluate(range, scope)
  const items: unknown = value instanceof Map ? [...value.keys()] : value
  if (!Array.isArray(items)) throw new Error(`${textOf(range)} is ${show(value)}, which is not a list`)
  // A list that another loop has made may be sifted again, since that loop has looked at the list behind it.
  const needsItems = name === 'map' || name === 'filter' ? (filter ?? name === 'filter') && !loopIn(range) : true
  if (items.length === 0 && needsItems && !scope.allowsEmpty)
    throw new Error(`${textOf(range)} is empty, and an empty list proves nothing`)
  return items.map((item: unknown, index) => ({
    ...bind(scope, variable, item),
    allowsEmpty: true,
    items: () => [...scope.items(), nameOfItem(item, index)],
  }))
}

/** Every item is tried, so that the verdict does not depend on whether a faulty item comes first or last. */
function runLoop(loop: Loop, scope: Scope): unknown {
  const { name, variable, body, filter } = loop
  const turns = turnsOf(loop, scope)
  if (name === 'map') return turns.filter((turn) => !filter || holds(filter, turn)).map((turn) => evaluate(body, turn))
  const held = turns.filter((turn) => holds(body, turn))
  if (name === 'filter') return held.map((turn) => turn.valueOf(variable))
  return name === 'all' ? held.length === turns.length : name === 'exists' ? held.length > 0 : held.length === 1
}

/** Gives undefined where the holder is of the right kind, and lacks the key. */
function memberOf(holder: unknown, key: unknown, of: ASTNode, { lookup }: Scope): unknown {
  if (holder === VARS) return lookup(String(key))
  if (Array.isArray(holder) && typeof key === 'bigint') return holder[Number(key)]
  if (!(holder instanceof Map)) throw new Error(`${textOf(of)} is ${show(holder)}, which has no ${show(key)}`)
  // A key of another kind is never found, so it is compared with one for the error that this gives.
  if (holder.size > 0) areEqual(key, holder.keys().next().value)
  return holder.get(key)
}

function readMember(of: ASTNode, key: unknown, isOptional: boolean, scope: Scope): unknown {
  const holder = evaluate(of, scope)
  if (holder instanceof Optional)
    return holder.hasValue() ? Optional.of(memberOf(holder.value(), key, of, scope)) : holder
  const value = memberOf(holder, key, of, scope)
  if (isOptional) return Optional.of(value)
  if (value !== undefined) return value
  if (holder === VARS) throw new Error(`${String(key)} is not set`)
  const keys = holder instanceof Map ? `Its keys are ${show([...holder.keys()])}` : `It is ${show(holder)}`
  throw new Error(`${textOf(of)} has no ${show(key)}. ${keys}`)
}

function hasMember([of, key]: [ASTNode, string], scope: Scope): boolean {
  const holder = evaluate(of, scope)
  if (holder instanceof Optional && !holder.hasValue()) return false
  return memberOf(holder instanceof Optional ? holder.value() : holder, key, of, scope) !== undefined
}

function compare(sides: [ASTNode, ASTNode], scope: Scope): boolean {
  const [left, right] = sides.map((side) => evaluate(side, scope))
  const asksForNull = sides.some(({ op, args }) => op === 'value' && args === null)
  return asksForNull && !(left instanceof Optional || right instanceof Optional)
    ? left === right
    : areEqual(left, right)
}

function valueOf(node: ASTNode, scope: Scope): unknown {
  const all = (nodes: ASTNode[]): unknown[] => nodes.map((each) => evaluate(each, scope))
  switch (node.op) {
    case 'value':
      return node.args
    case 'id': {
      const value = scope.valueOf(node.args)
      return value !== undefined ? value : node.args === 'vars' ? VARS : environment().evaluate(node.args)
    }
    case 'list':
      return all(node.args)
    case 'map':
      return new Map(node.args.map((entry) => all(entry) as [unknown, unknown]))
    case '.':
    case '.?':
      return readMember(node.args[0], node.args[1], node.op === '.?', scope)
    case '[]':
    case '[?]':
      return readMember(node.args[0], evaluate(node.args[1], scope), node.op === '[?]', scope)
    case '!_':
      return !holds(node.args, scope)
    case '&&':
      return node.args.every((side) => holds(side, scope))
    case '||':
      return node.args.some((side) => holds(side, scope))
    case '?:':
      return evaluate(node.args[holds(node.args[0], scope) ? 1 : 2], scope)
    case '==':
    case '!=':
      return compare(node.args, scope) === (node.op === '==')
    case 'in': {
      const [item, holder] = all(node.args)
      if (Array.isArray(holder)) return holder.filter((other) => areEqual(item, other)).length > 0
      return memberOf(holder, item, node.args[1], scope) !== undefined
    }
    case '-_':
      return apply('prefix', '-', all([node.args]))
    case 'call': {
      const [name, [first]] = node.args
      return name === 'has' && first?.op === '.' ? hasMember(first.args, scope) : apply('call', name, all(node.args[1]))
    }
    case 'rcall': {
      const [loop, binding] = [loopIn(node), bindingIn(node, scope)]
      if (loop) return runLoop(loop, scope)
      return binding ? evaluate(...binding) : apply('method', node.args[0], all([node.args[1], ...node.args[2]]))
    }
    default:
      return apply('infix', node.op, all(node.args))
  }
}

/** @throws CelError */
export function evaluate(node: ASTNode, scope: Scope): unknown {
  try {
    return valueOf(node, scope)
  } catch (error) {
    if (error instanceof CelError) throw error
    // The library's errors have a summary, without the copy of the expression that their message has.
    const { summary } = error as { summary?: string }
    throw new CelError(summary ? `${textOf(node)} fails: ${summary}` : errorMessage(error), scope.items())
  }
}

/** @throws CelError, also where the value is neither true nor false. */
export function holds(node: ASTNode, scope: Scope): boolean {
  const value = evaluate(node, scope)
  if (typeof value === 'boolean') return value
  throw new CelError(`${textOf(node)} is ${show(value)}, which is not a bool`, scope.items())
}
