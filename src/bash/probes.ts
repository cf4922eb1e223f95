// Recognises the code with which a cell allows for a program or a file that is not there.
import type { SyntaxNode } from 'unbash'
import { testsIn } from './optional.ts'
import { walk, wordsOf } from './tree.ts'

/** The programs that these words ask about, as `command -v jq` does. */
export function programsProbedBy([program = '', ...args]: string[]): string[] {
  const isProbe = program === 'command' ? /^-\w*v/i.test(args[0] ?? '') : /^(which|type|hash)$/.test(program)
  return isProbe ? args.filter((arg) => !arg.startsWith('-')) : []
}

/** What the conditions of an `if`, or of a list with `&&` and `||`, ask about. The names are as they are written. */
export function probesIn(node: SyntaxNode): { programs: string[]; files: string[] } {
  const conditions =
    node.type === 'If'
      ? [node, ...node.elif].map(({ clause }) => clause)
      : node.type === 'AndOr'
        ? node.commands.slice(0, -1)
        : []
  const nodes = conditions.flatMap(walk).map((visit) => visit.node)
  return {
    programs: nodes.flatMap((each) => (each.type === 'Command' ? programsProbedBy(wordsOf(each)) : [])),
    files: nodes.flatMap(testsIn).flatMap(([test = '', file = '']) => (/^-[efrsx]$/.test(test) ? file : [])),
  }
}

/** Whether this code may end the cell as failed, which makes a probe in it a demand. */
export function mayGiveUp(root: SyntaxNode): boolean {
  return walk(root).some(
    ({ node }) => node.type === 'Command' && /^((exit|return) [^0]|(false|die|fail)\b)/.test(wordsOf(node).join(' ')),
  )
}
