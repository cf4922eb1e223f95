// The team's runs, for the command line and the history page alike.
import fs from 'node:fs'
import path from 'node:path'
import { matcherOf, type RunFilter } from '../../src/report/filter.ts'
import type { RunRecord } from '../../src/report/json.ts'
import { makePrivateFolder, runsFolder } from '../store/home.ts'
import type { StoredRuns } from '../store/summaries.ts'
import { Refusal } from '../system/refusal.ts'
import { summariseTeamRuns } from '../team/history.ts'
import { teamRunNamed } from '../team/names.ts'
import { pushUnpushed } from '../team/records.ts'
import { Repository } from '../team/repository.ts'
import { copyRecordings, fetchRun } from '../team/runs.ts'
import { requireTeam } from '../team/setting.ts'
import { pushProblemOf, unpushedIds } from '../team/unpushed.ts'
import { recordIn } from './stored.ts'

/** A record that could not be pushed is listed as damaged, so that nobody takes the list for whole. @throws Refusal */
export async function searchTeamRuns(filter: RunFilter): Promise<StoredRuns> {
  const repository = new Repository(requireTeam())
  await pushUnpushed()
  const { runs, damaged } = await summariseTeamRuns(repository)
  const unpushed = unpushedIds().map((id) => ({ id, message: pushProblemOf(id) ?? '' }))
  return { runs: runs.filter(matcherOf(filter)), damaged: [...damaged, ...unpushed.filter(({ message }) => message)] }
}

/** @throws Refusal */
export async function readTeamRun(name: string): Promise<RunRecord> {
  const [id, repository] = [await teamRunNamed(name), new Repository(requireTeam())]
  const run = await fetchRun(repository, id)
  if (!run) throw new Refusal(`The team has no run ${id}. A run goes there when it is handed off, and when it ends.`)
  const folder = fs.mkdtempSync(path.join(makePrivateFolder(runsFolder()), '.team-'))
  try {
    await copyRecordings(repository, run, path.basename(folder))
    return recordIn(path.basename(folder), run.state, run.events)
  } finally {
    fs.rmSync(folder, { recursive: true, force: true })
  }
}
