// The last thing that `run` and `resume` print: where the run stands, and the commands that take it on.
import { doubtOf, offeredSections } from '../../../src/plan/plain.ts'
import { cellsOf } from '../../../src/plan/plan.ts'
import { inWords } from '../../../src/plan/template.ts'
import { describeEditedGate } from '../../../src/report/edited-gates.ts'
import type { StepSummary } from '../../../src/report/json.ts'
import { describePreset, withPreset } from '../../../src/report/preset.ts'
import { lastAttemptOf } from '../../../src/report/place.ts'
import { printable } from '../../../src/report/printable.ts'
import { SIGN_COMMAND } from '../../../src/report/request.ts'
import {
  countOverrides,
  describeRehearsal,
  doubtfulSkipsIn,
  summarise,
  summariseActs,
} from '../../../src/report/summary.ts'
import { UNLOCKING, WAYS_ON, waysOnFrom } from '../../../src/report/ways-on.ts'
import { describeValues } from '../../../src/run/actions/acts.ts'
import { describeDebt } from '../../../src/run/actions/debts.ts'
import { matchedTroubles } from '../../../src/run/progress/contingencies.ts'
import { lockWayOf } from '../../../src/run/progress/lock.ts'
import { currentSteps, hasFailed, isFinished } from '../../../src/run/progress/status.ts'
import { openRollbacks, rollbacksInOneGo, UNDOING_WORDS } from '../../../src/run/progress/undoing.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { quoteIfNeeded } from '../../../src/shell/quote.ts'
import { scriptPathOf } from '../../rehearsal/script-path.ts'
import { recordedScriptPath } from '../../store/home.ts'
import { textIfReadable } from '../../system/user-file.ts'
import { indent, type Screen } from './screen.ts'

/** A longer list would push the step that matters off the screen, so only the unusual ones are named. */
const MAX_LISTED_STEPS = 30

export function printClosing(state: RunState, screen: Screen, asJson = false): void {
  const summary = summarise(state)
  const { steps, status, run } = summary
  const isUsual = (step: StepSummary): boolean => ['passed', 'locked', 'skipped'].includes(step.status)
  screen.line(`\n${screen.style('bold', `━━ ${printable(withPreset(describePreset(summary), 'Summary'))}`)}`)
  for (const step of steps.length > MAX_LISTED_STEPS ? steps.filter((step) => !isUsual(step)) : steps) {
    screen.line(
      `${screen.badge(step.status, 10)} ${printable(step.title)}  ${screen.style('dim', printable(step.key))}${step.irreversible ? screen.style('red', '  irreversible') : ''}`,
    )
    if (step.message && !isUsual(step)) screen.line(indent(printable(step.message), ' '.repeat(13)))
  }
  const counts = [...Map.groupBy(steps, (step) => step.status)].map(([name, { length }]) => `${length} ${name}`)
  const skips = doubtfulSkipsIn(summary)
  const caveats = [
    countOverrides(summary) && 'overrides',
    summary.edited && 'steps edited after failing',
    skips.length && 'doubtful steps skipped',
  ].filter(Boolean)
  const complete = caveats.length ? `is complete, with ${caveats.join(' and ')}` : 'is complete'
  const standing = status === 'passed' ? complete : status === 'failed' ? 'has failed' : `is ${status}`
  screen.line(`\nRun ${run} ${standing}: ${counts.join(', ')}.`)

  if (summary.rehearsal) screen.line(screen.style('magenta', printable(describeRehearsal(summary.rehearsal))))
  for (const gate of summary.edited ?? [])
    screen.line(screen.style('yellow', `▲ ${printable(describeEditedGate(gate))}`))
  for (const { key, title } of skips) {
    const line = state.stepRuns.get(key)?.step.place.line
    screen.line(screen.style('yellow', printable(`▲ Skipped as doubtful: ${title} (${key}, line ${line})`)))
  }
  if (state.created.recording && status === 'passed') screen.line(printable(describeRecording(state)))
  if (summary.lockProblem) screen.line(screen.style('yellow', `▲ ${printable(summary.lockProblem)}`))
  for (const debt of summary.owes) screen.line(screen.style('yellow', `▲ ${printable(describeDebt(debt))}`))
  if (summary.acts) printActs(state, screen, 'What has acted, newest first')

  const [stepRun] = isFinished(state) ? [] : currentSteps(state)
  const commands = (stepRun && !state.isAborting ? waysOn(state, stepRun) : []).map(([flag, meaning]) => [
    stepRun?.phase === 'running' ? `resume ${run}` : `${resumeAt(state, stepRun)} ${flag}`,
    meaning,
  ])
  const rollbacks = stepRun ? openRollbacks(state) : []
  if (stepRun?.question?.kind === 'approve' && !state.isAborting)
    commands.unshift([`request ${run} > request.txt`, `the approver reads it, and runs: ${SIGN_COMMAND}`])
  if (stepRun) commands.unshift(...lockCommands(state, stepRun))
  if (rollbacksInOneGo(rollbacks).length)
    commands.push([`abort ${run} --rollback`, 'undo the steps that acted, and end the run'])
  if (rollbacks.some(({ pointOfNoReturn }) => pointOfNoReturn))
    commands.push([
      `abort ${run} --rollback --past-irreversible REASON`,
      'undo even what lies before the point of no return',
    ])
  if (stepRun && (state.hasLock || state.isAborting || state.lockTrouble))
    commands.push([`abort ${run}`, `end the run${state.hasLock ? ', and free its lock' : ''}`])
  printCommands(screen, commands)
  const { length: failures } = stepRun && !state.isAborting ? currentSteps(state).filter(hasFailed) : []
  if (failures > 1)
    screen.line(
      printable(
        `  To mean all ${failures} items that did not pass, write --step ${quoteIfNeeded(stepRun?.step.id ?? '')}.`,
      ),
    )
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

function printCommands(screen: Screen, commands: string[][]): void {
  const width = Math.max(...commands.map(([command = '']) => command.length))
  const rows = commands.map(([command = '', meaning = '']) => ({
    command: `  stepgate ${printable(command).padEnd(width)}`,
    comment: `  # ${printable(meaning)}`,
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

/** The commands carry `--step`, so that one which is run a second time, or too late, does nothing. */
function resumeAt({ created }: RunState, stepRun: StepRun | undefined): string {
  return `resume ${created.run} --step ${quoteIfNeeded(stepRun?.key ?? '')}`
}

/** What a person can do about a lock that stands in the way. */
export function lockCommands(state: RunState, stepRun: StepRun): [string, string][] {
  const { question } = stepRun
  const { lock = '' } = state.created
  const way = lockWayOf(state)
  if (way) return [[`${resumeAt(state, stepRun)} ${WAYS_ON[way].flag}`, WAYS_ON[way].meaning]]
  const holder = question?.kind === 'lock' && question.holder
  return holder ? [[`unlock ${quoteIfNeeded(lock)} --run ${quoteIfNeeded(holder)} --reason TEXT`, UNLOCKING]] : []
}

function waysOn(state: RunState, stepRun: StepRun): [string, string][] {
  const { key, phase, question } = stepRun
  if (phase === 'running') return [['', 'follow it again']]
  if (state.lockTrouble?.kind === 'lost') return []
  if (question?.kind === 'attest' || question?.kind === 'type') {
    const answer = quoteIfNeeded(question.kind === 'type' ? `${key}=${question.text}` : key)
    const forAnyValue: [string, string] = ['--confirm-all', 'confirm it, whatever value the checks give next']
    return [[`--confirm ${answer}`, 'confirm it, and go on'], ...(question.changed?.isRepeated ? [forAnyValue] : [])]
  }
  if (question?.kind === 'approve') return [['--yes --approval request.txt.sig', 'give the signature, and go on']]
  if (question?.kind === 'input') return [[question.names.map((name) => `--input ${name}=VALUE`).join(' '), 'give it']]
  if (question?.kind === 'choice' && doubtOf(stepRun.step))
    return [
      ['--yes --doubtful run', 'run it, and later doubtful steps; in a terminal, leave out both flags to be asked'],
      ['--yes --doubtful skip', 'skip them'],
    ]
  if (!hasFailed(stepRun) && question?.kind !== 'debt')
    return [['--yes', 'go on; in a terminal, leave out --yes to be asked']]
  const ways = waysOnFrom(state, stepRun).map(({ flag, meaning }): [string, string] => [flag, meaning])
  if (hasFailed(stepRun)) ways.push(['--reload --rerun', 'take the file as you have mended it, and run the step again'])
  if (lastAttemptOf(state, stepRun)?.result?.isWithheld)
    ways.push(['--reveal --rerun', 'run the step again, and show the output that was withheld'])
  for (const { id, parts } of matchedTroubles(state, stepRun)) {
    if (parts.length) ways.push([`--trouble ${id}`, 'run the cells of this symptom'])
  }
  for (const { id, title } of offeredSections(state.created.plan))
    ways.push([`--trouble ${quoteIfNeeded(id)}`, `follow the section “${inWords(title)}”`])
  return ways
}
