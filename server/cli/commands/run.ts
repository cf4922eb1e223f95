import { askAtStart, review } from '../terminal/input-questions.ts'
import type { Choice } from '../terminal/prompts.ts'
import { printable } from '../../../src/report/printable.ts'
import { chainOf, evaluate, namesInCondition } from '../../../src/plan/condition.ts'
import { formatDiagnostic } from '../../../src/runbook/source/diagnostic.ts'
import { describeMissing, resolveInputs } from '../../../src/plan/inputs.ts'
import { namesUsedBy } from '../../../src/plan/names.ts'
import { stepsOf, variableOf, type Input, type Plan } from '../../../src/plan/plan.ts'
import { Refusal } from '../../system/refusal.ts'
import { createRun, type Made, type NewRun } from '../../runner/start/create.ts'
import { loadRunbook } from '../../documents/load.ts'
import { secretsInEnvironment } from '../../runner/live/secret-inputs.ts'
import { givenAnswers, givenInputs, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'

export async function run(file: string, flags: RunFlags & { rehearse?: boolean; fault?: string }): Promise<number> {
  const { fault } = flags
  if (fault !== undefined && !flags.rehearse)
    throw new Refusal('--fault goes with --rehearse. Without that, the run would be real.')
  const runbook = loadRunbook(file)
  const { plan } = runbook
  const inputs = {
    ...(flags.rehearse ? await rehearsalInputs(file, fault) : secretsInEnvironment(plan)),
    ...givenInputs(flags, plan),
  }
  const answers = givenAnswers(flags, plan)
  const session = new Session(flags)

  const { missing, problems } = resolveInputs(plan.inputs, inputs)
  const unfilled = flags.yes && !problems.length ? unfilledIn(plan, inputs) : []
  for (const warning of runbook.diagnostics)
    session.screen.line(session.screen.style('yellow', printable(formatDiagnostic(warning))))
  if (unfilled.length && !session.isInteractive) throw new Refusal(unfilled.map(describeMissing).join('\n'))
  const unsaid = flags.yes
    ? [...missing, ...unfilled]
    : plan.inputs.filter(({ name, askLater }) => !askLater && !Object.hasOwn(inputs, name))
  const asked = session.isInteractive && !problems.length ? unsaid : []
  Object.assign(inputs, await askAtStart(session.prompts, asked))
  const wanted = { file, runbook, cwd: flags.cwd, rehearse: flags.rehearse ? { fault } : undefined }
  const { id, secrets } = await createOrAsk(session, { ...wanted, inputs, via: 'terminal' }, asked)
  return session.join(id, async (link) => {
    await session.giveInputs(link, secrets)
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
    const endings: Choice<boolean>[] = [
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

/** The tabs and placeholders of plain Markdown that a run with these values would come to, and has no value for. */
function unfilledIn({ isPlain, inputs, body }: Plan, given: Record<string, string>): Input[] {
  const late = isPlain ? inputs.filter((input) => input.askLater && !Object.hasOwn(given, input.name)) : []
  const required = late.filter((input) => input.default === undefined && !input.optional)
  if (!required.length) return []
  const lookup = (name: string): string | undefined => (Object.hasOwn(given, name) ? given[name] : undefined)
  const reached = stepsOf(body).flatMap((step) => {
    const lacksValue = (name: string): boolean => lookup(name) === undefined
    const barrier = chainOf(step.when).find(
      (when) => namesInCondition(when).some(lacksValue) || !evaluate(when, lookup),
    )
    return barrier ? namesInCondition(barrier) : [...namesUsedBy(step)]
  })
  return required.filter((input) => reached.includes(variableOf(input)))
}
