// Claims a run that has been handed off. A push that names the commit which it replaces decides who gets it.
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { plural } from '../../src/expect/output/text.ts'
import { isBehindOrLevel } from '../../src/run/progress/hand-off.ts'
import { isFinished } from '../../src/run/progress/status.ts'
import type { EventOf, LockLocation, Move } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { gitAddresses } from '../documents/provenance.ts'
import { leaseLocation } from '../locks/kubectl.ts'
import { signalAll } from '../processes/stopping.ts'
import { countFiles } from '../store/files.ts'
import { filesFolder, makePrivateFolder, runFolder } from '../store/home.ts'
import { type JournalContents, journalPath, journalText, parseJournal, readJournal } from '../store/journal.ts'
import { isElsewhere, liveOwner, takeOwnership } from '../store/owner.ts'
import { actor } from '../system/actor.ts'
import { Refusal } from '../system/refusal.ts'
import { exportOf } from '../team/export.ts'
import { GitFailure } from '../team/git.ts'
import { LONG_MS, PushRefused, Repository } from '../team/repository.ts'
import { copyRecordings, fetchRun, RUNS, type TeamRun } from '../team/runs.ts'
import { requireTeam } from '../team/setting.ts'
import { draftName, installDraft, removeDraft, writeDraft } from './draft.ts'
import { type FolderFlags, movesFor } from './folders.ts'

/** A runner may be in the middle of its push. */
const PATIENCE_MS = 30_000

export interface Taking extends FolderFlags {
  files?: string
  withoutFiles?: boolean
  withoutTeam?: string
  /** This is called before the claim, with the run as it is and as it would be here. It may throw to leave it. */
  consider(offered: RunState, taken: RunState, moves: Move[]): Promise<void>
}

/** @throws Refusal */
export async function takeRun(id: string, wanted: Taking): Promise<void> {
  const giveUp = fs.existsSync(journalPath(id)) ? await ownFrozenCopy(id) : undefined
  try {
    await claim(id, giveUp && readJournal(id), wanted)
  } finally {
    giveUp?.()
  }
}

/** Keeps any runner from pushing the frozen copy meanwhile. One that only shows it to a page is told to leave. */
async function ownFrozenCopy(id: string): Promise<() => void> {
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(25)) {
    const giveUp = takeOwnership(id, { socket: path.join(runFolder(id), 'socket'), isCommand: true })
    const owner = liveOwner(id)
    const { state } = readJournal(id)
    if (!state.handOff) {
      giveUp?.()
      throw new Refusal(
        isFinished(state)
          ? `Run ${id} is over.`
          : `Run ${id} is here already. \`stepgate resume ${id}\` goes on with it.`,
      )
    }
    if (giveUp) return giveUp
    if (owner && !owner.isCommand && !isElsewhere(owner)) signalAll([owner], 'SIGTERM')
  }
  throw new Refusal(`Process ${liveOwner(id)?.pid} is still busy with run ${id}. Try again when it has ended.`)
}

async function claim(id: string, own: JournalContents | undefined, wanted: Taking): Promise<void> {
  const { isPushed, pushesInDoubt, team } = own?.state.handOff ?? {}
  if (wanted.withoutTeam !== undefined && (!own || !wanted.withoutTeam.trim()))
    throw new Refusal('--without-team takes a reason, and is only for a run that was handed off from here.')
  // Nobody else can have a run for which no push has begun.
  if (own && !isPushed && !pushesInDoubt) return installDraft(await drafted(own, own, undefined, wanted), id)
  const repository = new Repository((own && team) || requireTeam())
  let theirs: TeamRun | undefined
  try {
    theirs = await fetchRun(repository, id)
    if (isPushed && !theirs) throw new GitFailure('The repository has lost the run.')
  } catch (error) {
    if (!(error instanceof Refusal) || !own) throw error
    if (wanted.withoutTeam !== undefined) return installDraft(await drafted(own, own, undefined, wanted), id)
    throw new Refusal(
      `Somebody may have taken the run. ${error.message} Try again later or, once you know that nobody has or will, add --without-team REASON.`,
    )
  }
  const offered = own && (!theirs || isBehindOrLevel(theirs.stored, own.stored)) ? own : theirs
  if (!offered)
    throw new Refusal(`The team has no run ${id}. Its operator hands it off with \`stepgate handoff ${id}\`.`)
  if (!offered.state.handOff) return installIfOurs(id, offered)
  const draft = await drafted(offered, own, repository, wanted)
  if (offered === theirs) await copyRecordings(repository, theirs, draft)
  await pushClaim(id, draft, offered === own ? id : draft, repository, theirs)
}

async function pushClaim(
  id: string,
  draft: string,
  recordings: string,
  repository: Repository,
  theirs?: TeamRun,
): Promise<void> {
  const commit = await repository.commit(exportOf(recordings, readJournal(draft).stored), `Run ${id} is taken`)
  try {
    await repository.push(RUNS + id, commit, theirs?.commit, LONG_MS)
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error
    if (!(error instanceof PushRefused))
      throw new Refusal(`Nobody knows whether your claim has arrived. ${error.message} Give the same command again.`)
    removeDraft(draft)
    const latest = await fetchRun(repository, id)
    throw latest && !latest.state.handOff ? hasGone(id, latest.state) : new Refusal(`${error.message} Try again.`)
  }
  installDraft(draft, id)
}

/** An earlier command here may have won the run, and then died or lost the answer. */
function installIfOurs(id: string, { stored, state }: JournalContents): void {
  const last = stored.findLast((event) => event.type === 'taken')
  const draft = draftName(id, last?.nonce ?? '')
  if (isFinished(state) || !fs.existsSync(journalPath(draft))) throw hasGone(id, state)
  installDraft(draft, id)
}

function hasGone(id: string, state: RunState): Refusal {
  const { user, host } = state.takenBy ?? state.created.by
  if (isFinished(state)) return new Refusal(`Run ${id} is over. \`stepgate report ${id} --team\` tells of it.`)
  return new Refusal(`${user} on ${host} has taken run ${id}. Only they can hand it off again.`)
}

/** Makes the run ready in a draft, whose name it returns. @throws Refusal */
async function drafted(
  offered: JournalContents,
  own: JournalContents | undefined,
  repository: Repository | undefined,
  wanted: Taking,
): Promise<string> {
  const { state, stored } = offered
  const { run } = state.created
  const given = stored.findLast((event) => event.type === 'handed-off') as EventOf<'handed-off'>
  const isOwn = offered === own
  const moves = isOwn && (wanted.cwd ?? wanted.file) === undefined ? [] : movesFor(state, given.runDir, wanted)
  const files = isOwn ? undefined : filesFor(given, wanted)
  const taken: EventOf<'taken'> = {
    ...{ type: 'taken', at: Date.now(), nonce: randomBytes(8).toString('hex'), by: actor('terminal'), moves },
    team: repository?.url,
    sharedLock: repository && lockFor(state, repository, isOwn),
    addresses: await gitAddresses([process.cwd(), ...moves.slice(2, 4).map(([, folder]) => folder)]),
    lacksFiles: (!isOwn && files === undefined && given.files.count > 0) || undefined,
    reason: repository ? undefined : wanted.withoutTeam?.trim(),
  }
  const events = [...stored, taken]
  await wanted.consider(
    state,
    parseJournal(Buffer.from(journalText(events)), { id: run, place: `of run ${run}` }).state,
    moves,
  )
  const draft = draftName(run, taken.nonce)
  // The files that an earlier turn has left here are not those of this hand-off.
  if (!isOwn) makePrivateFolder(filesFolder(draft))
  writeDraft(draft, events, { files, hadJobs: given.hadJobs })
  return draft
}

/** Nothing that the repository says about a place is contacted. The lock's holder shows whether it is the same place. */
function lockFor(
  { created: { lock, sharedLock } }: RunState,
  repository: Repository,
  isOwn: boolean,
): LockLocation | undefined {
  if (lock === undefined || (isOwn && sharedLock)) return undefined
  if (!sharedLock || 'repository' in sharedLock) return { repository: repository.url }
  const lease = leaseLocation()
  if (lease) return lease
  throw new Refusal(
    `The run’s lock is a Lease in ${sharedLock.context}/${sharedLock.namespace}. Set STEPGATE_SHARED_LOCK to your own name for that.`,
  )
}

function filesFor({ files, runDir, by }: EventOf<'handed-off'>, wanted: Taking): string | undefined {
  const size = ({ count, bytes }: typeof files): string => `${plural(count, 'file')} of ${plural(bytes, 'byte')}`
  const theirs = `The run has ${size(files)} in ${runDir} on ${by.host}, which git does not carry.`
  if (wanted.files === undefined) {
    if (!files.count || wanted.withoutFiles) return undefined
    throw new Refusal(`${theirs} Get a copy of that folder and add --files DIR, or add --without-files.`)
  }
  const found = countFiles(wanted.files)
  if (found.count !== files.count || found.bytes !== files.bytes)
    throw new Refusal(`${theirs} ${wanted.files} has ${size(found)}.`)
  return files.count ? fs.realpathSync(wanted.files) : undefined
}
