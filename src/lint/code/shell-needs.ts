// Follows bash in the order in which it would run, and lists the programs and files that it needs on this machine.
import { forEachChild, parse, type Assignment, type Command, type SyntaxNode } from 'unbash'
import { SHELL, wrapped } from '../../bash/calls.ts'
import { testsIn } from '../../bash/optional.ts'
import { mayGiveUp, probesIn, programsProbedBy } from '../../bash/probes.ts'
import type { Cell } from '../../plan/plan.ts'
import {
  type Argument,
  argumentsOf,
  forgetChanges,
  type KnownValues,
  pathIn,
  textsOf,
  valueOfWord,
} from './known-values.ts'
import { type LintMachine, textIfReadable } from './linted-file.ts'
import { Supplies } from './supplies.ts'

export interface Need {
  /** A script is started by its path. A file is read by a shell or an interpreter, or is imported, as a package is. */
  kind: 'program' | 'script' | 'file' | 'package'
  written: string
  /** A program's name, or else a path from the root. It is missing where only a run can tell. */
  target: string | undefined
  cell: Cell
  offset: number
  /** The PATH at that point, if it is known. */
  searchPath?: string
  /** Whether it is started through sudo or doas, which have a PATH and rights of their own. */
  isAsRoot?: boolean
  isMadeExecutable?: boolean
  /** The earlier command that may bring it, although it does not name it. */
  mayComeFrom?: string
}

export interface Context {
  cell: Cell
  values: KnownValues
  /** This is set for code whose positions are not the cell's, such as that of a sourced file. */
  offset?: number
  isOptional?: boolean
  isAsRoot?: boolean
}

const BUILTINS = new Set(
  `. : [ alias bg bind break builtin caller cd command compgen complete compopt continue declare dirs disown echo enable
  eval exec exit export false fc fg getopts hash help history jobs kill let local logout mapfile popd printf pushd pwd read
  readarray readonly return set shift shopt source suspend test times trap true type typeset ulimit umask unalias unset
  wait`.split(/\s+/),
)
/** Other wrappers, such as ssh and chroot, run their command on another machine or among other programs. */
const LOCAL_WRAPPERS = /^(sudo|doas|env|exec|nohup|nice|xargs|timeout|flock|watch)$/
const INTERPRETERS = /^(python[\d.]*|node|ruby|perl|php|zx|tsx)$/
const TAKES_SCRIPT_FILE = /^([gm]?awk|sed|jq)$/
const SCRIPT_ENDING = /\.(py|rb|pl|php|[cm]?[jt]s)$/
const POSITIONAL = /^\$\{?[@*\d]/

export class ShellNeeds {
  readonly needs: Need[] = []
  supplies = new Supplies()
  /** The names that the present cell has asked about, and can do without. */
  readonly probed = new Set<string>()
  readonly #host: LintMachine
  readonly #functions = new Map<string, { body: SyntaxNode } & Pick<Context, 'cell' | 'offset'>>()
  /** Each function and sourced file is followed once for a cell, so that recursion ends. */
  readonly #followed = new Set<string>()

  constructor(host: LintMachine) {
    this.#host = host
  }

  beginCell(): void {
    this.probed.clear()
    this.#followed.clear()
  }

  read(node: SyntaxNode, context: Context): void {
    const { values } = context
    switch (node.type) {
      case 'Function':
        return void this.#functions.set(node.name.value, {
          body: node.body,
          cell: context.cell,
          offset: context.offset,
        })
      case 'Command':
        return this.#readCommand(node, context)
      case 'Redirect':
        if (node.target && node.operator.includes('>'))
          for (const file of argumentsOf(node.target, values)) this.supplies.noteFile(file, values)
        break
      case 'Subshell':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'Pipeline':
        return void forEachChild(node, (child) => this.read(child, { ...context, values: new Map(values) }))
      case 'For':
      case 'Select':
        values.set(node.name.value, undefined)
        return this.#readBranches(node, context)
      case 'If':
      case 'AndOr':
      case 'Case':
      case 'While':
        return this.#readBranches(node, context)
    }
    forEachChild(node, (child) => this.read(child, context))
  }

  #readBranches(node: SyntaxNode, outer: Context): void {
    const { programs, files } = probesIn(node)
    const asked = [...programs, ...files].filter((name) => !this.probed.has(name))
    for (const name of asked) this.probed.add(name)
    const context = { ...outer, isOptional: outer.isOptional || programs.length > 0 }
    const branches: KnownValues[] = []
    const branch = (): Context => {
      const values = new Map(outer.values)
      branches.push(values)
      return { ...context, values }
    }
    if (node.type === 'AndOr') {
      const [first, ...rest] = node.commands
      if (first) this.read(first, context)
      const isSure = !node.operators.includes('||') && first?.type === 'Command' && !testsIn(first).length
      const later = isSure ? context : branch()
      for (const command of rest) this.read(command, later)
    } else forEachChild(node, (child) => this.read(child, branch()))
    for (const values of branches) forgetChanges(outer.values, values)
    if (asked.length && mayGiveUp(node)) for (const name of asked) this.probed.delete(name)
  }

  #readCommand(command: Command, context: Context): void {
    forEachChild(command, (child) => this.read(child, context))
    const words = command.name ? [command.name, ...command.args] : []
    const args = words.flatMap((word) => argumentsOf(word, context.values))
    // An assignment before a command holds for that command alone.
    const values = command.name && command.prefix.length ? new Map(context.values) : context.values
    for (const each of [...command.prefix, ...command.args]) if (each.type === 'Assignment') assign(each, values)
    const input = command.redirects.find((each) => each.type === 'HereDoc')?.body.text
    const [name] = textsOf(args)
    for (const each of SHELL.test(name ?? '') && args.length === 1 ? command.redirects : [])
      if (each.type === 'Redirect' && each.operator === '<' && each.target)
        for (const file of argumentsOf(each.target, values)) this.#need('file', file, context)
    const defined = this.#functions.get(name ?? '')
    if (!defined) this.#readCall(args, { ...context, values }, input)
    else if (this.#isNew(`function ${name}`, context))
      this.read(defined.body, { ...context, values, cell: defined.cell, offset: defined.offset })
  }

  #readCall([name, ...args]: Argument[], context: Context, input?: string): void {
    if (!name || POSITIONAL.test(name.written)) return
    const texts = textsOf(args)
    if (BUILTINS.has(name.value ?? '') && name.value !== 'exec') return this.#readBuiltin(name, args, context)
    if (name.value !== 'exec')
      this.#need((name.value ?? name.written).includes('/') ? 'script' : 'program', name, context)
    const program = name.value?.replace(/.*\//s, '') ?? ''
    if (LOCAL_WRAPPERS.test(program)) {
      const inner = args.slice(args.length - (wrapped({ program, args: texts, offset: 0 })?.length ?? 0))
      const options = texts.slice(0, args.length - inner.length)
      const values = new Map(context.values)
      if (options.some((option) => /^(PATH=|-\w*i|--login)/.test(option))) values.set('PATH', undefined)
      if (options.some((option) => /^(-[CDi]|--chdir|--login)/.test(option))) values.set('PWD', undefined)
      const isAsRoot = context.isAsRoot || program === 'sudo' || program === 'doas'
      const [first] = inner
      if (first?.value?.includes(' ') && /^(flock|watch)$/.test(program)) this.#readText(first.value, first, context)
      // A number or a `{}` here is the value of an option that is not known, and no program.
      else if (!/^(\d[\d.]*[smhd]?|\{\})$/.test(first?.written ?? ''))
        this.#readCall(inner, { ...context, values, isAsRoot }, input)
    } else if (SHELL.test(program)) this.#readShell(name, args, { ...context, values: new Map(context.values) }, input)
    else {
      const operand = args.find(({ written }) => !/^-[^cemp]/.test(written))
      if (INTERPRETERS.test(program) && operand && SCRIPT_ENDING.test(operand.value ?? operand.written))
        this.#need('file', operand, context)
      const after = (option: RegExp): Argument[] =>
        args.slice(texts.findIndex((text) => option.test(text)) + 1 || args.length)
      if (TAKES_SCRIPT_FILE.test(program))
        for (const file of after(/^-f$/).slice(0, 1)) this.#need('file', file, context)
      if (program === 'find')
        this.#readCall(
          after(/^-exec$/)
            .slice(0, 1)
            .filter(({ written }) => !written.includes('{}')),
          context,
        )
      if (program === 'module') this.supplies.noteUnseen(program)
      this.supplies.noteCall(program, args, context.values)
    }
  }

  #readShell(shell: Argument, args: Argument[], context: Context, input: string | undefined): void {
    const texts = textsOf(args)
    const index = texts.findIndex((text, at) => !/^[-+]/.test(text) && !/^[-+]\w*[oO]$/.test(texts[at - 1] ?? ''))
    const has = (option: RegExp): boolean =>
      texts.slice(0, index < 0 ? undefined : index).some((text) => option.test(text))
    const operand = has(/^-\w*s/) ? undefined : args[index]
    if (has(/^(-\w*l|--login)/)) context.values.set('PATH', undefined)
    if (operand && !has(/^-\w*c/)) return this.#need('file', operand, context)
    const script = operand ? operand.value : input
    if (script !== undefined) this.#readText(script, shell, context)
    else if (!has(/^--version$/)) this.supplies.noteUnseen(shell.written)
  }

  #readBuiltin(name: Argument, args: Argument[], context: Context): void {
    const { values } = context
    const [builtin = '', ...texts] = textsOf([name, ...args])
    const operands = args.filter(({ written }) => !/^-./.test(written))
    const [first] = operands
    const demanded = programsProbedBy([builtin, ...texts])
    if (demanded.length) {
      for (const each of operands) if (!BUILTINS.has(each.written)) this.#readCall([each], context)
    } else if (builtin === 'command' || builtin === 'builtin')
      this.#readCall(args.slice(first && args.indexOf(first)), context)
    else if (/^(cd|pushd|popd)$/.test(builtin))
      values.set('PWD', first?.value === '-' ? undefined : pathIn(values, first?.value))
    else if (builtin === 'source' || builtin === '.') {
      if (first) this.#readSourced(first, context)
    } else if (builtin === 'eval') {
      if (args.some(({ value }) => value === undefined)) this.supplies.noteUnseen(builtin)
      else this.#readText(texts.join(' '), name, context)
    } else if (builtin === 'trap') {
      if (first?.value && first.value !== '-' && operands.length > 1)
        this.#readText(first.value, name, { ...context, values: new Map(values) })
    } else if (builtin === 'alias') {
      for (const [, alias = '', code = ''] of texts.map((text) => /^([^=]+)=(.*)/s.exec(text) ?? [])) {
        const offset = context.offset ?? name.offset
        // An alias is not expanded inside itself.
        const body = parse(code.startsWith(`${alias} `) ? `command ${code}` : code)
        this.#functions.set(alias, { body, cell: context.cell, offset })
      }
    } else if (/^(read|mapfile|readarray|getopts|unset)$/.test(builtin) || (builtin === 'printf' && texts[0] === '-v'))
      for (const { written } of operands) values.set(written, undefined)
  }

  #readSourced(file: Argument, context: Context): void {
    const path = pathIn(context.values, file.value)
    const isStream = /^(<\(|\/dev\/|\/proc\/)/.test(file.value ?? file.written)
    if (!isStream) this.#need('file', file, context)
    const isReadable = path !== undefined && !isStream && !this.supplies.hasFile(file.written, path)
    const text = isReadable && this.#host.exists(path) ? textIfReadable(this.#host, path) : undefined
    if (text === undefined) this.supplies.noteUnseen(`source ${file.written}`)
    else if (this.#isNew(`file ${path}`, context)) this.#readText(text, file, context)
  }

  #readText(code: string, from: Argument, context: Context): void {
    if (this.#isNew(`text ${context.values.get('PWD')} ${code}`, context))
      this.read(parse(code), { ...context, offset: context.offset ?? from.offset })
  }

  #isNew(what: string, { isOptional = false }: Context): boolean {
    const key = `${isOptional} ${what}`
    return !this.#followed.has(key) && Boolean(this.#followed.add(key))
  }

  #need(kind: Need['kind'], { written, value, offset }: Argument, context: Context): void {
    const { cell, values, isOptional, isAsRoot } = context
    const { supplies } = this
    const target = kind === 'program' ? value : pathIn(values, value)
    const searchPath = values.get('PATH')
    const isSupplied =
      kind === 'program' ? supplies.hasProgram(value ?? written, searchPath) : supplies.hasFile(written, target)
    if (isOptional || isSupplied || this.probed.has(written)) return
    this.needs.push({
      ...{ kind, written, target, cell, searchPath, isAsRoot },
      offset: context.offset ?? offset,
      isMadeExecutable: supplies.isMadeExecutable(value ?? written),
      mayComeFrom: kind === 'program' ? supplies.unnamedPrograms : supplies.unnamedFiles,
    })
  }
}

function assign({ name, value, append, index }: Assignment, values: KnownValues): void {
  const text = value.type === 'Word' && !append && !index ? valueOfWord(value, values) : undefined
  values.set(name, text)
}
