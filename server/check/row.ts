// Says of one runbook of a folder whether it still holds.
import path from 'node:path'
import type { KnownValues } from '../../src/lint/code/known-values.ts'
import { lackOfEnvironment } from '../../src/plan/environment.ts'
import { describeMissing, resolveInputs } from '../../src/plan/inputs.ts'
import { variableOf } from '../../src/plan/plan.ts'
import { fillIfKnown, namesIn } from '../../src/plan/template.ts'
import { errorMessage } from '../../src/plan/wording.ts'
import type { Masker } from '../../src/secrets/masker.ts'
import { UNCONFINED } from '../confinement/confinement.ts'
import type { Runbook } from '../documents/load.ts'
import type { FoundRunbook } from '../documents/runbooks.ts'
import { maskerFor, sortInputs } from '../runner/live/secret-inputs.ts'
import { unmetRequirements } from '../runner/requirements.ts'
import { inputsInEnvironment, startingFolder } from '../runner/start/create.ts'
import type { Alone } from '../runner/value-commands.ts'
import { expandedInputs } from '../system/home-paths.ts'
import type { LastPass } from './last-pass.ts'
import { type Findings, tryOpening } from './opening.ts'
import { presenceOf } from './presence.ts'

export interface Row {
  file: string
  title?: string
  status: 'passed' | 'failed' | 'unproven' | 'included'
  /** Why it has not passed. */
  problems: string[]
  /** What was left out, and does not count against it. */
  notes: string[]
  includedBy?: string[]
  lastPass: LastPass | null
  seconds: number
}

export interface FolderOptions {
  /** Each runbook takes those that it declares. */
  inputs: Record<string, string>
  preset?: string
  cwd?: string
  alone: Alone
  lastPassOf: (runbook: Runbook) => LastPass | null
}

type Outcome = Findings & Pick<Row, 'notes'>

export async function rowOf(found: FoundRunbook, options: FolderOptions): Promise<Row> {
  const { file, runbook, mistakes, includedBy } = found
  const began = performance.now()
  const isPart = includedBy.length > 0
  const { failures, gaps, notes } =
    runbook && !mistakes.length && !isPart
      ? await examine(runbook, options)
      : { failures: mistakes, gaps: [], notes: [] }
  return {
    file,
    title: runbook?.plan.title,
    status: failures.length ? 'failed' : gaps.length ? 'unproven' : isPart ? 'included' : 'passed',
    problems: [...failures, ...gaps],
    notes,
    includedBy: isPart ? includedBy : undefined,
    lastPass: runbook ? options.lastPassOf(runbook) : null,
    seconds: Math.round(performance.now() - began) / 1000,
  }
}

/** Whatever goes wrong is this runbook's failure, so that the others are still tried. */
async function examine(runbook: Runbook, options: FolderOptions): Promise<Outcome> {
  const { signal } = options.alone
  const outcome: Outcome = { failures: [], gaps: [], notes: [] }
  const masker = maskerFor(runbook.plan)
  try {
    signal.throwIfAborted()
    await addFindings(outcome, runbook, options, masker)
  } catch (error) {
    if (signal.aborted) outcome.gaps.push('The check was interrupted.')
    else outcome.failures.push(errorMessage(error))
  }
  const masked = (texts: string[]): string[] => [...new Set(texts.map((text) => masker.mask(text)))]
  return { failures: masked(outcome.failures), gaps: masked(outcome.gaps), notes: masked(outcome.notes) }
}

async function addFindings(outcome: Outcome, runbook: Runbook, options: FolderOptions, masker: Masker): Promise<void> {
  const { plan } = runbook
  const { preset, cwd, alone } = options
  const { presets = {} } = plan
  const lacksPreset = preset !== undefined && !Object.hasOwn(presets, preset)
  const isOwn = ([name]: [string, string]): boolean =>
    plan.inputs.some((input) => input.name === name && input.inPage !== 'set')
  const inputs = {
    ...inputsInEnvironment(plan),
    ...(preset === undefined || lacksPreset ? {} : presets[preset]),
    ...Object.fromEntries(Object.entries(options.inputs).filter(isOwn)),
  }
  sortInputs(plan, inputs, masker)
  const { values, missing, problems } = resolveInputs(plan.inputs, inputs)
  outcome.failures.push(...problems.map(({ message }) => message))
  const folder = startingFolder(runbook, cwd)
  // The defaults may be meant for another target than the preset is.
  const start = startingValues(runbook, lacksPreset ? inputs : values, folder)
  const lacks = lacksPreset
    ? [`It has no preset "${preset}", so its checks were not tried.`]
    : [
        ...missing.map(describeMissing),
        lackOfEnvironment(plan, (name) => (start.has(name) ? '' : undefined)) ?? [],
      ].flat()
  outcome.gaps.push(...lacks)

  const presence = presenceOf(runbook, start, masker)
  outcome.failures.push(...presence.missing)
  outcome.gaps.push(...presence.doubtful)
  outcome.notes.push(...presence.notLookedFor)

  const canStart = !lacks.length && !problems.length
  const opening = canStart ? await tryOpening({ runbook, inputs, cwd, alone }) : undefined
  outcome.failures.push(...(opening?.failures ?? []))
  outcome.gaps.push(...(opening?.gaps ?? []))
  if (opening) return
  if (canStart) outcome.gaps.push('No verify cell comes before its first action, so it has no check to try.')
  outcome.failures.push(...(await unmetWithoutRun(runbook, start, folder)))
}

/** What the first cell would start with, as far as that is known before any command has run. */
function startingValues({ plan, source }: Runbook, inputs: Record<string, string>, folder: string): KnownValues {
  const known = expandedInputs(plan, inputs, process.env)
  const start: KnownValues = new Map([
    ...Object.entries(process.env),
    ...plan.inputs.flatMap((input) =>
      input.inPage && !Object.hasOwn(known, input.name) ? [] : [[variableOf(input), known[input.name]] as const],
    ),
    ['STEPGATE_RUN_ID', undefined],
    ['STEPGATE_RUN_DIR', undefined],
    ['STEPGATE_RUNBOOK_DIR', path.dirname(source.path)],
  ])
  const env = Object.entries(plan.env ?? {}).map(
    ([name, template]) => [name, fillIfKnown(template, (each) => start.get(each))] as const,
  )
  return new Map([...start, ...env, ['PWD', folder]])
}

/** A version is asked for only with the whole of `env`, without which its command might turn to another target. */
async function unmetWithoutRun({ plan }: Runbook, start: KnownValues, folder: string): Promise<string[]> {
  const areKnown = (...names: string[]): boolean => names.every((name) => start.get(name) !== undefined)
  const requires = plan.requires
    .filter(({ program }) => areKnown('PATH', ...namesIn(program)))
    .map(({ program, range, version }) =>
      areKnown(...Object.keys(plan.env ?? {}), ...namesIn(`${range} ${version}`))
        ? { program, range, version }
        : { program, range: '*' },
    )
  return unmetRequirements(requires, Object.fromEntries(start), folder, UNCONFINED)
}
