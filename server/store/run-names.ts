// A person may name a run by `last`, or by a beginning or an end of its id.
import { Refusal } from '../system/refusal.ts'
import { readCreated } from './journal.ts'
import { requireRun, RUN_ID, storedRunIds } from './runs.ts'

const NEWEST = 'last'
const MOST_CANDIDATES = 10
/** An id begins with the second in which its run was made. */
const SECOND_LENGTH = 'YYYYMMDD-HHMMSS'.length

/** @throws Refusal unless the name fits exactly one stored run. */
export function runNamed(name: string): string {
  return requireRun(idNamed(name))
}

/**
 * `others` are ids that are not stored here, such as that of a lock's holder on another machine. A name that fits
 * nothing is returned as it is. @throws Refusal if it fits several.
 */
export function idNamed(name: string, others: string[] = []): string {
  // An unset variable in a script gives an empty name, which every id begins with.
  if (!name || RUN_ID.test(name)) return name
  const stored = storedRunIds()
  if (name === NEWEST) return newestOf(stored) ?? name
  const fitting = [...new Set([...stored, ...others])].filter((id) => id.startsWith(name) || id.endsWith(name))
  if (fitting.length < 2) return fitting[0] ?? name
  const listed = fitting.sort().reverse().slice(0, MOST_CANDIDATES)
  const lines = listed.map((id) => `  ${id}  ${createdOf(id)?.plan.title ?? ''}`.trimEnd())
  if (fitting.length > listed.length) lines.push(`  and ${fitting.length - listed.length} older ones`)
  throw new Refusal([`"${name}" fits ${fitting.length} runs. Give more of the id:`, ...lines].join('\n'))
}

function newestOf(ids: string[]): string | undefined {
  const second = ids.toSorted().at(-1)?.slice(0, SECOND_LENGTH) ?? ''
  const madeAt = (id: string): number => createdOf(id)?.at ?? Infinity
  return ids.filter((id) => id.startsWith(second)).sort((a, b) => madeAt(b) - madeAt(a))[0]
}

function createdOf(id: string): ReturnType<typeof readCreated> | undefined {
  try {
    return readCreated(id)
  } catch {
    // A damaged run can still be named, and the command that opens it says what is wrong.
    return undefined
  }
}
