// What aborting a run would undo, and what it would leave.
import { isInOtherTab, offeredSections, stepsOwning } from '../../plan/plain.ts'
import type { Symptom } from '../../plan/plan.ts'
import { describeValues, distinctActs, ownValues, pointOfNoReturnAfter, rollbackCells } from '../actions/acts.ts'
import { attemptsOfContingency, isAttemptAt, isRollback } from './contingencies.ts'
import { hasPassed, outcomeOf } from './parts.ts'
import { isPassFor } from '../state/drops.ts'
import type { Item } from '../state/events.ts'
import type { Act, Attempt, RunState, UndoStatus } from '../state/state.ts'

export interface Undoing {
  act: Act
  /** Where the step's own rollback stands, which is what can be asked for. */
  status: UndoStatus
  /** What has become of the act. On a plain page, a Rollback section stands for the rollbacks of its steps. */
  outcome: UndoStatus
  /** The irreversible act that came after this act, if there is one. */
  pointOfNoReturn?: Act
}

export const UNDOING_WORDS: Record<UndoStatus, string> = {
  'no rollback': 'no rollback',
  held: 'not rolled back: before a point of no return',
  offered: 'not rolled back',
  running: 'rolling back',
  partial: 'partly rolled back',
  passed: 'rolled back',
  failed: 'rollback failed',
  unknown: 'rollback’s outcome unknown',
}

/** Where several sections could undo a step, the first of these counts. */
const SECTION_URGENCY: UndoStatus[] = ['running', 'failed', 'unknown', 'partial', 'passed', 'offered']

/** Lists each thing that the run has done, in the order of undoing: newest first. */
export function undoingsOf(state: RunState): Undoing[] {
  const hasIrreversible = state.acts.some(({ stepRun }) => stepRun.step.irreversible)
  const sections = offeredSections(state.created.plan)
    .filter(isRollback)
    .map((section) => ({ steps: stepsOwning(state.created.plan, section), status: statusOfSection(state, section) }))
  return distinctActs(state, state.acts, rollbackCells)
    .reverse()
    .map((act) => {
      const { id, rollback } = act.stepRun.step
      if (!rollback) {
        const own = sections.filter(({ steps }) => steps.some((step) => step.id === id))
        const outcome = SECTION_URGENCY.find((each) => own.some(({ status }) => status === each))
        return { act, status: 'no rollback', outcome: outcome ?? 'no rollback' }
      }
      const pointOfNoReturn = hasIrreversible ? pointOfNoReturnAfter(state, act.turn) : undefined
      const ofCells = statusOfCells(attemptsOfContingency(state, act.stepRun, rollback))
      const status = ofCells === 'offered' && pointOfNoReturn ? 'held' : ofCells
      return { act, status, outcome: status, pointOfNoReturn }
    })
}

/** Lists the acts that have a rollback which has not passed yet: all of them, or those of one item. */
export function openRollbacks(state: RunState, items: Item[] = []): Undoing[] {
  return undoingsOf(state).filter(
    ({ act, status }) => status !== 'no rollback' && status !== 'passed' && isPassFor(act.stepRun.scope, items),
  )
}

/** The rollbacks that one decision can start: those that need no reason of their own. */
export function rollbacksInOneGo(open: Undoing[]): Undoing[] {
  return open.filter(({ pointOfNoReturn }) => !pointOfNoReturn)
}

export function undoingFor(state: RunState, { key, act }: { key: string; act?: number }): Undoing | undefined {
  const named = undoingsOf(state).filter((each) => each.act.stepRun.key === key && each.act.id === (act ?? each.act.id))
  return named.find(({ status }) => status !== 'passed') ?? named[0]
}

/** Returns words to follow a step's name. They are empty unless the run went back and changed what the step acts on. */
export function withOwnValues(state: RunState, act: Act): string {
  const values = describeValues(ownValues(state, act, rollbackCells))
  return values && ` with ${values}`
}

function statusOfCells(attempts: (Attempt | undefined)[]): UndoStatus {
  if (!attempts[0]) return 'offered'
  if (attempts.some((attempt) => attempt && attempt.endedAt === undefined)) return 'running'
  if (attempts.every(hasPassed)) return 'passed'
  return attempts.some((attempt) => attempt?.result?.outcome === 'failed') ? 'failed' : 'unknown'
}

/** A section's cells are picked one by one, so it has passed only once all of them have, bar those of other tabs. */
function statusOfSection({ attempts, inputs }: RunState, section: Symptom): UndoStatus {
  const own = attempts.filter((attempt) => isAttemptAt(attempt, section))
  if (!own.length) return 'offered'
  const latest = new Map(own.map((attempt) => [attempt.part, outcomeOf(attempt)]))
  const unfinished = (['running', 'failed', 'unknown'] as const).find((each) => [...latest.values()].includes(each))
  const isWhole = section.steps?.every(
    (step, part) => latest.has(part) || isInOtherTab(step, Object.fromEntries(inputs)),
  )
  return unfinished ?? (isWhole ? 'passed' : 'partial')
}
