import { describeOtherShell, rememberedNamesOf, type ShellDifference } from '../../../src/plan/shell.ts'
import { isFinished } from '../../../src/run/progress/status.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { switchedSince } from '../../runner/live/context-files.ts'
import { differencesFrom } from '../../runner/live/shell.ts'
import { Refusal } from '../../system/refusal.ts'

export interface ShellFlags {
  acceptEnv?: string
}

export function describeRemedy(differences: ShellDifference[]): string {
  return `${describeOtherShell(differences)} No cell starts. Put that back, or add --accept-env REASON to the command.`
}

/** The request that accepts this command's shell, if it differs from the run's. @throws Refusal without a reason for that. */
export function acceptanceOfShell(
  state: RunState,
  { acceptEnv }: ShellFlags,
): Extract<Request, { type: 'accept-shell' }> | undefined {
  const differences = isFinished(state) ? [] : differencesFrom(state, process.env)
  // A switched context stops only the steps that follow it, and the runner knows which those are.
  const acceptsContext = acceptEnv?.trim() && !isFinished(state) && switchedSince(state.contexts)
  if (!differences.length && !acceptsContext) return undefined
  if (!acceptEnv?.trim()) throw new Refusal(describeRemedy(differences))
  const values = Object.fromEntries(
    rememberedNamesOf(state.created.plan, state.inputs).map((name) => [name, process.env[name] ?? null]),
  )
  return { type: 'accept-shell', reason: acceptEnv, values }
}
