import { formatDiagnostic } from '../../src/runbook/diagnostic.ts'
import { describeMissing, resolveInputs } from '../../src/runbook/inputs.ts'
import { Refusal } from '../refusal.ts'
import { createRun } from '../runner/create.ts'
import { loadRunbook } from '../runner/load.ts'
import { secretsInEnvironment } from '../runner/secret-inputs.ts'
import { givenAnswers, givenInputs, type RunFlags } from './flags.ts'
import { unfilledIn } from './late-inputs.ts'
import { printable } from '../../src/report/printable.ts'
import { Session } from './session.ts'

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
  for (const warning of runbook.warnings)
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
  return session.attend(id, async (link) => {
    await session.giveInputs(link, secrets)
    return session.goOn(link, answers)
  })
}

async function rehearsalInputs(file: string, fault: string | undefined): Promise<Record<string, string>> {
  const { inputsOf, readScript } = await import('../rehearsal/script.ts')
  return inputsOf(readScript(file), fault)
}
