import { numberIn, readBound } from '../output/numbers.ts'
import { describeOutput, Marks, quote, showChecks } from '../output/shown.ts'
import { isBlank } from '../output/text.ts'
import type { Mode } from '../output/verdict.ts'

export const number: Mode = ({ body }, lookup) => {
  const bounds = body.split('\n').flatMap((line) => (isBlank(line) ? [] : readBound(line, lookup)))
  const shown = bounds.map(({ text }) => text)
  return (output) => {
    const seen = numberIn(output)
    const held = bounds.map((bound) => (seen === undefined ? undefined : bound.holdsFor(seen)))
    const missed = shown[held.indexOf(false)]
    let problem = missed && `Expected a number ${missed}, but saw ${quote(output.trim())}.`
    if (seen === undefined) problem = `Expected one number and nothing else, but ${describeOutput(output)}.`
    return {
      ok: problem === undefined,
      message: problem ?? `The number is ${shown.join(' and ')}.`,
      expected: showChecks(shown, (index) => held[index]),
      seen: new Marks().show(output),
    }
  }
}
