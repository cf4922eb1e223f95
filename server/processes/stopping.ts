import { setTimeout as sleep } from 'node:timers/promises'
import { type ProcessRow, readProcessTable } from './table.ts'
import { type CellIdentity, processesOfCell } from './process-tree.ts'

const LOOK_EVERY_MS = 40
/** After SIGKILL, only a process stuck in the kernel or owned by root is left, and waiting will not help. */
const KILL_WAIT_MS = 2000

export function signalAll(rows: Pick<ProcessRow, 'pid'>[], signal: NodeJS.Signals): void {
  for (const { pid } of rows) {
    try {
      if (pid > 1 && pid !== process.pid) process.kill(pid, signal)
    } catch {
      // The process has gone already, or belongs to another user (sudo), which relays signals itself.
    }
  }
}

/** Ends a cell and all its children: first as Ctrl-C would, then harder. Returns those that would not go. */
export async function stopCell(cell: CellIdentity, graceMs: number, isHurried: () => boolean): Promise<ProcessRow[]> {
  let left: ProcessRow[] = []
  const look = (): ProcessRow[] => (left = processesOfCell(readProcessTable(), cell, left))
  for (const [signal, waitMs] of [
    ['SIGINT', graceMs],
    ['SIGTERM', graceMs / 2],
    ['SIGKILL', KILL_WAIT_MS],
  ] as const) {
    const isLast = signal === 'SIGKILL'
    signalAll(look(), signal)
    for (const end = performance.now() + waitMs; left.length && performance.now() < end;) {
      if (isHurried() && !isLast) break
      await sleep(LOOK_EVERY_MS)
      look()
      if (isLast) signalAll(left, signal)
    }
  }
  return left
}
