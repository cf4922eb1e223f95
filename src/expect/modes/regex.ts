import type { Template } from '../../plan/plan.ts'
import { fill, segmentsOf, ValueError, type Lookup } from '../../plan/template.ts'
import type { Mode } from '../output/verdict.ts'
import { describeOutput, Marks, quote, showChecks } from '../output/shown.ts'
import { isBlank } from '../output/text.ts'

/** The first letter is escaped too, or it could finish an escape or a count that the author's text began. */
function escape(value: string): string {
  return value.replace(/^\w|\W/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** The source of a regular expression, in which each value matches only as plain text. @throws ValueError */
export function patternSource(template: Template, lookup: Lookup): string {
  const segments = segmentsOf(template, lookup, 'refuse')
  return segments.map(({ text, isValue }) => (isValue ? escape(text) : text)).join('')
}

function compile(line: string, lookup: Lookup): RegExp {
  const source = patternSource(line, lookup)
  try {
    return new RegExp(source, 'm')
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)
    throw new ValueError(`Expected a JavaScript pattern, but found ${quote(line)}: ${reason}.`)
  }
}

export const regex: Mode = ({ body }, lookup) => {
  const written = body.split('\n').filter((line) => !isBlank(line))
  const patterns = written.map((line) => compile(line, lookup))
  const shown = written.map((line) => fill(line, lookup))
  return (whole) => {
    // The final newline is dropped, or `^$` would find an empty line after the last one.
    const output = whole.endsWith('\n') ? whole.slice(0, -1) : whole
    const marks = new Marks()
    const found = patterns.map((pattern) => {
      const at = output.search(pattern)
      if (at === -1) return false
      const before = output.slice(0, at)
      let line = 0
      for (let from = before.indexOf('\n'); from !== -1; from = before.indexOf('\n', from + 1)) line++
      marks.add(line, 'match', at - before.lastIndexOf('\n') - 1)
      return true
    })
    const missing = shown[found.indexOf(false)]
    return {
      ok: missing === undefined,
      message:
        missing === undefined
          ? 'Every pattern is in the output.'
          : `Expected a match for ${quote(missing)}, but ${describeOutput(output)}.`,
      expected: showChecks(shown, (index) => found[index]),
      seen: marks.show(whole),
    }
  }
}
