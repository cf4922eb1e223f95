import { positionAt, positionInCell } from '../code/linted-file.ts'
import { bashErrorIn } from '../../bash/tree.ts'
import { action, fence, markdown, step, type Rule } from './rule.ts'

const REMEDY = 'Correct it, since no line of the cell would run. If it is only an illustration, add "norun".'

export const cellSyntax: Rule = {
  name: 'cell-syntax',
  severity: 'error',
  *check(linted) {
    for (const { cell, visits } of linted.codes) {
      const inBash = bashErrorIn(visits)
      if (inBash) {
        const { pos, message, remedy = REMEDY } = inBash
        yield { place: positionAt(linted, cell, pos), reason: `This is not valid bash: ${message}.`, remedy }
      }
      const [inZx] = cell.lang === 'zx' ? linted.host.errorsInZx(cell.code) : []
      if (inZx) {
        const place = positionInCell(linted, cell, inZx.line, inZx.column)
        yield { place, reason: `This is not a valid zx script: ${inZx.message}.`, remedy: REMEDY }
      }
    }
  },
  examples: [
    step(action('echo one\necho ▸"two')),
    step(action('if true; then\n  echo yes▸')),
    step(action('echo "$(ls |▸)"')),
    step(action('cat ▸<<EOF\ntext\n  EOF')),
    step('- In a list:\n\n  ~~~sh\n  echo one\n  ▸fi\n  ~~~'),
    step(fence('zx', "const é = 'é'; const ▸é = 2")),
    step(fence('zx', 'echo(1)\nconst a = ▸)')),
    step(action('case $1 in +([0-9])) cat <<-EOF ;; esac\n\ttext\n\tEOF')),
    step(fence('zx', '#!/usr/bin/env zx\nconst count: number = await $`ls`.lines().length')),
    step(action('true'), fence('sh norun', 'if then')),
    markdown(fence('console', '$ ls <folder>\n(sample) output\n$ echo ▸"open')),
  ],
}
