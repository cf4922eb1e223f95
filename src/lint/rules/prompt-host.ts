import { cellsOf } from '../../plan/plan.ts'
import { fence, markdown, type Rule } from './rule.ts'

export const promptHost: Rule = {
  name: 'prompt-host',
  *check({ plan }) {
    for (const { promptHost: host, doubtIsIn, place } of cellsOf(plan)) {
      const reason = `The prompt names ${host}, so the step is doubtful, and stops a run under --yes.`
      if (host && !doubtIsIn?.startsWith('login'))
        yield { place, reason, remedy: `Add host=${host} to the fence, or write the prompt as "$ ".` }
    }
  },
  examples: [
    markdown(`▸${fence('console', 'root@db-1:~# uptime')}`),
    markdown(fence('console host=db-1', 'root@db-1:~# uptime')),
  ],
}
