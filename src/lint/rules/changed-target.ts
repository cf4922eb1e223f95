import type { PlanNode } from '../../plan/plan.ts'
import { inputTarget, itemTarget, type Target } from '../../plan/targets.ts'
import { codesOf, positionAt, type LintedFile } from '../code/linted-file.ts'
import { action, fence, front, step, tag, type Finding, type Rule } from './rule.ts'

/** A `for` inside one of these is not known to change a variable of the cell's own shell. */
const INNER_SCOPES = ['Function', 'Subshell', 'Pipeline', 'CommandExpansion']

function* follow(linted: LintedFile, body: PlanNode[], targets: Target[]): Generator<Finding> {
  for (const node of body) {
    if (node.kind === 'loop') yield* follow(linted, node.body, [itemTarget(node.item, '', []), ...targets])
    if (node.kind !== 'step') continue
    for (const { cell, visits } of codesOf(node).filter((code) => code.cell.host === undefined)) {
      for (const { node: syntax, parents } of visits) {
        // Only `for` is reported: it is sure to set other values, while an assignment may just respell the same one.
        if (syntax.type !== 'For' || parents.some(({ type }) => INNER_SCOPES.includes(type))) continue
        const target = targets.find(({ name }) => name === syntax.name.value)
        if (!target) continue
        const reason = `${target.name} is ${target.role}, and this "for" leaves another value in it, which fails the cell.`
        yield { place: positionAt(linted, cell, syntax.pos), reason, remedy: 'Give this "for" a variable of its own.' }
      }
    }
  }
}

const inLoop = (cell: string): string => front('inputs:\n  HOSTS:', tag('Each', 'item="HOST" of="HOSTS"', step(cell)))

export const changedTarget: Rule = {
  name: 'changed-target',
  check(linted) {
    const targets = linted.plan.inputs.flatMap((input) => inputTarget(linted.plan, input, undefined) ?? [])
    return follow(linted, linted.plan.body, targets)
  },
  examples: [
    inLoop(action('▸for HOST in $HOSTS; do ping "$HOST"; done')),
    inLoop(action('for PEER in $HOSTS; do ping "$PEER"; done\nHOST=${HOST%%.*}')),
    inLoop(action('(for HOST in $HOSTS; do ping "$HOST"; done)\nall=$(for HOST in $HOSTS; do echo "$HOST"; done)')),
    inLoop(fence('sh host=${HOST}', 'for HOST in $HOSTS; do ping "$HOST"; done')),
    front('lock: ${CLUSTER}\ninputs:\n  CLUSTER:', step(action('▸for CLUSTER in east west; do look; done'))),
  ],
}
