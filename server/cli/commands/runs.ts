import { printable } from '../../../src/report/printable.ts'
import { describeDebt } from '../../../src/run/actions/debts.ts'
import { listRuns } from '../../api/stored.ts'
import { EXIT } from '../terminal/exit.ts'
import { Screen } from '../terminal/screen.ts'

export function runs(flags: { json?: boolean }): number {
  const { runs: summaries, damaged } = listRuns()
  for (const { message } of damaged) console.error(`stepgate: ${printable(message)}`)
  if (flags.json) {
    console.log(JSON.stringify(summaries, undefined, 2))
    return EXIT.done
  }
  const screen = new Screen(false)
  if (!summaries.length) screen.line('There are no runs yet.')
  for (const { run, status, title, steps, owes, rehearsal, lockProblem } of summaries) {
    const at = steps.find((step) => step.status === status && status !== 'passed')
    const badge = status === 'aborted' ? '■ aborted' : screen.badge(status, 7)
    screen.line(
      `${run}  ${badge}  ${rehearsal ? '(rehearsal) ' : ''}${printable(title)}${at ? screen.style('dim', `  at ${printable(at.key)}`) : ''}`,
    )
    if (lockProblem) screen.line(screen.style('yellow', `  ▲ ${printable(lockProblem)}`))
    for (const debt of owes) screen.line(screen.style('yellow', `  ▲ ${printable(describeDebt(debt))}`))
  }
  return EXIT.done
}
