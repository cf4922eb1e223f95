// The choices that end a run: its rollbacks, and the abort.
import { inputsNamedIn, namesUsedBy } from '../plan/names.ts'
import { type Input, type Plan, stepsOf } from '../plan/plan.ts'
import { nameOf } from '../report/place.ts'
import { rollbackCells } from '../run/actions/acts.ts'
import { rollbackRequest } from '../run/engine/requests.ts'
import { openRollbacks, rollbacksInOneGo, type Undoing, withOwnValues } from '../run/progress/undoing.ts'
import type { RunState } from '../run/state/state.ts'
import { ASKS_WITHOUT_YES, type Choice } from './choice.ts'

const hasRun = ({ status }: Undoing): boolean => status !== 'offered' && status !== 'held'

const againIn = (undoings: Undoing[]): string =>
  undoings.some(hasRun) ? ' One that did not pass runs again from its top.' : ''

export function endings(state: RunState): Choice[] {
  const { seen, hasLock, created } = state
  const open = openRollbacks(state)
  const spare = open.length ? inputsOfNoStep(created.plan) : []
  const abort: Choice = {
    ...{ id: 'abort', about: 'ending', label: 'Abort the run', repeatsAction: false },
    meaning: `abort the run${hasLock ? ', and free its lock' : ''}`,
    command: `abort ${created.run}`,
    request: { type: 'abort', seen },
  }
  // In copy and paste each cell is copied by hand, so nothing can run them all.
  return [
    ...(state.isPasted ? [] : rollingBackAll(state, open)),
    ...open.map((each) => rollingBack(state, each, spare)),
    abort,
  ]
}

function rollingBackAll({ seen, created }: RunState, open: Undoing[]): Choice[] {
  const inOneGo = rollbacksInOneGo(open)
  const isSomeHeld = inOneGo.length < open.length
  const command = `abort ${created.run} --rollback --yes`
  const all: Choice = {
    ...{ id: 'roll-back-all', about: 'ending', label: `Roll back all ${inOneGo.length}, in this order` },
    meaning: 'undo the steps that acted, and end the run',
    warning: `It stops at the first that fails${isSomeHeld ? ', and at the point of no return' : ''}.${againIn(inOneGo)}`,
    repeatsAction: inOneGo.some(hasRun),
    command,
    commandNote: ASKS_WITHOUT_YES,
    request: { type: 'roll-back-all', seen },
  }
  const past: Choice = {
    ...{ id: 'roll-back-past', about: 'ending', label: 'Roll back past the point of no return' },
    meaning: 'undo even what lies before the point of no return',
    warning: `It stops at the first that fails.${againIn(open)}`,
    repeatsAction: open.some(hasRun),
    command: `${command} --past-irreversible REASON`,
    commandNote: ASKS_WITHOUT_YES,
    request: { type: 'roll-back-all', seen, pastIrreversible: '' },
    needs: 'pastIrreversible',
  }
  return [...(inOneGo.length ? [all] : []), ...(isSomeHeld ? [past] : [])]
}

/** An input that only a rollback uses may be changed, since it may be why that rollback failed. */
function inputsOfNoStep({ inputs, body }: Plan): Input[] {
  return inputs.filter(({ name, askLater }) => askLater && !stepsOf(body).some((step) => namesUsedBy(step).has(name)))
}

function rollingBack(state: RunState, undoing: Undoing, spare: Input[]): Choice {
  const { act, pointOfNoReturn } = undoing
  return {
    id: 'roll-back',
    about: 'ending',
    label: hasRun(undoing) ? 'Roll back again, from the top' : 'Roll back this step',
    meaning: `roll back "${nameOf(state, act.stepRun)}"${withOwnValues(state, act)}`,
    warning:
      pointOfNoReturn && `“${nameOf(state, pointOfNoReturn.stepRun)}” has acted since, and cannot be taken back.`,
    repeatsAction: hasRun(undoing),
    request: rollbackRequest(state, undoing),
    inputs: spare.filter((input) => inputsNamedIn(state.created.plan, rollbackCells(act)).includes(input)),
    needs: pointOfNoReturn && 'pastIrreversible',
  }
}
