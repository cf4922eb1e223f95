// Tries a runbook's checks with the engine of a run, and keeps nothing.
import fs from 'node:fs'
import { variableOf, type Plan } from '../../src/plan/plan.ts'
import { whyFixed } from '../../src/run/engine/permit.ts'
import { changedBetween, makeGiven } from '../../src/run/state/given.ts'
import { shellOf } from '../runner/live/shell.ts'
import { Refusal } from '../system/refusal.ts'
import type { StepSummary } from '../../src/report/json.ts'
import { messageOf, summarise } from '../../src/report/summary.ts'
import { isBroken } from '../../src/run/progress/parts.ts'
import { currentSteps, hasFailed } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { Actor } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { CheckResult } from '../../src/site/contract/routes.ts'
import { nextByFlags } from '../api/run.ts'
import type { Runbook } from '../documents/load.ts'
import { Link, type LinkObserver } from '../runner/connection/link.ts'
import { type NewRun, createRun } from '../runner/start/create.ts'
import { filesFolder, runFolder } from '../store/home.ts'
import { checksOf, seedsFrom, type Seeds } from './selection.ts'

export interface WantedCheck {
  runbook: Runbook
  inputs: Record<string, string>
  choose?: NewRun['choose']
  step?: string
  like?: RunState
  cwd?: string
  via: Actor['via']
  observer?: LinkObserver
  /** Waits until nothing runs any more. It may hand the keyboard to the cells meanwhile. */
  watch?: (link: Link) => Promise<void>
}

const NO_ANSWERS = { all: false, given: [] }

/** The inputs of an earlier run that this runbook still takes. Its secrets were never stored. */
function inputsOf({ inputs }: Plan, like: RunState): Record<string, string> {
  const known = inputs.map(({ name }) => [name, like.inputs.get(name)])
  return Object.fromEntries(known.filter(([, value]) => typeof value === 'string'))
}

/** The variables in which a check with these inputs differs from the earlier run: inputs, `env` and the shell. */
function changesFrom(like: RunState, plan: Plan, inputs: Record<string, string>): string[] {
  const own = makeGiven(
    plan,
    new Map([...like.inputs, ...Object.entries(inputs).filter(([name]) => like.inputs.get(name))]),
    like.shell ? shellOf(plan, like.inputs, process.env) : {},
  )
  const [was, now] = [like.created.plan.env ?? {}, plan.env ?? {}]
  return [
    ...changedBetween(like.given, own),
    ...Object.keys({ ...was, ...now }).filter((name) => name in was !== name in now),
  ]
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
function seedsFor(like: RunState, plan: Plan, step: string, inputs: Record<string, string>): Seeds {
  const seeds = seedsFrom(like, step)
  const changed = changesFrom(like, plan, inputs)
  const from = [...like.stepRuns.values()].find((stepRun) => stepRun.step.id === step)
  const isUsed = (name: string): boolean => {
    const input = like.created.plan.inputs.find((each) => variableOf(each) === name)
    return !input || whyFixed(like, input, from) !== undefined || like.fetched.size > 0
  }
  const isEmpty = Object.values(seeds).every(
    ({ variables = {}, functions = {} }) => !Object.keys({ ...variables, ...functions }).length,
  )
  const stale = isEmpty ? undefined : changed.find(isUsed)
  if (stale === undefined) return seeds
  throw new Refusal(
    `The values and baselines of that run were made with another ${stale}. Leave out --like, or use that run's ${stale}.`,
  )
}

/** @throws Refusal where there is nothing to check, or an input or a requirement is refused. */
export async function tryChecks(wanted: WantedCheck): Promise<CheckResult> {
  const { runbook, inputs, step, like, via, observer, watch = (link) => link.until(() => link.isAtRest) } = wanted
  const seeds = like && step !== undefined ? seedsFor(like, runbook.plan, step, inputs) : {}
  const plan = checksOf(runbook.plan, step, seeds)
  const file = runbook.source.path
  const cwd = wanted.cwd ?? like?.cwd
  const { id, secrets } = await createRun({
    file,
    runbook: { ...runbook, plan },
    inputs,
    choose: wanted.choose,
    cwd,
    via,
    doubtful: 'run',
    check: { seeds },
  })
  let link
  try {
    const files = like && filesFolder(like.created.run)
    if (files && fs.existsSync(files)) fs.cpSync(files, filesFolder(id), { recursive: true })
    link = await Link.open(id, 'here', via, observer)
    await link.request({ type: 'inputs', inputs: secrets })
    const failures = await goThrough(link, watch)
    const steps = summarise(link.state).steps.map((each): StepSummary => {
      const messages = failures.get(each.key)
      return messages ? { ...each, status: 'failed', message: messages.join('\n') } : each
    })
    const isPassed = steps.every(({ status }) => status === 'passed' || status === 'skipped')
    return { status: isPassed ? 'passed' : 'failed', title: plan.title, file, steps }
  } finally {
    await link?.close()
    fs.rmSync(runFolder(id), { recursive: true, force: true, maxRetries: 5 })
  }
}

/** Goes on past each failure, and returns the messages of the failures by their steps. */
async function goThrough(link: Link, watch: (link: Link) => Promise<void>): Promise<Map<string, string[]>> {
  const failures = new Map<string, string[]>()
  for (let stepRun; (stepRun = currentSteps(link.state)[0]); await watch(link)) {
    const { state } = link
    let request: Request | undefined = nextByFlags(link, stepRun, NO_ANSWERS, { yes: true })
    if (!request) {
      if (hasFailed(stepRun) || stepRun.question)
        failures.set(stepRun.key, [...(failures.get(stepRun.key) ?? []), messageOf(state, stepRun) ?? ''])
      if (link.wasHeld) break
      const at = { slot: stepRun.key, seen: state.seen }
      request = stepRun.parts.some(isBroken)
        ? { type: 'override', reason: 'It is only a check.', pace: 'on', ...at }
        : { type: 'skip', ...at }
    }
    await link.requestOrRefuse(request)
  }
  return failures
}
