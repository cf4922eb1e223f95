import { nameOfActor } from '../../../src/report/actor.ts'
import { decisionOf } from '../../../src/plan/branches.ts'
import { describeCollected } from '../../../src/report/evidence.ts'
import { lockChoices } from '../../../src/choices/lock.ts'
import { formatDuration } from '../../../src/plan/cell-options.ts'
import { onChosenHost } from '../../../src/plan/plain.ts'
import { type Contingency, type Guard, isAction } from '../../../src/plan/plan.ts'
import { preview } from '../../../src/plan/template.ts'
import { POINT_OF_NO_RETURN } from '../../../src/plan/wording.ts'
import {
  describeHeldItems,
  describeItems,
  describePlace,
  itemOf,
  lastAttemptOf,
  nameOf,
  timeOfRun,
  timeOfStep,
} from '../../../src/report/place.ts'
import { presetOf, withPreset } from '../../../src/report/preset.ts'
import { printable } from '../../../src/report/printable.ts'
import { describeRehearsal } from '../../../src/report/summary.ts'
import { nameOfCell } from '../../../src/report/cell-name.ts'
import { HeldTries } from '../../../src/report/tries.ts'
import { namesOf } from '../../../src/run/progress/approvals.ts'
import { matchedSymptoms } from '../../../src/run/progress/contingencies.ts'
import { guardsAt, stepsSharing } from '../../../src/run/progress/guards.ts'
import { describeLock } from '../../../src/run/progress/lock.ts'
import { standingOf } from '../../../src/run/progress/standing.ts'
import { currentSteps, hasFailed, isSettled, titleOf } from '../../../src/run/progress/status.ts'
import { withOwnValues } from '../../../src/run/progress/undoing.ts'
import type { RunnerMessage } from '../../../src/run/protocol/messages.ts'
import { NO_LONGER_KEPT, type Watch } from '../../../src/run/protocol/watch.ts'
import type { CellResult, RunEvent } from '../../../src/run/state/events.ts'
import { lookupFor, textAt } from '../../../src/run/state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../../../src/run/state/state.ts'
import { isInBatch } from '../../../src/run/state/tree.ts'
import type { LinkObserver } from '../../runner/connection/link.ts'
import { BatchOutput } from './batch-output.ts'
import { listCell, listTail, listValues, listVerdict } from './listing.ts'
import { formatProse } from './prose.ts'
import { type Remark, remarkOnHang, remarkOnHold, remarkOnPolling, remarkOnSilence } from './remarks.ts'
import { formatSeconds, indent, type Screen } from './screen.ts'

/** Prints a run's events in the terminal as they happen. */
export class Narrator implements LinkObserver {
  readonly batchOutput = new BatchOutput((text) => this.#screen.raw(text))
  /** Whether this screen is sent an attempt's held output. */
  isRevealed: (attempt: number) => boolean = () => false
  readonly #screen: Screen
  /** For each running attempt that is one of a batch: what its lines begin with. */
  readonly #labels = new Map<number, string>()
  /** For each step that has had its heading: how many of its parts have been shown. */
  #shown = new WeakMap<StepRun, number>()
  readonly #tries = new HeldTries()
  #lastValues = ''
  #lastRecap = ''

  readonly #isInteractive: boolean
  /** What has been said once and need not be said again: failed steps, symptoms, and silences. */
  readonly #told = new Set<string>()

  constructor(screen: Screen, isInteractive: boolean) {
    this.#isInteractive = isInteractive
    this.#screen = screen
  }

  found(state: RunState): void {
    const { plan, run, rehearsal, check } = state.created
    if (check) return
    if (rehearsal) this.#screen.line(this.#screen.style('magenta', printable(describeRehearsal(rehearsal))))
    this.#screen.line(
      `${this.#screen.style('bold', printable(withPreset(presetOf(state), plan.title)))}  ${this.#screen.style('dim', `run ${run}`)}`,
    )
    for (const stepRun of currentSteps(state)) {
      const part = stepRun.parts.findIndex(({ status }) => status === 'running')
      if (part >= 0) this.#cell(state, stepRun, part)
    }
  }

  /** The whole step, for a person who is about to decide on it. */
  preview(state: RunState, stepRun: StepRun): void {
    const wasShown = this.#shown.has(stepRun)
    this.showUpTo(state, stepRun, stepRun.step.parts.length)
    if (wasShown) return this.changedValues(state, stepRun)
    const guards = stepRun.step.parts.some(isAction) ? guardsAt(state, stepRun) : []
    const titles = guards.map(({ guard }) => textAt(state, stepRun, guard.title)).join('; ')
    if (titles) this.#screen.line(this.#screen.style('dim', printable(`Guards before each action: ${titles}`)))
  }

  changedValues(state: RunState, stepRun: StepRun): void {
    const values = listValues(this.#screen, state, stepRun)
    if (values && values !== this.#lastValues) this.#screen.line(values)
    this.#lastValues = values
  }

  output(attempt: number, text: string): void {
    this.#print(attempt, this.#tries.pass(attempt, text))
  }

  #print(attempt: number, text: string): void {
    const label = this.#labels.get(attempt)
    if (label) this.batchOutput.say(attempt, label, text)
    else this.#screen.raw(text)
  }

  message(message: RunnerMessage, state: RunState): void {
    if (message.type === 'watch') return this.#watch(state, message.watch)
    if (message.type === 'revealed' && !message.wasShown) this.#screen.raw(message.text ?? `${NO_LONGER_KEPT}\r\n`)
    if (message.type === 'polling') this.#remark(message.polling.attempt, remarkOnPolling(message.polling))
  }

  event(event: RunEvent, state: RunState): void {
    if (event.type === 'cell-ended') this.#print(event.attempt, this.#tries.release(event.attempt, true))
    if (event.type === 'cell-ended' && this.#labels.delete(event.attempt)) this.batchOutput.end(event.attempt)
    const linesBefore = this.#screen.lines
    this.#tell(event, state)
    if (this.#screen.lines > linesBefore) this.batchOutput.resume()
  }

  #tell(event: RunEvent, state: RunState): void {
    const key = 'slot' in event ? event.slot : 'attempt' in event ? state.attempts[event.attempt - 1]?.key : undefined
    const stepRun = state.stepRuns.get(key ?? '')
    if ('isNotTaken' in event && event.isNotTaken) return
    if (event.type === 'group-skipped')
      this.#screen.line(`\n${this.#screen.badge('skipped')} ${printable(event.group)}: ${printable(event.reason)}`)
    const attempt = 'attempt' in event ? state.attempts[event.attempt - 1] : undefined
    if (attempt?.contingency?.kind === 'guard' && stepRun)
      return this.#guardEvent(state, stepRun, attempt, attempt.contingency, event)
    if (attempt?.contingency) return this.#contingencyEvent(state, attempt, attempt.contingency, event)
    if (event.type === 'lock-taken')
      this.#screen.line(this.#screen.style('dim', printable(`This run holds the lock ${describeLock(state.created)}.`)))
    const batches = event.type === 'group-entered' && event.first && state.groups.get(event.group)?.batches
    if (batches) this.#screen.line(`\nBatches of ${batches.map(({ length }) => length).join(', ')}.`)
    if (event.type === 'notify-failed') this.#screen.warn(event.message)
    if (event.type === 'noted') this.#screen.line(printable(`Note by ${nameOfActor(event.by)}: ${event.text}`))
    if (event.type === 'reloaded') this.#screen.line('The run now follows the new text.')
    if (event.type === 'reopened' || event.type === 'reloaded') this.#shown = new WeakMap()
    if (!stepRun) return
    if (event.type === 'step-paused' && event.question?.kind === 'lock')
      this.#lockWait(state, stepRun, event.question.text)
    if (event.type === 'step-chosen' && event.by.via === 'flag' && !event.onHost && stepRun.choice?.promptHost)
      this.warnOfHost(stepRun.choice.promptHost)
    if (event.type === 'trouble-matched') this.#symptoms(state, stepRun)
    if (event.type === 'cell-started') this.#cell(state, stepRun, event.part)
    if (event.type === 'dropped' && !event.by) this.#screen.line('  Its loop’s tolerate= allows this failure.')
    if (event.type === 'cell-kept') this.#screen.line('  The baseline was taken earlier in this run, and is kept.')
    if (event.type === 'rejudged')
      this.#screen.line('  The output that the action gave is judged under the edited expect.')
    if (event.type === 'cell-ended') this.#notes(event)
    if (event.type === 'cell-ended' && event.outcome === 'collected')
      this.#screen.line(this.#screen.style('dim', printable(`  ${describeCollected(event)}`)))
    if (event.type === 'case-taken' || event.type === 'ended') this.showUpTo(state, stepRun, 0)
    const caseProse =
      event.type === 'case-taken' && decisionOf(stepRun.step)?.cases.find(({ id }) => id === event.id)?.prose
    if (caseProse) this.#screen.line(`\n${formatProse(caseProse, this.#screen)}\n`)
    if (event.type === 'attested' || event.type === 'approved') this.showUpTo(state, stepRun, event.part)
    if (event.type === 'approved') this.#screen.line(printable(`  Signed by ${namesOf([event])}.`))
    // The step is still failed here, until the recheck that follows.
    if (event.type === 'rejudged' && event.message === undefined) return
    const hasEnded = isSettled(stepRun) || hasFailed(stepRun)
    if (hasEnded) this.#outcome(state, stepRun)
    if (event.type === 'cell-ended' || event.type === 'rejudged') this.#mismatches(event)
    if (hasEnded) this.#symptoms(state, stepRun)
  }

  /** Why the step stopped the run, unless that has just been said. In a batch, other items' output has come since. */
  failure(state: RunState, stepRun: StepRun): void {
    const isFresh = isInBatch(stepRun)
      ? this.#lastRecap === `${stepRun.key} ${state.lastDecision}`
      : this.#told.has(`failure ${stepRun.key}`)
    if (!isFresh) this.recap(state, stepRun)
    const held = describeHeldItems(state)
    if (held) this.#screen.warn(held)
  }

  /** Leads with what differs, and then gives the output. */
  recap(state: RunState, stepRun: StepRun): void {
    const last = stepRun.failedGuard ?? lastAttemptOf(state, stepRun)
    this.#lastRecap = `${stepRun.key} ${state.lastDecision}`
    this.#heading(state, stepRun)
    this.#outcome(state, stepRun)
    if (last?.result) this.#mismatches(last.result)
    const tail = last && listTail(state, last.id)
    if (tail) this.#screen.line(tail)
    this.#symptoms(state, stepRun)
  }

  showContingency(state: RunState, stepRun: StepRun, contingency: Contingency): void {
    const screen = this.#screen
    const title =
      contingency.kind === 'trouble'
        ? `${contingency.section ? '' : 'Symptom: '}${preview(contingency.title, lookupFor(state, stepRun))}${isInBatch(stepRun) ? ` (${itemOf(stepRun)})` : ''}`
        : `Rollback of "${nameOf(state, stepRun)}"`
    screen.line(`\n${screen.style(['bold', 'yellow'], `▲ ${printable(title)}`)}`)
    contingency.prose.forEach((text, index) => {
      const cell = contingency.parts[index]
      if (text) screen.line(formatProse(text, screen))
      if (cell) screen.line(listCell(screen, state, stepRun, cell))
    })
  }

  warnOfHost(host: string): void {
    this.#screen.line()
    this.#screen.warn(`The page means ${host}, but the command runs on this machine.`)
  }

  #lockWait(state: RunState, stepRun: StepRun, text: string): void {
    const screen = this.#screen
    screen.line(`${screen.badge('waiting')} ${printable(text)}`)
    for (const { command = '', meaning } of lockChoices(state, stepRun)) {
      if (this.#isNews(command)) screen.line(screen.style('dim', printable(`  To ${meaning}: stepgate ${command}`)))
    }
  }

  #isNews(what: string): boolean {
    return !this.#told.has(what) && Boolean(this.#told.add(what))
  }

  #symptoms(state: RunState, stepRun: StepRun): void {
    for (const symptom of matchedSymptoms(state, stepRun)) {
      if (this.#isNews(`symptom ${symptom.id} ${stepRun.key}`)) this.showContingency(state, stepRun, symptom)
    }
  }

  /** A guard's code is shown at its first try. Each other try gets one line. */
  #guardEvent(state: RunState, stepRun: StepRun, { id, cell, part }: Attempt, guard: Guard, event: RunEvent): void {
    const screen = this.#screen
    const label =
      isInBatch(stepRun) && stepsSharing(state, stepRun, guard.id).length === 1
        ? screen.style('cyan', `[${printable(itemOf(stepRun))}] `)
        : ''
    if (event.type === 'aside-started') {
      if (label) this.#labels.set(id, label)
      if (!this.#shown.has(stepRun) && !isInBatch(stepRun)) this.showUpTo(state, stepRun, -1)
      const title = `${label}${screen.style('dim', `▶ guard: ${printable(textAt(state, stepRun, guard.title))}`)}`
      screen.line(
        this.#isNews(`guard ${guard.id} ${part} ${state.reloads}`)
          ? `${title}\n${listCell(screen, state, stepRun, cell)}`
          : title,
      )
    }
    if (event.type !== 'cell-ended') return
    this.#notes(event)
    if (!hasFailed(stepRun)) return
    this.#outcome(state, stepRun)
    this.#mismatches(event)
    this.#symptoms(state, stepRun)
  }

  #contingencyEvent(
    state: RunState,
    { key, part, cell, act }: Attempt,
    contingency: Contingency,
    event: RunEvent,
  ): void {
    const screen = this.#screen
    const beside = act?.stepRun ?? state.stepRuns.get(key)
    const { length } = contingency.parts
    const name =
      contingency.kind === 'trouble'
        ? `${contingency.section ? 'section' : 'symptom'} ${contingency.id}${beside && isInBatch(beside) ? ` (${itemOf(beside)})` : ''}`
        : `rollback of ${key}${act ? withOwnValues(state, act) : ''}${length > 1 ? `, cell ${part + 1} of ${length}` : ''}`
    if (event.type === 'aside-started' && beside)
      screen.line(`\n${screen.style('bold', `━━ ${printable(name)}`)}\n${listCell(screen, state, beside, cell)}`)
    if (event.type !== 'cell-ended') return
    this.#notes(event)
    screen.line(
      `${screen.badge(event.outcome)} ${printable(name)}${event.message ? `\n${indent(printable(event.message), '  ')}` : ''}`,
    )
    this.#mismatches(event)
  }

  #watch(state: RunState, watch: Watch): void {
    const { attempt, silentSince, isHung, processes, heldBecause } = watch
    const mayAsk = processes.length > 0 && Date.now() - silentSince >= 1000 && this.#tries.isMidLine(attempt)
    const isRevealed = this.isRevealed(attempt)
    if (isHung || mayAsk || (heldBecause && isRevealed)) this.#print(attempt, this.#tries.release(attempt, false))
    if (heldBecause && !isRevealed) this.#remark(attempt, remarkOnHold(state, watch, this.#isInteractive))
    if (isHung) this.#remark(attempt, remarkOnHang(state, watch, this.#isInteractive))
    this.#remark(attempt, remarkOnSilence(state, watch))
  }

  #remark(attempt: number, remark: Remark | undefined): void {
    if (!remark || !this.#isNews(`${attempt} ${remark.occasion}`)) return
    this.#screen.line((this.#labels.get(attempt) ?? '') + this.#screen.style(remark.style, printable(remark.text)))
  }

  #outcome(state: RunState, stepRun: StepRun): void {
    // `check` overrides a failure only to reach the later checks, and its summary says that the step failed.
    if (state.created.check && stepRun.phase === 'overridden') return
    this.#told.add(`failure ${stepRun.key}`)
    if (isSettled(stepRun) && stepRun.phase !== 'skipped' && !isInBatch(stepRun))
      this.showUpTo(state, stepRun, stepRun.step.parts.length)
    if (stepRun.phase === 'skipped') this.#screen.line()
    const time = timeOfStep(state, stepRun, Date.now())
    const facts = [isInBatch(stepRun) && stepRun.key, time !== undefined && time >= 1000 && formatDuration(time)]
    const badge = this.#screen.badge(standingOf(state, stepRun))
    const remark = facts.filter(Boolean).join(' · ')
    this.#screen.line(
      `${badge} ${printable(titleOf(state, stepRun))}${remark && `  ${this.#screen.style('dim', printable(remark))}`}`,
    )
    if (stepRun.message) this.#screen.line(indent(printable(stepRun.message), '  '))
  }

  #heading(state: RunState, stepRun: StepRun): void {
    const screen = this.#screen
    const title = `━━ ${state.created.rehearsal ? '(rehearsal) ' : ''}${printable(withPreset(presetOf(state), titleOf(state, stepRun)))}`
    const time = timeOfRun(state, Date.now())
    const place = [
      describePlace(state, stepRun),
      describeItems(stepRun),
      time >= 1000 && `${formatSeconds(time / 1000)} into the run`,
    ]
    screen.line(`\n${screen.style('bold', title)}  ${screen.style('dim', printable(stepRun.key))}`)
    if (!state.created.check) screen.line(`   ${printable(place.filter(Boolean).join(' · '))}`)
    this.#lastValues = ''
    this.changedValues(state, stepRun)
  }

  /** Prints the step's heading, prose and parts as far as this part, leaving out what has been printed. */
  showUpTo(state: RunState, stepRun: StepRun, last: number): void {
    const screen = this.#screen
    const { parts, prose } = stepRun.step
    if (!this.#shown.has(stepRun)) {
      this.#heading(state, stepRun)
      if (stepRun.step.irreversible) screen.line(screen.style(['bold', 'red'], `▲ ${POINT_OF_NO_RETURN}`))
    }
    const first = this.#shown.get(stepRun) ?? 0
    for (let index = first; index <= last; index++) {
      const [text, part] = [prose[index], parts[index]]
      if (text) screen.line(`\n${formatProse(text, screen)}\n`)
      if (part?.kind === 'confirmation')
        screen.line(
          `${screen.style('cyan', part.approval ? 'Approve:' : 'Confirm:')} ${printable(textAt(state, stepRun, part.text))}`,
        )
      for (const { id, title } of part?.kind === 'decision' ? part.cases : [])
        screen.line(`  • ${printable(textAt(state, stepRun, title))}  ${screen.style('dim', printable(id))}`)
      if (part?.kind === 'cell')
        screen.line(listCell(screen, state, stepRun, onChosenHost(part, stepRun.choice?.onHost)))
    }
    this.#shown.set(stepRun, Math.max(first, last + 1))
  }

  #cell(state: RunState, stepRun: StepRun, index: number): void {
    const cell = stepRun.step.parts[index]
    if (isInBatch(stepRun)) {
      const label = this.#screen.style('cyan', `[${printable(itemOf(stepRun))}] `)
      this.#labels.set(stepRun.parts[index]?.attempt ?? 0, label)
      // The first item has shown the code for all.
      if (currentSteps(state).some((other) => other !== stepRun && (this.#shown.get(other) ?? 0) > index)) return
    }
    const wasShown = (this.#shown.get(stepRun) ?? 0) > index
    this.showUpTo(state, stepRun, index)
    if (wasShown && cell?.kind === 'cell')
      this.#screen.line(this.#screen.style('dim', `▶ ${printable(nameOfCell(state, stepRun, cell))}`))
  }

  #notes({ notes = [] }: CellResult): void {
    for (const note of notes) this.#screen.line(this.#screen.style('yellow', `  ▲ ${printable(note)}`))
  }

  #mismatches({ verdicts }: Pick<CellResult, 'verdicts'>): void {
    for (const verdict of verdicts) if (!verdict.ok) this.#screen.line(listVerdict(this.#screen, verdict))
  }
}
