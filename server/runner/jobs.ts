import fs from 'node:fs'
import path from 'node:path'
import { PRIVATE_FILE, runFolder } from '../store/home.ts'

/**
 * Gives the file in which a run's shell cells list the background jobs that they leave; see `prelude.bash`.
 * The jobs of an earlier runner were hung up on when it ended, so they count as lost.
 */
export function openJobsFile(run: string): string {
  const file = path.join(runFolder(run), 'jobs')
  fs.closeSync(fs.openSync(file, 'a', PRIVATE_FILE))
  if (fs.readFileSync(file, 'utf8').trim()) fs.writeFileSync(file, 'lost\n')
  return file
}
