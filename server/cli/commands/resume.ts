import { pointOfNoReturnAfter } from '../../../src/run/actions/acts.ts'
import { refusalOf } from '../../../src/run/engine/permit.ts'
import { troublesAt } from '../../../src/run/progress/contingencies.ts'
import { currentSteps, isFinished, isSettled, itemsAround, stepRunsOf } from '../../../src/run/progress/status.ts'
import type { Answers, StepRequest } from '../../../src/run/protocol/messages.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { compareTurns, turnOf } from '../../../src/run/state/tree.ts'
import type { Link } from '../../runner/connection/link.ts'
import { refuseDoubtful } from '../../runner/start/plain.ts'
import { folderFor, replacementOf } from '../../runner/working-folder.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { Refusal } from '../../system/refusal.ts'
import { givenAnswers, givenInputs, type PastIrreversible, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'
import { runTrouble } from '../session/trouble.ts'
import { EXIT } from '../terminal/exit.ts'

export interface ResumeFlags extends RunFlags, PastIrreversible {
  step?: string
  rerun?: boolean
  recheck?: boolean
  override?: string
  from?: string
  trouble?: string
  rehearse?: boolean
  fault?: string
}

export function resume(name: string, flags: ResumeFlags): Promise<number> {
  const id = runNamed(name)
  const stored = loadRun(id)
  const { plan, rehearsal, only } = stored.created
  if (flags.rehearse && !rehearsal) throw new Refusal(`Run ${id} is real, and cannot go on as a rehearsal.`)
  if (flags.fault !== undefined && flags.fault !== rehearsal?.fault)
    throw new Refusal('A run keeps the fault that it began with.')
  if (flags.pastIrreversible !== undefined && flags.from === undefined)
    throw new Refusal('--past-irreversible goes with --from.')
  const stepRun = stepMeant(stored, flags.step)
  const ahead = stepRunsOf(stored).flatMap((each) =>
    isSettled(each) || only?.includes(each.step.id) === false ? [] : each.step,
  )
  if (flags.doubtful === 'refuse') refuseDoubtful(ahead, 'Nothing ran, because these steps are doubtful:')
  const inputs = givenInputs(flags, plan)
  const answers = { ...givenAnswers(flags, plan), attempts: stored.attempts.length }
  const way = wayOn(stored, stepRun?.key ?? '', flags, answers)
  const back = goingBack(stored, flags, inputs)
  // The request is checked ahead as well, so that a refused command leaves the run as it was.
  const refusal = way && refusalOf(stored, way, false)
  if (refusal) throw new Refusal(refusal)
  const next = back ?? way ?? { type: 'run', slot: stepRun?.key ?? '', pace: 'step', seen: stored.seen }
  // While a cell runs, the command only follows it.
  const folder = isFinished(stored) || stepRun?.phase === 'running' ? undefined : folderFor(stored, next)
  const replacement = replacementOf(stored, folder, flags.cwd)

  const { trouble } = flags
  const session = new Session(flags)
  return session.join(id, async (link) => {
    // The requests say what was seen at first, so that each is refused if somebody else has acted since.
    await session.decideOnLock(link)
    if (back) await link.requestOrRefuse(back)
    if (replacement) await link.requestOrRefuse(replacement)
    await session.giveInputs(link, back ? {} : inputs)
    if (trouble !== undefined) return runNamedTrouble(session, link, flags, trouble, stepRun?.key)
    if (way) await link.requestOrRefuse(way)
    return session.goOn(link, answers)
  })
}

/** Runs the symptom's cells in order. The exit code is theirs, as the run itself stays where it is. */
async function runNamedTrouble(session: Session, link: Link, flags: RunFlags, id: string, key = ''): Promise<number> {
  const { state } = link
  const stepRun = currentSteps(state).find((each) => each.key === key)
  const runnable = stepRun ? troublesAt(state, stepRun).filter(({ parts }) => parts.length) : []
  const trouble = runnable.find((found) => found.id === id)
  if (!stepRun || !trouble) {
    throw new Refusal(
      `The current step has no symptom "${id}" with cells. It has: ${runnable.map((found) => found.id).join(', ') || 'none'}.`,
    )
  }
  return (await runTrouble(session, link, stepRun, trouble, flags)) ? EXIT.done : EXIT.failed
}

/** The current step, which has to be the one that `--step` names. @throws Refusal */
function stepMeant(state: RunState, name: string | undefined): StepRun | undefined {
  const current = isFinished(state) ? [] : currentSteps(state)
  const namesOf = (stepRun: StepRun): string[] => [
    stepRun.key,
    stepRun.step.id,
    stepRun.step.id +
      itemsAround(stepRun)
        .map((item) => `[${item}]`)
        .join(''),
  ]
  const meant = name === undefined ? current[0] : current.find((stepRun) => namesOf(stepRun).includes(name))
  if (meant || name === undefined) return meant
  const standing = current[0] ? `stands at step "${current[0].key}"` : 'is over'
  throw new Refusal(`This command is meant for step "${name}", but the run ${standing}. Nothing was done.`)
}

function goingBack(
  state: RunState,
  { from, pastIrreversible }: ResumeFlags,
  inputs: Record<string, string>,
): StepRequest | undefined {
  if (from === undefined) return undefined
  const slot = keyOfStepNamed(state, from)
  const target = state.stepRuns.get(slot)
  const barrier = target && pastIrreversible === undefined && pointOfNoReturnAfter(state, turnOf(target))
  if (!barrier) return { type: 'from', slot, inputs, pastIrreversible, seen: state.seen }
  throw new Refusal(
    `Step "${barrier.stepRun.key}" is irreversible and has acted, so the run does not go back to step "${slot}". If it must, add --past-irreversible REASON.`,
  )
}

function wayOn(state: RunState, slot: string, flags: ResumeFlags, answers: Answers): StepRequest | undefined {
  const go = {
    slot,
    // An item in --step picks that one out of its batch.
    batch: !flags.step?.includes('['),
    seen: state.seen,
    answers,
    noWait: flags.wait === false,
    pace: flags.yes ? ('on' as const) : ('step' as const),
  }
  if (flags.rerun) return { type: 'rerun', ...go }
  if (flags.recheck) return { type: 'recheck', ...go }
  return flags.override === undefined ? undefined : { type: 'override', reason: flags.override, ...go }
}

/** A step in a loop has many passes. Its bare id means the latest that was reached, so the least is repeated. */
function keyOfStepNamed(state: RunState, name: string): string {
  if (state.stepRuns.has(name)) return name
  const passes = stepRunsOf(state).filter(({ step, scope }) => step.id === name && !scope.debt)
  const current = currentSteps(state)
  const reached = passes.filter((stepRun) => isSettled(stepRun) || current.includes(stepRun))
  return (reached.sort(compareTurns).at(-1) ?? passes[0])?.key ?? name
}
