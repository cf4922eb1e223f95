// Generates runbooks of steps and loops, whose cells a `World` ends.
import * as fc from 'fast-check'
import { book, sh, step, tag } from '../support/runbook.ts'

const PARTS = { action: sh('act'), check: sh('look', 'verify'), confirm: tag('Confirm', {}, 'Look.') }
const INPUTS = 'inputs:\n  LIST: { type: list }\n  ON: { type: boolean }\n  OFF: { type: boolean }'

const stepShape = fc
  .record({
    parts: fc.array(fc.constantFrom(...Object.values(PARTS), PARTS.action, PARTS.check), {
      minLength: 1,
      maxLength: 4,
    }),
    attributes: fc.constantFrom({}, {}, {}, { when: 'ON' }, { when: 'OFF' }, { confirm: 'sure' }),
  })
  .filter(({ parts, attributes }) => !('confirm' in attributes) || parts.includes(PARTS.action))
type Shape = { parts: string[]; attributes: object } | Shape[]
export const { node } = fc.letrec<{ node: Shape }>((tie) => ({
  node: fc.oneof({ maxDepth: 2 }, stepShape, stepShape, fc.array(tie('node'), { minLength: 1, maxLength: 2 })),
}))

export function textOf(shapes: Shape[], widths: string[]) {
  let count = 0
  const write = (shape: Shape): string =>
    Array.isArray(shape)
      ? tag(
          'Each',
          { item: `ITEM${++count}`, of: 'LIST', parallel: widths[count % widths.length]! },
          ...shape.map(write),
        )
      : step({ id: `s${++count}`, ...shape.attributes }, ...shape.parts)
  return book(INPUTS, ...shapes.map(write))
}
