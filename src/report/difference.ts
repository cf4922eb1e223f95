import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import type { Text } from '../run/state/events.ts'

/** Comparing two unrelated texts takes long, and says no more than that they differ. */
const MOST_CHANGED_LINES = 2000

/** The change from one text of a runbook to another, with its includes, as a unified diff. */
export function differenceOf(before: Text, after: Text): string {
  const textsOf = ({ source, includes = [] }: Text): Map<string, string> =>
    new Map([source, ...includes].map(({ path, text }) => [path, text]))
  const [old, latest] = [textsOf(before), textsOf(after)]
  const patches = [...new Set([...old.keys(), ...latest.keys()])].flatMap((path) => {
    const [from = '', to = ''] = [old.get(path), latest.get(path)]
    const options = { context: 2, maxEditLength: MOST_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY }
    if (from === to) return []
    return (
      createTwoFilesPatch(path, path, from, to, undefined, undefined, options) ??
      `${path}: more than ${MOST_CHANGED_LINES} lines differ.\n`
    )
  })
  return patches.join('').trimEnd()
}
