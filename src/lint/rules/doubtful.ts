import { TO_SETTLE } from '../../plan/plain.ts'
import { cellsOf } from '../../plan/plan.ts'
import { action, fence, markdown, type Rule } from './rule.ts'

export const doubtful: Rule = {
  name: 'doubtful',
  *check({ plan }) {
    for (const { doubt, place } of cellsOf(plan)) {
      if (doubt)
        yield { place, reason: `This step is doubtful, and stops a run under --yes. ${doubt}`, remedy: TO_SETTLE }
    }
  },
  examples: [
    markdown(`▸${fence('', 'systemctl stop nginx')}`, action('true')),
    markdown(action('systemctl start nginx'), fence('', 'Done.')),
  ],
}
