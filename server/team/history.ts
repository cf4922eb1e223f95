// Lists the team's runs. A run's summary is kept for as long as its ref is the same commit.
import path from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { errorMessage } from '../../src/plan/wording.ts'
import type { RunSummary } from '../../src/report/json.ts'
import { summarise } from '../../src/report/summary.ts'
import { JOURNAL_NAME } from '../store/journal.ts'
import { RUN_ID } from '../store/runs.ts'
import { newestFirst, readCache, type StoredRuns, writeCache } from '../store/summaries.ts'
import { LIMITS } from './export.ts'
import { LONG_MS, type Repository } from './repository.ts'
import { checkedJournal, RUNS, tooLarge } from './runs.ts'

/** The first fetch brings every run's output. */
const FETCH_MS = 10 * LONG_MS
/** Git looks for each named ref among all of them, so for more than this it is quicker to ask for all. */
const MOST_NAMED = 200

interface Listed {
  id: string
  commit: string
}

export async function teamRunsIn(repository: Repository): Promise<Listed[]> {
  const refs = [...(await repository.list(`${RUNS}*`))]
  return refs.map(([ref, commit]) => ({ id: ref.slice(RUNS.length), commit })).filter(({ id }) => RUN_ID.test(id))
}

/** @throws GitFailure */
export async function summariseTeamRuns(repository: Repository): Promise<StoredRuns> {
  const file = path.join(repository.folder, 'summaries.cache')
  // The cache is read once git has been started, so that neither waits for the other.
  const [listed, known] = await Promise.all([
    teamRunsIn(repository),
    setImmediate().then(() => readCache<RunSummary>(file)),
  ])
  const keyOf = ({ id, commit }: Listed): string => `${id} ${commit}`
  const news = listed.filter((each) => !known.has(keyOf(each)))
  const damaged: StoredRuns['damaged'] = []
  for await (const [each, journal] of journalsOf(repository, news)) {
    try {
      if (!journal) throw tooLarge(each.id)
      known.set(keyOf(each), summarise(checkedJournal(each.id, journal).state))
    } catch (error) {
      damaged.push({ id: each.id, message: errorMessage(error) })
    }
  }
  const kept = listed.flatMap((each) => {
    const summary = known.get(keyOf(each))
    return summary ? [[keyOf(each), summary] as const] : []
  })
  if (news.length > damaged.length) writeCache(file, new Map(kept))
  return { runs: newestFirst(kept.map(([, summary]) => summary)), damaged }
}

/** Reads no more at a time than one journal may have. */
async function* journalsOf(repository: Repository, runs: Listed[]): AsyncGenerator<[Listed, Buffer | undefined]> {
  if (!runs.length) return
  const refs = runs.length > MOST_NAMED ? [`+${RUNS}*:refs/fetched/*`] : runs.map(({ id }) => RUNS + id)
  await repository.fetch(refs, FETCH_MS)
  const objectOf = ({ commit }: Listed): string => `${commit}:${JOURNAL_NAME}`
  const sizes = await repository.sizes(runs.map(objectOf))
  const portions: { run: Listed; object: string; bytes: number }[][] = [[]]
  let room = LIMITS.journal
  for (const [at, run] of runs.entries()) {
    const bytes = sizes[at] ?? Infinity
    if (bytes > LIMITS.journal) {
      yield [run, undefined]
      continue
    }
    if (bytes > room) portions.push([])
    room = (bytes > room ? LIMITS.journal : room) - bytes
    portions.at(-1)?.push({ run, object: objectOf(run), bytes })
  }
  for (const portion of portions) {
    const journals = await repository.read(portion)
    for (const [at, { run }] of portion.entries()) yield [run, journals[at]]
  }
}
