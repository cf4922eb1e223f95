// A heading such as "Mitigation" or "Option 2" makes its cells doubtful, since not every run may need them. Choosing a
// case settles that. Such a doubt hides any other, so the page is read again without those words.
import type { Root } from 'mdast'
import { type Cell, stepsOf } from '../plan/plan.ts'
import { parseRunbook } from '../runbook/parse.ts'
import type { Alternatives } from './alternatives.ts'
import { type Section, sectionsOf, stepsIn } from './outline.ts'

const REMEDY_WORD = /\b(mitigat\w+|remed\w+|resolution|solutions?|fix(es)?|workarounds?)\b/gi
const PLAIN_WORD = 'Task'

export function settleDoubts(tree: Root, choices: Alternatives[], source: string, file: string): void {
  const cases = choices.flatMap((each) => each.cases)
  if (!cases.length) return
  const lines = source.split(/\r\n?|\n/)
  const reword = ({ heading }: Section, words: string | RegExp): void => {
    const at = (heading?.position?.start.line ?? 0) - 1
    if (at >= 0) lines[at] = lines[at]?.replace(words, PLAIN_WORD) ?? ''
  }
  const around = sectionsOf(tree).filter(({ nodes }) => cases.some(({ heading }) => heading && nodes.includes(heading)))
  for (const each of cases) reword(each, each.label)
  for (const each of [...around, ...cases]) reword(each, REMEDY_WORD)
  const again = stepsOf(parseRunbook(lines.join('\n'), file).plan.body).flatMap(({ parts }) => parts as Cell[])
  for (const cell of cases.flatMap(({ nodes }) => stepsIn(nodes)).flatMap(({ parts }) => parts as Cell[])) {
    const same = again.find(({ place, code }) => place.line === cell.place.line && code === cell.code)
    if (same && cell.doubt) Object.assign(cell, { doubt: same.doubt, doubtIsIn: same.doubtIsIn })
  }
}
