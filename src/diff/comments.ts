// Gives code without its comments and layout, so that two texts which run the same are equal.
import jsTokens from 'js-tokens'
import { parse } from 'unbash'
import { bashErrorIn, walk } from '../bash/tree.ts'
import { withoutComments } from '../lint/code/zx.ts'
import type { Cell } from '../plan/plan.ts'

/** Between the children of these nodes stand only keywords, operators, blanks and comments. Any other is kept as it is. */
const HOLDS_COMMANDS =
  /^(Script|Statement|CompoundList|Pipeline|AndOr|Command|If|For|While|Case|CaseItem|Function|BraceGroup|Subshell)$/

export function bareCode(lang: Cell['lang'], code: string): string {
  return lang === 'sh' ? bareShell(code) : bareScript(code)
}

function bareShell(code: string): string {
  const visits = walk(parse(code))
  if (bashErrorIn(visits)) return code
  const kept = visits.map(({ node }) => node).filter(({ type }) => !HOLDS_COMMANDS.test(type))
  const pieces: string[] = []
  let from = 0
  for (const { pos, end } of [...kept.sort((a, b) => a.pos - b.pos), { pos: code.length, end: code.length }]) {
    if (end <= from && pos < code.length) continue
    // A backslash joins two lines, unless it ends a comment.
    const between = code.slice(from, Math.max(from, pos)).replace(/#.*|\\\n/g, '')
    const layout = between.replace(/[ \t\n]+/g, (blanks) => (blanks.includes('\n') ? '\n' : ' '))
    const inner = from === 0 ? layout.trimStart() : layout
    pieces.push(pos === code.length ? inner.trimEnd() : inner, code.slice(Math.max(from, pos), end))
    from = end
  }
  return pieces.join('')
}

/** A line's end is kept, since JavaScript may read it as a semicolon. */
function bareScript(code: string): string {
  const lines: string[][] = [[]]
  for (const { type, value } of jsTokens(withoutComments(code))) {
    if (type === 'LineTerminatorSequence') lines.push([])
    else if (type !== 'WhiteSpace') lines.at(-1)?.push(value)
  }
  return lines.flatMap((tokens) => (tokens.length ? tokens.join(' ') : [])).join('\n')
}
