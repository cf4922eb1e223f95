// Pushes the records of runs that are over, and of those that the team must no longer be offered.
import fs from 'node:fs'
import { isBehindOrLevel } from '../../src/run/progress/hand-off.ts'
import { isFinished } from '../../src/run/progress/status.ts'
import { journalPath, readJournal } from '../store/journal.ts'
import { Refusal } from '../system/refusal.ts'
import { exportOf, type Masking } from './export.ts'
import { GitFailure } from './git.ts'
import { LONG_MS, PushRefused, Repository } from './repository.ts'
import { fetchRun, RUNS } from './runs.ts'
import { markPushed, markUnpushed, unpushedIds } from './unpushed.ts'

const AGAIN = 'It is tried again when another run ends, and by `stepgate runs --team`.'

export const TAKEN_TWICE = 'Somebody else has taken the run too, and the team has their record of it.'

/** What went wrong is kept with the run's mark. */
export async function pushRecord(
  id: string,
  masking?: Masking,
): Promise<'done' | 'refused' | 'taken twice' | 'out of reach'> {
  try {
    const { state, stored, length } = readJournal(id)
    const { team } = state.created
    if (team === undefined || !(isFinished(state) || (state.mayBeOnOffer && !state.handOff))) return 'done'
    const repository = new Repository(team)
    const [theirs, commit] = await Promise.all([
      fetchRun(repository, id),
      repository.commit(exportOf(id, stored, masking), `Run ${id}`),
    ])
    if (theirs && !isBehindOrLevel(theirs.stored, stored)) {
      markUnpushed(id, TAKEN_TWICE)
      return 'taken twice'
    }
    if (!theirs || theirs.stored.length < stored.length)
      await repository.push(RUNS + id, commit, theirs?.commit, LONG_MS)
    // A note may have come meanwhile.
    if (!isFinished(state)) markUnpushed(id)
    else if (fs.statSync(journalPath(id)).size === length) markPushed(id)
    await repository.tidy()
    return 'done'
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    markUnpushed(id, error instanceof GitFailure ? `${error.message} ${AGAIN}` : error.message)
    return error instanceof GitFailure && !(error instanceof PushRefused) ? 'out of reach' : 'refused'
  }
}

/** Tries again for the runs whose push has failed, or was cut off. It gives up at the first that gets no answer. */
export async function pushUnpushed(except?: string): Promise<void> {
  for (const id of unpushedIds().filter((each) => each !== except)) {
    if (!fs.existsSync(journalPath(id))) markPushed(id)
    else if ((await pushRecord(id)) === 'out of reach') return
  }
}
