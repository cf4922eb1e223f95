import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { describeMissing, resolveInputs } from '../../../src/plan/inputs.ts'
import type { DoubtfulWay } from '../../../src/plan/plain.ts'
import type { Plan } from '../../../src/plan/plan.ts'
import { fill, namesIn, ValueError } from '../../../src/plan/template.ts'
import type { Actor, Created, Rehearsal, Source } from '../../../src/run/state/events.ts'
import { Masker } from '../../../src/secrets/masker.ts'
import { loadRunbook, type Runbook } from '../../documents/load.ts'
import { leaseLocation } from '../../locks/kubectl.ts'
import { storeRun } from '../../store/runs.ts'
import { actor } from '../../system/actor.ts'
import { findBash } from '../../system/find-bash.ts'
import { Refusal } from '../../system/refusal.ts'
import { secretsInEnvironment, sortInputs } from '../live/secret-inputs.ts'
import { isFolder } from '../working-folder.ts'
import { unmetRequirements } from './requirements.ts'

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
  rehearse?: Pick<Rehearsal, 'fault' | 'longestMs'>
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
  const { inputs, cwd, via, only, doubtful } = wanted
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
  const [unmet, provenance] = await Promise.all([unmetRequirements(plan.requires, env, start), provenanceOf(source)])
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

/** Which text a run followed, in terms that somebody can look up later. */
export async function provenanceOf({ path: file, text }: Source): Promise<Pick<Created, 'sha256' | 'git'>> {
  const sha256 = createHash('sha256').update(text).digest('hex')
  const folder = path.dirname(file)
  if (!isInRepository(folder)) return { sha256 }
  const git = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)('git', ['--no-optional-locks', ...args], { cwd: folder, timeout: 10_000 })).stdout.trim()
  try {
    const [commit, changes] = await Promise.all([
      git('rev-parse', 'HEAD'),
      git('status', '--porcelain', '--ignored', '--', file),
    ])
    return { sha256, git: { commit, isModified: changes !== '' } }
  } catch {
    // The machine has no git, or the folder has no commit yet.
    return { sha256 }
  }
}

function isInRepository(folder: string): boolean {
  return (
    fs.existsSync(path.join(folder, '.git')) ||
    (folder !== path.dirname(folder) && isInRepository(path.dirname(folder)))
  )
}
