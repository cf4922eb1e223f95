import fs from 'node:fs'
import path from 'node:path'
import { environmentOf, lackOfEnvironment, presetNamed } from '../../../src/plan/environment.ts'
import { describeMissing, resolveInputs } from '../../../src/plan/inputs.ts'
import { type Preset, approvalOf, type Input, stepsOf, type DoubtfulWay, type Plan } from '../../../src/plan/plan.ts'
import { fill, namesIn, ValueError } from '../../../src/plan/template.ts'
import { variablesInEnvironment } from '../../../src/plan/variables.ts'
import type { Created, Actor, Rehearsal } from '../../../src/run/state/events.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import { IF_NO_SECRET } from '../../../src/secrets/names.ts'
import { type Confinement, UNCONFINED } from '../../confinement/confinement.ts'
import { loadRunbook, type Runbook } from '../../documents/load.ts'
import { gitAddresses, provenanceOf } from '../../documents/provenance.ts'
import { lockLocation } from '../../locks/location.ts'
import { whileConfined } from '../../rehearsal/confine.ts'
import { storeRun } from '../../store/runs.ts'
import { actor } from '../../system/actor.ts'
import { findBash } from '../../system/find-bash.ts'
import { isFolder } from '../../system/folders.ts'
import { expandedInputs } from '../../system/home-paths.ts'
import { refusingBadValues, Refusal } from '../../system/refusal.ts'
import { teamSetting } from '../../team/setting.ts'
import { markUnpushed } from '../../team/unpushed.ts'
import { addressDigests } from '../live/addresses.ts'
import { learnEnvironment, maskerFor, secretsInEnvironment, sortInputs } from '../live/secret-inputs.ts'
import { shellOf } from '../live/shell.ts'
import { unmetRequirements } from '../requirements.ts'
import type { Alone } from '../value-commands.ts'

export interface NewRun {
  file: string
  /** The file, where the caller has read it already. */
  runbook?: Runbook
  /** These win over the preset's. */
  inputs: Record<string, string>
  preset?: string
  /** Asks for an input that has `options-from` and no value, once its choices are known. */
  choose?: (input: Input) => Promise<string>
  cwd?: string
  via: Actor['via']
  alone?: Alone
  /** The ids of the only steps that are to run. */
  only?: string[]
  doubtful?: DoubtfulWay
  check?: Created['check']
  retry?: Created['retry']
  recordsRehearsal?: boolean
  rehearse?: Pick<Rehearsal, 'fault' | 'longestMs' | 'mutation' | 'unconfined'>
}

export interface Made {
  id: string
  /** The inputs that were not stored: the caller hands them to the runner. */
  secrets: Record<string, string>
}

/** Checks all that can be checked before the first step, and stores the run. It starts nothing. */
export async function createRun(wanted: NewRun): Promise<Made> {
  const { file, runbook = loadRunbook(file), cwd, rehearse } = wanted
  const inputs = { ...presetIn(runbook.plan, wanted.preset)?.values, ...wanted.inputs }
  if (!rehearse)
    return store(runbook, { ...wanted, inputs: { ...inputsInEnvironment(runbook.plan), ...inputs } }, UNCONFINED)
  if (cwd !== undefined) throw new Refusal('A rehearsal starts in a temporary folder. Leave out --cwd.')
  const [{ inputsOf, readScript }, { buildStage }] = await Promise.all([
    import('../../rehearsal/script.ts'),
    import('../../rehearsal/stage.ts'),
  ])
  const script = readScript(file)
  const { rehearsal, work, localise } = buildStage(script, rehearse.fault)
  try {
    const all = localise({ ...inputsOf(script, rehearse.fault), ...inputs })
    const run = { ...runbook, inputs: all, rehearsal: { ...rehearsal, ...rehearse } }
    return await whileConfined(run, (confinement) =>
      store(runbook, { ...wanted, inputs: all, cwd: work }, confinement, run.rehearsal),
    )
  } catch (error) {
    fs.rmSync(rehearsal.folder, { recursive: true, force: true })
    throw error
  }
}

/** The inputs that a new run takes from the environment. */
export function inputsInEnvironment(plan: Plan): Record<string, string> {
  return { ...variablesInEnvironment(plan, process.env), ...secretsInEnvironment(plan) }
}

/** @throws Refusal */
export function presetIn(plan: Plan, name: string | undefined): Preset | undefined {
  return name === undefined ? undefined : refusingBadValues(() => presetNamed(plan, name))
}

/** Where the first cell starts. @throws Refusal */
export function startingFolder({ plan, source }: Runbook, cwd?: string): string {
  const start = path.resolve(cwd ?? (plan.cwd === undefined ? '.' : path.resolve(path.dirname(source.path), plan.cwd)))
  if (!isFolder(start)) throw new Refusal(`The first cell is to start in ${start}, which is not a folder.`)
  return start
}

/** @throws Refusal. An input that `isToCome` may be missing. */
function checkedValues(
  plan: Plan,
  given: Record<string, string>,
  isToCome: (input: Input) => boolean = () => false,
): Record<string, string> {
  const masker = maskerFor(plan)
  // The message quotes the refused value, which may hold a secret.
  sortInputs(plan, given, masker)
  const { values, missing, problems } = resolveInputs(plan.inputs, given)
  const lacking = missing.filter((input) => !isToCome(input))
  refuseAll([...problems.map(({ message }) => masker.mask(message)), ...lacking.map(describeMissing)])
  return values
}

/** Runs the inputs' commands in order. The plan that comes back has the choices, so a later change is held to them too. */
async function withCommands(
  { plan, source }: Runbook,
  { inputs: given, choose, via, alone }: NewRun,
  known: Record<string, string>,
  cwd: string,
  confinement: Confinement,
  rehearsal?: Rehearsal,
): Promise<{ plan: Plan; values: Record<string, string>; fetched: string[] }> {
  const fetched = plan.inputs.flatMap(({ name, from }) => (from && !Object.hasOwn(given, name) ? name : []))
  if (!fetched.length && !plan.inputs.some(({ optionsFrom }) => optionsFrom)) return { plan, values: known, fetched }
  const { ValueCommands } = await import('../value-commands.ts')
  const commands = new ValueCommands(plan, known, {
    file: source.path,
    cwd,
    env: rehearsal?.env ?? process.env,
    via,
    alone,
    confinement,
  })
  const inputs: Input[] = []
  for (const input of plan.inputs) {
    await commands.fetch(input)
    const asks = choose && !input.from && !Object.hasOwn(given, input.name)
    const isListed = input.optionsFrom && !rehearsal && (asks || commands.values[input.name] !== '')
    const listed = isListed ? { ...input, options: await commands.optionsOf(input) } : input
    if (asks && input.optionsFrom) commands.values[input.name] = await choose(listed)
    inputs.push(listed)
  }
  return { plan: { ...plan, inputs }, values: checkedValues({ ...plan, inputs }, commands.values), fetched }
}

async function store(runbook: Runbook, wanted: NewRun, confinement: Confinement, rehearsal?: Rehearsal): Promise<Made> {
  const { via, only, doubtful, check, retry } = wanted
  const { source, includes } = runbook
  const known = checkedValues(runbook.plan, wanted.inputs, ({ optionsFrom }) => Boolean(optionsFrom && wanted.choose))
  findBash()
  const folder = path.dirname(source.path)
  const start = startingFolder(runbook, wanted.cwd)
  const { plan, values, fetched } = await withCommands(runbook, wanted, known, start, confinement, rehearsal)
  const masker = maskerFor(plan, rehearsal?.env)
  const { recorded, secrets } = sortInputs(plan, values, masker)
  const own = rehearsal?.env ?? process.env
  const env: NodeJS.ProcessEnv = { ...own, ...expandedInputs(plan, values, own), STEPGATE_RUNBOOK_DIR: folder }
  // The run's own variables have no value until it is stored.
  const lack = lackOfEnvironment(plan, (name) => (/^STEPGATE_RUN_(ID|DIR)$/.test(name) ? '' : env[name]))
  if (lack) throw new Refusal(lack)
  Object.assign(
    env,
    environmentOf(plan, (name) => env[name]),
  )
  learnEnvironment(masker, plan, env)
  const hasApproval = stepsOf(plan.body).some(({ parts }) => parts.some(approvalOf))
  const recorder = wanted.recordsRehearsal
    ? (await import('../../rehearsal/recorder.ts')).recorderOfStart(runbook, env)
    : undefined
  const [unmet, provenance] = await Promise.all([
    unmetRequirements(plan.requires, { ...env, ...recorder?.env }, start, confinement),
    provenanceOf(source),
  ])
  const recording = recorder?.end(masker)
  refuseAll(unmet.map((problem) => masker.mask(problem)))
  const lock = lockName(plan, env, masker)
  const team = rehearsal || check || recording ? undefined : teamSetting()
  const id = storeRun({
    source,
    includes: includes.length ? includes : undefined,
    plan,
    rehearsal,
    ...provenance,
    lock,
    sharedLock: lock === undefined || rehearsal ? undefined : lockLocation(),
    team,
    cwd: start,
    inputs: recorded,
    digests: addressDigests(secrets),
    preset: presetIn(plan, wanted.preset),
    fetched: fetched.length ? fetched : undefined,
    shell: rehearsal ? undefined : shellOf(plan, new Map(Object.entries(recorded)), process.env),
    addresses: hasApproval ? await gitAddresses([folder, start]) : undefined,
    only,
    doubtful,
    check,
    retry,
    recording,
    by: actor(via),
  })
  if (team !== undefined) markUnpushed(id)
  return { id, secrets }
}

function lockName({ lock, inputs }: Plan, env: NodeJS.ProcessEnv, masker: Masker): string | undefined {
  if (lock === undefined) return undefined
  try {
    const late = inputs.find(({ name, askLater }) => askLater && namesIn(lock).includes(name))
    if (late) throw new ValueError(`${late.name} is asked for only later.`)
    const name = fill(lock, (variable) => env[variable], 'refuse')
    if (masker.isIn(name)) throw new ValueError(`it would hold a secret. ${IF_NO_SECRET}`)
    return name
  } catch (error) {
    throw error instanceof ValueError ? new Refusal(`The lock cannot be named: ${error.message}`) : error
  }
}

function refuseAll(problems: string[]): void {
  if (problems.length) throw new Refusal(problems.join('\n'))
}
