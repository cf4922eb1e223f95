import fs from 'node:fs'
import os from 'node:os'
import { resolveInputs } from '../../../src/plan/inputs.ts'
import { caseOfStep, junitDocument } from '../../../src/report/junit.ts'
import { withPreset } from '../../../src/report/preset.ts'
import { printable } from '../../../src/report/printable.ts'
import { tryChecks } from '../../check/check.ts'
import { inputsLike } from '../../check/like.ts'
import { loadRunbook } from '../../documents/load.ts'
import { secretsInEnvironment } from '../../runner/live/secret-inputs.ts'
import { presetIn } from '../../runner/start/create.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { isFolder } from '../../system/folders.ts'
import { Refusal } from '../../system/refusal.ts'
import { givenInputs, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'
import { EXIT } from '../terminal/exit.ts'
import { askInput, hasNoCommand, askEach } from '../terminal/input-questions.ts'
import { indent } from '../terminal/screen.ts'

export interface CheckFlags extends Pick<RunFlags, 'input' | 'inputs' | 'ignoreUnknown' | 'cwd' | 'json' | 'junit'> {
  step?: string
  like?: string
  preset?: string
  timeout?: string
}

export async function check(file: string, flags: CheckFlags): Promise<number> {
  if (isFolder(file)) return (await import('./check-folder.ts')).checkFolder(file, flags)
  // This empties the JUnit file, so that a refusal leaves no earlier result.
  const session = new Session(flags)
  if (flags.timeout !== undefined) throw new Refusal('--timeout goes with a folder. Give a cell its own "timeout=".')
  const started = new Date().toISOString()
  const runbook = loadRunbook(file)
  const like = flags.like === undefined ? undefined : loadRun(runNamed(flags.like))
  if (like?.created.rehearsal) throw new Refusal('That run is a rehearsal, and its values are not for real programs.')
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
  if (flags.junit !== undefined) {
    const suite = { name: `check ${file}`, title: result.title, started, host: os.hostname() }
    fs.writeFileSync(
      flags.junit,
      junitDocument(
        suite,
        result.steps.map((step) => caseOfStep(step)),
      ),
    )
  }
  return session.isInterrupted ? EXIT.interrupted : result.status === 'passed' ? EXIT.done : EXIT.failed
}
