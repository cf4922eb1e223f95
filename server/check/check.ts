// Tries a runbook's checks with the engine of a run, and keeps nothing.
import fs from 'node:fs'
import type { StepSummary } from '../../src/report/json.ts'
import { messageOf, summarise } from '../../src/report/summary.ts'
import { isBroken } from '../../src/run/progress/parts.ts'
import { hasFailed } from '../../src/run/progress/status.ts'
import type { Actor } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { CheckResult } from '../../src/site/contract/routes.ts'
import { OpenRun } from '../api/open-run.ts'
import type { Runbook } from '../documents/load.ts'
import type { Link, LinkObserver } from '../runner/connection/link.ts'
import { type NewRun, createRun } from '../runner/start/create.ts'
import { filesFolder, runFolder } from '../store/home.ts'
import { seedsFor } from './like.ts'
import { checksOf } from './selection.ts'

export interface WantedCheck {
  runbook: Runbook
  inputs: Record<string, string>
  choose?: NewRun['choose']
  alone?: NewRun['alone']
  step?: string
  like?: RunState
  cwd?: string
  via: Actor['via']
  observer?: LinkObserver
  /** Waits until nothing runs any more. It may hand the keyboard to the cells meanwhile. */
  watch?: (link: Link) => Promise<void>
}

/** @throws Refusal where there is nothing to check, or an input or a requirement is refused. */
export async function tryChecks(wanted: WantedCheck): Promise<CheckResult> {
  const { runbook, inputs, step, like, via, alone, observer, watch = (link) => link.rested() } = wanted
  const seeds = like && step !== undefined ? seedsFor(like, runbook.plan, step, inputs) : {}
  const plan = checksOf(runbook.plan, step, seeds, alone && `${alone.limitMs}ms`)
  const file = runbook.source.path
  const cwd = wanted.cwd ?? like?.cwd
  const { id, secrets } = await createRun({
    file,
    runbook: { ...runbook, plan },
    inputs,
    choose: wanted.choose,
    cwd,
    via,
    alone,
    doubtful: via === 'agent' || alone ? 'refuse' : 'run',
    check: { seeds },
  })
  let link
  try {
    const files = like && filesFolder(like.created.run)
    if (files && fs.existsSync(files)) fs.cpSync(files, filesFolder(id), { recursive: true })
    link = await OpenRun.open(id, { via, where: 'here', observer })
    await link.request({ type: 'inputs', inputs: secrets })
    const failures = await goThrough(link, watch)
    const steps = summarise(link.state).steps.map((each): StepSummary => {
      const messages = failures.get(each.key)
      return messages ? { ...each, status: 'failed', standing: 'failed', message: messages.join('\n') } : each
    })
    const isPassed = steps.every(({ status }) => ['passed', 'skipped', 'collected'].includes(status))
    return { status: isPassed ? 'passed' : 'failed', title: plan.title, file, steps }
  } finally {
    await link?.close()
    fs.rmSync(runFolder(id), { recursive: true, force: true, maxRetries: 5 })
  }
}

/** Goes on past each failure, and returns the messages of the failures by their steps. */
async function goThrough(run: OpenRun, watch: (link: Link) => Promise<void>): Promise<Map<string, string[]>> {
  const failures = new Map<string, string[]>()
  await run.goOn({
    yes: true,
    watch: () => watch(run),
    decide(stepRun, byFlags) {
      if (byFlags) return byFlags
      const { state } = run
      if (hasFailed(stepRun) || stepRun.question)
        failures.set(stepRun.key, [...(failures.get(stepRun.key) ?? []), messageOf(state, stepRun) ?? ''])
      if (run.wasHeld) return undefined
      const at = { key: stepRun.key, seen: state.seen }
      return stepRun.parts.some(isBroken)
        ? { type: 'override', reason: 'It is only a check.', pace: 'on', ...at }
        : { type: 'skip', ...at }
    },
  })
  return failures
}
