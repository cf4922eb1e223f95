import { casesAround } from '../../plan/branches.ts'
import { chainOf } from '../../plan/condition.ts'
import { isAction, stepsOf, type Part, type Step } from '../../plan/plan.ts'
import type { Code } from '../code/linted-file.ts'
import { DECLARERS } from '../../bash/tree.ts'
import { action, blocks, check, fence, markdown, nextStep, step, tag, type Rule } from './rule.ts'

/** A cell that has only these commands leaves nothing to check outside the run. */
const SETS_UP = DECLARERS.concat(
  'cd pushd popd echo printf read set unset umask source . alias true : sleep'.split(' '),
)

function sameCondition(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other)
}

function isInOtherCase(one: Step, other: Step): boolean {
  return casesAround(one).some(({ choose, id }) =>
    casesAround(other).some((each) => each.choose === choose && each.id !== id),
  )
}

function isCheck(part: Part): boolean {
  if (part.kind !== 'cell') return part.kind === 'confirmation'
  return (part.verify && !part.evidence) || part.expectations.length > 0 || part.capture !== undefined
}

function onlySetsUp({ cell, visits }: Code): boolean {
  if (cell.lang === 'zx') return false
  return visits.every(({ node, parents }) => {
    if (parents.some(({ type }) => type === 'Function' || type === 'Assignment')) return true
    if (node.type === 'Redirect') return !node.operator.includes('>') || node.operator === '>&'
    return node.type !== 'Command' || !node.name || SETS_UP.includes(node.name.value)
  })
}

export const uncheckedAction: Rule = {
  name: 'unchecked-action',
  *check({ plan, steps, codes }) {
    const all = stepsOf(plan.body)
    for (const step of steps) {
      const unchecked = step.parts.slice(step.parts.findLastIndex(isCheck) + 1)
      const last = codes.findLast((code) => unchecked.includes(code.cell) && isAction(code.cell) && !onlySetsUp(code))
      const next = all.slice(all.indexOf(step) + 1).find((each) => !isInOtherCase(each, step))
      const isCheckedNext =
        next?.parts.some(isCheck) &&
        !next.parts.some(isAction) &&
        chainOf(next.when).every((when) => chainOf(step.when).some((own) => sameCondition(own, when)))
      if (!last || isCheckedNext) continue
      const reason = 'Nothing checks what this cell did, so exit code 0 alone unlocks the next step.'
      const remedy = plan.isPlain
        ? 'Put an "expect" fence under it, or a "sh verify" fence that looks at the result. If it only looks, mark it "verify".'
        : 'Follow it with a "verify" cell that looks at the result, an "expect" block or a <Confirm>.'
      yield { place: last.cell.place, reason, remedy }
    }
  },
  examples: [
    step(`▸${action('systemctl restart nginx')}`),
    step(check('nginx -t'), `▸${action('systemctl restart nginx')}`, action('cd /')),
    step(`▸${action('echo 1 > /proc/sys/vm/drop_caches')}`),
    blocks(step(`▸${action('drain')}`), nextStep(check('ready'), action('reboot'), check('up'))),
    blocks(step(`▸${action('drain')}`), tag('Step', 'title="Maybe" when="LOOK"', check('drained'))),
    step(action('systemctl stop nginx'), action('systemctl start nginx'), check('curl -f localhost')),
    step(`▸${action('deploy')}`, fence('sh evidence', 'status')),
    blocks(step(`▸${action('deploy')}`), '<End outcome="done" />'),
    blocks(
      tag(
        'Choose',
        'id="c"',
        tag('Case', 'id="a"', step(action('deploy'))),
        tag('Case', 'id="b"', tag('Step', 'title="B"', action('undo'))),
      ),
      nextStep(check('healthy')),
    ),
    step(action('deploy'), fence('expect', 'done')),
    step(action('deploy'), '<Confirm>The site is up.</Confirm>'),
    blocks(step(action('deploy')), nextStep(check('healthy'))),
    step(action('cd /srv\nexport STAMP=$(date +%s)\nk() { kubectl "$@"; }')),
    markdown(`▸${action('stop')}`, action('start'), check('up'), action('status'), fence('expect', 'ok')),
  ],
}
