// What a person can do when a run has stopped, in the words that the page, the menus and the printed commands share.

import { clip } from '../expect/output/shown.ts'
import { type Cell, writtenCode } from '../plan/plan.ts'
import { pointOfNoReturnAfter } from '../run/actions/acts.ts'
import { refusalOf } from '../run/engine/permit.ts'
import { standsAtEditedCheck } from '../run/progress/edited.ts'
import { baselineOf, isWrittenOff } from '../run/progress/parts.ts'
import { hasFailed, isSettled, stepRunsOf } from '../run/progress/status.ts'
import type { StepRequest } from '../run/protocol/messages.ts'
import { textAt } from '../run/state/lookup.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { turnOf } from '../run/state/tree.ts'

const WIDEST_CELL_NAME = 60
/** Matches a line that says little about what its cell does: `set`, `cd`, or an assignment that runs nothing. */
const PREPARATION = /^(set |cd |(export )?\w+=)[^(`;&|]*$/

interface WayOn {
  /** The text of the page's button. */
  label: string
  /** The flag of `stepgate resume` that does the same. */
  flag: string
  /** A phrase that begins with a verb. */
  meaning: string
}

export const WAYS_ON = {
  rerun: { label: 'Run again', flag: '--rerun', meaning: 'run the step again, from its top' },
  recheck: { label: 'Recheck', flag: '--recheck', meaning: 'run only the checks after its last action' },
  from: { label: 'Go back', flag: '--from STEP', meaning: 'go back to an earlier step' },
  override: {
    label: 'Override',
    flag: '--override REASON',
    meaning: 'accept the cell that failed, on record',
  },
  repay: { label: 'Do it for those values', flag: '--rerun', meaning: 'do the step for those values' },
  writeOff: {
    label: 'Override',
    flag: '--override REASON',
    meaning: 'say, on record, that it has been done by hand or need not be',
  },
  waive: {
    label: 'Go on without it',
    flag: '--without-lock REASON',
    meaning: 'go on without the lock until it answers, on record',
  },
  retake: { label: 'Ask again', flag: '--retake-lock REASON', meaning: 'ask for the lock again, on record' },
} satisfies Record<string, WayOn>

const TRYING_THE_EDIT = 'try the edited check without repeating an action, and go on with the step'

export const UNLOCKING = 'take the lock away from that run, on record'

/** The ways on that the run allows from this step, which has failed or is owed. An override still needs its reason. */
export function waysOnFrom(state: RunState, stepRun: StepRun): (WayOn & { request: StepRequest })[] {
  const base = { slot: stepRun.key, seen: state.seen }
  const rerun = { type: 'rerun', pace: 'step', ...base } as const
  const override = { ...rerun, type: 'override', reason: 'to come' } as const
  const isOwed = stepRun.question?.kind === 'debt'
  const ways: ReturnType<typeof waysOnFrom> = [
    { ...(isOwed ? WAYS_ON.repay : { ...WAYS_ON.rerun, meaning: describeRerun(state, stepRun) }), request: rerun },
    {
      ...WAYS_ON.recheck,
      ...(standsAtEditedCheck(stepRun) && { meaning: TRYING_THE_EDIT }),
      request: { ...rerun, type: 'recheck' },
    },
    { ...WAYS_ON.from, request: { type: 'from', ...base } },
    { ...(isWrittenOff(stepRun) ? WAYS_ON.writeOff : WAYS_ON.override), request: override },
  ]
  // Going back is always allowed to some step, though perhaps not to this one.
  return ways.filter(({ request }) => (request.type === 'from' ? !isOwed : !refusalOf(state, request, false)))
}

/** Says which of the step's actions would run a second time. */
export function describeRerun(state: RunState, stepRun: StepRun): string {
  const repeated = stepRun.step.parts.flatMap((part, index) => {
    if (part.kind !== 'cell' || part.verify || baselineOf(state, stepRun, index)) return []
    // A reload may have moved the action within its step, or out of a step that has gone.
    const hasRun = state.attempts.some((each) => {
      if (each.contingency || each.cell.verify) return false
      const isAlike = each.cell.code === part.code
      if (each.slot === stepRun.key) return isAlike || each.part === index
      return isAlike && !state.stepRuns.has(each.slot) && !stepRun.scope.debt
    })
    return hasRun ? `“${nameOfCell(state, stepRun, part)}”` : []
  })
  const actions = `the action${repeated.length > 1 ? 's' : ''} ${repeated.join(', ')}`
  return `${WAYS_ON.rerun.meaning}, which repeats ${repeated.length ? actions : 'no action'}`
}

/** A cell's title, or else its first command. */
export function nameOfCell(state: RunState, stepRun: StepRun, cell: Cell): string {
  if (cell.title !== undefined) return textAt(state, stepRun, cell.title)
  const lines = (cell.with?.command ?? writtenCode(cell)).split('\n').map((line) => line.trim())
  const commands = lines.filter((line) => !/^($|#|\/\/|import )/.test(line))
  const first = commands.find((line) => !PREPARATION.test(line)) ?? commands[0] ?? ''
  return clip(first, WIDEST_CELL_NAME) + (commands.length > 1 && first.length <= WIDEST_CELL_NAME ? ' …' : '')
}

/** Lists the steps that the run can go back to, in order. A step that `isBarred` lies before a point of no return. */
export function stepsToGoBackTo(state: RunState, current: StepRun): { stepRun: StepRun; isBarred: boolean }[] {
  return stepRunsOf(state)
    .filter(
      (stepRun) =>
        !stepRun.scope.debt && (isSettled(stepRun) || (stepRun === current && (current.values || hasFailed(current)))),
    )
    .map((stepRun) => ({ stepRun, isBarred: pointOfNoReturnAfter(state, turnOf(stepRun)) !== undefined }))
}
