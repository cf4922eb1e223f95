import { distance } from 'fastest-levenshtein'
import type { Mode } from '../output/verdict.ts'
import { patternsOf, type Pattern } from '../output/pattern.ts'
import { describeOutput, Marks, quote, showChecks } from '../output/shown.ts'
import { collapse, isBlank, linesOf, type Line } from '../output/text.ts'

/** Looking for the closest line only improves a message, so it gets a fixed amount of work. */
const [MOST_COMPARED_LINES, MOST_COMPARED_LETTERS] = [2000, 200]
/** A line that shares less than this with the expected one is more likely about something else. */
const LEAST_LIKENESS = 0.4

function closestLine(pattern: Pattern, output: string, from: number): Line | undefined {
  const wanted = collapse(pattern.text).slice(0, MOST_COMPARED_LETTERS)
  let best: { line?: Line; likeness: number } = { likeness: LEAST_LIKENESS }
  for (const line of linesOf(output).drop(from).take(MOST_COMPARED_LINES)) {
    const text = collapse(line.text.trim().slice(0, MOST_COMPARED_LETTERS))
    const likeness = 1 - distance(wanted, text) / Math.max(wanted.length, text.length)
    if (likeness > best.likeness) best = { line, likeness }
  }
  return best.line
}

/** Says why `missing` was not found from the line `from` on, and marks the line to blame. */
function explain(missing: Pattern, output: string, from: number, marks: Marks): string {
  const early = linesOf(output)
    .take(from)
    .find(({ text }) => !isBlank(text) && missing.matches(text))
  const closest = closestLine(missing, output, from)
  if (early) {
    marks.add(early.index, 'mismatch')
    return `saw it only earlier, on line ${early.index + 1}`
  }
  if (!closest) return describeOutput(output)
  marks.add(closest.index, 'mismatch')
  return `saw ${quote(closest.text.trim())}`
}

export const lines: Mode = ({ body }, lookup) => {
  const patterns = patternsOf(body, lookup)
  const shown = patterns.map(({ text }) => text)
  return (output) => {
    const marks = new Marks()
    let found = 0
    let from = 0
    for (const { text, index } of linesOf(output)) {
      if (isBlank(text) || !patterns[found]?.matches(text)) continue
      marks.add(index, 'match')
      from = index + 1
      if (++found === patterns.length) break
    }
    const [previous, missing] = [patterns[found - 1], patterns[found]]
    const after = previous ? ` after ${quote(previous.text)}` : ''
    return {
      ok: !missing,
      message: missing
        ? `Expected the line ${quote(missing.text)}${after}, but ${explain(missing, output, from, marks)}.`
        : 'The output has the expected lines.',
      expected: showChecks(shown, (index) => (index > found ? undefined : index < found)),
      seen: marks.show(output),
    }
  }
}
