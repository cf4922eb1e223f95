import type { Contexts, Template, Shell } from '../../plan/plan.ts'

interface Maskable {
  /** Marks a value that holds what became a secret after it was stored. Cells get it, and no view shows it. */
  isMasked?: true
}

export type Variable =
  /** `isInherited` marks a value of the operator's shell, which is never sent to another host. */
  | ({ value: string; exported: boolean; isInherited?: boolean } & Maskable)
  /** An array, or anything else that only bash can hold: the command that makes it, and what `$NAME` gives. */
  | ({ declaration: string; value?: string; exported: boolean } & Maskable)
  /** A value that only the runner or reader's shell that ran this attempt has. In a runner's journal, it is a secret. */
  | { withheld: number; exported: boolean }
  /** An included runbook's input that holds a secret. It is made again, when needed, from the values on entry. */
  | { template: string; from: Values; exported: boolean }
  /** What a loop collected, if a pass left a secret. It is turned into text only when it is needed. */
  | { collected: [item: string, value: Variable | null][]; exported: boolean }

/** What a passing cell left behind. `null` means that it was unset. */
export interface Changes {
  variables?: Record<string, Variable | null>
  functions?: Record<string, ShellFunction | null>
  settings?: Record<string, Setting | null>
  cwd?: string
  /** The umask is in octal. */
  umask?: string
  /** The names under which the reader's shell keeps a pasted cell's state. The shell uses the first that it has. */
  snapshots?: string[]
}

export type ShellFunction = { text: string; exported: boolean } | { withheld: number; exported: boolean }

/** The command that sets an alias, an option or a limit. Its key says which, as in `alias k` or `ulimit -Sn`. */
export type Setting = { text: string } | { withheld: number }

/** What a run was given for a stretch of its life; see `given.ts`. */
export interface Given {
  /** The inputs by their names, as they were given. A secret is `null`. */
  written: ReadonlyMap<string, string | null>
  /** The inputs that are no secrets, by their variables. */
  inputs: Map<string, Variable>
  /** The commands that secret inputs come from, by their variables. */
  secretCommands: Map<string, string>
  /** The digests of the addresses in secret inputs, by their variables. */
  digests: Map<string, string>
  /** The variables that every program gets: those of `env`, and those that the run remembers of the shell. */
  environment: Map<string, Variable | null>
  env?: Record<string, Template>
  shell: Shell
  /** The contexts that a person has accepted a switch of, now or later, as they were during this stretch. */
  contexts: Contexts
}

/** What cells and loops have laid over the inputs and the starting environment. Never changed in place. */
export interface Values {
  variables: ReadonlyMap<string, Variable | null>
  functions: ReadonlyMap<string, ShellFunction | null>
  settings: ReadonlyMap<string, Setting | null>
  cwd: string
  /** For the undoing of an act: where `cwd` led then. A link in it may lead elsewhere by now. */
  realCwd?: string
  umask?: string
  snapshots?: string[]
  /** For the undoing of an earlier act: what the run was given then. It lies beneath the variables already. */
  given?: Given
  /** The names of baselines, which no cell may change. */
  kept: ReadonlySet<string>
}

export type OpenVariable = Extract<Variable, { value: string } | { declaration: string }>
export type OpenFunction = Exclude<ShellFunction, { withheld: number }>

/** The values as a shell gets them, secrets included. `null` means unset. */
export interface Snapshot {
  variables: Map<string, OpenVariable | null>
  functions: Map<string, OpenFunction | null>
  settings?: Map<string, { text: string } | null>
  cwd: string
  /** The umask is in octal. It is absent while it is still the one that the runner was started with. */
  umask?: string
}

export type OpenChanges = Omit<Snapshot, 'cwd'> & { cwd?: string }

export function noChanges(): OpenChanges {
  return { variables: new Map(), functions: new Map() }
}

export function startingValues(cwd: string): Values {
  return { variables: new Map(), functions: new Map(), settings: new Map(), cwd, kept: new Set() }
}

export function withChanges(values: Values, changes: Changes = {}, keep?: string): Values {
  return {
    variables: overlay(values.variables, changes.variables),
    functions: overlay(values.functions, changes.functions),
    settings: overlay(values.settings, changes.settings),
    cwd: changes.cwd ?? values.cwd,
    realCwd: changes.cwd === undefined ? values.realCwd : undefined,
    umask: changes.umask ?? values.umask,
    given: values.given,
    snapshots: changes.snapshots ?? values.snapshots,
    kept: keep === undefined ? values.kept : new Set([...values.kept, keep]),
  }
}

function overlay<T>(base: ReadonlyMap<string, T>, changed?: Record<string, T>): ReadonlyMap<string, T> {
  return changed ? new Map([...base, ...Object.entries(changed)]) : base
}

/** Returns undefined if the journal does not have the value as text. */
export function textIn(variable: Variable | null | undefined): string | undefined {
  return variable && 'value' in variable ? variable.value : undefined
}

/** The value as a person is shown it. An array has its elements in parentheses. */
export function shownText(variable: Variable | null | undefined): string | undefined {
  if (variable && 'isMasked' in variable) return undefined
  if (!variable || !('declaration' in variable) || variable.value !== undefined) return textIn(variable)
  const elements = variable.declaration.replace(/^[^=]*=\$?'|'$/g, '').replaceAll(String.raw`'\''`, "'")
  return elements.replace(/(?<=^\(|["'] )\[\d+\]=/g, '')
}

/** Whether the variable is set, and is the run's own rather than the operator's shell's. */
export function isOwnValue(variable: Variable | null | undefined): boolean {
  return Boolean(variable) && !(variable && 'isInherited' in variable && variable.isInherited)
}
