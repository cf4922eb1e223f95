// What `run --retry-dropped` takes from the earlier run.
import { planNodesIn } from '../../../src/plan/plan.ts'
import { isFinished } from '../../../src/run/progress/status.ts'
import { dropsOf } from '../../../src/run/state/drops.ts'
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
  const dropped = dropsOf(earlier).map(({ items }) => items)
  if (earlier.created.rehearsal) throw new Refusal(`Run ${run} was a rehearsal, so its items and values are not real.`)
  if (!dropped.length) throw new Refusal(`Run ${run} has dropped no item.`)
  if (!isFinished(earlier)) throw new Refusal(`Run ${run} is not over. Finish it, or abort it, first.`)
  // A loop that is not recognised would take all its items again.
  const loops = planNodesIn(plan.body).filter((node) => node.kind === 'loop')
  const lost = dropped.flat().find(({ name, of }) => !loops.some((loop) => loop.item === name && loop.of === of))
  if (lost) throw new Refusal(`Run ${run} dropped a ${lost.name} of ${lost.of}, but this runbook has no such loop.`)
  const [changed] = changesFrom(earlier, plan, {})
  if (changed !== undefined)
    throw new Refusal(
      `Run ${run} had another ${changed}, so its items may be others here. Put that back, or start a run with a list of your own.`,
    )
  const inputs = Object.entries(inputsOf(plan, earlier)).filter(([name]) => !earlier.fetched.has(name))
  const preset = earlier.created.preset?.name
  return {
    retry: { run, dropped },
    inputs: Object.fromEntries(inputs),
    preset: preset !== undefined && plan.presets?.[preset] ? preset : undefined,
    cwd: earlier.cwd,
  }
}
