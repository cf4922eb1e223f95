// Compares the shell that a command or a runner was started from with the one that its run remembers.
import { soundsSecret } from '../../../src/plan/names.ts'
import { includesIn, type Plan, type Shell, type ShellValue } from '../../../src/plan/plan.ts'
import { shellDifferences, shellNamesOf, type ShellDifference } from '../../../src/plan/shell.ts'
import { namesIn } from '../../../src/plan/template.ts'
import type { Inputs, RunState } from '../../../src/run/state/state.ts'
import { isSecretName } from '../../../src/secrets/names.ts'
import { partsOf } from '../../../src/secrets/parts.ts'
import { maskerFor } from './secret-inputs.ts'

/** What a run remembers of this environment. It goes by the record alone, so that every process comes to the same text. */
export function shellOf(plan: Plan, inputs: Inputs, env: NodeJS.ProcessEnv): Shell {
  const masker = maskerFor(plan, env)
  const inSecrets = [plan, ...includesIn(plan.body)].flatMap(({ env: own = {} }) =>
    Object.entries(own).flatMap(([name, template]) => (isSecretName(plan, name) ? namesIn(template) : [])),
  )
  const valueOf = (name: string, value: string | undefined): ShellValue => {
    if (!value) return value ?? null
    const isWhole =
      isSecretName(plan, name) || inSecrets.includes(name) || (soundsSecret(name) && !plan.notSecret?.includes(name))
    if (isWhole) return { masked: '[secret]' }
    for (const { text, isCredential } of partsOf(value)) if (isCredential) masker.learn(text)
    return masker.isIn(value) ? { masked: masker.mask(value) } : value
  }
  return Object.fromEntries(shellNamesOf(plan, inputs).map((name) => [name, valueOf(name, env[name])]))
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
