// The last thing that `run` and `resume` print: where the run stands, and the commands that take it on.
import type { Choice } from '../../../src/choices/choice.ts'
import { choicesOf } from '../../../src/choices/choices.ts'
import { summariseWith } from '../../../src/choices/json.ts'
import { cellsOf } from '../../../src/plan/plan.ts'
import { describeEditedGate } from '../../../src/report/edited-gates.ts'
import type { StepSummary } from '../../../src/report/json.ts'
import { describePreset, withPreset } from '../../../src/report/preset.ts'
import { printable } from '../../../src/report/printable.ts'
import { describeRehearsal, doubtfulSkipsIn, summariseActs } from '../../../src/report/summary.ts'
import { describeValues } from '../../../src/run/actions/acts.ts'
import { describeDebt } from '../../../src/run/actions/debts.ts'
import { describeHandOff } from '../../../src/run/progress/hand-off.ts'
import { caveatsOf } from '../../../src/run/progress/standing.ts'
import { runStatus } from '../../../src/run/progress/status.ts'
import { UNDOING_WORDS } from '../../../src/run/progress/undoing.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { scriptPathOf } from '../../rehearsal/script-path.ts'
import { recordedScriptPath } from '../../store/home.ts'
import { textIfReadable } from '../../system/user-file.ts'
import { pushProblemOf } from '../../team/unpushed.ts'
import { indent, type Screen } from './screen.ts'

/** A longer list would push the step that matters off the screen, so only the unusual ones are named. */
const MAX_LISTED_STEPS = 30

export function printClosing(state: RunState, screen: Screen, asJson = false): void {
  const choices = choicesOf(state, runStatus(state) === 'running')
  const summary = summariseWith(state, choices)
  const { steps, status, run } = summary
  const isUsual = (step: StepSummary): boolean => ['passed', 'collected', 'locked', 'skipped'].includes(step.standing)
  const width = Math.max(10, ...new Set(steps.map(({ standing }) => standing.length)))
  screen.line(`\n${screen.style('bold', `━━ ${printable(withPreset(describePreset(summary), 'Summary'))}`)}`)
  const taken = steps.filter(({ standing }) => standing !== 'not taken')
  for (const step of taken.length > MAX_LISTED_STEPS ? taken.filter((step) => !isUsual(step)) : taken) {
    screen.line(
      `${screen.badge(step.standing, width)} ${printable(step.title)}  ${screen.style('dim', printable(step.key))}${step.irreversible ? screen.style('red', '  irreversible') : ''}`,
    )
    if (step.message && !isUsual(step)) screen.line(indent(printable(step.message), ' '.repeat(width + 3)))
  }
  const counts = [...Map.groupBy(steps, (step) => step.standing)].map(([name, { length }]) => `${length} ${name}`)
  const caveats = caveatsOf(state).map((each) => (each === 'edits' ? 'steps edited after failing' : each))
  const complete = caveats.length ? `is complete, with ${caveats.join(' and ')}` : 'is complete'
  const standing = status === 'passed' ? complete : status === 'failed' ? 'has failed' : `is ${status}`
  screen.line(
    `\nRun ${run} ${standing}${summary.outcome ? ` (outcome: ${summary.outcome})` : ''}: ${counts.join(', ')}.`,
  )

  if (summary.rehearsal) screen.line(screen.style('magenta', printable(describeRehearsal(summary.rehearsal))))
  for (const gate of summary.edited ?? []) screen.warn(describeEditedGate(gate))
  for (const { key, title } of doubtfulSkipsIn(summary))
    screen.warn(`Skipped as doubtful: ${title} (${key}, line ${state.stepRuns.get(key)?.step.place.line})`)
  if (state.created.recording && ['passed', 'unresolved'].includes(status))
    screen.line(printable(describeRecording(state)))
  for (const problem of [summary.lockProblem, describeHandOff(state), pushProblemOf(run)])
    if (problem) screen.warn(problem)
  for (const { item, step, reason } of summary.dropped) screen.warn(`Dropped ${item}, at ${step}: ${reason}`)
  for (const debt of summary.owes) screen.warn(describeDebt(debt))
  if (summary.acts) printActs(state, screen, 'What has acted, newest first')

  printCommands(screen, choices)
  if (asJson) process.stdout.write(`${JSON.stringify(summary, undefined, 2)}\n`)
}

function describeRecording({ created: { run, source, plan } }: RunState): string {
  const [own, beside] = [recordedScriptPath(run), scriptPathOf(source.path)]
  if (textIfReadable(beside) === undefined || textIfReadable(own) !== textIfReadable(beside))
    return `▲ ${beside} could not be written. The recorded rehearsal is in ${own}.`
  const remote = cellsOf(plan).some(({ host }) => host)
    ? ' The calls of cells with host= are not in it, so add rows for them.'
    : ''
  return `Wrote ${beside}. Read it, then try \`stepgate rehearse\`.${remote}`
}

function printCommands(screen: Screen, all: Choice[]): void {
  const choices = all.filter(({ command }) => command)
  const width = Math.max(...choices.map(({ command = '' }) => command.length))
  const rows = choices.map(({ command = '', meaning, warning, commandNote }) => ({
    command: `  stepgate ${printable(command).padEnd(width)}`,
    comment: `  # ${printable([meaning, [warning, commandNote].filter(Boolean).join(' ')].filter(Boolean).join('. '))}`,
  }))
  // A command is easier to copy when its comment does not wrap around it.
  const isNarrow = rows.some(({ command, comment }) => command.length + comment.length > screen.stream.columns)
  for (const { command, comment } of rows)
    screen.line(
      isNarrow ? `${screen.style('dim', comment)}\n${command.trimEnd()}` : command + screen.style('dim', comment),
    )
}

/** Each step that has acted, and where it stands with its rollback. */
export function printActs(state: RunState, screen: Screen, heading: string): void {
  const acts = summariseActs(state)
  if (acts.length) screen.line(`\n${screen.style('bold', `${heading}:`)}`)
  for (const { step, title, values, undo } of acts) {
    const name = `${printable(title)}  ${screen.style('dim', printable(step))}${values ? printable(` with ${describeValues(values)}`) : ''}`
    screen.line(`  ${name}: ${screen.style(undo === 'passed' ? 'green' : 'yellow', UNDOING_WORDS[undo])}`)
  }
}
