import { cellsOf } from '../../plan/plan.ts'
import { action, fence, markdown, type Rule } from './rule.ts'

export const doubtful: Rule = {
  name: 'doubtful',
  *check({ plan }) {
    for (const { doubt, place } of cellsOf(plan)) {
      const remedy = 'If it is to run, label it sh and put "$ " before each command. If not, label it "text norun".'
      if (doubt) yield { place, reason: `This step is doubtful, and is skipped under --yes. ${doubt}`, remedy }
    }
  },
  examples: [
    markdown(`▸${fence('', 'systemctl stop nginx')}`, action('true')),
    markdown(action('systemctl start nginx'), fence('', 'Done.')),
  ],
}
