import fs from 'node:fs'
import { isOver } from '../../src/report/filter.ts'
import type { Runbook } from '../documents/load.ts'
import { presetIn } from '../runner/start/create.ts'
import { loadRun } from '../store/runs.ts'
import { summariseStoredRuns } from '../store/summaries.ts'
import { Refusal } from '../system/refusal.ts'

/**
 * A new run would be a way to repeat the actions of one that has failed or waits for a person, and a client may send a
 * call twice. A run counts unless it has another value for one of the inputs. @throws Refusal
 */
export function refuseSecondRun(
  { plan, source }: Pick<Runbook, 'plan' | 'source'>,
  given: { inputs: Record<string, string>; preset?: string },
  except?: string,
): void {
  const defaults = plan.inputs.flatMap(({ name, default: value }) =>
    value === undefined ? [] : [[name, value] as const],
  )
  const values = { ...Object.fromEntries(defaults), ...presetIn(plan, given.preset)?.values, ...given.inputs }
  const earlier = summariseStoredRuns().runs.find((summary) => {
    if (summary.run === except || summary.rehearsal) return false
    if (isOver(summary)) return false
    if (behindLink(summary.file) !== behindLink(source.path)) return false
    const isAlike = Object.entries(values).every(([name, value]) => (summary.inputs[name] ?? value) === value)
    return isAlike && (summary.status === 'running' || loadRun(summary.run).acts.length > 0)
  })
  if (earlier)
    throw new Refusal(
      `Run ${earlier.run} of this runbook has these inputs, is not over, and may have acted. Go on with that one, or have a person finish or abort it.`,
    )
}

function behindLink(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : file
}
