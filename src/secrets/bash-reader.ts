// Follows a shell cell's text, through the functions, aliases and files that it uses, to find where it sets secrets.
import { forEachChild, parse, type Assignment, type Command, type SyntaxNode, type Word, type WordPart } from 'unbash'
import { environmentWordsOf, namesFetchedInScripts } from '../bash/programs.ts'
import { DECLARERS, walk } from '../bash/tree.ts'
import { expansionsIn, readOf, sourceOfWord, variableIn } from '../bash/words.ts'
import type { Plan } from '../plan/plan.ts'
import { confined, either, inOrder, NOTHING, overwriting, repeated, setting, UNKNOWN, type Effect } from './effect.ts'
import { declaredSecrets, isSecretName, pairValuesIn, urlPasswordsIn } from './names.ts'

export interface Surroundings {
  plan: Plan
  /** The code that defines each function and alias that the cell starts with. */
  definitions: ReadonlyMap<string, string>
  /** Whether one of the values that the cell starts with has this word, as a list of functions to call does. */
  isInValues?(word: string): boolean
  /** The text of a file that the cell sources, given the word as it is written, if that can be known. */
  readSourced?(word: string): string | undefined
}

/** A few keys are an answer, such as "y", and no password. */
const FEWEST_SECRET_KEYS = 4

export class BashReader {
  /** The secrets that may be set without anybody typing them. */
  readonly fetched = new Set<string>()
  /** The variables that are read from the terminal, and are secret by their name, by `read -s` or by `stty -echo`. */
  readonly typed = new Set<string>()
  /** Whether one of those can be printed before the runner has seen the whole of it typed. */
  isTypedUnseen = false
  /** The other variables that `read` fills. */
  readonly answers = new Set<string>()
  /** The secrets that a sourced file spells out. */
  readonly literals: [name: string, value: string][] = []
  /** The other variables that get a URL or a pair whose password is not known yet. They are among the fetched ones. */
  readonly urls = new Set<string>()
  /** The other variables that a secret is copied into. */
  readonly copies = new Set<string>()
  /** Whether one of the secrets that it sets is expanded afterwards. */
  expandsSecret = false
  readonly #around: Surroundings
  readonly #defined = new Map<string, SyntaxNode | string>()
  readonly #called = new Map<string, Effect>()
  readonly #calling = new Set<string>()
  readonly #traps: string[] = []
  readonly #files: string[] = []
  #locals: string[] | undefined
  #code = ''
  /** Whether all the arguments of the function that is being read are masked or spelt out. */
  #hasKnownArguments = false
  #readsTerminal = true
  /** Keys that were read without Enter count, for the runner, as the start of the next line. */
  #hasReadKeys = false
  #isEchoOff = false

  constructor(around: Surroundings) {
    this.#around = around
  }

  read(code: string): Effect {
    this.#code = code
    const effects = [this.#text(code)]
    // A trap may run after the cell's values have been read, and may call a function that is defined below it.
    for (const trap of new Set(this.#traps)) effects.push(confined(this.#text(trap), 'trap'))
    return inOrder(effects)
  }

  #isSecret(name: string): boolean {
    return isSecretName(this.#around.plan, name) || this.typed.has(name)
  }

  #text(code: string): Effect {
    const script = parse(code)
    return script.errors?.length ? either(this.#node(script), this.#set(UNKNOWN)) : this.#node(script)
  }

  #set(name: string): Effect {
    if (name !== UNKNOWN && !this.#isSecret(name)) return NOTHING
    this.fetched.add(name)
    return setting(name)
  }

  #children(node: SyntaxNode): Effect[] {
    const effects: Effect[] = []
    forEachChild(node, (child) => void effects.push(this.#node(child)))
    return effects
  }

  #node(node: SyntaxNode): Effect {
    const inside = (): Effect => inOrder(this.#children(node))
    switch (node.type) {
      case 'Function':
        return this.#define(node.name.value, node.body)
      case 'Command':
        return this.#withStdin(!node.redirects.some(isInput), () => this.#command(node), node.name?.value === 'exec')
      case 'Redirected':
        return this.#withStdin(!node.redirects.some(isInput), inside)
      case 'Statement':
        return node.background ? confined(inside(), 'job') : inside()
      case 'Pipeline':
        return node.commands.length > 1 ? confined(this.#withStdin(false, inside), 'subshell') : inside()
      case 'Subshell':
      case 'Coproc':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return confined(inside(), 'subshell')
      case 'If': {
        const tests = [node, ...node.elif].map(({ clause }) => this.#node(clause))
        const branches = [node.then, ...node.elif.map(({ then }) => then), ...(node.else ? [node.else] : [])]
        return inOrder([...tests, either(...branches.map((branch) => this.#node(branch)))])
      }
      case 'Case':
        return node.items.every(({ terminator = ';;' }) => terminator === ';;')
          ? either(...this.#children(node))
          : inside()
      case 'For':
      case 'Select': {
        const isSpelt = node.wordlist?.every((word) => !expansionsIn(word).length)
        return repeated(inOrder([isSpelt ? NOTHING : this.#set(node.name.value), inside()]))
      }
      case 'While':
      case 'ArithmeticFor':
        return repeated(inside())
      case 'Assignment': {
        const effect = inside()
        // What the code in its value prints may hold the secret that this code sets.
        if (effect.sets.length) this.copies.add(node.name)
        return effect
      }
      case 'SimpleExpansion':
        this.expandsSecret ||= this.fetched.has(variableIn(node) ?? '')
        return NOTHING
      case 'ParameterExpansion':
        this.expandsSecret ||= this.fetched.has(node.parameter)
        return node.operation?.type === 'Default' && node.operation.operator.endsWith('=')
          ? inOrder([inside(), this.#assign(node.parameter, node.operation.operand)])
          : inside()
      default:
        return inside()
    }
  }

  /** With `lasts`, as for `exec <file`, stdin is not the terminal afterwards either. */
  #withStdin(isTerminal: boolean, read: () => Effect, lasts = false): Effect {
    if (isTerminal) return read()
    const before = this.#readsTerminal
    this.#readsTerminal = false
    const effect = read()
    this.#readsTerminal = before && !lasts
    return effect
  }

  #define(name: string, body: SyntaxNode | string): Effect {
    this.#defined.set(name, body)
    this.#called.clear()
    return NOTHING
  }

  #assign(name: string, value: Assignment['value'], isForOneCommand = false): Effect {
    const words = value.type === 'Word' ? [value] : value.elements
    const expansions = words.flatMap(expansionsIn)
    if (!this.#isSecret(name)) {
      const sources = [...expansions.map(variableIn), ...words.map(sourceOfWord)]
      if (sources.some((source) => source && this.#isSecret(source))) this.copies.add(name)
      // The URL may be put together inside a substitution, by `echo` or `printf`.
      const spelt = words.flatMap(walk).flatMap(({ node }) => (node.type === 'Word' ? node : []))
      if (this.#around.plan.notSecret?.includes(name) || !spelt.some((word) => this.#hasNewPassword(word)))
        return NOTHING
      this.urls.add(name)
      this.fetched.add(name)
      return setting(name)
    }
    const isInFile = this.#files.length > 0
    if (isInFile && !expansions.length) this.literals.push(...words.map((word): [string, string] => [name, word.value]))
    // A declared secret is masked however short or well known it is.
    const isMasked = words.every((word) => this.#isKnown(word))
    const isDeclared = declaredSecrets(this.#around.plan).includes(name) && words.some((word) => word.value)
    return isMasked && (!isDeclared || isForOneCommand || (isInFile && !expansions.length))
      ? overwriting(name)
      : this.#set(name)
  }

  /** Whether a word is made only of the runbook's own text and of secrets, which are masked already. */
  #isKnown(word: Word): boolean {
    const isArgument = ({ text }: WordPart): boolean => this.#hasKnownArguments && /^\$\{?[\d@*]/.test(text)
    return expansionsIn(word).every(
      (part) => isWhole(part) && (isArgument(part) || this.#isSecret(variableIn(part) ?? '')),
    )
  }

  /** Whether a word spells a URL or a pair such as `password=…`, with something in the password's place that is not masked already. */
  #hasNewPassword(word: Word): boolean {
    const isKnown = (part: WordPart): boolean => isWhole(part) && this.#isSecret(variableIn(part) ?? '')
    const shape = expansionsIn(word).reduce(
      (text, part) => text.replace(part.text, isKnown(part) ? 'x' : '\0'),
      word.text,
    )
    return [...urlPasswordsIn(shape), ...pairValuesIn(shape)].some(
      (password) => password.includes('\0') || password === '%s',
    )
  }

  #command(command: Command): Effect {
    const expanding = this.#children(command)
    const assignments = command.prefix.flatMap((each) =>
      each.type === 'Assignment' ? this.#assign(each.name, each.value, command.name !== undefined) : [],
    )
    if (!command.name) return inOrder([...expanding, ...assignments])
    const words = [command.name, ...command.args]
    while (words[0]?.type === 'Word' && ['builtin', 'command'].includes(words[0].value)) words.shift()
    return inOrder([...expanding, confined(inOrder(assignments), 'command'), this.#run(command, words)])
  }

  #run(command: Command, [name, ...args]: (Word | Assignment)[]): Effect {
    if (name?.type !== 'Word') return NOTHING
    // What a program prints is run as a command, as in `$(login --print-exports)`.
    if (expansionsIn(name).length === 1 && /^"?(\$\(.*\)|`.*`)"?$/s.test(name.text)) return this.#set(UNKNOWN)
    const texts = args.map((arg) =>
      arg.type === 'Word' ? arg.value : arg.value.type === 'Word' ? `${arg.name}=${arg.value.value}` : arg.text,
    )
    const isSpelt = args.every((arg) => arg.type === 'Word' && !expansionsIn(arg).length)
    const program = name.value
    const callees = expansionsIn(name).length ? this.#namedBy(name) : [program].filter((each) => this.#isDefined(each))
    if (callees.length) {
      const isKnown = args.every((arg) => arg.type === 'Word' && this.#isKnown(arg))
      // A function that is given the name of another, as in `retry 3 login`, may call it often.
      const given = texts.map((text) => repeated(this.#call(text, isKnown)))
      return inOrder([either(...callees.map((callee) => this.#call(callee, isKnown))), ...given])
    }
    if (DECLARERS.includes(program)) return this.#declare(program, args, texts)
    if (/(^|\/)stty$/.test(program)) this.#setEcho(texts)
    switch (program) {
      case 'source':
      case '.':
        return this.#source(texts[0] ?? '')
      case 'eval':
        return isSpelt ? this.#text(texts.join(' ')) : this.#set(UNKNOWN)
      case 'trap':
        this.#traps.push(...texts.filter((text) => text !== '--').slice(0, 1))
        return NOTHING
      case 'alias':
        for (const [, alias = '', value = ''] of texts.map((text) => /^([^=]+)=(.*)/s.exec(text) ?? []))
          this.#define(alias, value)
        return NOTHING
      case 'unset':
        return overwriting(...texts.filter((text) => this.#isSecret(text)))
      case 'read':
        return this.#readLine(command)
      case 'mapfile':
      case 'readarray':
        return this.#setNamed(texts.at(-1) ?? '')
      case 'printf':
        return texts[0]?.startsWith('-v') ? this.#setNamed(texts[0].slice(2) || (texts[1] ?? '')) : NOTHING
      default:
        return this.#startProgram(command)
    }
  }

  /** A secret that is set for another program, or in a script that another shell runs, is in none of the cell's values. */
  #startProgram(command: Command): Effect {
    const given = environmentWordsOf(command).filter((word) => !this.#isKnown(word))
    return either(
      confined(inOrder(given.map(({ value }) => this.#setNamed(value))), 'command'),
      confined(inOrder(namesFetchedInScripts(command).map((name) => this.#set(name))), 'script'),
    )
  }

  /** A word that is not spelt out is taken for the settings that were saved with `stty -g`. */
  #setEcho(words: string[]): void {
    const last = words.findLast((word) => /^(-?echo|sane)$|\$/.test(word))
    this.#isEchoOff = last === undefined ? this.#isEchoOff : last === '-echo'
  }

  #isDefined(name: string): boolean {
    return this.#defined.has(name) || this.#around.definitions.has(name)
  }

  /** The functions that a command's name may stand for, where it has a variable in it, as `login_$STAGE` does. */
  #namedBy(word: Word): string[] {
    const pieces = word.value.split(/\$\{[^}]*\}|\$[\w@*]+/)
    const isMentioned = (name: string): boolean =>
      this.#code.split(name).length > (this.#around.definitions.has(name) ? 1 : 2) ||
      this.#around.isInValues?.(name) === true
    return [...new Set([...this.#defined.keys(), ...this.#around.definitions.keys()])].filter((name) =>
      pieces.join('') ? pieces.every((piece) => name.includes(piece)) : isMentioned(name),
    )
  }

  /** The word names a variable, perhaps through another, and may go on with an index or a value. */
  #setNamed(word: string): Effect {
    const [name = ''] = word.split(/[[=+]/)
    return this.#set(/[$`]/.test(name) ? UNKNOWN : name)
  }

  #declare(program: string, args: (Word | Assignment)[], texts: string[]): Effect {
    const has = (option: RegExp): boolean => texts.some((text) => option.test(text))
    if (has(/^-\w*[pfF]/)) return NOTHING
    if (program !== 'export' && has(/^-\w*n/)) return this.#set(UNKNOWN)
    if (!['export', 'readonly'].includes(program) && !has(/^-\w*g/))
      this.#locals?.push(...texts.map((text) => text.replace(/\W.*/s, '')))
    return inOrder(
      args.map((arg) => {
        if (arg.type === 'Assignment') return this.#assign(arg.name, arg.value)
        return /[=$`]/.test(arg.value) ? this.#setNamed(arg.value) : NOTHING
      }),
    )
  }

  #readLine(command: Command): Effect {
    const { names, options } = readOf(command)
    if (!this.#readsTerminal || 'u' in options) return inOrder(names.map((name) => this.#setNamed(name)))
    if (Number(options.n ?? options.N) < FEWEST_SECRET_KEYS) {
      this.#hasReadKeys = true
      return NOTHING
    }
    const isHidden = 's' in options || this.#isEchoOff
    const secrets = names.filter((name) => /^\w+$/.test(name) && (isHidden || this.#isSecret(name)))
    for (const name of secrets) this.typed.add(name)
    for (const name of names) if (!secrets.includes(name)) this.answers.add(name)
    const isWholeLine =
      isHidden && !this.#hasReadKeys && names.length === 1 && ![...'adnNt'].some((option) => option in options)
    this.isTypedUnseen ||= secrets.length > 0 && !isWholeLine
    return inOrder(secrets.map(setting))
  }

  #call(name: string, hasKnownArguments: boolean): Effect {
    const key = `${this.#readsTerminal} ${this.#isEchoOff} ${hasKnownArguments} ${name}`
    const known = this.#called.get(key)
    if (known) return known
    const earlier = this.#defined.has(name) ? undefined : this.#around.definitions.get(name)
    if (earlier) this.#text(earlier)
    const body = this.#defined.get(name)
    if (body === undefined || this.#calling.has(name)) return NOTHING
    const wasEchoOff = this.#isEchoOff
    const outer = [this.#locals, this.#hasKnownArguments] as const
    this.#hasKnownArguments = hasKnownArguments
    const locals: string[] = (this.#locals = [])
    this.#calling.add(name)
    const inside = typeof body === 'string' ? this.#text(body) : this.#node(body)
    // Code that is not in the text may set a local secret as well as any other.
    const unseen = inside.sets.includes(UNKNOWN) ? locals.map((local) => this.#set(local)) : []
    const effect = confined(either(inside, ...unseen), 'local', locals)
    this.#calling.delete(name)
    ;[this.#locals, this.#hasKnownArguments] = outer
    // A function that turns the echo on or off has to do so at every call.
    if (wasEchoOff === this.#isEchoOff) this.#called.set(key, effect)
    return effect
  }

  #source(word: string): Effect {
    const text = this.#files.includes(word) ? undefined : this.#around.readSourced?.(word)
    if (text === undefined) return this.#set(UNKNOWN)
    this.#files.push(word)
    const { sets, overwrites, lost } = this.#text(text)
    this.#files.pop()
    // Scripts such as a virtual environment's use `eval` all over, so only what they do to named secrets counts as lost.
    const named = Object.entries(lost).filter(([name]) => !name.startsWith(UNKNOWN))
    const isOpen = sets.includes(UNKNOWN) && lost[UNKNOWN] === undefined
    const own = (names: string[]): string[] => names.filter((name) => isOpen || name !== UNKNOWN)
    // The file is read after the cell, which may have written it anew between two uses, so each use is counted.
    return either(
      { sets: own(sets), overwrites: own(overwrites), lost: Object.fromEntries(named) },
      setting(UNKNOWN + word),
    )
  }
}

function isInput(redirect: Command['redirects'][number]): boolean {
  return redirect.operator.startsWith('<') && !(redirect.type === 'Redirect' && redirect.target?.value === '/dev/tty')
}

/** Whether an expansion gives a variable's whole value. A piece of a secret is not masked. */
function isWhole(part: SyntaxNode): boolean {
  if (part.type !== 'ParameterExpansion' || !part.operation) return true
  return part.operation.type === 'Default' && !expansionsIn(part.operation.operand).length
}
