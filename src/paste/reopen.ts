// Opens progress that was stored under an earlier text, or by the first release.
import { cautionAboutUndoing } from '../run/engine/kept-rollbacks.ts'
import { recordReload, whatWouldBeLost } from '../run/engine/reloading.ts'
import type { PasteData } from './data.ts'
import { startRun } from './open.ts'
import type { PasteState, Progress } from './progress.ts'
import { PasteRun, READER } from './run.ts'
import { replay, type Version1 } from './version-1.ts'

/** A run that cannot go on under the page's text. Its progress is as it was stored. */
export interface RefusedText extends PasteState {
  refusal: string
  /** Whether the text can be taken with a reason, since it only changes what undoes an act. */
  needsReason?: boolean
}

/** Goes on with stored progress, under the text that the page has now. */
export function reopenRun(data: PasteData, progress: Progress, reason = ''): PasteRun | RefusedText {
  const run = new PasteRun(data, progress)
  const { state } = run
  if (run.hasPagesText) return run
  const refusal = whatWouldBeLost(progress.events, state, data.plan)
  if (refusal) return { data, progress, state, refusal }
  const caution = cautionAboutUndoing(state, data.plan)
  if (caution && !reason.trim()) return { data, progress, state, refusal: caution, needsReason: true }
  recordReload(state, { plan: data.plan, reason }, READER, run.record)
  return run
}

export function migrateRun(data: PasteData, page: string, stored: Version1): PasteRun {
  const run = startRun(data, page, stored.inputs, undefined, stored.run)
  const [created] = run.progress.events
  if (created) created.at = Math.min(created.at, ...Object.values(stored.results).map(({ at }) => at))
  replay(run, stored, READER)
  return run
}
