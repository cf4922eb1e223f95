export type Variable =
  | { value: string; exported: boolean }
  /** Arrays, and whatever else only bash can hold: the command that makes it, and what `$NAME` gives. */
  | { declaration: string; value?: string; exported: boolean }
  /** Only the runner or the reader's shell that ran this attempt has it. In a runner's journal, it holds a secret. */
  | { withheld: number; exported: boolean }
  /** An included runbook's input that holds a secret: made anew, when needed, from the values on entry. */
  | { template: string; from: Values; exported: boolean }
  /** What a loop collected, where a pass left a secret: made into text when it is needed. */
  | { collected: [item: string, value: Variable | null][]; exported: boolean }

/** What a passing cell left behind. `null` means that it was unset. */
export interface Changes {
  variables?: Record<string, Variable | null>
  functions?: Record<string, ShellFunction | null>
  cwd?: string
  /** In octal. */
  umask?: string
  /** Of a pasted cell: the names under which the reader's shell keeps its state. The first that it has counts. */
  snapshots?: string[]
}

export type ShellFunction = { text: string; exported: boolean } | { withheld: number; exported: boolean }

/** What cells and loops have laid over the inputs and the starting environment. Never changed in place. */
export interface Values {
  variables: ReadonlyMap<string, Variable | null>
  functions: ReadonlyMap<string, ShellFunction | null>
  cwd: string
  umask?: string
  snapshots?: string[]
  /** Baselines, which no cell may change. */
  kept: ReadonlySet<string>
}

export type OpenVariable = Extract<Variable, { value: string } | { declaration: string }>
export type OpenFunction = Exclude<ShellFunction, { withheld: number }>

/** The values as a shell gets them, secrets included. `null` means unset. */
export interface Snapshot {
  variables: Map<string, OpenVariable | null>
  functions: Map<string, OpenFunction | null>
  cwd: string
  /** In octal. Missing while it is the one that the runner was started with. */
  umask?: string
}

export type OpenChanges = Omit<Snapshot, 'cwd'> & { cwd?: string }

export function noChanges(): OpenChanges {
  return { variables: new Map(), functions: new Map() }
}

export function startingValues(cwd: string): Values {
  return { variables: new Map(), functions: new Map(), cwd, kept: new Set() }
}

export function withChanges(values: Values, changes: Changes = {}, keep?: string): Values {
  return {
    variables: overlay(values.variables, changes.variables),
    functions: overlay(values.functions, changes.functions),
    cwd: changes.cwd ?? values.cwd,
    umask: changes.umask ?? values.umask,
    snapshots: changes.snapshots ?? values.snapshots,
    kept: keep === undefined ? values.kept : new Set([...values.kept, keep]),
  }
}

function overlay<T>(base: ReadonlyMap<string, T>, changed?: Record<string, T>): ReadonlyMap<string, T> {
  return changed ? new Map([...base, ...Object.entries(changed)]) : base
}

/** Missing where the journal does not have it as text. */
export function textIn(variable: Variable | null | undefined): string | undefined {
  return variable && 'value' in variable ? variable.value : undefined
}
