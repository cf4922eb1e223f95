// Follows one cell in the order in which bash runs it, to find the variables that it reads before it has set them.
import { forEachChild, parse, type Assignment, type Command, type SyntaxNode } from 'unbash'
import { optionalNamesIn, isReadAsSwitch } from './optional.ts'
import { DECLARERS, wordsOf } from './tree.ts'
import { readOf } from './words.ts'

export interface VariableRead {
  name: string
  isArray: boolean
  /** Whether bash does arithmetic on the value, which can run a command that the value holds. */
  isNumber: boolean
  /** The expansion and its ancestors, outermost first. For a read inside a function, the path ends at the call. */
  path: SyntaxNode[]
  /** The end of the last `source` or `eval` that comes before the read, and so may have set the variable. */
  loadedAt?: number
}

export interface VariableFlow {
  reads: VariableRead[]
  /** Maps each variable that the cell may leave set to whether it is sure to leave a plain value there. */
  sets: Map<string, boolean>
  /** The variables that the cell tests or has a default for. */
  tests: Set<string>
  /** Whether it runs code that cannot be seen, which may set anything. */
  loads: boolean
}

/** The body of each function that earlier cells have defined. Following a cell adds its own. */
export type Functions = Map<string, SyntaxNode>

/** What one shell has. A subshell gets a copy. */
interface Scope {
  sets: VariableFlow['sets']
  loadedAt?: number
  /** Inside a function, the names that end with it. */
  locals?: Set<string>
}

const NAME = /^[A-Za-z_]\w*/
const LOADERS = ['source', '.', 'eval', 'module']
const SUBSHELLS = ['Subshell', 'CommandExpansion', 'ArithmeticCommandExpansion', 'ProcessSubstitution', 'Coproc']
const LOOPS = ['For', 'Select', 'While', 'ArithmeticFor']
const BRANCHES = [...LOOPS, 'If', 'Case', 'AndOr']
const ARITHMETIC_TEST = /^-(eq|ne|lt|le|gt|ge)$/
/** These limits are far above real use. They stop functions whose calls multiply, and keep the stack from running out. */
const MAX_CALLS = 500
const MAX_DEPTH = 400

/** @throws RangeError where the code is nested too deeply. */
export function variableFlowOf(code: string, functions: Functions): VariableFlow {
  const [follower, scope] = [new Follower(functions), { sets: new Map() } as Scope]
  follower.follow(parse(code), scope, [])
  const { reads, tests } = follower
  return { reads, tests, sets: scope.sets, loads: scope.loadedAt !== undefined }
}

function copyOf(scope: Scope): Scope {
  return { ...scope, sets: new Map(scope.sets) }
}

class Follower {
  readonly reads: VariableRead[] = []
  readonly tests = new Set<string>()
  readonly #functions: Functions
  /** The functions that are being followed, and the path to the call of each. */
  readonly #calls = new Map<string, SyntaxNode[]>()
  #callsLeft = MAX_CALLS
  /** This is set on a first pass through a loop, which only learns what the loop sets. */
  #isLearning = false

  constructor(functions: Functions) {
    this.#functions = functions
  }

  follow(node: SyntaxNode, scope: Scope, parents: SyntaxNode[]): void {
    if (parents.length > MAX_DEPTH) throw new RangeError('The code is nested too deeply.')
    const path = [...parents, node]
    if (node.type === 'Function') return this.#define(node.name.value, node.body, scope, path)
    for (const name of optionalNamesIn(node)) if (!scope.sets.has(name)) this.tests.add(name)
    if (node.type === 'Command') return this.#command(node, scope, path)
    if (LOOPS.includes(node.type)) this.#learnLoop(node, scope, path)
    if (node.type === 'Coproc' && node.name)
      for (const name of [node.name.value, `${node.name.value}_PID`]) scope.sets.set(name, false)

    const isSubshell = SUBSHELLS.includes(node.type) || (node.type === 'Statement' && node.background)
    const own = isSubshell ? copyOf(scope) : scope
    const isPiped = node.type === 'Pipeline' && node.commands.length > 1
    forEachChild(node, (child) => this.follow(child, isPiped ? copyOf(own) : own, path))

    if (node.type === 'Assignment') this.#assign(node, scope, path)
    else if (node.type === 'FileDescriptorVariable') this.#set(node.name, scope, path)
    else if (node.type === 'SimpleExpansion') this.#read(node.text.slice(1), scope, path)
    else if (node.type === 'ArithmeticWord') this.#arithmetic(node.value, scope, path)
    else if (node.type === 'ParameterExpansion' && node.operation?.type !== 'Names') {
      if (node.operation?.type === 'Default' && node.operation.operator.endsWith('='))
        this.#set(node.parameter, scope, path)
      else this.#read(node.parameter, scope, path, node.index !== undefined)
    }
  }

  /** A function reads its variables when it is called, but those that it loads itself can be looked at only inside it. */
  #define(name: string, body: SyntaxNode, { sets }: Scope, path: SyntaxNode[]): void {
    const isOutermost = !this.#calls.size && !path.slice(0, -1).some(({ type }) => type === 'Function')
    if (isOutermost && !this.#isLearning) {
      const inner = new Follower(new Map(this.#functions))
      inner.follow(body, { sets: new Map(sets) }, path)
      for (const read of inner.reads)
        if (read.loadedAt !== undefined && !inner.tests.has(read.name)) this.reads.push(read)
    }
    this.#functions.set(name, body)
  }

  /** A loop may read what its last pass has set, as in `until [ "$STATE" = up ]; do STATE=…`. */
  #learnLoop(loop: SyntaxNode, scope: Scope, path: SyntaxNode[]): void {
    if (loop.type === 'For' || loop.type === 'Select') {
      for (const word of loop.wordlist ?? []) this.follow(word, scope, path)
      this.#set(loop.name.value, scope, path)
    }
    if (this.#isLearning) return
    const learnt = copyOf(scope)
    this.#isLearning = true
    forEachChild(loop, (child) => this.follow(child, learnt, path))
    this.#isLearning = false
    for (const name of learnt.sets.keys()) this.#set(name, scope, path)
  }

  #command(command: Command, scope: Scope, path: SyntaxNode[]): void {
    // `A=1 program` sets A for that program alone.
    const prefixed = command.name ? copyOf(scope) : scope
    for (const each of command.prefix) this.follow(each, each.type === 'Assignment' ? prefixed : scope, path)
    // One `export` expands all its values before it sets any.
    for (const each of [command.name ?? [], command.suffix].flat())
      this.follow(each, each.type === 'Assignment' ? copyOf(scope) : scope, path)

    const words = wordsOf(command)
    const [program = '', ...args] = words.slice(['builtin', 'command'].includes(words[0] ?? '') ? 1 : 0)
    const names = args.flatMap((arg) => NAME.exec(arg) ?? [])
    const set = (some: string[], isPlain = true): void => some.forEach((name) => this.#set(name, scope, path, isPlain))
    if (this.#functions.has(program)) this.#call(program, scope, prefixed, path)
    else if (DECLARERS.includes(program)) this.#declare(program, args, scope, path)
    else if (LOADERS.includes(program)) scope.loadedAt = this.#pathInCell(path).at(-1)?.end
    else if (program === 'read') set(readOf(command).names, readOf(command).options.a === undefined)
    else if (program === 'mapfile' || program === 'readarray') set(names.slice(-1), false)
    else if (program === 'getopts') set(args.slice(1, 2))
    else if (program === 'let' || program === 'unset') set(names, false)
    else if (program === 'printf' && args[0] === '-v') set(names.slice(0, 1), false)
    else if (program === 'wait' && args.includes('-p')) set(names.slice(0, 1), false)
  }

  #declare(program: string, args: string[], scope: Scope, path: SyntaxNode[]): void {
    const flags = args.filter((arg) => arg.startsWith('-')).join('')
    if (/[pfF]/.test(flags)) return
    const makesVariable = program !== 'export' && program !== 'readonly'
    for (const arg of args) {
      const [name] = NAME.exec(arg) ?? []
      if (/^[$`]/.test(arg)) scope.loadedAt = this.#pathInCell(path).at(-1)?.end
      // `export NAME` alone gives it no value.
      if (!name || (!makesVariable && !arg.includes('='))) continue
      if (makesVariable && !flags.includes('g')) scope.locals?.add(name)
      this.#set(name, scope, path, /^\w+=(?!\()/.test(arg) && !/[aAn]/.test(flags))
    }
  }

  #call(name: string, scope: Scope, prefixed: Scope, path: SyntaxNode[]): void {
    const body = this.#functions.get(name)
    if (!body || this.#calls.has(name) || this.#callsLeft-- <= 0) return
    const locals = new Set([...prefixed.sets.keys()].filter((each) => !scope.sets.has(each)))
    const inner = { ...copyOf(prefixed), locals }
    this.#calls.set(name, path)
    this.follow(body, inner, path)
    this.#calls.delete(name)
    for (const each of inner.sets.keys()) if (!locals.has(each)) this.#set(each, scope, path, false)
    scope.loadedAt = inner.loadedAt
  }

  /** A function's body may stand in another cell, so what happens in it is placed at its outermost call. */
  #pathInCell(path: SyntaxNode[]): SyntaxNode[] {
    const [toCall = path] = this.#calls.values()
    return toCall
  }

  #assign({ name, value, index }: Assignment, scope: Scope, path: SyntaxNode[]): void {
    this.#set(name, scope, path, value.type === 'Word' && !index)
  }

  #arithmetic(name: string, scope: Scope, path: SyntaxNode[]): void {
    const [parent, word] = path.slice(-2)
    const isAssigned =
      parent?.type === 'ArithmeticUnary'
        ? ['++', '--'].includes(parent.operator)
        : parent?.type === 'ArithmeticBinary' && parent.left === word && /^([-+*/%&|^]|<<|>>)?=$/.test(parent.operator)
    // A word in an index may be the key of an associative array.
    const isIndex = path.some((node) => node.type === 'ParameterExpansion' && node.index)
    if (isAssigned) this.#set(name, scope, path)
    else if (!isIndex) this.#read(name, scope, path)
  }

  #set(name: string, { sets }: Scope, path: SyntaxNode[], isPlain = true): void {
    const isSure = isPlain && !path.some(({ type }) => BRANCHES.includes(type))
    if (isSure || !sets.has(name)) sets.set(name, isSure)
  }

  #read(name: string, { sets, loadedAt }: Scope, path: SyntaxNode[], isArray = false): void {
    if (this.#isLearning || !/^[A-Za-z_]\w*$/.test(name) || sets.has(name)) return
    if (isReadAsSwitch(path) || isAddedTo(name, path)) return
    const inCommand = path.slice(path.findLastIndex(({ type }) => type === 'Statement'))
    const isNumber = inCommand.some(
      (node) =>
        node.type.startsWith('Arithmetic') || (node.type === 'TestBinary' && ARITHMETIC_TEST.test(node.operator)),
    )
    this.reads.push({ name, isArray, isNumber, path: this.#pathInCell(path), loadedAt })
  }
}

/** Whether the read adds to a sum or a list that may well start empty, as in `PYTHONPATH=lib:$PYTHONPATH`. */
function isAddedTo(name: string, path: SyntaxNode[]): boolean {
  const assignment = path.findLast((node) => node.type === 'Assignment' || node.type === 'Statement')
  if (assignment?.type !== 'Assignment' || assignment.name !== name) return false
  if (assignment.value.type === 'ArrayValue' || path.some(({ type }) => type === 'ArithmeticExpansion')) return true
  const separator = /(PATH|DIRS|KUBECONFIG)$/.test(name) ? ':' : '[\\s,]'
  return new RegExp(`${separator}"?\\$\\{?${name}\\b|\\$\\{?${name}\\}?"?${separator}`).test(assignment.text)
}
