import { CelMistake, entriesOf, readExpression } from '../../expect/cel/read.ts'
import { loopIn, nodesIn } from '../../expect/cel/syntax.ts'
import { check, fence, step, tag, type Rule } from './rule.ts'

function hasLoop(text: string): boolean {
  try {
    return nodesIn(readExpression(text, true).tree).some(loopIn)
  } catch (error) {
    // The parser has reported the mistake.
    if (error instanceof CelMistake) return false
    throw error
  }
}

const judged = (body: string): string => `${check('list')}\n\n${fence('expect cel', body)}`

export const unexplainedLoop: Rule = {
  name: 'unexplained-loop',
  *check({ codes }) {
    for (const { mode, body, place } of codes.flatMap(({ cell }) => cell.expectations)) {
      for (const { text, line, comment } of mode === 'cel' ? entriesOf(body) : []) {
        if (comment.trim() || !hasLoop(text)) continue
        yield {
          place: { ...place, line: place.line + 1 + line },
          reason: 'This expression has a loop and no comment, so the page and a failure can only show its code.',
          remedy: 'Say what should be true on the line above it, such as "// Every node is Ready."',
        }
      }
    }
  },
  examples: [
    step(judged('size(rows) == 3\n▸rows.all(r, r.STATUS == "Ready")')),
    step(judged('// There are three.\nsize(rows) == 3\n▸size(rows.map(r,\n  r.VERSION).distinct()) == 1')),
    step(judged('// The nodes\n\n▸rows.exists(r, r.ROLE == "leader")')),
    step(check('true'), tag('Trouble', 'title="Down"', judged('//\n▸lines.all(l, l == "up")'))),
    step(judged('// Every node is Ready.\nrows.all(r, r.STATUS == "Ready")')),
    step(judged('text.contains(".all(r, r)")')),
  ],
}
