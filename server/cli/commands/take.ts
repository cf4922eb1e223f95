import path from 'node:path'
import { environmentOf } from '../../../src/plan/environment.ts'
import { cellsOf, type Plan } from '../../../src/plan/plan.ts'
import { describeShellDifference, shellDifferences } from '../../../src/plan/shell.ts'
import { describeActor, nameOfActor } from '../../../src/report/actor.ts'
import { describePreset, withPreset } from '../../../src/report/preset.ts'
import { printable } from '../../../src/report/printable.ts'
import { summarise } from '../../../src/report/summary.ts'
import { describeValues } from '../../../src/run/actions/acts.ts'
import { describeDebt } from '../../../src/run/actions/debts.ts'
import { currentSteps } from '../../../src/run/progress/status.ts'
import type { Move } from '../../../src/run/state/events.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { inputsOf } from '../../check/like.ts'
import { UNCONFINED } from '../../confinement/confinement.ts'
import { readLatest } from '../../documents/changed.ts'
import { switchedSince } from '../../runner/live/context-files.ts'
import { differencesFrom } from '../../runner/live/shell.ts'
import { unmetRequirements } from '../../runner/requirements.ts'
import { movedPath } from '../../store/moves.ts'
import { loadRun } from '../../store/runs.ts'
import { behindLinks, isFolder } from '../../system/folders.ts'
import { expandedInputs } from '../../system/home-paths.ts'
import { Refusal } from '../../system/refusal.ts'
import { type Taking, takeRun } from '../../take/take.ts'
import { teamRunNamed } from '../../team/names.ts'
import { Session } from '../session/session.ts'
import { printActs, printClosing } from '../terminal/closing.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Screen } from '../terminal/screen.ts'

interface TakeFlags extends Omit<Taking, 'consider'> {
  yes?: boolean
  json?: boolean
}

export async function take(name: string, flags: TakeFlags): Promise<number> {
  const id = await teamRunNamed(name, true)
  const { screen, isInteractive, prompts } = new Session({ json: flags.json })
  await takeRun(id, {
    ...flags,
    async consider(offered, taken, moves) {
      show(screen, offered, taken, moves)
      if (isInteractive && !flags.yes && !(await prompts.agrees('Take it?')))
        throw new Refusal('The run is left as it is.')
      await requirePrograms(taken)
    },
  })
  screen.line(`\nRun ${id} is yours now.`)
  printClosing(loadRun(id), screen, flags.json)
  return EXIT.done
}

function show(screen: Screen, offered: RunState, taken: RunState, moves: Move[]): void {
  const say = (text: string): void => screen.line(printable(text))
  const summary = summarise(taken)
  const { by = offered.created.by, to } = offered.handOff ?? {}
  screen.line(screen.style('bold', printable(withPreset(describePreset(summary), summary.title))))
  say(`Handed off${to ? ` to ${to}` : ''} by ${describeActor(by)}.`)
  const values = Object.entries(summary.inputs).flatMap(([name, value]) => (value ? [[name, value] as const] : []))
  if (values.length) say(`Its values: ${describeValues(Object.fromEntries(values))}`)
  const current = new Set(currentSteps(taken).map(({ key }) => key))
  for (const { key, title, standing, message } of summary.steps.filter(({ key }) => current.has(key)))
    say(`It stands at "${title}" (${key}), which is ${standing}. ${message ?? ''}`.trimEnd())
  printActs(taken, screen, 'What has acted, newest first')
  for (const debt of summary.owes) screen.warn(describeDebt(debt))
  for (const { item, reason } of summary.dropped) screen.warn(`Dropped ${item}: ${reason}`)
  for (const { by: author, text } of taken.notes) say(`Note by ${nameOfActor(author)}: ${text}`)
  const file = taken.created.source.path
  if (isOwnText(taken)) say(`The run’s text is the same as ${file}.`)
  else screen.warn(`The run’s text differs from ${file}. It keeps its own, unless you resume with --reload.`)
  for (const from of new Set(moves.slice(2).map(([folder]) => folder))) {
    const to = movedPath(from, moves)
    if (from !== to) say(`What was in ${from} is taken to be in ${to}.`)
  }
  for (const [folder, real] of new Map(taken.acts.flatMap(({ realFolders }) => [...realFolders])))
    if (isFolder(folder) && behindLinks(folder) !== real)
      screen.warn(`The run has acted in ${real}, but ${folder} leads elsewhere here.`)
  for (const difference of [
    ...differencesFrom(taken, process.env),
    ...shellDifferences(taken.contexts, switchedSince(taken.contexts) ?? {}),
  ])
    screen.warn(
      `Your shell differs: ${describeShellDifference(difference)}. Put that right, or resume with --accept-env REASON.`,
    )
}

/** It is the stored cells that run, so they are compared as well as the text that they are said to come from. */
function isOwnText({ created }: RunState): boolean {
  const codeIn = (plan: Plan): string =>
    JSON.stringify(cellsOf(plan).map(({ code, host, verify }) => [code, host, verify]))
  try {
    const { hasChanged, plan } = readLatest(created)
    return !hasChanged && codeIn(plan) === codeIn(created.plan)
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

/** @throws Refusal */
async function requirePrograms(state: RunState): Promise<void> {
  const { plan, source } = state.created
  const values = inputsOf(plan, state)
  const env: NodeJS.ProcessEnv = {
    ...process.env,
    ...expandedInputs(plan, values, process.env),
    STEPGATE_RUNBOOK_DIR: path.dirname(source.path),
  }
  const unmet = await unmetRequirements(
    plan.requires,
    { ...env, ...environmentOf(plan, (name) => env[name]) },
    state.cwd,
    UNCONFINED,
  )
  if (unmet.length) throw new Refusal([...unmet, 'The run is left as it is.'].join('\n'))
}
