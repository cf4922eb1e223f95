// How a step, a pass and a run stand. A status says only what the gate made of a step. A standing also says what has
// become of it since: that it was rolled back, or that the run ended half way. Views draw these, and work out none.
import { endingOf } from '../../plan/branches.ts'
import { doubtOf } from '../../plan/plain.ts'
import { actsInDebt } from '../actions/debts.ts'
import type { RunStanding, RunState, Scope, Standing, StepRun, UndoStanding } from '../state/state.ts'
import { dropOf } from '../state/drops.ts'
import { compareTurns, stepRunsIn } from '../state/tree.ts'
import { isOfStep } from './contingencies.ts'
import { editedGatesOf } from './edited-gates.ts'
import { letsNextRun } from './parts.ts'
import { itemsSetAside } from './set-aside.ts'
import { isSettled, runStatus, statusOf, stepRunsOf } from './status.ts'
import { undoingsOf, type Undoing } from './undoing.ts'

/** Several steps stand as the first of these that any of them does. */
const BY_URGENCY: Standing[] = [
  'running',
  'unknown',
  'failed',
  'dropped',
  'left owing',
  'left unfinished',
  'waiting',
  'reopened',
  'locked',
  'unresolved',
  'abandoned',
  'overridden',
  'attested',
  'ended',
  'passed',
  'collected',
]

interface Aftermath {
  version: string
  undoings: Map<string, Undoing[]>
  owing: Set<string>
  acted: Set<string>
}

const aftermaths = new WeakMap<RunState, Aftermath>()

/** A grid asks about hundreds of steps at each drawing. Cells that lose their runner end with no event. */
function aftermathOf(state: RunState): Aftermath {
  const version = `${state.seen} ${state.running.size}`
  const known = aftermaths.get(state)
  if (known?.version === version) return known
  const aftermath = {
    version,
    undoings: Map.groupBy(
      state.isAborting || state.undoneForItems.size ? undoingsOf(state) : [],
      ({ act }) => act.stepRun.key,
    ),
    acted: new Set(state.acts.map(({ stepRun }) => stepRun.key)),
    owing: new Set(state.isAborted ? actsInDebt(state).map(({ stepRun }) => stepRun.key) : []),
  }
  aftermaths.set(state, aftermath)
  return aftermath
}

/** An act that has no rollback still holds, so only all of them together make `rolled back`. */
function undoStandingOf(undoings: Undoing[]): UndoStanding | undefined {
  const outcomes = new Set(undoings.map(({ outcome }) => outcome))
  if (outcomes.has('running')) return 'rolling back'
  if (outcomes.has('failed')) return 'rollback failed'
  if (outcomes.has('unknown')) return 'rollback unknown'
  if (outcomes.has('passed') && outcomes.size === 1) return 'rolled back'
  return outcomes.has('passed') || outcomes.has('partial') ? 'partly rolled back' : undefined
}

/** While the run goes on, that an item has failed or is dropped matters more than that its rollbacks went well. */
function goesOnWithout({ isAborting }: RunState, undone: UndoStanding): boolean {
  return !isAborting && (undone === 'rolled back' || undone === 'partly rolled back')
}

export function standingOf(state: RunState, stepRun: StepRun): Standing {
  const { undoings, owing, acted } = aftermathOf(state)
  const { key, step, message } = stepRun
  const status = statusOf(state, stepRun)
  const undone = undoStandingOf(undoings.get(key) ?? [])
  const isOut = status === 'failed' || status === 'unknown' || status === 'dropped'
  if (undone && !(isOut && goesOnWithout(state, undone))) return undone
  if (isOut) return status
  if (owing.has(key)) return 'left owing'
  if (status === 'locked') return state.lastAttempts.has(key) ? 'reopened' : status
  if (status === 'ended' && endingOf(step)?.isUnresolved) return 'unresolved'
  if (status === 'skipped' && acted.has(key)) return 'abandoned'
  const drop = status === 'skipped' && dropOf(state, stepRun.scope)
  if (drop && compareTurns(drop.stepRun, stepRun) <= 0) return status
  if (status === 'skipped' && (stepRun.isNotTaken || !isSettled(stepRun))) return 'not taken'
  // A doubtful step in another tab, or outside `--only`, has that as its message.
  if (status === 'skipped' && doubtOf(step) && message?.startsWith('Skipped')) return 'skipped as doubtful'
  return state.isAborted && !isSettled(stepRun) ? 'left unfinished' : status
}

/** How a pass, a loop or an included runbook stands as a whole. */
export function standingOfAll(state: RunState, nodes: Scope['children']): Standing {
  const stepRuns = nodes.flatMap(stepRunsIn)
  const undone = undoStandingOf(stepRuns.flatMap(({ key }) => aftermathOf(state).undoings.get(key) ?? []))
  const standings = new Set(stepRuns.map((stepRun) => standingOf(state, stepRun)))
  const isOut = standings.has('dropped') || standings.has('failed') || standings.has('unknown')
  if (undone && !(isOut && goesOnWithout(state, undone))) return undone
  const isHalfDone = !stepRuns.every(isSettled) && stepRuns.some((each) => isSettled(each) && each.phase !== 'skipped')
  if (isHalfDone) standings.add(state.isAborted ? 'left unfinished' : 'waiting')
  return BY_URGENCY.find((standing) => standings.has(standing)) ?? 'skipped'
}

export function runStanding(state: RunState): RunStanding {
  const { undoings, owing } = aftermathOf(state)
  const status = runStatus(state)
  const undone = state.isAborting && undoStandingOf([...undoings.values()].flat())
  if (undone) return undone
  if (owing.size) return 'left owing'
  return status === 'passed' && caveatsOf(state).length ? 'passed with caveats' : status
}

/** What a run needed in order to pass: that somebody accepted a failure, edited it away, or left out an item or a doubtful step. */
export function caveatsOf(state: RunState): ('dropped items' | 'overrides' | 'edits' | 'doubtful steps skipped')[] {
  const standings = new Set(stepRunsOf(state).map((stepRun) => standingOf(state, stepRun)))
  return [
    itemsSetAside(state).length > 0 && ('dropped items' as const),
    standings.has('overridden') && ('overrides' as const),
    editedGatesOf(state).length > 0 && ('edits' as const),
    standings.has('skipped as doubtful') && ('doubtful steps skipped' as const),
  ].filter((caveat) => caveat !== false)
}

/** The suffixes of the passes that ran to their end, with no failure or remark on the way and nothing owed or undone. */
export function passesThatWentWell(state: RunState): Set<string> {
  const passOf = (key: string): string => key.replace(/^[^[]*/, '')
  const eventful = new Set(actsInDebt(state).map(({ stepRun }) => passOf(stepRun.key)))
  for (const attempt of state.attempts)
    if ((!isOfStep(attempt) && !attempt.cell.evidence) || !letsNextRun(attempt) || attempt.result?.notes?.length)
      eventful.add(passOf(attempt.key))
  const passes = [...state.groups.values()].flatMap((group) => group.passes.filter(({ item }) => item !== undefined))
  const isFinished = (pass: Scope): boolean =>
    /^(passed|attested|collected|skipped)$/.test(standingOfAll(state, pass.children))
  // Two loops over one list give their steps the same suffixes.
  for (const pass of passes) if (!isFinished(pass)) eventful.add(pass.suffix)
  return new Set(passes.map(({ suffix }) => suffix).filter((suffix) => !eventful.has(suffix)))
}
