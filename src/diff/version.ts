// One side of a change: a runbook's plan, and what its cells read and leave behind.
import { effectOf } from '../lint/code/effects.ts'
import { type Code, codesOf, ownersOfCells } from '../lint/code/linted-file.ts'
import { changesOf, scratchNames, usesOf } from '../lint/code/variables.ts'
import { assignsFirst } from '../plan/assignments.ts'
import { namesExpandedIn, namesInCell, namesUsedBy } from '../plan/names.ts'
import { folderOf, joinPath } from '../plan/paths.ts'
import { type Cell, cellsOf, includesIn, type Plan, planNodesIn, variableOf } from '../plan/plan.ts'
import { namesIn } from '../plan/template.ts'
import { pointsAProgram } from '../run/actions/dependencies.ts'
import { JOURNAL_VERSION } from '../run/state/events.ts'
import { bareCode } from './comments.ts'
import { type Files, type Helper, helpersIn, withFoldersIn } from './helpers.ts'

/** Every command depends on these, without naming them. */
const OF_THE_SHELL = /^(PATH|IFS|HOME|CDPATH|BASH_\w+)$/
/** What these commands change is passed on to later cells. */
const CHANGES_THE_SHELL = /^(cd|pushd|popd|alias|unalias|shopt|umask|ulimit|unset)$/

export class Version {
  readonly file: string
  readonly plan: Plan
  readonly #files: Files
  #codes?: Map<Cell, Code>
  #read?: Set<string>
  #scratch?: Set<string>
  #text?: string

  constructor(file: string, plan: Plan, files: Files) {
    this.file = file
    this.plan = plan
    this.#files = files
  }

  helpersOf({ lang, code, place, cwd }: Cell): Map<string, Helper> {
    return this.helpersIn(bareCode(lang, code), place.file, cwd)
  }

  /** A path may start at the file that names it, at the runbook's `cwd`, where the command is started, or in a folder that any cell enters. */
  helpersIn(code: string, file = this.file, cwd?: string): Map<string, Helper> {
    const starts = [folderOf(file), joinPath(folderOf(this.file), `${cwd ?? this.plan.cwd ?? '.'}/`), '']
    this.#text ??= [...cellsOf(this.plan).map((cell) => cell.code), ...this.#assignments()].join('\n')
    return helpersIn(code, withFoldersIn(this.#text, starts), this.#files)
  }

  /** Whether another value of this variable may change what the runbook does. */
  dependsOn(name: string): boolean {
    this.#read ??= new Set(this.#namesRead())
    return this.#read.has(name) || pointsAProgram({ version: JOURNAL_VERSION }, name) || OF_THE_SHELL.test(name)
  }

  /** The command by which a cell that claims only to look is known to change something. */
  effectOf(cell: Cell): string | undefined {
    const code = this.#codeOf(cell)
    const scratch = (this.#scratch ??= scratchNames({ codes: [...this.#allCodes().values()] }))
    return code?.calls.map((call) => effectOf(call, scratch)?.command).find(Boolean)
  }

  /** Says what this cell passes on that the cells of `readers` may depend on, in words that follow "it". */
  influenceOn(readers: Version, cell: Cell): string | undefined {
    if (cell.evidence) return undefined
    if (cell.capture && readers.dependsOn(cell.capture)) return `sets ${cell.capture}`
    if (cell.host !== undefined) return undefined
    const code = this.#codeOf(cell)
    if (!code) return 'may set anything'
    const visits = code.visits.filter(({ node, parents }) => {
      const parent = parents.at(-1)
      const isForOneCommand =
        node.type === 'Assignment' && parent?.type === 'Command' && node.pos < (parent.name?.pos ?? 0)
      return !isForOneCommand && !parents.some(({ type }) => type === 'Subshell' || type === 'CommandExpansion')
    })
    const { sets, exports, isOpaque } = changesOf(
      { ...code, cell: { ...cell, capture: undefined }, visits },
      this.#files,
    )
    const name = exports[0] ?? sets.find((each) => readers.dependsOn(each))
    if (name) return `sets ${name}`
    if (isOpaque) return 'may set anything'
    const changesShell = visits.some(
      ({ node }) =>
        (node.type === 'Function' && readers.#mentions(node.name.value)) ||
        (node.type === 'Command' && CHANGES_THE_SHELL.test(node.name?.value ?? '')),
    )
    return changesShell || (cell.lang === 'zx' && /\b(cd|chdir)\(|\bdelete\b|\$\.cwd/.test(cell.code))
      ? 'changes the folder or the shell'
      : undefined
  }

  #assignments(): string[] {
    return [this.plan, ...includesIn(this.plan.body)].flatMap(({ env = {}, inputs }) =>
      [...Object.entries(env), ...inputs.map((input) => [input.name, input.default])].map((pair) => pair.join('=')),
    )
  }

  #mentions(word: string): boolean {
    return [...this.#allCodes().keys()].some(({ code }) => code.includes(word))
  }

  #codeOf(cell: Cell): Code | undefined {
    return this.#allCodes().get(cell)
  }

  #allCodes(): Map<Cell, Code> {
    if (this.#codes) return this.#codes
    const { body, troubles = [] } = this.plan
    const symptoms = [...troubles, ...includesIn(body).flatMap((include) => include.troubles ?? [])]
    this.#codes = new Map(
      ownersOfCells(planNodesIn(body), { ...this.plan, troubles: symptoms })
        .flatMap(codesOf)
        .map((code) => [code.cell, code]),
    )
    return this.#codes
  }

  *#namesRead(): Generator<string> {
    const { body, lock = '' } = this.plan
    yield* namesIn(lock)
    for (const { inputs, env = {} } of [this.plan, ...includesIn(body)]) {
      yield* inputs.flatMap((input) => [variableOf(input), ...namesExpandedIn(`${input.from} ${input.optionsFrom}`)])
      yield* Object.entries(env).flatMap(([name, template]) => [name, ...namesIn(template)])
    }
    for (const node of planNodesIn(body))
      yield* namesUsedBy(
        node.kind === 'step' ? { ...node, parts: node.parts.filter(({ kind }) => kind !== 'cell') } : node,
      )
    for (const [cell, code] of this.#allCodes()) {
      const { sets } = changesOf(code, this.#files)
      const names = [...namesExpandedIn(cell.code), ...usesOf(code, true).map(({ name }) => name)]
      yield* names.filter((name) => !sets.includes(name) || !assignsFirst(cell.lang, cell.code, name))
      yield* namesInCell({ ...cell, code: '' })
      for (const { content } of this.helpersOf(cell).values()) yield* content.match(/\b[A-Z_][A-Z\d_]*\b/g) ?? []
    }
  }
}

export interface Versions {
  old: Version
  now: Version
}
