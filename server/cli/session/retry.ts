// What `run --retry-dropped` takes from the earlier run.
import { refusalOfRetry } from '../../../src/run/engine/retrying.ts'
import { itemsSetAside } from '../../../src/run/progress/set-aside.ts'
import { changesFrom, inputsOf } from '../../check/like.ts'
import type { Runbook } from '../../documents/load.ts'
import type { NewRun } from '../../runner/start/create.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { Refusal } from '../../system/refusal.ts'

/** What came from an input's command is fetched anew. @throws Refusal */
export function retryOf(name: string, { plan }: Runbook): Pick<NewRun, 'retry' | 'inputs' | 'preset' | 'cwd'> {
  const run = runNamed(name)
  const earlier = loadRun(run)
  const refusal = refusalOfRetry(earlier, plan)
  if (refusal) throw new Refusal(refusal)
  const [changed] = changesFrom(earlier, plan, {})
  if (changed !== undefined)
    throw new Refusal(
      `Run ${run} had another ${changed}, so its items may be others here. Put that back, or start a run with a list of your own.`,
    )
  const inputs = Object.entries(inputsOf(plan, earlier)).filter(([name]) => !earlier.fetched.has(name))
  const preset = earlier.created.preset?.name
  return {
    retry: { run, dropped: itemsSetAside(earlier).map(({ items, step }) => ({ items, step })) },
    inputs: Object.fromEntries(inputs),
    preset: preset !== undefined && plan.presets?.[preset] ? preset : undefined,
    cwd: earlier.cwd,
  }
}
