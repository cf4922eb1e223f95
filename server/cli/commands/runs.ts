import { clip } from '../../../src/expect/output/shown.ts'
import { inLocalTime, type FilterByDays } from '../../../src/report/filter.ts'
import type { RunSummary } from '../../../src/report/json.ts'
import { describePreset, withPreset } from '../../../src/report/preset.ts'
import { printable } from '../../../src/report/printable.ts'
import { describeOutcome } from '../../../src/report/summary.ts'
import { describeValues } from '../../../src/run/actions/acts.ts'
import { describeDebt } from '../../../src/run/actions/debts.ts'
import { searchRuns } from '../../store/search.ts'
import { refusingBadValues } from '../../system/refusal.ts'
import { EXIT } from '../terminal/exit.ts'
import { Screen } from '../terminal/screen.ts'

export interface RunsFlags extends Omit<FilterByDays, 'search'> {
  json?: boolean
  team?: boolean
}

export async function runs(words: string[], { json, team, ...filter }: RunsFlags): Promise<number> {
  const search = team ? (await import('../../api/team.ts')).searchTeamRuns : searchRuns
  const { runs: summaries, damaged } = await search(
    refusingBadValues(() => inLocalTime({ ...filter, search: words.join(' ') })),
  )
  for (const { message } of damaged) console.error(`stepgate: ${printable(message)}`)
  if (json) {
    console.log(JSON.stringify(summaries, undefined, 2))
    return EXIT.done
  }
  const screen = new Screen(false)
  const isFiltered = words.length > 0 || Object.keys(filter).length > 0
  if (!summaries.length) screen.line(isFiltered ? 'No run matches.' : 'There are no runs yet.')
  else screen.line(summaries.flatMap((summary) => linesOf(screen, summary, team)).join('\n'))
  return EXIT.done
}

function linesOf(screen: Screen, summary: RunSummary, isOfTeam = false): string[] {
  const { run, status, standing, title, steps, owes, rehearsal, lockProblem, inputs } = summary
  const at = steps.find((step) => step.status === status && status !== 'passed')
  const driver = isOfTeam ? screen.style('dim', `  by ${printable((summary.takenBy ?? summary.by).user)}`) : ''
  const badge = screen.badge(standing, 7, describeOutcome(summary))
  const given = Object.entries(inputs).flatMap(([name, value]) => (value ? [[name, value] as const] : []))
  const values = printable(describeValues(Object.fromEntries(given)))
  const warnings = [...(lockProblem ? [lockProblem] : []), ...owes.map(describeDebt)]
  return [
    `${run}  ${badge}  ${rehearsal ? '(rehearsal) ' : ''}${printable(withPreset(describePreset(summary), title))}${at ? screen.style('dim', `  at ${printable(at.key)}`) : ''}${driver}`,
    ...(values ? [screen.style('dim', `  ${clip(values, screen.width - 4)}`)] : []),
    ...warnings.map((warning) => screen.style('yellow', `  ▲ ${printable(warning)}`)),
  ]
}
