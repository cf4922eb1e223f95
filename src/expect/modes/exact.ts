import { fill } from '../../plan/template.ts'
import type { Mode } from '../output/verdict.ts'
import { Marks, quote } from '../output/shown.ts'
import { firstDifference, linesOf, withoutFinalNewlines } from '../output/text.ts'

export const exact: Mode = ({ body }, lookup) => {
  const wanted = withoutFinalNewlines(fill(body, lookup, 'refuse'))
  return (whole) => {
    const output = withoutFinalNewlines(whole)
    const marks = new Marks()
    const [wantedLines, seenLines] = [linesOf(wanted), linesOf(output)]
    let message = wanted === '' ? 'There was no output.' : 'The output is exactly as expected.'
    for (let index = 0; ; index++) {
      const [expected, seen] = [wantedLines, seenLines].map((lines) => lines.next().value?.text)
      if (expected === undefined && seen === undefined) break
      if (expected === seen) {
        marks.add(index, 'match')
        continue
      }
      const column = firstDifference(expected, seen)
      marks.add(index, 'mismatch', column)
      const nothing = index === 0 ? 'no output' : 'no more output'
      const [what, found] = [expected, seen].map((line) => (line === undefined ? nothing : quote(line, column)))
      message = `Expected ${what} on line ${index + 1}, but saw ${found}.`
      break
    }
    return { ok: output === wanted, message, expected: marks.show(wanted), seen: marks.show(output) }
  }
}
