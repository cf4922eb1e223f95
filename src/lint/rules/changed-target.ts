import type { PlanNode } from '../../plan/plan.ts'
import { inputTarget, itemTarget, type Target } from '../../plan/targets.ts'
import { codesOf, positionAt, type LintedFile } from '../code/linted-file.ts'
import { action, fence, front, step, tag, type Finding, type Rule } from './rule.ts'

function* follow(linted: LintedFile, body: PlanNode[], targets: Target[]): Generator<Finding> {
  for (const node of body) {
    if (node.kind === 'loop') yield* follow(linted, node.body, [itemTarget(node.item, '', []), ...targets])
    if (node.kind !== 'step') continue
    for (const { cell, visits } of codesOf(node).filter((code) => code.cell.host === undefined)) {
      for (const { node: syntax, parents } of visits) {
        // An assignment may only respell the value, which no rule can know. A `for` is certain to go through others.
        if (
          syntax.type !== 'For' ||
          parents.some(({ type }) => ['Function', 'Subshell', 'Pipeline', 'CommandExpansion'].includes(type))
        )
          continue
        const target = targets.find(({ name }) => name === syntax.name.value)
        if (!target) continue
        yield {
          place: positionAt(linted, cell, syntax.pos),
          reason: `${target.name} is ${target.role}, and this "for" leaves another value in it, which fails the cell.`,
          remedy: 'Give this "for" a variable of its own.',
        }
      }
    }
  }
}

const inLoop = (cell: string): string => front('inputs:\n  HOSTS:', tag('Each', 'item="HOST" of="HOSTS"', step(cell)))

export const changedTarget: Rule = {
  name: 'changed-target',
  check: (linted) =>
    follow(
      linted,
      linted.plan.body,
      linted.plan.inputs.flatMap((input) => inputTarget(linted.plan, input, undefined) ?? []),
    ),
  examples: [
    inLoop(action('▸for HOST in $HOSTS; do ping "$HOST"; done')),
    inLoop(action('for PEER in $HOSTS; do ping "$PEER"; done\nHOST=${HOST%%.*}')),
    inLoop(action('(for HOST in $HOSTS; do ping "$HOST"; done)\nall=$(for HOST in $HOSTS; do echo "$HOST"; done)')),
    inLoop(fence('sh host=${HOST}', 'for HOST in $HOSTS; do ping "$HOST"; done')),
    front('lock: ${CLUSTER}\ninputs:\n  CLUSTER:', step(action('▸for CLUSTER in east west; do look; done'))),
  ],
}
