// A run has a mark from its start until its record is with the team, so that no crash or outage loses the push.
import fs from 'node:fs'
import path from 'node:path'
import { makePrivateFolder, PRIVATE_FILE, stateHome } from '../store/home.ts'
import { textIfReadable } from '../system/user-file.ts'

const folder = (): string => path.join(stateHome(), 'team', 'unpushed')

export function markUnpushed(id: string, problem = ''): void {
  fs.writeFileSync(path.join(makePrivateFolder(folder()), id), problem, { mode: PRIVATE_FILE })
}

export function markPushed(id: string): void {
  fs.rmSync(path.join(folder(), id), { force: true })
}

export function unpushedIds(): string[] {
  return fs.existsSync(folder()) ? fs.readdirSync(folder()) : []
}

/** Says why the last push of this run's record failed, if it did. */
export function pushProblemOf(id: string): string | undefined {
  const problem = textIfReadable(path.join(folder(), id))
  return problem ? `The record of run ${id} is not with the team yet. ${problem}` : undefined
}
