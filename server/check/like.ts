// What `check --like` may take from an earlier run: only what that run made for the target that the check has.
import { variableOf, type Plan } from '../../src/plan/plan.ts'
import { whyFixed } from '../../src/run/engine/changing-inputs.ts'
import { changedBetween, gainedOrLost, makeGiven } from '../../src/run/state/given.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { Runbook } from '../documents/load.ts'
import { addressDigests } from '../runner/live/addresses.ts'
import { switchedSince } from '../runner/live/context-files.ts'
import { secretsInEnvironment } from '../runner/live/secret-inputs.ts'
import { shellOf } from '../runner/live/shell.ts'
import { Refusal } from '../system/refusal.ts'
import { seedsFrom, type Seeds } from './selection.ts'

/** The inputs of an earlier run that this runbook still takes. Its secrets were never stored. */
export function inputsOf({ inputs }: Plan, like: RunState): Record<string, string> {
  const known = inputs.map(({ name }) => [name, like.inputs.get(name)])
  return Object.fromEntries(known.filter(([, value]) => typeof value === 'string'))
}

/** What a check with these inputs has that the earlier run had not: in its inputs, `env`, shell and contexts. */
export function changesFrom(like: RunState, plan: Plan, inputs: Record<string, string>): string[] {
  const given = Object.entries({ ...secretsInEnvironment(plan), ...inputs })
  const secrets = given.filter(([name]) => Object.hasOwn(like.digests, name))
  const own = makeGiven(plan, {
    ...like,
    inputs: new Map([...like.inputs, ...given.filter(([name]) => like.inputs.get(name))]),
    shell: like.shell && shellOf(plan, like.inputs, process.env),
    digests: { ...like.digests, ...addressDigests(Object.fromEntries(secrets)) },
  })
  const switched = Object.keys(switchedSince(like.contexts) ?? {})
  return [...changedBetween(like.given, own), ...gainedOrLost(like.given, own), ...switched]
}

/** The earlier run's inputs under those that are given. After any change, what came from a command is fetched anew. */
export function inputsLike(
  { plan }: Runbook,
  like: RunState | undefined,
  given: Record<string, string>,
): Record<string, string> {
  if (!like) return given
  const isChanged = changesFrom(like, plan, given).length > 0
  const isStale = (name: string): boolean => {
    const [was, now] = [like.created.plan, plan].map(({ inputs }) => inputs.find((input) => input.name === name)?.from)
    return like.fetched.has(name) && now !== undefined && (isChanged || was !== now)
  }
  return { ...Object.fromEntries(Object.entries(inputsOf(plan, like)).filter(([name]) => !isStale(name))), ...given }
}

/** @throws Refusal if what the earlier run's steps left was made from other values than this check has. */
export function seedsFor(like: RunState, plan: Plan, step: string, inputs: Record<string, string>): Seeds {
  const seeds = seedsFrom(like, step)
  const changed = changesFrom(like, plan, inputs)
  const from = [...like.stepRuns.values()].find((stepRun) => stepRun.step.id === step)
  const isUsed = (name: string): boolean => {
    const input = like.created.plan.inputs.find((each) => variableOf(each) === name)
    return !input || whyFixed(like, input, from) !== undefined || like.fetched.size > 0
  }
  const isEmpty = Object.values(seeds).every(
    ({ variables, functions, settings, cwd }) =>
      cwd === like.cwd && !Object.keys({ ...variables, ...functions, ...settings }).length,
  )
  const stale = isEmpty ? undefined : changed.find(isUsed)
  if (stale === undefined) return seeds
  throw new Refusal(
    `The values and baselines of that run were made with another ${stale}. Leave out --like, or use that run's ${stale}.`,
  )
}
