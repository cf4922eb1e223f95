// Sees to it that a request finds the values it is meant for: those made anew after a change, or those of an earlier act.
import { variableOf } from '../../src/plan/plan.ts'
import { describeOtherShell, shellDifferences, shellText, type ShellDifference } from '../../src/plan/shell.ts'
import { refusalOfDoubt } from '../../src/run/actions/doubt.ts'
import { changedByShell, groupEnteredWith } from '../../src/run/engine/other-shell.ts'
import { symptomNamed } from '../../src/run/progress/contingencies.ts'
import { undoingFor } from '../../src/run/progress/undoing.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { Act, RunState, StepRun } from '../../src/run/state/state.ts'
import { Refusal } from '../system/refusal.ts'
import type { RunContexts } from './contexts.ts'
import { hasOtherAddress } from './live/addresses.ts'
import { switchedSince } from './live/context-files.ts'
import type { LiveValues } from './live/live-values.ts'

const STARTS_CELLS = [
  'run',
  'rerun',
  'recheck',
  'override',
  'attest',
  'type',
  'approve',
  'choose',
  'symptom',
  'rollback',
]

/** The act that this request would undo or pay for. */
function actBehind(state: RunState, request: Request): Act | undefined {
  if (!STARTS_CELLS.includes(request.type) || !('key' in request) || request.type === 'override') return undefined
  return request.type === 'rollback'
    ? undoingFor(state, request)?.act
    : state.stepRuns.get(request.key)?.scope.debt?.act
}

/** Why the request would act on another target than it is meant for, under this runner's shell and the present contexts. */
export function refusalOfTarget(
  state: RunState,
  live: LiveValues,
  contexts: RunContexts,
  request: Request,
): string | undefined {
  if (request.type === 'accept-shell' && !request.isForRollback)
    return groupEnteredWith(state, changedByShell(state, live.shell.remembered(request.values)))?.refusal
  if (!STARTS_CELLS.includes(request.type)) return undefined
  const shell = live.shell.remembered()
  const act = actBehind(state, request)
  const isUndoing = request.type === 'rollback' || (request.type === 'symptom' && state.created.plan.isPlain)
  const differences = [
    ...(isUndoing && live.shell.mayRollBack ? [] : shellDifferences(state.shell ?? {}, shell)),
    ...(act ? [] : switchedFor(state, contexts, request)),
  ]
  if (differences.length) return `${describeOtherShell(differences)} Put that back, or accept it with a reason.`
  const undoing = act && (request.type === 'rollback' ? act.stepRun : (act.repayment?.children[0] as StepRun))
  const parts = request.type === 'rollback' ? undoing?.step.rollback?.parts : undoing?.step.parts
  const cells = parts?.filter((part) => part.kind === 'cell') ?? []
  const switched = act && undoing && (refusalOfDoubt(state, act, cells) ?? contexts.refusalForAct(act, undoing, cells))
  if (switched) return switched
  const lost = shellDifferences((act?.given ?? state.given).shell, shell).find(
    ({ was }) => was !== null && typeof was === 'object',
  )
  return (
    lost &&
    `This needs ${lost.name} as it was, ${JSON.stringify(shellText(lost.was))}, which holds a secret and was not stored. Do it from a shell that has that value.`
  )
}

function switchedFor(state: RunState, contexts: RunContexts, request: Request): ShellDifference[] {
  if (request.type !== 'symptom') return request.type === 'rollback' ? [] : contexts.switchedAhead()
  const stepRun = state.stepRuns.get(request.key)
  const cells = stepRun && symptomNamed(state, stepRun, request.symptom)?.parts
  return cells
    ? contexts.switchedFor(
        stepRun,
        cells.filter((_, part) => part === (request.part ?? part)),
      )
    : []
}

/** Runs the commands that the request calls for, if there are any, and gives the request with what they made. @throws Refusal */
export function prepareValues(state: RunState, live: LiveValues, request: Request): Promise<Request> | undefined {
  if (!state.created.plan.inputs.some(({ from, optionsFrom }) => from ?? optionsFrom)) return undefined
  const act = actBehind(state, request)
  if (act && act.given !== state.given) return fetchEarlierSecrets(state, live, act).then(() => request)
  const isChange =
    request.type === 'inputs' || request.type === 'from' || (request.type === 'accept-shell' && !request.isForRollback)
  return isChange ? remakeFor(state, live, request) : undefined
}

async function fetchEarlierSecrets(state: RunState, live: LiveValues, { given, stepRun }: Act): Promise<void> {
  const { secretsUnder } = await import('./remake.ts')
  const secrets = await secretsUnder(state, live.forCommands(), given)
  live.keepEarlierSecrets(given, secrets)
  const moved = state.created.plan.inputs.find((input) => {
    const secret = secrets[input.name]
    return secret !== undefined && hasOtherAddress(given.digests.get(variableOf(input)), input.name, secret)
  })
  if (moved)
    throw new Refusal(
      `The command of ${moved.name} now gives another address than step "${stepRun.key}" acted on. Have it give the old one, or do this by hand.`,
    )
}

async function remakeFor(
  state: RunState,
  live: LiveValues,
  request: Extract<Request, { type: 'inputs' | 'from' | 'accept-shell' }>,
): Promise<Request> {
  const { remake } = await import('./remake.ts')
  const values = request.type === 'accept-shell' ? (request.values ?? {}) : undefined
  const { given } = state
  const remade = await remake(state, live.forCommands(values), {
    inputs: request.inputs,
    shell: values && live.shell.remembered(values),
    contexts: values && switchedSince(state.contexts),
  })
  if (state.given !== given) throw new Refusal('The run’s values have changed meanwhile. Look again first.')
  return { ...request, remade }
}
