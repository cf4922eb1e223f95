import type { CellResult } from '../run/state/events.ts'

/** Says how an evidence cell ended, and never that it passed. */
export function describeCollected({ exit, message }: Pick<CellResult, 'exit' | 'message'>): string {
  return [exit === undefined ? 'Collected.' : `Collected, with exit code ${exit}.`, message].filter(Boolean).join(' ')
}
