import { errorMessage } from '../../plan/wording.ts'
import { keepChecker } from '../checker/checker.ts'
import { loadOnDemand } from '../paste/page.ts'
import { call, watchFile } from '../server/call.ts'
import { DrawnNotebook } from './drawn.ts'
import type { Notebook } from './notebook.ts'
import { NEW_RUN } from './setup.ts'

const CLOCK_MS = 1000

export async function openNotebook(host: HTMLElement, page: string, version: string): Promise<void> {
  const notebook = new DrawnNotebook(host, page, version)
  const { changed } = notebook
  // Copy and paste is needed when the server has gone, so its code is fetched now, while that is still possible.
  Promise.all([keepChecker(), loadOnDemand()]).catch(() => undefined)
  const isOpen = await showFirstRun(notebook)
  changed()
  setInterval(() => (notebook.state?.running.size || notebook.isChecking) && changed(), CLOCK_MS)
  let runsSeen: number | undefined
  await watchFile(page, (latest, outage, runs) => {
    // A failure can be ignored here, because the next poll of the file fails too and reports why.
    if (runs !== undefined && runs !== runsSeen) notebook.lookForRuns().catch(() => undefined)
    runsSeen = runs
    const isEdited = latest !== undefined && latest !== notebook.fileVersion
    if (notebook.isReplaced) return
    if (isEdited && !notebook.link && !notebook.isAsking) return location.reload()
    if (!isOpen && notebook.outage && !outage) return location.reload()
    if (!isEdited && outage === notebook.outage) return
    notebook.fileVersion = latest ?? notebook.fileVersion
    if (isEdited) void notebook.lookForChanges()
    // A request that failed during the outage said no more than that the server was gone.
    if (notebook.outage && notebook.problem === notebook.outage) notebook.report(undefined)
    notebook.outage = outage
    changed()
  })
}

/** Shows the run that the address names, or else the newest unfinished one, or else offers to start one. */
async function showFirstRun(notebook: Notebook): Promise<boolean> {
  try {
    const { plan, newest, unfinished, ending, rehearsal, ...startForm } = await call('runbook', { page: notebook.page })
    const named = new URLSearchParams(location.search).get('run')
    Object.assign(notebook, { offer: rehearsal, newestRun: newest, startForm, ending: named ? undefined : ending })
    const run = named ?? unfinished ?? NEW_RUN
    if (run !== NEW_RUN) await notebook.follow(run)
    else if (rehearsal?.problem) notebook.report(rehearsal.problem)
    else if (plan?.body.length) notebook.offerStart(plan)
    return true
  } catch (error) {
    notebook.report(errorMessage(error))
    return false
  }
}
