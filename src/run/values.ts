export type Variable =
  | { value: string; exported: boolean }
  /** Arrays, and whatever else only bash can hold: the command that makes it, and what `$NAME` gives. */
  | { declaration: string; value?: string; exported: boolean }
  /** It holds a secret, so only the memory of the runner that ran this attempt has it. */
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
}

export type ShellFunction = { text: string; exported: boolean } | { withheld: number; exported: boolean }

/** What cells and loops have laid over the inputs and the starting environment. Never changed in place. */
export interface Values {
  variables: ReadonlyMap<string, Variable | null>
  functions: ReadonlyMap<string, ShellFunction | null>
  cwd: string
  umask?: string
  /** Baselines, which no cell may change. */
  kept: ReadonlySet<string>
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
