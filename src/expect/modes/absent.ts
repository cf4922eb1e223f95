import { fill } from '../../plan/template.ts'
import type { Mode } from '../output/verdict.ts'
import { Marks, quote, showChecks } from '../output/shown.ts'
import { collapse, isBlank, linesOf } from '../output/text.ts'

/** People bring `a|b` from grep, and mean either. */
export function alternativesOf(phrase: string): string[] {
  return /^\w[^|]*(?<=\w)(\|\w[^|]*)+$/.test(phrase) ? phrase.split('|') : [phrase]
}

export const absent: Mode = ({ body, allowEmpty }, lookup) => {
  const forbidden = fill(body, lookup, 'refuse')
    .split('\n')
    .map((line) => collapse(line.trim()))
    .filter(Boolean)
  const meant = forbidden.map(alternativesOf)
  return (output) => {
    const marks = new Marks()
    const found = new Set<number>()
    const silent = isBlank(output) && !allowEmpty
    let problem = silent ? 'Expected some output to search, but there was none. Silence proves no absence.' : undefined
    for (const { text, index } of linesOf(output)) {
      const line = collapse(text)
      forbidden.forEach((phrase, which) => {
        const column = (meant[which] ?? []).reduce((found, each) => Math.max(found, line.indexOf(each)), -1)
        if (column === -1) return
        found.add(which)
        marks.add(index, 'mismatch', column)
        problem ??= `Expected no line with ${quote(phrase)}, but saw ${quote(line.trim(), column)}.`
      })
    }
    return {
      ok: problem === undefined,
      message: problem ?? 'None of these is in the output.',
      expected: showChecks(forbidden, (which) => (silent ? undefined : !found.has(which))),
      seen: marks.show(output),
    }
  }
}
