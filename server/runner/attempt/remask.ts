import type { RunState } from '../../../src/run/state/state.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import { readKeptOutput, removeKeptOutput } from '../../store/kept-output.ts'
import { remaskRecording } from '../../store/recording.ts'

/** Takes a new secret out of what its maker, and the cells that have ended, printed before any variable held it. */
export function remaskEndedCells(
  { created: { run }, attempts, running }: RunState,
  maker: number,
  masker: Masker,
): void {
  for (const { id } of attempts.filter((attempt) => attempt.id === maker || !running.has(attempt))) {
    remaskRecording(run, id, masker)
    const streams = Object.values(readKeptOutput(run, id)?.streams ?? {})
    if (streams.some((text) => masker.isIn(text))) removeKeptOutput(run, id)
  }
}
