import { printable } from '../../../src/report/printable.ts'
import { proposalFor } from '../../check/proposal.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { Refusal } from '../../system/refusal.ts'
import { EXIT } from '../terminal/exit.ts'

export interface ExpectFlags {
  step?: string
  attempt?: string
}

/** Only the block goes to stdout, so that it can be piped to a clipboard. */
export function expect(name: string, flags: ExpectFlags): number {
  const state = loadRun(runNamed(name))
  const attempt = state.attempts.findLast(
    ({ id, key, step, result }) =>
      result && [undefined, key, step.id].includes(flags.step) && String(id) === (flags.attempt ?? String(id)),
  )
  if (!attempt) throw new Refusal('No such cell has ended in this run. `stepgate report` lists the attempts.')
  const { block, evidence } = proposalFor(state, attempt.id)
  const caveat =
    attempt.result?.outcome === 'passed'
      ? ''
      : ' That attempt did not pass, so its output may not be what you want to see.'
  console.error(
    printable(
      `For the cell on line ${attempt.cell.place.line}, in step ${attempt.key} (attempt ${attempt.id}):${caveat}\n`,
    ),
  )
  console.log(printable(block))
  console.error(`\n${evidence}`)
  return EXIT.done
}
