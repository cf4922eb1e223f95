import { printable } from '../../../src/report/printable.ts'
import { chainOf, evaluate, namesInCondition } from '../../../src/plan/condition.ts'
import { formatDiagnostic } from '../../../src/runbook/source/diagnostic.ts'
import { describeMissing, resolveInputs } from '../../../src/plan/inputs.ts'
import { namesUsedBy } from '../../../src/plan/names.ts'
import { stepsOf, variableOf, type Input, type Plan } from '../../../src/plan/plan.ts'
import { Refusal } from '../../system/refusal.ts'
import { createRun } from '../../runner/start/create.ts'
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
  if (session.isInteractive && unsaid.length && !problems.length) {
    Object.assign(inputs, await (await session.questions()).inputs(unsaid))
  }
  const { id, secrets } = await createRun({
    file,
    runbook,
    inputs,
    cwd: flags.cwd,
    via: 'terminal',
    rehearse: flags.rehearse ? { fault } : undefined,
  })
  return session.join(id, async (link) => {
    await session.giveInputs(link, secrets)
    return session.goOn(link, answers)
  })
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
