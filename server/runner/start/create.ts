import fs from 'node:fs'
import path from 'node:path'
import { describeMissing, resolveInputs } from '../../../src/plan/inputs.ts'
import type { DoubtfulWay, Plan } from '../../../src/plan/plan.ts'
import { fill, namesIn, ValueError } from '../../../src/plan/template.ts'
import type { Created, Actor, Rehearsal } from '../../../src/run/state/events.ts'
import { Masker } from '../../../src/secrets/masker.ts'
import { loadRunbook, type Runbook } from '../../documents/load.ts'
import { provenanceOf } from '../../documents/provenance.ts'
import { leaseLocation } from '../../locks/kubectl.ts'
import { storeRun } from '../../store/runs.ts'
import { actor } from '../../system/actor.ts'
import { findBash } from '../../system/find-bash.ts'
import { Refusal } from '../../system/refusal.ts'
import { secretsInEnvironment, sortInputs } from '../live/secret-inputs.ts'
import { unmetRequirements } from '../requirements.ts'
import { isFolder } from '../working-folder.ts'

export interface NewRun {
  file: string
  /** The file, where the caller has read it already. */
  runbook?: Runbook
  inputs: Record<string, string>
  cwd?: string
  via: Actor['via']
  /** The ids of the only steps that are to run. */
  only?: string[]
  doubtful?: DoubtfulWay
  check?: Created['check']
  recordsRehearsal?: boolean
  rehearse?: Pick<Rehearsal, 'fault' | 'longestMs' | 'mutation'>
}

export interface Made {
  id: string
  /** The inputs that were not stored: the caller hands them to the runner. */
  secrets: Record<string, string>
}

/** Checks all that can be checked before the first step, and stores the run. It starts nothing. */
export async function createRun(wanted: NewRun): Promise<Made> {
  const { file, runbook = loadRunbook(file), inputs, cwd, rehearse } = wanted
  if (!rehearse) return store(runbook, { ...wanted, inputs: { ...secretsInEnvironment(runbook.plan), ...inputs } })
  if (cwd !== undefined) throw new Refusal('A rehearsal starts in a temporary folder. Leave out --cwd.')
  const [{ inputsOf, readScript }, { buildStage }] = await Promise.all([
    import('../../rehearsal/script.ts'),
    import('../../rehearsal/stage.ts'),
  ])
  const script = readScript(file)
  const { rehearsal, work, localise } = buildStage(script, rehearse.fault)
  try {
    const all = localise({ ...inputsOf(script, rehearse.fault), ...inputs })
    return await store(runbook, { ...wanted, inputs: all, cwd: work }, { ...rehearsal, ...rehearse })
  } catch (error) {
    fs.rmSync(rehearsal.folder, { recursive: true, force: true })
    throw error
  }
}

async function store(runbook: Runbook, wanted: NewRun, rehearsal?: Rehearsal): Promise<Made> {
  const { inputs, cwd, via, only, doubtful, check } = wanted
  const { plan, source, includes } = runbook
  const masker = new Masker()
  // The message quotes the refused value, which may hold a secret.
  sortInputs(plan, inputs, masker)
  const { values, missing, problems } = resolveInputs(plan.inputs, inputs)
  refuseAll([...problems.map(({ message }) => masker.mask(message)), ...missing.map(describeMissing)])
  findBash()

  const folder = path.dirname(source.path)
  const start = path.resolve(cwd ?? (plan.cwd === undefined ? '.' : path.resolve(folder, plan.cwd)))
  if (!isFolder(start)) {
    throw new Refusal(`The first cell is to start in ${start}, which is not a folder.`)
  }
  const { recorded, secrets } = sortInputs(plan, values, masker)
  const env: NodeJS.ProcessEnv = { ...(rehearsal?.env ?? process.env), ...values, STEPGATE_RUNBOOK_DIR: folder }
  const recorder = wanted.recordsRehearsal
    ? (await import('../../rehearsal/recorder.ts')).recorderOfStart(runbook, env)
    : undefined
  const [unmet, provenance] = await Promise.all([
    unmetRequirements(plan.requires, { ...env, ...recorder?.env }, start),
    provenanceOf(source),
  ])
  const recording = recorder?.end(masker)
  refuseAll(unmet.map((problem) => masker.mask(problem)))
  const lock = lockName(plan, env, masker)
  return {
    id: storeRun({
      source,
      includes: includes.length ? includes : undefined,
      plan,
      rehearsal,
      ...provenance,
      lock,
      sharedLock: lock === undefined || rehearsal ? undefined : leaseLocation(),
      cwd: start,
      inputs: recorded,
      only,
      doubtful,
      check,
      recording,
      by: actor(via),
    }),
    secrets,
  }
}

function lockName({ lock, inputs }: Plan, env: NodeJS.ProcessEnv, masker: Masker): string | undefined {
  if (lock === undefined) return undefined
  try {
    const late = inputs.find(({ name, askLater }) => askLater && namesIn(lock).includes(name))
    if (late) throw new ValueError(`${late.name} is asked for only later.`)
    const name = fill(lock, (variable) => env[variable], 'refuse')
    if (masker.isIn(name)) throw new ValueError('it would hold a secret.')
    return name
  } catch (error) {
    throw error instanceof ValueError ? new Refusal(`The lock cannot be named: ${error.message}`) : error
  }
}

function refuseAll(problems: string[]): void {
  if (problems.length) throw new Refusal(problems.join('\n'))
}
