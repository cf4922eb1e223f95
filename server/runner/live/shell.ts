// Compares the shell that a command or a runner was started from with the one that its run remembers.
import type { Plan, Shell, ShellValue } from '../../../src/plan/plan.ts'
import { shellDifferences, rememberedNamesOf, type ShellDifference } from '../../../src/plan/shell.ts'
import type { EventOf } from '../../../src/run/state/events.ts'
import { describeAddress } from '../../../src/run/state/given.ts'
import type { Inputs, RunState } from '../../../src/run/state/state.ts'
import { isHiddenInShell } from '../../../src/secrets/names.ts'
import { partsOf } from '../../../src/secrets/parts.ts'
import { addressDigest } from './addresses.ts'
import { switchedSince } from './context-files.ts'
import { maskerFor } from './secret-inputs.ts'

/** What a run remembers of this environment. It goes by the record alone, so that every process comes to the same text. */
export function shellOf(plan: Plan, inputs: Inputs, env: NodeJS.ProcessEnv): Shell {
  const masker = maskerFor(plan, env)
  const valueOf = (name: string, value: string | undefined): ShellValue => {
    if (!value) return value ?? null
    const digest = addressDigest(name, value)
    if (isHiddenInShell(plan, name)) return { masked: digest ? describeAddress(digest) : '[secret]' }
    for (const { text, isCredential } of partsOf(value)) if (isCredential) masker.learn(text)
    if (!masker.isIn(value)) return value
    const masked = masker.mask(value)
    const showsAddress = !digest || digest === addressDigest(name, masked)
    return { masked: showsAddress ? masked : describeAddress(digest) }
  }
  return Object.fromEntries(rememberedNamesOf(plan, inputs).map((name) => [name, valueOf(name, env[name])]))
}

export function differencesFrom({ shell = {}, created, inputs }: RunState, env: NodeJS.ProcessEnv): ShellDifference[] {
  return shellDifferences(shell, shellOf(created.plan, inputs, env))
}

/** The environment with the values that this shell had, as far as they are known. */
export function withShell(env: NodeJS.ProcessEnv, shell: Shell = {}): NodeJS.ProcessEnv {
  const known = Object.entries(shell).filter(
    (entry): entry is [string, string | null] => typeof entry[1] === 'string' || !entry[1],
  )
  const all = Object.entries({ ...env, ...Object.fromEntries(known) })
  return Object.fromEntries(all.filter((entry): entry is [string, string] => typeof entry[1] === 'string'))
}

/** The shell that a runner was started from, with the values of any that a command has had accepted since. */
export class RunnerShell {
  /** Whether a person has accepted this shell, although it differs, to roll back from. */
  mayRollBack = false
  readonly #state: RunState
  #present: NodeJS.ProcessEnv

  constructor(state: RunState, env: NodeJS.ProcessEnv) {
    this.#state = state
    this.#present = env
  }

  variable(name: string): string | undefined {
    return this.#present[name]
  }

  environment(values: Record<string, string | null> = {}): NodeJS.ProcessEnv {
    return withShell(this.#present, values)
  }

  /** What a run would remember of this shell, if it had these values. */
  remembered(values?: Record<string, string | null>): Shell {
    return shellOf(this.#state.created.plan, this.#state.inputs, this.environment(values))
  }

  accept(
    values: Record<string, string | null>,
    isForRollback: boolean,
  ): Pick<EventOf<'shell-taken'>, 'shell' | 'contexts'> {
    this.#present = this.environment(values)
    this.mayRollBack = isForRollback
    return { shell: this.remembered(), contexts: isForRollback ? undefined : switchedSince(this.#state.contexts) }
  }
}
