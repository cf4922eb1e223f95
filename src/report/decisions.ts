import { RECOLLECTION } from '../plan/evidence-cells.ts'
import { cautionOf } from '../plan/plain.ts'
import { approvalOf } from '../plan/plan.ts'
import { describeShellDifference, shellDifferences } from '../plan/shell.ts'
import { apply, startState } from '../run/fold/fold.ts'
import { namesOf, whyUnsigned } from '../run/progress/approvals.ts'
import { nameOfItems } from '../run/state/drops.ts'
import type { RunEvent } from '../run/state/events.ts'
import { textAt } from '../run/state/lookup.ts'
import type { RunState } from '../run/state/state.ts'
import type { Decision } from './json.ts'

const ANY_VALUE = ', for whatever values the checks give next'
const PAST_IRREVERSIBLE = ', past a point of no return'

export function decisionsIn([created, ...events]: RunEvent[]): Decision[] {
  if (created?.type !== 'created') return []
  const state = startState(created)
  return events.flatMap((event) => {
    const what = describe(state, event)
    apply(state, event)
    if (what === undefined || !('by' in event) || !event.by) return []
    const step = 'slot' in event ? event.slot : 'attempt' in event ? state.attempts[event.attempt - 1]?.key : undefined
    const reason = 'reason' in event ? event.reason : undefined
    return { at: new Date(event.at).toISOString(), kind: event.type, step, by: event.by, what, reason }
  })
}

/** `state` is as it was just before the event. */
function describe(state: RunState, event: RunEvent): string | undefined {
  switch (event.type) {
    case 'attested': {
      const stepRun = state.stepRuns.get(event.slot)
      const part = stepRun?.step.parts[event.part]
      const text = stepRun && part?.kind === 'confirmation' ? textAt(state, stepRun, part.text) : ''
      if (approvalOf(part)) return `Passed an approval: ${text} ${whyUnsigned(state)}`
      return `Attested: ${text}${event.anyValue ? ANY_VALUE : ''}`
    }
    case 'approved':
      return `Handed in the approval of ${namesOf([event])}`
    case 'typed':
      return `Typed "${event.text}"${event.anyValue ? ANY_VALUE : ''}`
    case 'overridden':
      return state.stepRuns.get(event.slot)?.scope.debt
        ? 'Accepted the debt as settled'
        : `Overrode the ${state.stepRuns.get(event.slot)?.failedGuard ? 'guard' : 'failure'}`
    case 'case-taken':
      return `Chose the case "${event.id}"${event.reason ? `, in the place of the values. ${event.because ?? ''}`.trimEnd() : ''}`
    case 'dropped':
      return `Dropped ${nameOfItems(event.items)}`
    case 'taken-from-agent':
      return 'Took the run over from its agent'
    case 'step-skipped':
      return 'Skipped the step'
    case 'step-chosen': {
      const step = state.stepRuns.get(event.slot)?.step
      const { doubt, promptHost } = (step && cautionOf(step)) ?? {}
      const place = event.onHost ? ` on ${promptHost}` : ` here, although the page means ${promptHost}`
      return `Chose to run the ${doubt ? 'doubtful ' : ''}step${promptHost ? place : ''}`
    }
    case 'rerun':
      return state.stepRuns.get(event.slot)?.question?.kind === 'debt'
        ? 'Asked for the debt to be paid'
        : 'Asked for the step to run again'
    case 'rechecked':
      return 'Asked for a recheck'
    case 'reopened':
      return `Went back to this step${event.reason ? PAST_IRREVERSIBLE : ''}`
    case 'folder-replaced':
      return `Went on in ${event.to}, since ${event.from} had gone`
    case 'inputs-given': {
      const given = Object.entries(event.inputs).map(
        ([name, value]) =>
          describeGiven(state, name, value) + (event.fetched?.includes(name) ? ' (from its command)' : ''),
      )
      return given.length ? `Gave ${given.join(', ')}` : undefined
    }
    case 'shell-taken': {
      const [was, is] = [
        { ...state.shell, ...state.contexts },
        { ...event.shell, ...event.contexts },
      ]
      const differences = shellDifferences(was, is).map(describeShellDifference)
      return `Accepted another shell${event.isForRollback ? ' to roll back from' : ''}: ${differences.join('; ')}`
    }
    case 'signalled':
      return `Sent ${event.signal} to process ${event.pid} (${event.command})`
    case 'aside-started':
      if (event.trouble?.endsWith(RECOLLECTION)) return undefined
      if (event.trouble !== undefined)
        return `Ran cell ${event.part + 1} of the ${state.created.plan.isPlain ? 'section' : 'symptom'} ${event.trouble}`
      return event.part === 0 ? `Started the rollback${event.reason ? PAST_IRREVERSIBLE : ''}` : undefined
    case 'runner-started':
      return 'Took the run over from a runner that had died'
    case 'handed-over':
      return 'Went on by copy and paste'
    case 'handed-off':
      return `Handed the run off${event.to ? ` to ${event.to}` : ''}`
    case 'taken': {
      const moves = event.moves.slice(2).flatMap(([from, to]) => (from === to ? [] : `${to} for ${from}`))
      const how = event.team === undefined ? ' back, without asking the team’s repository' : ''
      return `Took the run${how}${event.lacksFiles ? ', without its files' : ''}${moves.length ? `, with ${[...new Set(moves)].join(' and ')}` : ''}`
    }
    case 'reloaded': {
      const renamed = Object.entries(event.renamed ?? {}).map(([before, after]) => `step "${before}" is "${after}"`)
      const undoing = event.reason ? ' that changes what undoes a step which had acted' : ''
      return `Went on under a changed text${undoing}${renamed.length ? `, in which ${renamed.join(' and ')}` : ''}`
    }
    case 'lock-troubled':
      return 'Took the lock away from this run'
    case 'lock-decided':
      return event.way === 'waive' ? 'Let the run go on while its lock was out of reach' : 'Asked for the lock again'
    case 'aborted':
      return 'Aborted the run'
    default:
      return undefined
  }
}

function describeGiven({ created }: RunState, name: string, value: string | null): string {
  if (value === null) return `the secret ${name}`
  const isInput = created.plan.inputs.some((input) => input.name === name)
  return isInput ? `${name}=${value}` : `no value for the secret ${name}, which is not masked from here on`
}
