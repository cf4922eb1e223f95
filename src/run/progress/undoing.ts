// What aborting a run would undo, and what it would leave.
import { describeValues, distinctActs, ownValues, pointOfNoReturnAfter, rollbackCells } from '../actions/acts.ts'
import { attemptsOfContingency } from './contingencies.ts'
import { hasPassed } from './parts.ts'
import type { Act, Attempt, RunState, UndoStatus } from '../state/state.ts'

export interface Undoing {
  act: Act
  status: UndoStatus
  /** The irreversible act that came after this act, if there is one. */
  pointOfNoReturn?: Act
}

export const UNDOING_WORDS: Record<UndoStatus, string> = {
  'no rollback': 'no rollback',
  held: 'not rolled back: before a point of no return',
  offered: 'not rolled back',
  running: 'rolling back',
  passed: 'rolled back',
  failed: 'rollback failed',
  unknown: 'rollback’s outcome unknown',
}

/** Lists each thing that the run has done, in the order of undoing: newest first. */
export function undoingsOf(state: RunState): Undoing[] {
  const hasIrreversible = state.acts.some(({ stepRun }) => stepRun.step.irreversible)
  return distinctActs(state, state.acts, rollbackCells)
    .reverse()
    .map((act) => {
      const { rollback } = act.stepRun.step
      if (!rollback) return { act, status: 'no rollback' }
      const pointOfNoReturn = hasIrreversible ? pointOfNoReturnAfter(state, act.turn) : undefined
      const status = statusOfCells(attemptsOfContingency(state, act.stepRun, rollback))
      return { act, status: status === 'offered' && pointOfNoReturn ? 'held' : status, pointOfNoReturn }
    })
}

/** Lists the acts that have a rollback which has not passed yet. */
export function openRollbacks(state: RunState): Undoing[] {
  return undoingsOf(state).filter(({ status }) => status !== 'no rollback' && status !== 'passed')
}

/** The rollbacks that one decision can start: those that need no reason of their own. */
export function rollbacksInOneGo(open: Undoing[]): Undoing[] {
  return open.filter(({ pointOfNoReturn }) => !pointOfNoReturn)
}

export function undoingFor(state: RunState, { slot, act }: { slot: string; act?: number }): Undoing | undefined {
  const named = undoingsOf(state).filter(
    (each) => each.act.stepRun.key === slot && each.act.id === (act ?? each.act.id),
  )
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
