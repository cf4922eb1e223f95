// Recognises the code with which a cell allows for a variable that has no value.
import type { SyntaxNode } from 'unbash'
import { wordsOf } from './tree.ts'

const ONE_VARIABLE = /^x?\$\{?([A-Za-z_]\w*)\}?$/
const SWITCH = /^(true|false|yes|no|y|n|on|off|0|1)$/i

/** The words of each simple test in `[ … ]`, `test …` or `[[ … ]]`, such as `-z $NAME`. */
export function testsIn(node: SyntaxNode | undefined): string[][] {
  if (node?.type === 'TestUnary') return [[node.operator, node.operand.value]]
  if (node?.type === 'TestBinary') return [[node.left.value, node.operator, node.right.value]]
  const [program, ...args] = node?.type === 'Command' ? wordsOf(node) : []
  if (program !== '[' && program !== 'test') return []
  const tests: string[][] = [[]]
  for (const word of program === '[' ? args.slice(0, -1) : args) {
    if (word === '-a' || word === '-o') tests.push([])
    else if (word !== '!') tests.at(-1)?.push(word)
  }
  return tests
}

/** The variables that this node has a default for, or whose having a value it tests. */
export function optionalNamesIn(node: SyntaxNode): string[] {
  if (node.type === 'ParameterExpansion')
    return node.operation?.type === 'Default' && !node.operation.operator.endsWith('?') ? [node.parameter] : []
  return testsIn(node).flatMap((words) => {
    const [first = '', second = '', third] = words
    if (first === '-v') return second
    const isAgainstNothing = /^[!=]?=$/.test(second) && [first, third].includes(first.startsWith('x') ? 'x' : '')
    const asksForValue = words.length === 1 || first === '-z' || first === '-n' || isAgainstNothing
    return asksForValue ? words.flatMap((word) => ONE_VARIABLE.exec(word)?.[1] ?? []) : []
  })
}

/**
 * Whether the expansion at the end of this path only asks if a switch is on, as in `[ "$DRY_RUN" = true ]`.
 * `[ "$SITE" != prod ]` is no such test, since with no value it would let anything through.
 */
export function isReadAsSwitch(path: SyntaxNode[]): boolean {
  const expansion = path.at(-1)
  const test = path.findLast(({ type }) => type === 'Command' || type === 'TestBinary')
  return testsIn(test).some(
    ([left, operator = '', right = '$']) =>
      expansion !== undefined &&
      'text' in expansion &&
      left === expansion.text &&
      /^[!=]?=$/.test(operator) &&
      SWITCH.test(right),
  )
}
