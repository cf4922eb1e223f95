// What the page knows of a run's values, and how it brings the reader's shell to them.
import { includesIn, isHidden, variableOf, type Cell, type Plan, type Shell } from '../plan/plan.ts'
import { shellDifferences } from '../plan/shell.ts'
import { fill, fillIfKnown, ValueError, type Lookup } from '../plan/template.ts'
import { ANY_NAME, namesReadBy, pointsAProgram } from '../run/actions/dependencies.ts'
import type { ValueSource } from '../run/engine/moves.ts'
import type { InputValues } from '../run/state/events.ts'
import { BEFORE_ENV, envVariables, inputVariables } from '../run/state/given.ts'
import { valuesOf } from '../run/state/lookup.ts'
import type { Attempt, RunState } from '../run/state/state.ts'
import { startingValues, textIn, withChanges, type Changes, type Values, type Variable } from '../run/state/values.ts'
import { secretsIn } from '../secrets/names.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { loadScript } from '../shell/snapshot.ts'
import { namesAtRisk, namesMentionedBy, neededNames, secretNames } from './names.ts'
import type { PasteState } from './progress.ts'

/** The values and inputs that an attempt begins with. */
type Start = Pick<Attempt, 'values' | 'inputs'> & Partial<Pick<Attempt, 'given'>>
type Variables = Map<string, Variable | null>

/** The snapshot that every shell has, which holds nothing but its own environment and the first folder. */
export const FIRST_SNAPSHOT = 'start'

export function variablesAt({ created: { plan } }: RunState, { values, inputs }: Start): Variables {
  const env = values === BEFORE_ENV ? [] : envVariables(plan, inputs)
  const ofRun: Variables = new Map([...inputVariables(plan, inputs), ...env])
  const own = [...values.variables].filter(([name]) => ofRun.has(name) || !isOfShell(values, name))
  return new Map([...ofRun, ...own])
}

/** An earlier act's values have its shell beneath them. That is no value of the run's; see `shell.ts`. */
function isOfShell({ given, variables }: Values, name: string): boolean {
  const variable = variables.get(name)
  if (!given || !Object.hasOwn(given.shell, name) || Object.hasOwn(given.env ?? {}, name)) return false
  return variable ? 'isInherited' in variable || envTemplateIn(variable) !== undefined : given.shell[name] === null
}

function shellAt(state: RunState, { values, given = state.given }: Start): Shell {
  return (values.given ?? given).shell
}

/** Fills in a template that lacks only the home folder. Until a receipt has given that, it is shown as `~`. */
function textWithHome(run: PasteState, variable: Variable | null | undefined): string | undefined {
  if (!variable || !('template' in variable)) return textIn(variable)
  const variables = variablesAt(run.state, { values: variable.from, inputs: run.state.inputs })
  return fillIfKnown(variable.template, (name) =>
    name === 'HOME' && !variables.has(name)
      ? (run.progress.environment.HOME ?? '~')
      : textWithHome(run, variables.get(name)),
  )
}

export function lookupAt(run: PasteState, start: Start): Lookup {
  const { environment } = run.progress
  const variables = variablesAt(run.state, start)
  return (name) => {
    if (variables.has(name)) return textWithHome(run, variables.get(name))
    const remembered = shellAt(run.state, start)[name]
    if (typeof remembered === 'string' || remembered === null) return remembered ?? undefined
    return Object.hasOwn(environment, name) ? environment[name] : undefined
  }
}

/** The variables that the terminal asks for, where the shell does not have them: secrets, and inputs that hold one. */
export function secretsOf({ data, state }: PasteState): string[] {
  const unrecorded = data.plan.inputs
    .filter(({ name, mayBeSecret }) => (state.inputs.has(name) ? state.inputs.get(name) === null : mayBeSecret))
    .map(variableOf)
  return [...new Set([...secretNames(data.plan), ...unrecorded, ...state.secrets.map(({ name }) => name)])]
}

/** The inputs as the browser may store them. The terminal asks for one that turns out to be a secret. */
export function storableInputs(plan: Plan, inputs: InputValues): InputValues {
  const isSecret = (name: string, value: string | null): boolean =>
    Boolean(value && secretsIn(plan, name, value).length)
  return Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, isSecret(name, value) ? null : value]))
}

export function valueSourceOf(run: PasteState): ValueSource {
  const { state, data } = run
  const isOutOfSight: ValueSource['isOutOfSight'] = (node, name) => {
    const values = valuesOf(state, node)
    const variable = values.variables.get(name)
    if (variable === undefined && envTemplateIn(variablesAt(state, { values, inputs: state.inputs }).get(name)))
      return true
    return variable
      ? !('value' in variable || 'declaration' in variable)
      : variable !== null && secretsOf(run).includes(name)
  }
  return {
    isOutOfSight,
    isSecret: () => false,
    hasInput: (name) =>
      state.inputs.has(name) || data.plan.inputs.some((input) => input.name === name && isHidden(input)),
    remembers: (attempt, name) => snapshotOf(state, attempt) !== undefined || secretsOf(run).includes(name),
    lookup(node) {
      const lookup = lookupAt(run, { values: valuesOf(state, node), inputs: state.inputs })
      return (name) => {
        const value = lookup(name)
        if (!isOutOfSight(node, name) || (value !== undefined && !secretsOf(run).includes(name))) return value
        throw new ValueError(`This page has not learnt ${name}: it holds a secret, or no receipt has given it.`)
      }
    },
  }
}

function snapshotOf({ attempts }: RunState, attempt: number): string | undefined {
  return attempts[attempt - 1]?.result?.changes?.snapshots?.[0]
}

/**
 * The lines that take the shell from the snapshot of the last cell with a receipt to these values. They are few: a loop's
 * item, an included runbook's inputs, or a changed input. Names that are `repeated` are sent anyway, for the reader.
 */
export function linesForValues(state: RunState, start: Start, repeated: (name: string) => boolean): string[] {
  const { values } = start
  const proven = values.snapshots?.at(-1)
  const base = state.attempts.findLast(({ id }) => proven !== undefined && snapshotOf(state, id) === proven)
  const before = base ? withChanges(base.values, base.result?.changes) : startingValues('')
  const had: Variables = base ? variablesAt(state, { values: before, inputs: base.inputs }) : new Map()
  const wanted = variablesAt(state, start)
  const isSame = (one?: Variable | null, other?: Variable | null): boolean =>
    one === other ||
    (envTemplateIn(one) !== undefined && envTemplateIn(one) === envTemplateIn(other)) ||
    (textIn(one) !== undefined && textIn(one) === textIn(other) && one?.exported === other?.exported)
  // A snapshot has `env` as its own shell filled it in, and lacks a value that a cell set to what that shell had.
  const changed = base ? shellDifferences(shellAt(state, base), shellAt(state, start)).map(({ name }) => name) : []
  const isOutdated = (name: string): boolean =>
    changed.includes(name) || (changed.length > 0 && envTemplateIn(wanted.get(name)) !== undefined)
  const names = [...new Set([...had.keys(), ...wanted.keys()])].filter(
    (name) =>
      !isSame(had.get(name), wanted.get(name)) || isOutdated(name) || (wanted.get(name)?.exported && repeated(name)),
  )
  // Only a run that the notebook has handed over brings functions and settings of its own.
  const added = <T extends object>(
    now: ReadonlyMap<string, T | null>,
    had: ReadonlyMap<string, unknown>,
  ): Map<string, Exclude<T, { withheld: number }> | null> =>
    new Map(
      [...now].filter(
        (entry): entry is [string, Exclude<T, { withheld: number }> | null] =>
          entry[1] !== had.get(entry[0]) && !(entry[1] && 'withheld' in entry[1]),
      ),
    )
  const rest = loadScript({
    variables: new Map(),
    functions: added(values.functions, before.functions),
    settings: added(values.settings, before.settings),
    cwd: values.cwd === before.cwd ? undefined : values.cwd,
    umask: values.umask === before.umask ? undefined : values.umask,
  })
  const lines = names.map((name) => lineFor(state, name, wanted.get(name)))
  return rest ? [...lines, `restore ${quoteIfNeeded(rest)}`] : lines
}

/**
 * The lines that give these cells their values where the shell that held them is lost. The terminal asks for each that the
 * page does not know and the cells may read, unless it has been `asked` for already.
 */
export function linesAfterLoss({ state, data }: PasteState, start: Start, cells: Cell[], asked: string[]): string[] {
  const variables = [...variablesAt(state, start)]
  const known = variables.flatMap(([name, variable]) =>
    variable && 'withheld' in variable ? [] : lineFor(state, name, variable),
  )
  const read = new Set([
    ...namesReadBy(cells, start.values),
    ...cells.flatMap((cell) => [...namesMentionedBy(data, cell)]),
  ])
  const lost = variables.flatMap(([name, variable]) => {
    if (!variable || !('withheld' in variable) || asked.includes(name)) return []
    const isForProgram = variable.exported && (read.has(ANY_NAME) || pointsAProgram(state, name))
    const isRead = read.has(name) || isForProgram || known.some((line) => line.includes(`text_of ${name} `))
    const snapshot = snapshotOf(state, variable.withheld) ?? FIRST_SNAPSHOT
    return isRead ? `has ${snapshot} && recall ${name} ${snapshot} || ask_for_lost ${name}` : []
  })
  return [...lost, ...known]
}

function envTemplateIn(variable: Variable | null | undefined): string | undefined {
  return variable && 'template' in variable && variable.from === BEFORE_ENV ? variable.template : undefined
}

function lineFor(state: RunState, name: string, variable: Variable | null | undefined): string {
  if (variable === undefined) return `recall ${name} ${FIRST_SNAPSHOT}`
  if (variable === null || 'collected' in variable) return `restore 'builtin unset -v ${name}'`
  if ('withheld' in variable) {
    const attempt = state.attempts[variable.withheld - 1]
    const [snapshot = FIRST_SNAPSHOT, ...earlier] = attempt?.result?.changes?.snapshots ?? []
    // A cell that has no receipt may never have been pasted.
    if (attempt && earlier.length)
      return `has ${snapshot} && recall ${name} ${snapshot} || { ${lineFor(state, name, variablesAt(state, attempt).get(name))}; }`
    return `recall ${name} ${snapshot}`
  }
  if ('template' in variable || (variable.exported && !('declaration' in variable)))
    return `value ${name}=${wordFor(state, name, variable)}`
  return `restore ${quoteIfNeeded(loadScript({ variables: new Map([[name, variable]]), functions: new Map() }))}`
}

/** Writes the value as a shell word. The shell fills in any part that the page does not know. */
function wordFor(state: RunState, name: string, variable: Variable | null | undefined): string {
  if (variable && 'template' in variable) {
    const variables = variablesAt(state, { values: variable.from, inputs: state.inputs })
    // No value can hold a NUL, so it marks off the names.
    const pieces = fill(variable.template, (source) => `\0${source}\0`).split('\0')
    return pieces
      .map((piece, at) => (at % 2 ? wordFor(state, piece, variables.get(piece)) : piece && quoteIfNeeded(piece)))
      .join('')
  }
  const text = textIn(variable)
  if (text !== undefined) return quoteIfNeeded(text)
  const snapshot = variable && 'withheld' in variable ? snapshotOf(state, variable.withheld) : undefined
  return `"$(text_of ${name} ${snapshot ?? FIRST_SNAPSHOT})"`
}

/** What a cell with no receipt is taken to have left: its shell's state, and an unknown value for each name at risk. */
export function guessedChanges(
  { state, data }: PasteState,
  attempt: Attempt,
  snapshot: string,
): Required<Pick<Changes, 'variables' | 'snapshots'>> {
  const { cell, values, id } = attempt
  const locals = includesIn(data.plan.body).flatMap(({ inputs }) => inputs.map(({ name }) => name))
  const names = namesAtRisk(data, cell, [...variablesAt(state, attempt).keys(), ...neededNames(data.plan), ...locals])
  return {
    variables: Object.fromEntries(names.map((name) => [name, { withheld: id, exported: false }])),
    snapshots: [snapshot, ...(values.snapshots ?? [FIRST_SNAPSHOT])],
  }
}
