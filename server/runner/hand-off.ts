// Gives a run to the team. This copy is frozen on disk before anything is pushed, so that two are never live.
import { randomBytes } from 'node:crypto'
import path from 'node:path'
import type { Prepared } from '../../src/run/engine/controller.ts'
import { reasonOf } from '../../src/run/engine/requests.ts'
import { isBehindOrLevel } from '../../src/run/progress/hand-off.ts'
import { lostInputs } from '../../src/run/progress/lost-secrets.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { EventOf } from '../../src/run/state/events.ts'
import { SharedLock } from '../locks/shared.ts'
import { countFiles } from '../store/files.ts'
import { filesFolder, runFolder } from '../store/home.ts'
import { JOURNAL_NAME, readJournal } from '../store/journal.ts'
import { Refusal } from '../system/refusal.ts'
import { textIfReadable } from '../system/user-file.ts'
import { exportOf, type Masking } from '../team/export.ts'
import { pushRecord, pushUnpushed, TAKEN_TWICE } from '../team/records.ts'
import { LONG_MS, PushRefused, Repository } from '../team/repository.ts'
import { checkedJournal, fetchRun, RUNS } from '../team/runs.ts'
import { NO_TEAM, teamSetting } from '../team/setting.ts'
import { markPushed, markUnpushed } from '../team/unpushed.ts'
import { remaskEndedCells } from './attempt/late-secrets.ts'
import type { Ledger } from './live/ledger.ts'
import type { LiveValues } from './live/live-values.ts'
import { claimantOf } from './lock-keeper.ts'

type HandOff = Extract<Request, { type: 'hand-off' }>

/** A secret that was given late may be in what was recorded before it. */
function maskingOf(ledger: Ledger, live: LiveValues): Masking {
  if (live.holdsSecrets) remaskEndedCells(ledger.state, 0, live.masker)
  return { mask: (text) => live.masker.mask(text), hasSecrets: !ledger.lacksSecrets() }
}

/** @param carryOut Checks the request, and in the same tick does what is prepared. Resolves to the refusal, if any. */
export async function handOff(
  ledger: Ledger,
  live: LiveValues,
  request: HandOff,
  carryOut: (prepared: Prepared) => string | undefined,
): Promise<string | undefined> {
  const { state } = ledger
  const { run } = state.created
  try {
    const team = teamFor(ledger, request)
    const refusal = carryOut((by) => {
      if (team === undefined) return NO_TEAM
      if (state.handOff) return undefined
      const [to, note] = [request.to, request.note].map((text) => reasonOf(text, live.masker))
      const lost = note ? lostInputs(state, live) : []
      if (lost.length)
        return `The note cannot be checked for secrets without ${lost.join(', ')}. Export that or give it to the run, or leave the note out.`
      const hadJobs = Boolean(textIfReadable(path.join(runFolder(run), 'jobs'))?.trim()) || undefined
      const [nonce, runDir] = [randomBytes(8).toString('hex'), filesFolder(run)]
      ledger.record({ type: 'handed-off', nonce, to, note, runDir, files: countFiles(runDir), hadJobs, by })
      ledger.flush()
      return undefined
    })
    if (refusal || team === undefined) return refusal
    if (!state.handOff?.isPushed) await push(ledger, new Repository(team), maskingOf(ledger, live))
    return undefined
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const remedy = `\`stepgate handoff ${run}\` tries again, and \`stepgate take ${run}\` takes it back.`
    return state.handOff ? `The run is frozen here, but the push has failed. ${error.message} ${remedy}` : error.message
  }
}

/** A push that may have arrived in one repository must not be repeated in another, where a second person could take it. */
function teamFor({ state: { handOff, created } }: Ledger, request: HandOff): string | undefined {
  if (handOff && (handOff.pushesInDoubt || handOff.isPushed)) return handOff.team
  return request.team ?? created.team ?? teamSetting()
}

async function push(ledger: Ledger, repository: Repository, masking: Masking): Promise<void> {
  const { state } = ledger
  const { run, lock, sharedLock } = state.created
  const note = (stage: EventOf<'hand-off-pushed'>['stage']): void => {
    ledger.record({ type: 'hand-off-pushed', stage, team: repository.url })
    ledger.flush()
  }
  const { stored } = readJournal(run)
  const files = exportOf(run, stored, masking)
  // A run that no taker would accept stays where it can be taken back.
  checkedJournal(run, files.get(JOURNAL_NAME) ?? Buffer.alloc(0))
  const [theirs, commit] = await Promise.all([
    fetchRun(repository, run),
    repository.commit(files, `Run ${run} is handed off`),
  ])
  // An earlier push may have arrived although its answer was lost.
  if (!theirs || !isBehindOrLevel(stored, theirs.stored)) {
    if (theirs && !isBehindOrLevel(theirs.stored, stored)) throw new Refusal(TAKEN_TWICE)
    // A lock that was on this machine alone has to go with the run.
    if (lock !== undefined && state.hasLock && !sharedLock) {
      const obstacle = await new SharedLock(lock, { repository: repository.url }).tryTake(claimantOf(state), false)
      if (obstacle) throw new Refusal(obstacle.text)
    }
    note('started')
    await repository.push(RUNS + run, commit, theirs?.commit, LONG_MS).catch((error: unknown) => {
      if (error instanceof PushRefused) note('refused')
      throw error
    })
  }
  note('done')
  markPushed(run)
}

/** Pushes the record of this run, which is over, and then those of earlier runs that are still to be pushed. */
export async function pushAtEnd(ledger: Ledger, live: LiveValues): Promise<void> {
  const { run } = ledger.state.created
  markUnpushed(run)
  if ((await pushRecord(run, maskingOf(ledger, live))) !== 'out of reach') await pushUnpushed(run)
}

/** Takes a run that was taken back blind off the team's offer. Resolves to why it may not go on, if that is too late. */
export async function withdrawOffer(ledger: Ledger, live: LiveValues): Promise<string | undefined> {
  const isLate = (await pushRecord(ledger.state.created.run, maskingOf(ledger, live))) === 'taken twice'
  return isLate ? `${TAKEN_TWICE} This copy cannot go on.` : undefined
}
