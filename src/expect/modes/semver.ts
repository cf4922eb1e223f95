import { fill } from '../../plan/template.ts'
import type { Mode } from '../output/verdict.ts'
import { parseRange, versionProblem } from '../output/versions.ts'
import { Marks, quote, showChecks } from '../output/shown.ts'
import { isBlank, linesOf } from '../output/text.ts'

export const semver: Mode = ({ body }, lookup) => {
  // Each line is a range of its own. If they were joined, the line after `1 || 2` would restrict only the 2.
  const ranges = fill(body, lookup, 'refuse')
    .split('\n')
    .filter((line) => !isBlank(line))
    .map(parseRange)
  const wanted = quote(ranges.join(' and '))
  return (output) => {
    const marks = new Marks()
    let first = isBlank(output) ? 'no output' : undefined
    for (const { text, index } of linesOf(output)) {
      if (isBlank(text)) continue
      const problem = versionProblem(text.trim(), ranges)
      marks.add(index, problem ? 'mismatch' : 'match')
      first ??= problem
    }
    const ok = first === undefined
    return {
      ok,
      message: ok
        ? `Every version satisfies ${wanted}.`
        : `Expected each line to hold one version that satisfies ${wanted}, but saw ${first}.`,
      expected: showChecks(ranges, () => ok),
      seen: marks.show(output),
    }
  }
}
