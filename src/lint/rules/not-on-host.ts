import { positionAt, type Code } from '../code/linted-file.ts'
import { usesOf } from '../code/variables.ts'
import { action, fence, step, type Rule } from './rule.ts'

function functionsOf({ visits }: Code): string[] {
  return visits.flatMap(({ node }) => (node.type === 'Function' ? node.name.value : []))
}

export const notOnHost: Rule = {
  name: 'not-on-host',
  *check(linted) {
    const local = new Set(linted.codes.filter(({ cell }) => cell.host === undefined).flatMap(functionsOf))
    for (const code of linted.codes.filter(({ cell }) => cell.host !== undefined)) {
      for (const { name, offset } of usesOf(code).filter((use) => use.name.startsWith('STEPGATE_'))) {
        const reason = `${name} is a folder on this machine, and a cell with host= does not get it.`
        const remedy = 'Copy the file to the host in an earlier cell, or capture its text and name that value.'
        yield { place: positionAt(linted, code.cell, offset), reason, remedy }
      }
      const missing = local.difference(new Set(functionsOf(code)))
      for (const { node } of code.visits) {
        if (node.type !== 'Command' || !node.name || !missing.has(node.name.value)) continue
        const reason = `${node.name.value} is a function of another cell, and a cell with host= gets no functions.`
        const remedy = 'Define it in this cell. To run a program of that name on the host, put "command" before it.'
        yield { place: positionAt(linted, code.cell, node.pos), reason, remedy }
      }
    }
  },
  examples: [
    step(fence('sh host=node', 'cat "▸$STEPGATE_RUN_DIR/plan"'), action('cat "$STEPGATE_RUN_DIR/plan"')),
    step(action('k() { kubectl "$@"; }'), fence('sh host=node', '▸k get nodes\ncommand k')),
    step(action('k() { kubectl "$@"; }'), fence('sh host=node', 'k() { k3s kubectl "$@"; }\nk get nodes')),
  ],
}
