import { preview } from '../../plan/template.ts'
import { repaymentsOf } from '../actions/debts.ts'
import { lookupFor } from '../state/lookup.ts'
import type { Attempt, Group, RunState, RunStatus, Scope, StepRun, StepStatus } from '../state/state.ts'
import { scopesAround, stepRunsIn } from '../state/tree.ts'
import { endingReached, whyLeftOut } from './branches.ts'
import { runningContingency } from './contingencies.ts'
import { isFailure } from './parts.ts'

const SETTLED = new Set<StepRun['phase']>([
  'passed',
  'attested',
  'overridden',
  'skipped',
  'collected',
  'ended',
  'dropped',
])

export function isSettled(stepRun: StepRun): boolean {
  return SETTLED.has(stepRun.phase)
}

export function hasFailed({ phase }: StepRun): boolean {
  return phase === 'failed' || phase === 'unknown'
}

/**
 * The only steps that may start or go on: everything before them is settled. Empty once the run is complete.
 * In a batch they are one step of several items, and the one that most needs a person comes first.
 */
export function currentSteps(state: RunState): StepRun[] {
  const stepRuns = stepsAtCursors([state.root])
  if (stepRuns.length) return stepRuns.sort((a, b) => urgencyOf(b) - urgencyOf(a))
  return repaymentsOf(state)
    .filter((stepRun) => !isSettled(stepRun))
    .slice(0, 1)
}

/** Repayments show only once the runbook's own steps are settled, since one of those may yet pay. */
export function reachedRepayments(state: RunState): StepRun[] {
  return stepsAtCursors([state.root]).length ? [] : repaymentsOf(state)
}

/** Those of the current steps that need a person as much as the first does. */
export function mostUrgentSteps(state: RunState): StepRun[] {
  const stepRuns = currentSteps(state)
  return stepRuns.filter((stepRun) => urgencyOf(stepRun) === urgencyOf(stepRuns[0] ?? stepRun))
}

function urgencyOf(stepRun: StepRun): number {
  if (stepRun.parts.some(({ status }) => status === 'running')) return 3
  return hasFailed(stepRun) ? 2 : stepRun.question ? 1 : 0
}

/** Returns the scopes that are least far along. They share one body, and take each of its steps together. */
function scopesBehind(scopes: Scope[]): Scope[] {
  const unfinished = scopes.filter(({ children, cursor }) => cursor < children.length)
  return lowest(unfinished, ({ cursor }) => cursor)
}

/** Returns the loops at these scopes' cursors that are in the earliest round (batch), and that round's passes. */
function roundAt(scopes: Scope[]): { groups: Group[]; passes: Scope[] } {
  const unfinished = nodesAt(scopes).filter(
    (node): node is Group => node.kind === 'group' && node.cursor < node.passes.length,
  )
  const groups = lowest(unfinished, roundAtCursor)
  return { groups, passes: groups.flatMap(batchAtCursor) }
}

function roundAtCursor({ passes, cursor }: Group): number {
  return passes[cursor]?.round ?? 0
}

function batchAtCursor(group: Group): Scope[] {
  return group.batches[roundAtCursor(group)] ?? []
}

function nodesAt(scopes: Scope[]): Scope['children'] {
  return scopes.flatMap(({ children, cursor }) => children[cursor] ?? [])
}

function stepsAtCursors(scopes: Scope[]): StepRun[] {
  const behind = scopesBehind(scopes)
  const { passes } = roundAt(behind)
  if (passes.length) return stepsAtCursors(passes)
  return nodesAt(behind).filter((node): node is StepRun => node.kind === 'step-run' && !isSettled(node))
}

/** Moves each cursor past what is settled, so that finding the current steps costs the same however long the run is. */
export function advanceCursors({ root }: RunState): void {
  const isFinished = (scopes: Scope[]): boolean => {
    for (let behind; (behind = scopesBehind(scopes)).length;) {
      for (let round; (round = roundAt(behind)).groups.length;) {
        if (!isFinished(round.passes)) return false
        for (const group of round.groups) group.cursor += batchAtCursor(group).length
      }
      if (stepsAtCursors(behind).length) return false
      for (const scope of behind) scope.cursor++
    }
    return true
  }
  isFinished([root])
}

export function lowest<T>(things: T[], measure: (thing: T) => number): T[] {
  const least = Math.min(...things.map(measure))
  return things.filter((thing) => measure(thing) === least)
}

/** The outermost loop that has to be entered before this step has an item. */
export function groupToEnter(stepRun: StepRun): Group | undefined {
  return scopesAround(stepRun).find(({ group }) => group && !group.entry)?.group
}

/** Every pass through every step, in order. A loop that has not been entered counts as one pass. */
export function stepRunsOf(state: RunState): StepRun[] {
  return [...state.root.children.flatMap(stepRunsIn), ...reachedRepayments(state)]
}

/** The failure that this step was to run again for, and has not yet. */
export function pendingFailureOf({ lastAttempts }: RunState, stepRun: StepRun): Attempt | undefined {
  const last = lastAttempts.get(stepRun.key)
  const isAccepted = last && stepRun.parts[last.part]?.status === 'overridden'
  return last && isFailure(last) && !isAccepted && !isSettled(stepRun) && !hasFailed(stepRun) ? last : undefined
}

export function statusOf(state: RunState, stepRun: StepRun): StepStatus {
  // Nothing runs again in an aborted run, so there the failure is the last word.
  const failure = state.isAborted && pendingFailureOf(state, stepRun)
  if (failure) return failure.result?.outcome === 'failed' ? 'failed' : 'unknown'
  // Between its own cells, a pasted step waits for its reader, and an item of a batch for the cells of the others.
  const isBetweenCells = stepRun.phase === 'running' && !stepRun.parts.some(({ status }) => status === 'running')
  if (isBetweenCells && (state.isPasted || [...state.running].some(({ contingency }) => !contingency))) return 'waiting'
  if (stepRun.phase !== 'idle') return stepRun.phase
  if (whyLeftOut(state, stepRun)) return 'skipped'
  return !state.isAborted && currentSteps(state).includes(stepRun) ? 'waiting' : 'locked'
}

export function runStatus(state: RunState): RunStatus {
  if (state.isAborted) return 'aborted'
  if (runningContingency(state)?.contingency?.kind === 'rollback') return 'running'
  const phases = currentSteps(state).map((stepRun) => (stepRun.phase === 'idle' ? 'waiting' : statusOf(state, stepRun)))
  if (!phases.length) return endingReached(state)?.isUnresolved ? 'unresolved' : 'passed'
  return (['running', 'unknown', 'failed'] as const).find((phase) => phases.includes(phase)) ?? 'waiting'
}

export function isFinished(state: RunState): boolean {
  return ['passed', 'unresolved', 'aborted'].includes(runStatus(state))
}

/** The item of each loop around this step, outermost first. */
export function itemsAround(stepRun: StepRun): string[] {
  return scopesAround(stepRun).flatMap(({ item }) => item ?? [])
}

export function titleOf(state: RunState, stepRun: StepRun): string {
  const { title } = stepRun.step
  return title.includes('${') ? preview(title, lookupFor(state, stepRun)) : title
}
