import type { resolveOptions } from '../../src/plan/cell-options.ts'
import type { Rehearsal } from '../../src/run/state/events.ts'
import type { StepRun } from '../../src/run/state/state.ts'

export type Limits = ReturnType<typeof resolveOptions> & { maxTries?: number }

const TRIES = 5
const EVERY_MS = 100
/** A rehearsal counts tries, so a short `within=` must not run out on a busy machine. */
const LEAST_WITHIN_MS = 60_000

/** Stand-ins change with each call, not with the clock, so a rehearsal counts tries where a real run waits. */
export function rehearsalLimits(options: Limits, rehearsal: Rehearsal, stepRun: StepRun): Limits {
  const { hurry, keepsTime, longestMs = Infinity } = rehearsal
  const capMs = hurry && [stepRun.key, stepRun.step.id].includes(hurry.step) ? hurry.ms : Infinity
  const { withinMs, stableMs, timeoutMs } = options
  const limitMs = Math.min(timeoutMs === undefined ? Infinity : Math.min(timeoutMs, capMs), longestMs)
  const limited = { ...options, timeoutMs: limitMs === Infinity ? undefined : limitMs }
  if (keepsTime) return { ...limited, withinMs: withinMs && Math.min(withinMs, capMs) }
  return {
    ...limited,
    maxTries: TRIES,
    everyMs: EVERY_MS,
    stableMs: stableMs && 1,
    withinMs: withinMs && Math.min(Math.max(withinMs, LEAST_WITHIN_MS), capMs),
  }
}
