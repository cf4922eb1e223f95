// A run is made ready in a folder of its own before it is claimed. So a claim whose command died can still be made good.
import fs from 'node:fs'
import path from 'node:path'
import type { RunEvent } from '../../src/run/state/events.ts'
import { filesFolder, makePrivateFolder, PRIVATE_FILE, runFolder, runsFolder } from '../store/home.ts'
import { journalPath, journalText } from '../store/journal.ts'
import { flushFolder } from '../store/runs.ts'
import { markUnpushed } from '../team/unpushed.ts'

export function draftName(id: string, nonce: string): string {
  return `.taking-${id}-${nonce}`
}

export function writeDraft(
  draft: string,
  events: RunEvent[],
  { files, hadJobs }: { files?: string; hadJobs?: boolean },
): void {
  const folder = makePrivateFolder(runFolder(draft))
  if (files !== undefined)
    fs.cpSync(files, makePrivateFolder(filesFolder(draft)), { recursive: true, verbatimSymlinks: true })
  // The giver's background jobs did not come along, and a `wait` for them must not pass.
  if (hadJobs) fs.writeFileSync(path.join(folder, 'jobs'), 'lost\n', { mode: PRIVATE_FILE })
  fs.writeFileSync(journalPath(draft), journalText(events), { mode: PRIVATE_FILE, flush: true })
  flushFolder(folder)
  flushFolder(runsFolder())
}

export function removeDraft(draft: string): void {
  fs.rmSync(runFolder(draft), { recursive: true, force: true })
}

/** Makes the draft the run. A frozen copy that is here already keeps its recordings, which may be longer. */
export function installDraft(draft: string, id: string): void {
  markUnpushed(id)
  if (!fs.existsSync(runFolder(id))) fs.renameSync(runFolder(draft), runFolder(id))
  else {
    const [from, to] = [path.join(runFolder(draft), 'output'), path.join(runFolder(id), 'output')]
    if (fs.existsSync(from)) fs.cpSync(from, to, { recursive: true, force: false })
    if (fs.existsSync(filesFolder(draft)) && fs.existsSync(filesFolder(id)))
      fs.renameSync(filesFolder(id), `${filesFolder(id)}-before-${draft.slice(-16)}`)
    for (const name of ['files', 'jobs'].filter((each) => fs.existsSync(path.join(runFolder(draft), each))))
      fs.renameSync(path.join(runFolder(draft), name), path.join(runFolder(id), name))
    fs.renameSync(journalPath(draft), journalPath(id))
    flushFolder(runFolder(id))
    removeDraft(draft)
  }
  flushFolder(runsFolder())
}
