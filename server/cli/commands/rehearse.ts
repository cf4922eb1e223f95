import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { decisionOf } from '../../../src/plan/branches.ts'
import { guardsIn, languagesOf, stepsOf } from '../../../src/plan/plan.ts'
import { printable } from '../../../src/report/printable.ts'
import { formatPosition } from '../../../src/runbook/source/diagnostic.ts'
import { cacheZxBytecode } from '../../cells/zx/language.ts'
import { Folder } from '../../documents/folder.ts'
import { loadRunbook, type Runbook } from '../../documents/load.ts'
import { runbooksIn } from '../../documents/runbooks.ts'
import { requireConfinementOf } from '../../rehearsal/confine.ts'
import { scriptPathOf } from '../../rehearsal/script-path.ts'
import { type Fault, readScript, wayIn } from '../../rehearsal/script.ts'
import { mistakeIn } from '../../rehearsal/way.ts'
import { inParallel } from '../../system/parallel.ts'
import { Refusal } from '../../system/refusal.ts'
import { EXIT } from '../terminal/exit.ts'
import { indent, Screen } from '../terminal/screen.ts'
import { tryMutations } from './rehearse-mutations.ts'
import { BEFORE_START, caseName, type ScenarioResult, tryScenario } from './rehearse-scenario.ts'

const OUTPUT_LINES = 15

export interface RehearseFlags {
  only?: string
  mutate?: boolean
  unconfined?: boolean
}

interface Scenario {
  runbook: Runbook
  /** Missing for the plain rehearsal. */
  name?: string
  fault?: Fault
  unconfined?: boolean
  result: PromiseWithResolvers<ScenarioResult>
}

export async function rehearse(given: string, flags: RehearseFlags): Promise<number> {
  const pages = [...new Folder(given).scan().values()].map((file) => path.relative('.', file))
  const files = pages.filter(hasRehearsal)
  const unrehearsed = flags.only === undefined && files.length < pages.length ? listUnrehearsed(given) : ''
  const runbooks = files.map((file) => ({
    file,
    scenarios: scenariosOf(file)
      .filter(({ name = 'plain' }) => name === (flags.only ?? name))
      .map((scenario) => ({ ...scenario, unconfined: flags.unconfined })),
  }))
  const queue = runbooks.flatMap(({ scenarios }) => scenarios)
  if (!queue.length)
    throw new Refusal(
      `Found no ${flags.only === undefined ? 'rehearsal file beside a runbook' : `fault or variant "${flags.only}"`} in ${given}.${unrehearsed && `\n${unrehearsed}`}`,
    )

  // These runs are stored in a temporary folder, so that they stay out of the user's history.
  const home = (process.env.STEPGATE_HOME = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-')))
  const interruption = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort())
  const screen = new Screen(false)
  const { signal } = interruption
  try {
    const rehearsed = [...new Set(queue.map((scenario) => scenario.runbook))]
    // One refusal ahead of all takes the place of one for each scenario.
    if (!flags.unconfined) for (const runbook of rehearsed) await requireConfinementOf(runbook)
    if (rehearsed.some(({ plan }) => languagesOf(plan).has('zx'))) await cacheZxBytecode()
    const wrong = flags.mutate
      ? await tryMutations(
          screen,
          queue.filter(({ fault }) => fault?.stops === undefined),
          signal,
        )
      : await tryScenarios(screen, runbooks, flags.only === undefined, signal)
    if (unrehearsed) screen.line(`\n${screen.style('yellow', printable(unrehearsed))}`)
    return signal.aborted ? EXIT.interrupted : wrong ? EXIT.failed : EXIT.done
  } finally {
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  }
}

function hasRehearsal(file: string): boolean {
  return fs.existsSync(scriptPathOf(file))
}

/** A part is rehearsed with a runbook that includes it. The text is empty if every runbook has a rehearsal. */
function listUnrehearsed(given: string): string {
  const files = runbooksIn(given)
    .runbooks.filter(({ file, includedBy }) => ![file, ...includedBy].some(hasRehearsal))
    .map(({ file, mistakes }) => `\n  ${file}${mistakes.length ? ', which has a mistake and would not run' : ''}`)
  return files.length
    ? `These runbooks have no rehearsal, which \`run --record-rehearsal\` can write:${files.join('')}`
    : ''
}

/** Returns how many did not go as they should. */
async function tryScenarios(
  screen: Screen,
  runbooks: { file: string; scenarios: Scenario[] }[],
  isWhole: boolean,
  signal: AbortSignal,
): Promise<number> {
  const queue = runbooks.flatMap(({ scenarios }) => scenarios)
  const work = inParallel(queue, signal, ({ runbook, name, fault, unconfined, result }) =>
    tryScenario(runbook, { fault: name, unconfined }, fault, signal).then(result.resolve, (error: unknown) =>
      result.resolve({ problem: String(error) }),
    ),
  ).then(() => queue.forEach(({ result }) => result.resolve({ problem: 'It was interrupted.' })))
  let wrong = 0
  for (const { file, scenarios } of runbooks) if (scenarios.length) wrong += await tell(screen, file, scenarios)
  if (isWhole) await tellUntried(screen, queue)
  await work
  const faults = queue.filter(({ fault }) => fault).length
  screen.line(
    `${queue.length - faults} rehearsals and ${faults} faults: ${wrong ? `${wrong} did not go as they should` : 'all went as they should'}.`,
  )
  return wrong
}

function scenariosOf(file: string): Scenario[] {
  const runbook = loadRunbook(file)
  const script = readScript(file)
  const ids = [BEFORE_START, ...stepsOf(runbook.plan.body).map(({ id }) => id)]
  const faults = Object.entries(script.faults).map(([name, fault]) => {
    for (const [verb, step] of Object.entries({ stops: fault.stops, begins: fault.from })) {
      if (step !== undefined && !ids.includes(step.replace(/\[.*/s, '')))
        throw new Refusal(`${script.file}: the fault ${name} ${verb} at "${step}", but there is no such step.`)
    }
    return { name, fault }
  })
  for (const [program, rows] of Object.entries(script.programs)) {
    const { since } = rows.find(({ since }) => since && !ids.includes(since.replace(/[[#].*/s, ''))) ?? {}
    if (since)
      throw new Refusal(`${script.file}: a row of ${program} counts since "${since}", but there is no such step.`)
  }
  const passing = [undefined, ...Object.keys(script.variants)].map((name) => ({ name }))
  for (const { name } of [...passing, ...faults]) {
    const mistake = mistakeIn(wayIn(script, name), runbook.plan)
    if (mistake) throw new Refusal(`${script.file}: ${name ?? 'the plain rehearsal'} ${mistake}`)
  }
  return [...passing, ...faults].map((scenario) => ({
    ...scenario,
    runbook,
    result: Promise.withResolvers<ScenarioResult>(),
  }))
}

/** Prints one runbook's results as they come, and returns how many were wrong. */
async function tell(screen: Screen, file: string, scenarios: Scenario[]): Promise<number> {
  let wrong = 0
  screen.line(screen.style('bold', printable(file)))
  for (const { name = 'plain', result } of scenarios) {
    const { problem, went, output } = await result.promise
    const mark = problem ? screen.style('red', '✘') : screen.style('green', '✔')
    screen.line(`  ${mark} ${printable(`${name}: ${problem ?? went}`)}`)
    if (output?.trim())
      screen.line(indent(printable(output.trim().split('\n').slice(-OUTPUT_LINES).join('\n')), '      │ '))
    if (problem) wrong++
  }
  screen.line()
  return wrong
}

/** A check or a case of an included runbook counts as tried if any rehearsal has stopped at it, or taken it. */
async function tellUntried(screen: Screen, scenarios: Scenario[]): Promise<void> {
  const results = await Promise.all(scenarios.map(({ result }) => result.promise))
  const tried = new Set(results.flatMap(({ caughtBy, cases = [] }) => [caughtBy, ...cases]))
  const body = [...new Set(scenarios.map(({ runbook }) => runbook))].flatMap(({ plan }) => plan.body)
  const steps = stepsOf(body)
  const list = (heading: string, all: { name: string; line: string }[]): void => {
    const lines = [...Map.groupBy(all, ({ name }) => name)].flatMap(([name, [first]]) =>
      tried.has(name) ? [] : [first?.line],
    )
    if (lines.length) screen.line(screen.style('dim', `${printable([heading, ...lines].join('\n  '))}\n`))
  }
  const checks = [...steps, ...guardsIn(body)].flatMap(({ kind, id, parts }) =>
    parts
      .filter((part) => part.kind === 'cell' && !part.evidence && (part.verify || part.expectations.length > 0))
      .map(({ place }) => ({ name: formatPosition(place), line: `${formatPosition(place)}, in ${kind} ${id}` })),
  )
  const cases = steps.flatMap((step) =>
    (decisionOf(step)?.cases ?? []).map(({ id, place }) => ({
      name: caseName(step, id),
      line: `${formatPosition(place)}, case ${id} of ${step.id}`,
    })),
  )
  list('No fault exercises these checks:', checks)
  list('No scenario takes these cases:', cases)
}
