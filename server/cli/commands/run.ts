import { describeMissing, resolveInputs } from '../../../src/plan/inputs.ts'
import type { Input } from '../../../src/plan/plan.ts'
import { describeLeftOut } from '../../../src/report/plain.ts'
import { printable } from '../../../src/report/printable.ts'
import { formatDiagnostic } from '../../../src/runbook/source/diagnostic.ts'
import { loadRunbook } from '../../documents/load.ts'
import { presetIn, createRun, inputsInEnvironment, type Made, type NewRun } from '../../runner/start/create.ts'
import { narrow, stepsToTake, unfilledIn } from '../../runner/start/plain.ts'
import { Refusal } from '../../system/refusal.ts'
import { givenAnswers, givenInputs, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'
import { askForPreset, askInput, hasNoCommand, askAtStart, review } from '../terminal/input-questions.ts'
import type { Option } from '../terminal/prompts.ts'

export interface StartFlags extends RunFlags {
  rehearse?: boolean
  fault?: string
  unconfined?: boolean
  preset?: string
  only?: string[]
  retryDropped?: string
  recordRehearsal?: boolean
}

export async function run(file: string, flags: StartFlags): Promise<number> {
  const { fault, doubtful, unconfined } = flags
  if (fault !== undefined && !flags.rehearse)
    throw new Refusal('--fault goes with --rehearse. Without that, the run would be real.')
  if (unconfined && !flags.rehearse)
    throw new Refusal('--unconfined goes with --rehearse. Without that, the run would be real.')
  const { runbook, only } = narrow(loadRunbook(file), flags.only)
  const { plan } = runbook
  const retry =
    flags.retryDropped === undefined
      ? undefined
      : (await import('../session/retry.ts')).retryOf(flags.retryDropped, runbook)
  const given = { ...retry?.inputs, ...givenInputs(flags, plan) }
  const steps = flags.yes || doubtful === 'refuse' ? stepsToTake(plan, { only, doubtful, inputs: given }) : []
  const answers = givenAnswers(flags, plan)
  const session = new Session(flags)
  const atHand = flags.rehearse ? await rehearsalInputs(file, fault) : inputsInEnvironment(plan)
  const needsMore = !flags.yes || resolveInputs(plan.inputs, { ...atHand, ...given }).missing.length > 0
  const asksForPreset = session.isInteractive && needsMore && !flags.rehearse && !retry
  const preset =
    flags.preset ?? retry?.preset ?? (asksForPreset ? await askForPreset(session.prompts, plan) : undefined)
  const inputs = { ...atHand, ...presetIn(plan, preset)?.values, ...given }

  const { missing, problems } = resolveInputs(plan.inputs, inputs)
  const unfilled = flags.yes && !problems.length ? unfilledIn(plan, steps, inputs) : []
  for (const warning of runbook.diagnostics)
    session.screen.line(session.screen.style('yellow', printable(formatDiagnostic(warning))))
  const leftOut = describeLeftOut(plan).join(' ')
  if (leftOut) session.screen.warn(`${leftOut} \`stepgate plan\` has the details.`)
  if (unfilled.length && !session.isInteractive) throw new Refusal(unfilled.map(describeMissing).join('\n'))
  const unsaid = flags.yes
    ? [...missing, ...unfilled]
    : plan.inputs.filter(({ name, askLater }) => !askLater && !Object.hasOwn(inputs, name))
  const asked = session.isInteractive && !problems.length ? unsaid.filter(hasNoCommand) : []
  const choose = async (input: Input): Promise<string> =>
    unsaid.some(({ name }) => name === input.name) ? askInput(session.prompts, input) : (input.default ?? '')
  Object.assign(inputs, await askAtStart(session.prompts, asked))
  const wanted = {
    file,
    runbook,
    only,
    doubtful,
    preset,
    choose: session.isInteractive ? choose : undefined,
    recordsRehearsal: flags.recordRehearsal,
    cwd: flags.cwd ?? retry?.cwd,
    retry: retry?.retry,
    rehearse: flags.rehearse ? { fault, unconfined } : undefined,
  }
  const { id, secrets } = await createOrAsk(session, { ...wanted, inputs, via: 'terminal' }, asked)
  return session.join(id, async (link) => {
    await link.giveInputs(secrets)
    return session.goOn(link, answers)
  })
}

/** A refused start keeps what was typed, so that the person can mend the cause and try again. */
async function createOrAsk(session: Session, wanted: NewRun, asked: Input[]): Promise<Made> {
  try {
    return await createRun(wanted)
  } catch (error) {
    if (!(error instanceof Refusal) || !asked.length) throw error
    session.screen.line(session.screen.style('red', printable(error.message)))
    const endings: Option<boolean>[] = [
      [true, 'Try again, with these values'],
      [false, 'Give up'],
    ]
    const [triesAgain, inputs] = await review(
      session.prompts,
      'The run did not start. What now?',
      endings,
      asked,
      wanted.inputs,
    )
    if (!triesAgain) throw error
    return createOrAsk(session, { ...wanted, inputs }, asked)
  }
}

async function rehearsalInputs(file: string, fault: string | undefined): Promise<Record<string, string>> {
  const { inputsOf, readScript } = await import('../../rehearsal/script.ts')
  return inputsOf(readScript(file), fault)
}
