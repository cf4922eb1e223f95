// Works out the value of a CEL expression. The library's own evaluator follows the standard, in which `||`, `&&`, `all`
// and `exists` swallow errors. Here every error fails the check, so this file walks the syntax tree itself.
import { Optional, type ASTNode } from '@marcbachmann/cel-js'
import { errorMessage } from '../../plan/wording.ts'
import type { Lookup } from '../../plan/template.ts'
import { isBlank } from '../output/text.ts'
import { withoutFutureAge } from './ages.ts'
import { Evidence } from './evidence.ts'
import { apply, environment } from './functions.ts'
import { withLineEndsSought, withoutLineEnds } from './line-ends.ts'
import { refuseNearMiss } from './near-miss.ts'
import type { Origins } from './origins.ts'
import type { Expression } from './read.ts'
import { bindingIn, isLiteral, loopIn, textOf, type Binding, type Loop } from './syntax.ts'
import { timestampAt } from './time.ts'
import { areEqual, asKey, fromTable, mapOf, nameOfItem, show } from './values.ts'

export interface Surroundings {
  /** Gives the value of a name such as `json`, or undefined for one that is not the output's. */
  valueOf(name: string): unknown
  lookup: Lookup
  /** The fields that may name a table's columns. */
  columns: string[]
  /** In milliseconds. */
  now: number
}

export interface Scope extends Surroundings {
  origins: Origins
  spelt: Expression['spelt']
  evidence: Evidence
  /** Names the item that each loop around this place has reached, outermost first. */
  items(): string[]
}

/** A condition has come to an input that nobody has been asked for yet. */
export class NotYetGiven extends Error {
  readonly variable: string

  constructor(variable: string) {
    super(`${variable} has not been given yet`)
    this.variable = variable
  }
}

/** An expression has no value. The message is worded to follow "but". */
export class CelError extends Error {
  readonly items: string[]

  constructor(problem: string, items: string[]) {
    super(problem)
    this.items = items
  }
}

/** What `vars` stands for. The parser sees to it that only its fields are read. */
const VARS = Symbol('vars')

export function scopeFor({ origins, spelt }: Expression, surroundings: Surroundings): Scope {
  return { ...surroundings, origins, spelt, evidence: new Evidence(origins), items: () => [] }
}

function bind(scope: Scope, name: string, value: unknown): Scope {
  return { ...scope, valueOf: (wanted) => (wanted === name ? value : scope.valueOf(wanted)) }
}

/** The scope in which the body of a binding is worked out. */
export function scopeWithin({ name, value }: Binding, scope: Scope): Scope {
  return bind(scope, name, evaluate(value, scope))
}

/** One scope for each item of the loop. */
export function turnsOf({ name, range, variable, filter }: Loop, scope: Scope): Scope[] {
  const value = evaluate(range, scope)
  const items: unknown = value instanceof Map ? [...value.keys()] : value
  if (!Array.isArray(items)) throw new Error(`${textOf(range)} is ${show(value)}, which is not a list`)
  scope.evidence.note(filter ? 'filter' : name, range, items)
  return items.map((item: unknown, index) => ({
    ...bind(scope, variable, item),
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
  if (Array.isArray(holder) && typeof asKey(key) === 'bigint') return holder[Number(key)]
  if (!(holder instanceof Map)) throw new Error(`${textOf(of)} is ${show(holder)}, which has no ${show(key)}`)
  // A key of another kind is never found, so it is compared with one for the error that this gives.
  if (holder.size > 0) areEqual(key, holder.keys().next().value)
  return holder.get(asKey(key))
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

function operandsOfComparison(sides: ASTNode[], scope: Scope): unknown[] {
  const values = sides.map((side) => evaluate(side, scope))
  return sides.some((side) => scope.origins.get(side)?.isText) ? values.map(withoutLineEnds) : values
}

/** Whether one side is what the author or the operator typed, and the other is what it is held against. */
function isOneTyped([left, right]: [ASTNode, ASTNode], { origins }: Scope): boolean {
  return isLiteral(left) !== isLiteral(right) || !origins.get(left)?.isOutput !== !origins.get(right)?.isOutput
}

function compare(sides: [ASTNode, ASTNode], scope: Scope): boolean {
  const [left, right] = operandsOfComparison(sides, scope)
  const asksForNull = sides.some(({ op, args }) => op === 'value' && args === null)
  if (asksForNull && !(left instanceof Optional || right instanceof Optional)) return left === right
  if (left === null && right === null) throw new Error('both sides are null, and two missing values agree on nothing')
  // To compare with `[]` asks whether a list is empty, but two lists that are both found empty agree on nothing.
  if (Array.isArray(left) && Array.isArray(right) && !sides.some(isLiteral))
    for (const side of sides) scope.evidence.note('==', side, left.length ? left : right)
  if (areEqual(left, right)) return true
  if (isOneTyped(sides, scope)) refuseNearMiss(left, [right], scope.spelt)
  return false
}

function isIn(sides: [ASTNode, ASTNode], scope: Scope): boolean {
  const [item, holder] = operandsOfComparison(sides, scope)
  if (!Array.isArray(holder)) return memberOf(holder, item, sides[1], scope) !== undefined
  scope.evidence.note('in', sides[1], holder)
  if (holder.filter((other) => areEqual(item, other)).length > 0) return true
  if (isOneTyped(sides, scope)) refuseNearMiss(item, holder, scope.spelt)
  return false
}

/** Works out `&&` or `||`, which `decisive` on either side settles. An input is asked for only if nothing else does. */
function connect([left, right]: [ASTNode, ASTNode], decisive: boolean, scope: Scope): boolean {
  try {
    if (holds(left, scope) === decisive) return decisive
  } catch (error) {
    if (error instanceof NotYetGiven && settles(right, decisive, scope)) return decisive
    throw error
  }
  return holds(right, scope)
}

/** The left side may be a guard for the right one, so a failure here only means that the left side is needed. */
function settles(side: ASTNode, decisive: boolean, scope: Scope): boolean {
  const evidence = new Evidence(scope.origins)
  try {
    return holds(side, { ...scope, evidence }) === decisive && !evidence.lack()
  } catch {
    return false
  }
}

function call([name, given]: [string, ASTNode[]], scope: Scope): unknown {
  const [first] = given
  if (name === 'has' && first?.op === '.') return hasMember(first.args, scope)
  const operands = given.map((each) => evaluate(each, scope))
  const [text] = operands
  if (name !== 'fromTable' || typeof text !== 'string') return apply('call', name, operands)
  if (isBlank(text)) throw new Error('fromTable() is given empty text, which is no table')
  return fromTable(text, scope.columns)
}

function callMethod([name, receiver, given]: [string, ASTNode, ASTNode[]], scope: Scope): unknown {
  const operands = [receiver, ...given].map((each) => evaluate(each, scope))
  const [first] = operands
  if (Array.isArray(first) && name !== 'size') scope.evidence.note(name, receiver, first)
  if (scope.origins.get(receiver)?.isWhole) return apply('method', name, withLineEndsSought(name, operands))
  return apply('method', name, operands)
}

function infix(op: string, sides: ASTNode[], values: unknown[], { now }: Scope): unknown {
  return withoutFutureAge(op, sides, values, apply('infix', op, values), now)
}

function valueOf(node: ASTNode, scope: Scope): unknown {
  const all = (nodes: ASTNode[]): unknown[] => nodes.map((each) => evaluate(each, scope))
  switch (node.op) {
    case 'value':
      return node.args
    case 'id': {
      const value = scope.valueOf(node.args)
      if (value !== undefined) return value
      return node.args === 'now'
        ? timestampAt(scope.now)
        : node.args === 'vars'
          ? VARS
          : environment().evaluate(node.args)
    }
    case 'list':
      return all(node.args)
    case 'map':
      return mapOf(node.args.map(all))
    case '.':
    case '.?':
      return readMember(node.args[0], node.args[1], node.op === '.?', scope)
    case '[]':
    case '[?]':
      return readMember(node.args[0], evaluate(node.args[1], scope), node.op === '[?]', scope)
    case '!_':
      return !holds(node.args, scope)
    case '&&':
    case '||':
      return connect(node.args, node.op === '||', scope)
    case '?:':
      return evaluate(node.args[holds(node.args[0], scope) ? 1 : 2], scope)
    case '==':
    case '!=':
      return compare(node.args, scope) === (node.op === '==')
    case 'in':
      return isIn(node.args, scope)
    case '-_':
      return apply('prefix', '-', all([node.args]))
    case 'call':
      return call(node.args, scope)
    case 'rcall': {
      const [loop, binding] = [loopIn(node), bindingIn(node)]
      if (loop) return runLoop(loop, scope)
      return binding ? evaluate(binding.body, scopeWithin(binding, scope)) : callMethod(node.args, scope)
    }
    case '<':
    case '<=':
    case '>':
    case '>=':
      return infix(node.op, node.args, operandsOfComparison(node.args, scope), scope)
    default:
      return infix(node.op, node.args, all(node.args), scope)
  }
}

/** @throws CelError */
export function evaluate(node: ASTNode, scope: Scope): unknown {
  try {
    return valueOf(node, scope)
  } catch (error) {
    if (error instanceof CelError || error instanceof NotYetGiven) throw error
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
