import { describeOtherShell, shellNamesOf } from '../../../src/plan/shell.ts'
import { isFinished } from '../../../src/run/progress/status.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { differencesFrom } from '../../runner/live/shell.ts'
import { Refusal } from '../../system/refusal.ts'

export interface ShellFlags {
  acceptEnv?: string
}

/** The request that accepts this command's shell, if it differs from the run's. @throws Refusal without a reason for that. */
export function acceptanceOfShell(
  state: RunState,
  { acceptEnv }: ShellFlags,
): Extract<Request, { type: 'accept-shell' }> | undefined {
  const differences = isFinished(state) ? [] : differencesFrom(state, process.env)
  if (!differences.length) return undefined
  if (!acceptEnv?.trim())
    throw new Refusal(`${describeOtherShell(differences)} Nothing was done. Put that back, or add --accept-env REASON.`)
  const values = Object.fromEntries(
    shellNamesOf(state.created.plan, state.inputs).map((name) => [name, process.env[name] ?? null]),
  )
  return { type: 'accept-shell', reason: acceptEnv, values }
}
