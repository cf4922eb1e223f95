// Chooses which processes belong to a cell. It has no side effects, so that it can be tested without ending any.
import type { ProcessRow } from './table.ts'

export interface CellIdentity {
  /** The supervisor, which leads the terminal's session. */
  leader: number
  session: string
  /** The cell's process group. Its leader belongs to the supervisor, and has to live to report the status. */
  group: number
}

function isSafeId(pid: number): boolean {
  return Number.isInteger(pid) && pid > 1
}

/** Everything in the terminal's session but its leader. */
export function sessionMembers(table: ProcessRow[], { leader, session }: Omit<CellIdentity, 'group'>): ProcessRow[] {
  if (!isSafeId(leader) || !table.some((row) => row.pid === leader && row.session === session)) return []
  return table.filter((row) => row.session === session && row.pid !== leader && isSafeId(row.pid))
}

/**
 * The cell's process group within its session, and all their descendants, parents first.
 * `known` are those chosen on an earlier look: they stay the cell's even after their parent has gone.
 */
export function processesOfCell(table: ProcessRow[], cell: CellIdentity, known: ProcessRow[] = []): ProcessRow[] {
  if (!isSafeId(cell.group) || cell.group === cell.leader) return []
  const isKnown = (row: ProcessRow): boolean =>
    known.some(({ pid, started }) => pid === row.pid && started === row.started)
  const isEligible = (row: ProcessRow): boolean =>
    isSafeId(row.pid) && row.pid !== cell.leader && row.pid !== cell.group
  const chosen = new Set([
    ...sessionMembers(table, cell).filter((row) => row.group === cell.group && isEligible(row)),
    ...table.filter((row) => isEligible(row) && isKnown(row)),
  ])
  const children = Map.groupBy(table, (row) => row.parent)
  for (const row of chosen) {
    for (const child of children.get(row.pid) ?? []) if (isEligible(child)) chosen.add(child)
  }
  return [...chosen]
}
