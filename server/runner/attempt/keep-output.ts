// Chooses what of an action's output may be kept for a mended `expect`: whole streams, and only those with no secret.
import { cleanOutput } from '../../../src/expect/output/text.ts'
import type { Output } from '../../../src/expect/output/verdict.ts'
import type { CellResult } from '../../../src/run/state/events.ts'
import type { Attempt } from '../../../src/run/state/state.ts'
import type { OpenChanges } from '../../../src/run/state/values.ts'
import { writeKeptOutput } from '../../store/kept-output.ts'
import type { LiveValues } from '../live/live-values.ts'

/** Few actions print more, and each that does would be on the disk three times. */
const MOST_CHARACTERS = 1024 * 1024

export function keepOutput(
  run: string,
  { id, cell, contingency }: Attempt,
  output: Output,
  changes: OpenChanges,
  live: LiveValues,
): CellResult['keptOutput'] {
  // A check can simply run again, and a baseline belongs to the text that took it.
  if (cell.verify || cell.keep || contingency || (!cell.expectations.length && cell.capture === undefined)) return
  if (output.both.length > MOST_CHARACTERS) return undefined
  const isOpen = (text: string): boolean =>
    [text, cleanOutput(text), text.trim()].every((form) => live.masker.mayBeStored(form))
  const apart = (['stdout', 'stderr'] as const).filter((stream) => isOpen(output[stream]))
  // Where the two are joined, a line of one may cut a secret in the other, which the mask then does not find.
  const streams = apart.length === 2 && isOpen(output.both) ? [...apart, 'both' as const] : apart
  if (!streams.length) return undefined
  const texts = Object.fromEntries(streams.map((stream) => [stream, output[stream]]))
  const isWritten = writeKeptOutput(run, id, { streams: texts, changes: live.store(id, changes) })
  // What a zx cell never read was never shown either, so it is not stored.
  return isWritten ? { streams, hasUnread: output.unread ? true : undefined } : undefined
}
