import { resolveInputs } from '../../../src/plan/inputs.ts'
import { withPreset } from '../../../src/report/preset.ts'
import { printable } from '../../../src/report/printable.ts'
import { tryChecks } from '../../check/check.ts'
import { inputsLike } from '../../check/like.ts'
import { loadRunbook } from '../../documents/load.ts'
import { secretsInEnvironment } from '../../runner/live/secret-inputs.ts'
import { presetIn } from '../../runner/start/create.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { Refusal } from '../../system/refusal.ts'
import { givenInputs, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'
import { EXIT } from '../terminal/exit.ts'
import { askInput, hasNoCommand, askEach } from '../terminal/input-questions.ts'
import { indent } from '../terminal/screen.ts'

export interface CheckFlags extends Pick<RunFlags, 'input' | 'inputs' | 'ignoreUnknown' | 'cwd' | 'json'> {
  step?: string
  like?: string
  preset?: string
}

export async function check(file: string, flags: CheckFlags): Promise<number> {
  const runbook = loadRunbook(file)
  const like = flags.like === undefined ? undefined : loadRun(runNamed(flags.like))
  if (like?.created.rehearsal) throw new Refusal('That run is a rehearsal, and its values are not for real programs.')
  const session = new Session(flags)
  const { screen } = session
  const inputs = inputsLike(runbook, like, {
    ...presetIn(runbook.plan, flags.preset)?.values,
    ...secretsInEnvironment(runbook.plan),
    ...givenInputs(flags, runbook.plan),
  })
  const { missing } = resolveInputs(runbook.plan.inputs, inputs)
  if (session.isInteractive) Object.assign(inputs, await askEach(session.prompts, missing.filter(hasNoCommand)))
  if (flags.preset !== undefined)
    screen.line(screen.style('bold', printable(withPreset(flags.preset, runbook.plan.title))))

  let isWatching = false
  const result = await tryChecks({
    ...{ runbook, inputs, like, step: flags.step, cwd: flags.cwd, via: 'terminal' },
    choose: session.isInteractive ? (input) => askInput(session.prompts, input) : undefined,
    observer: session.narrator,
    watch(link) {
      if (!isWatching) session.handleSignals(link)
      isWatching = true
      return session.watch(link)
    },
  })
  screen.line(`\n${screen.style('bold', '━━ Checks')}`)
  for (const { status, title, key, message } of result.steps) {
    screen.line(`${screen.badge(status, 10)} ${printable(title)}  ${screen.style('dim', printable(key))}`)
    if (message) screen.line(indent(printable(message), ' '.repeat(13)))
  }
  screen.line(
    `\n${result.status === 'passed' ? 'No check failed' : 'Not every check passed'}. This was no run, and unlocks nothing.`,
  )
  if (flags.json) process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`)
  return session.isInterrupted ? EXIT.interrupted : result.status === 'passed' ? EXIT.done : EXIT.failed
}
