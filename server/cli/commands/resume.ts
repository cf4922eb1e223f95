import { recollectionOf } from '../../../src/plan/evidence-cells.ts'
import { reversed } from '../../../src/plan/new-ids.ts'
import { renamedSteps } from '../../../src/plan/renaming.ts'
import { pointOfNoReturnAfter } from '../../../src/run/actions/acts.ts'
import { refusalOf } from '../../../src/run/engine/permit.ts'
import type { ReloadRequest } from '../../../src/run/engine/reloading.ts'
import { keyAfter } from '../../../src/run/fold/rename.ts'
import { symptomsAt } from '../../../src/run/progress/contingencies.ts'
import { describeHandOff } from '../../../src/run/progress/hand-off.ts'
import { askedAgain } from '../../../src/run/progress/lost-secrets.ts'
import { currentSteps, isFinished, isSettled, itemsAround, stepRunsOf } from '../../../src/run/progress/status.ts'
import type { Answers, StepRequest } from '../../../src/run/protocol/messages.ts'
import type { Created } from '../../../src/run/state/events.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { compareTurns, turnOf } from '../../../src/run/state/tree.ts'
import { decodeText } from '../../../src/runbook/source/decode.ts'
import { quoteIfNeeded } from '../../../src/shell/quote.ts'
import type { Latest } from '../../documents/changed.ts'
import { requireConfinement } from '../../rehearsal/confine.ts'
import type { OpenRun } from '../../api/open-run.ts'
import { secretsInEnvironment } from '../../runner/live/secret-inputs.ts'
import { refusalOfSecrets } from '../../runner/secret-targets.ts'
import { refuseDoubtful } from '../../runner/start/plain.ts'
import { folderFor, replacementOf } from '../../runner/working-folder.ts'
import { readJournal } from '../../store/journal.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { Refusal } from '../../system/refusal.ts'
import { readUserFile, textIfReadable } from '../../system/user-file.ts'
import { givenAnswers, givenInputs, type RunFlags } from '../session/flags.ts'
import { refuseDecided } from '../session/cases.ts'
import { type DropFlags, itemsToRollBack, rollBackItems } from '../session/drop.ts'
import { Session } from '../session/session.ts'
import { acceptanceOfShell, describeRemedy, type ShellFlags } from '../session/shell.ts'
import { runSymptom } from '../session/symptom.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Screen } from '../terminal/screen.ts'

const FILE_HAS_CHANGED =
  'The file has changed, but this run keeps the text that it has. To take the new one, add --reload.'

export interface ResumeFlags extends RunFlags, DropFlags, ShellFlags {
  step?: string
  wholeBatch?: boolean
  rerun?: boolean
  recheck?: boolean
  override?: string
  from?: string
  trouble?: string
  collect?: string
  reload?: boolean
  acceptRollback?: string
  approval?: string[]
  rehearse?: boolean
  fault?: string
  unconfined?: boolean
}

export async function resume(name: string, flags: ResumeFlags): Promise<number> {
  const id = runNamed(name)
  const before = loadRun(id)
  if (before.handOff) throw new Refusal(describeHandOff(before))
  const { rehearsal, only } = before.created
  if (flags.rehearse && !rehearsal) throw new Refusal(`Run ${id} is real, and cannot go on as a rehearsal.`)
  if (flags.fault !== undefined && flags.fault !== rehearsal?.fault)
    throw new Refusal('A run keeps the fault that it began with.')
  await requireConfinement(before.created, flags.unconfined)
  if (flags.pastIrreversible !== undefined && (flags.from ?? flags.rollback) === undefined)
    throw new Refusal('--past-irreversible goes with --from or --rollback.')
  if (flags.acceptRollback !== undefined && !flags.reload) throw new Refusal('--accept-rollback goes with --reload.')
  const acceptance = acceptanceOfShell(before, flags)
  if (acceptance && flags.approval)
    throw new Refusal(
      'A signature was made for the run’s own shell. Accept this one first, and have the new request signed.',
    )
  const meant = stepMeant(before, flags.step)
  const latest = flags.reload ? (await import('../../documents/changed.ts')).readLatest(before.created) : undefined
  const plan = latest?.plan ?? before.created.plan
  const inputs = givenInputs(flags, plan, askedAgain(before))
  const reload = latest?.hasChanged ? await prepareReload(before, latest, flags, inputs) : undefined
  const stored = reload?.state ?? before
  const stepRun = reload
    ? (currentSteps(stored).find(({ scope }) => scope.suffix === meant?.scope.suffix) ?? currentSteps(stored)[0])
    : meant
  const ahead = stepRunsOf(stored).flatMap((each) =>
    isSettled(each) || only?.includes(each.step.id) === false ? [] : each.step,
  )
  if (flags.doubtful === 'refuse') refuseDoubtful(ahead, 'Nothing ran, because these steps are doubtful:')
  const answers = { ...givenAnswers(flags, plan), attempts: stored.attempts.length }
  const way = reload && !stepRun ? undefined : wayOn(stored, stepRun?.key ?? '', flags, answers)
  const back = reload ? undefined : goingBack(stored, flags, inputs)
  refuseDecided(stored, answers, back && stored.stepRuns.get(back.key))
  // The request is checked ahead as well, so that a refused command leaves the run as it was.
  const given = { ...(!rehearsal && secretsInEnvironment(plan)), ...inputs }
  const refusal =
    (way && refusalOf(stored, way, false)) ??
    refusalOfSecrets(stored, { inputs: given }, back && stored.stepRuns.get(back.key))
  if (refusal) throw new Refusal(refusal)
  const undone = itemsToRollBack(stored, flags, way)
  const next = back ?? way ?? { type: 'run', key: stepRun?.key ?? '', pace: 'step', seen: stored.seen }
  // While a cell runs, the command only follows it.
  const folder = isFinished(stored) || stepRun?.phase === 'running' ? undefined : folderFor(stored, next)
  const replacement = replacementOf(stored, folder, flags.cwd)

  const { trouble: symptom } = flags
  const session = new Session(flags)
  if (!flags.reload && !isFinished(stored) && hasFileChanged(stored.created)) session.screen.warn(FILE_HAS_CHANGED)
  return session.join(id, async (link) => {
    // The requests say what was seen at first, so that each is refused if somebody else has acted since.
    await session.decideOnLock(link)
    if (reload) {
      reload.show(session.screen)
      await link.requestOrRefuse(reload.request)
      await link.rested()
      if (way) way.seen = link.state.seen
    }
    if (back) await link.requestOrRefuse(back)
    // Going back returns to the contexts that its step began with, so there may be more to accept than before.
    const accepted = acceptance ?? acceptanceOfShell(link.state, flags)
    if (accepted) await link.requestOrRefuse({ ...accepted, inputs })
    if (replacement) await link.requestOrRefuse(replacement)
    if (!back && !reload && !accepted) await link.giveInputs(inputs)
    // A secret's command may read any of the values that have just changed.
    await link.giveInputs(await link.fetchSecrets(inputs))
    // An earlier approval may be asked for again, and then comes before the way on that was named.
    if (accepted && way && !currentSteps(link.state).some(({ key }) => key === way.key))
      return session.goOn(link, answers)
    if (flags.collect !== undefined) return collectAgain(session, link, flags.collect)
    if (symptom !== undefined) return runNamedSymptom(session, link, flags, symptom, stepRun?.key)
    if (link.shellDifferences.length && link.isAtRest) {
      // A refusal says that the run is as it was.
      if (!back && !reload) throw new Refusal(describeRemedy(link.shellDifferences))
      return session.goOn(link, answers)
    }
    if (!(await rollBackItems(session, link, undone, flags))) return EXIT.failed
    if (way) await link.requestOrRefuse(way)
    return session.goOn(link, answers)
  })
}

function hasFileChanged({ source, includes = [] }: Created): boolean {
  return [source, ...includes].some(({ path, text }) => (textIfReadable(path) ?? text) !== text)
}

/** @throws Refusal */
async function prepareReload(
  state: RunState,
  latest: Latest,
  flags: ResumeFlags,
  inputs: Record<string, string>,
): Promise<{ request: ReloadRequest; state: RunState; show: (screen: Screen) => void }> {
  const { planReload, printableDifference, showDifference, showOffers } = await import('../session/reload.ts')
  // A step whose title has been mended may be named by either id.
  const oldIds = reversed(renamedSteps(state.created.plan, latest.plan))
  const back = goingBack(state, { ...flags, from: flags.from && keyAfter(oldIds, flags.from) }, {})
  const from = back && { key: back.key, pastIrreversible: flags.pastIrreversible }
  const secrets = state.created.rehearsal ? {} : secretsInEnvironment(latest.plan)
  const events = readJournal(state.created.run).events.slice(0, state.seen)
  const planned = planReload(state, events, latest, {
    from,
    reason: flags.acceptRollback,
    inputs: { ...secrets, ...inputs },
  })
  if ('request' in planned) {
    const show = (screen: Screen): void => {
      showDifference(screen, state.created, latest)
      showOffers(screen, state.created, planned.offers)
    }
    return { ...planned, show }
  }
  if (planned.needsReason)
    throw new Refusal(
      `${printableDifference(state.created, latest)}\n${planned.refusal} Then add --accept-rollback REASON.`,
    )
  const remedy = planned.from ? ` To do so, give --reload --from ${quoteIfNeeded(planned.from)}.` : ''
  throw new Refusal(planned.refusal + remedy)
}

/** Runs the symptom's cells in order. The exit code is theirs, as the run itself stays where it is. */
async function runNamedSymptom(
  session: Session,
  link: OpenRun,
  flags: RunFlags,
  id: string,
  key = '',
): Promise<number> {
  const { state } = link
  const stepRun = currentSteps(state).find((each) => each.key === key)
  const runnable = stepRun ? symptomsAt(state, stepRun).filter(({ parts }) => parts.length) : []
  const symptom = runnable.find((found) => found.id === id)
  if (!stepRun || !symptom) {
    throw new Refusal(
      `The current step has no symptom "${id}" with cells. It has: ${runnable.map((found) => found.id).join(', ') || 'none'}.`,
    )
  }
  return (await runSymptom(session, link, stepRun, symptom, flags)) ? EXIT.done : EXIT.failed
}

async function collectAgain(session: Session, link: OpenRun, name: string): Promise<number> {
  const stepRun = link.state.stepRuns.get(keyOfStepNamed(link.state, name))
  const evidence = stepRun && recollectionOf(stepRun.step)
  if (!evidence) throw new Refusal(`This run has no step "${name}" with an evidence cell.`)
  return (await runSymptom(session, link, stepRun, evidence, {})) ? EXIT.done : EXIT.failed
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
  const key = keyOfStepNamed(state, from)
  const target = state.stepRuns.get(key)
  const barrier = target && pastIrreversible === undefined && pointOfNoReturnAfter(state, turnOf(target))
  if (!barrier) return { type: 'from', key, inputs, pastIrreversible, seen: state.seen }
  throw new Refusal(
    `Step "${barrier.stepRun.key}" is irreversible and has acted, so the run does not go back to step "${key}". If it must, add --past-irreversible REASON.`,
  )
}

function wayOn(state: RunState, key: string, flags: ResumeFlags, answers: Answers): StepRequest | undefined {
  const go = {
    key,
    seen: state.seen,
    answers,
    noWait: flags.wait === false,
    pace: flags.yes ? ('on' as const) : ('step' as const),
  }
  if (flags.approval) {
    const signatures = flags.approval.map((file) => readUserFile(file, decodeText))
    return { type: 'approve', signatures, ...go }
  }
  // An item in --step picks that one out of its batch.
  const inBatch = { ...go, batch: flags.wholeBatch ?? !flags.step?.includes('[') }
  if (flags.rerun) return { type: 'rerun', ...inBatch }
  if (flags.recheck) return { type: 'recheck', ...inBatch }
  if (flags.drop !== undefined)
    return { type: 'drop', key, seen: state.seen, batch: inBatch.batch, reason: flags.drop, loop: flags.loop }
  return flags.override === undefined ? undefined : { type: 'override', reason: flags.override, ...inBatch }
}

/** A step in a loop has many passes. Its bare id means the latest that was reached, so the least is repeated. */
function keyOfStepNamed(state: RunState, name: string): string {
  if (state.stepRuns.has(name)) return name
  const passes = stepRunsOf(state).filter(({ step, scope }) => step.id === name && !scope.debt)
  const current = currentSteps(state)
  const reached = passes.filter((stepRun) => isSettled(stepRun) || current.includes(stepRun))
  return (reached.sort(compareTurns).at(-1) ?? passes[0])?.key ?? name
}
