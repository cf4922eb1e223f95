import { awaitedApproval, requestOf } from '../../../src/report/request.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { Refusal } from '../../system/refusal.ts'
import { EXIT } from '../terminal/exit.ts'

export function request(name: string): number {
  const state = loadRun(runNamed(name))
  const awaited = awaitedApproval(state)
  if (!awaited) throw new Refusal(`Run ${state.created.run} is not waiting for an approval.`)
  process.stdout.write(requestOf(state, awaited.stepRun, awaited.question))
  return EXIT.done
}
