// Decides whether a rehearsal's code is confined, runs without that, or is refused.
import fs from 'node:fs'
import path from 'node:path'
import type { Created } from '../../src/run/state/events.ts'
import { type Bounds, CannotConfine, type Confinement, UNCONFINED } from '../confinement/confinement.ts'
import type { Runbook } from '../documents/load.ts'
import { makePrivateFolder, runsFolder, stateHome } from '../store/home.ts'
import { Refusal } from '../system/refusal.ts'

/** What a run has, even before it is stored. */
export type Rehearsed = Pick<Created, 'rehearsal' | 'source' | 'plan' | 'inputs'>

/** It is no verdict on a runbook, so it never counts as a fault that was caught before the start. */
export class NoConfinement extends Refusal {}

const REMEDY =
  process.platform === 'darwin'
    ? 'Run Stepgate outside any other sandbox.'
    : 'Install bubblewrap and util-linux, and allow user namespaces, which a container or AppArmor may forbid.'

/** A real run is not confined. `more` is what may be written beside the stage. @throws Refusal */
export async function confine(run: Rehearsed, more: string[] = []): Promise<Confinement> {
  const { rehearsal } = run
  if (!rehearsal || rehearsal.unconfined) return UNCONFINED
  if (!fs.existsSync(rehearsal.folder))
    throw new Refusal(`The rehearsal's folder ${rehearsal.folder} is gone. Start a new rehearsal.`)
  const stage = fs.realpathSync(rehearsal.folder)
  const bounds: Bounds = {
    writable: [stage, ...more.map((file) => fs.realpathSync(file))],
    scratch: path.join(stage, 'confinement'),
    ownSockets: fs.existsSync(runsFolder()) ? fs.realpathSync(runsFolder()) : stage,
  }
  try {
    if (process.platform === 'darwin') return (await import('../confinement/macos.ts')).confineOnMacos(bounds)
    return await (await import('../confinement/linux.ts')).confineOnLinux(bounds)
  } catch (error) {
    if (!(error instanceof CannotConfine)) throw error
    if ((await import('./shipped.ts')).isKnownHarmless(run)) return UNCONFINED
    throw new NoConfinement(
      `A rehearsal cannot be confined here, so its cells could change real files and reach real servers (${error.message}).\n` +
        `${REMEDY} Or, if you have read the runbook or this machine is disposable, start the rehearsal with --unconfined.`,
    )
  }
}

/** For what runs outside a lane, such as `from` and `requires`. @throws Refusal */
export async function whileConfined<Result>(
  run: Rehearsed,
  work: (confinement: Confinement) => Promise<Result>,
): Promise<Result> {
  const confinement = await confine(run)
  return work(confinement).finally(() => confinement.close())
}

/** Refuses ahead of `resume` what would otherwise fail a step. @throws Refusal */
export async function requireConfinement(run: Rehearsed, isUnconfinedAsked = false): Promise<void> {
  if (isUnconfinedAsked && !run.rehearsal?.unconfined)
    throw new Refusal('This run did not begin with --unconfined, and keeps to that. Start a new rehearsal with it.')
  await whileConfined(run, () => Promise.resolve())
}

/** The same for a runbook that has no run yet. It uses the state folder, which `rehearse` throws away. @throws Refusal */
export async function requireConfinementOf({ source, plan }: Runbook): Promise<void> {
  const folder = makePrivateFolder(path.join(stateHome(), 'trial'))
  await requireConfinement({ source, plan, inputs: {}, rehearsal: { folder, env: {} } })
}
