// Judges the output that an action gave under the `expect` blocks that a reload has given it since.
import { namesInExpectation } from '../../src/plan/names.ts'
import type { Cell } from '../../src/plan/plan.ts'
import { shellDifferences } from '../../src/plan/shell.ts'
import { lostInputs, lostSecret } from '../../src/run/progress/lost-secrets.ts'
import type { EventBody } from '../../src/run/state/events.ts'
import type { Attempt, RunState, StepRun } from '../../src/run/state/state.ts'
import { shownText, withChanges } from '../../src/run/state/values.ts'
import { readKeptOutput } from '../store/kept-output.ts'
import { judgeDiscreetly } from './attempt/verdicts.ts'
import type { LiveValues } from './live/live-values.ts'

/** Returns the event that says how it went, or the reason why the output cannot be judged. */
export function rejudge(state: RunState, live: LiveValues, stepRun: StepRun, part: number): EventBody | string {
  const attempt = state.attempts[(stepRun.parts[part]?.attempt ?? 0) - 1] as Attempt
  const { expectations } = stepRun.step.parts[part] as Cell
  if (
    shellDifferences({ ...attempt.given.shell, ...attempt.contexts }, { ...state.given.shell, ...state.contexts })
      .length
  )
    return `The action of step "${stepRun.key}" ran for another target, so its output proves nothing now. Run the step again.`
  const kept = readKeptOutput(state.created.run, attempt.id)
  if (!kept || expectations.some(({ stream }) => typeof kept.streams[stream] !== 'string'))
    return `The output of step "${stepRun.key}" is no longer in the run's folder, so it cannot be judged. Run the step again.`
  const [exposed] =
    Object.entries(kept.changes.variables ?? {}).find(([name, variable]) =>
      live.isSecret(shownText(variable) ?? '', name),
    ) ?? []
  if (exposed) return `${exposed} has become a secret since step "${stepRun.key}" set it. Run the step again.`
  const values = withChanges(attempt.values, kept.changes)
  const names = new Set(expectations.flatMap(namesInExpectation))
  const lost = lostInputs(state, live).find((name) => names.has(name))
  if (lost) return `The expect block of step "${stepRun.key}" reads the secret ${lost}. Give it again first.`
  const lack = lostSecret(state, values, names, live) ?? live.lackOfEnvironment(values)
  if (lack) return lack
  const lookup = live.lookupIn(live.snapshotAt(stepRun, values).variables)
  const verdicts = judgeDiscreetly(
    expectations,
    { stdout: '', stderr: '', both: '', ...kept.streams },
    lookup,
    live.masker,
    // An age in this output is as old as the output, however long the mending took.
    state.created.rehearsal?.now ?? attempt.endedAt ?? attempt.startedAt,
  )
  const failed = verdicts.find(({ ok }) => !ok)
  const ending = failed ? { message: live.masker.mask(failed.message) } : { changes: kept.changes }
  return { type: 'rejudged', slot: stepRun.key, part, verdicts, ...ending }
}
