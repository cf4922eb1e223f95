import { foresee } from '../../expect/cel/foresee.ts'
import { CelMistake, entriesOf, readExpression } from '../../expect/cel/read.ts'
import type { SourcePosition } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import type { Source } from '../source/source.ts'

/** Reports the mistakes in an expression that starts at `start`, and returns the variables that it reads. */
export function checkExpression(source: Source, start: SourcePosition, text: string, use: 'expect' | 'when'): string[] {
  const rule = use === 'when' ? 'condition' : 'expect-block'
  const placeAt = (offset: number): SourcePosition => {
    const before = text.slice(0, offset).split('\n')
    return { ...start, line: start.line + before.length - 1, column: start.column + (before.at(-1)?.length ?? 0) }
  }
  try {
    const expression = readExpression(text, use === 'expect')
    for (const { severity, offset, reason, remedy } of foresee(expression))
      source[severity](placeAt(offset), rule, reason, remedy)
    const [name] = namesIn(text)
    if (name) source.warn(start, 'template', `"\${${name}}" is plain text in CEL.`, `Write vars.${name} for its value.`)
    return expression.names
  } catch (error) {
    if (!(error instanceof CelMistake)) throw error
    source.error(placeAt(error.offset), rule, error.message, error.remedy)
    return []
  }
}

/** Does the same for each expression of an `expect cel` fence. */
export function checkCelBlock(source: Source, fence: SourcePosition, body: string): string[] {
  const entries = entriesOf(body)
  if (!entries.length)
    source.error(fence, 'empty-expect', 'Expected an expression, but the block has none.', 'Write what must be true.')
  const names = entries.flatMap(({ text, line }) =>
    checkExpression(source, { ...fence, line: fence.line + 1 + line }, text, 'expect'),
  )
  return [...new Set(names)]
}
