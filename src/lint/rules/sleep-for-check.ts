import { positionAt, type Code } from '../code/linted-file.ts'
import { withoutComments } from '../code/zx.ts'
import { action, check, fence, step, type Rule } from './rule.ts'

/** In a loop or a function, a sleep paces something else or does not hold up the cell. */
const PACED = ['While', 'For', 'ArithmeticFor', 'Function']

function sleepsIn({ cell, visits }: Code): number[] {
  // A check may take two samples some time apart, so only a sleep at its very start counts.
  if (cell.lang === 'zx') {
    const text = withoutComments(cell.code)
    const offsets = [...text.matchAll(/^await (sleep\(|\$`sleep )/gm)].map(({ index }) => index)
    return offsets.filter((offset) => !cell.verify || !text.slice(0, offset).includes('await'))
  }
  const commands = visits.filter(({ node }) => node.type === 'Command')
  return (cell.verify ? commands.slice(0, 1) : commands)
    .filter(({ node }) => node.type === 'Command' && node.name?.value === 'sleep')
    .filter(
      ({ parents }) => !parents.some((up) => PACED.includes(up.type) || (up.type === 'Statement' && up.background)),
    )
    .map(({ node }) => node.pos)
}

export const sleepForCheck: Rule = {
  name: 'sleep-for-check',
  check: (linted) =>
    linted.codes.flatMap((code) =>
      sleepsIn(code).map((offset) => ({
        place: positionAt(linted, code.cell, offset),
        reason: 'A fixed sleep is too short on a bad night, and too long on a good one.',
        remedy: 'Wait for the condition itself, in a cell with "verify within=2m".',
      })),
    ),
  examples: [
    step(action('systemctl restart nginx && ▸sleep 30')),
    step(check('▸sleep 10\ncurl -f localhost')),
    step(fence('zx', 'await $`restart`\n▸await sleep(5000)')),
    step(action('until ready; do sleep 1; done\n(sleep 3; finish) &')),
    step(check('before=$(count)\nsleep 5\ntest "$(count)" = "$before"')),
    step(fence('zx', 'while (!(await ready())) {\n  await sleep(1000)\n}')),
  ],
}
