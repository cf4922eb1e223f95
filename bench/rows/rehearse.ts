import path from 'node:path'
import { ROOT } from '../../bin/launcher/setup.js'
import { formatMs, medians, type Result, timed } from '../measure.ts'
import type { Workplace } from '../workplace.ts'

const MOST_MS = 19_500

export async function* rehearse(place: Workplace): AsyncGenerator<Result> {
  const runbook = path.join(ROOT, 'runbooks/talos-upgrade')
  const [ms = NaN] = await medians(3, () => timed(() => place.node(place.command, ['rehearse', runbook])))
  const work = '`rehearse`, the Talos upgrade with all its faults'
  yield { work, ours: formatMs(ms), baseline: '', ratio: '', target: `≤ ${formatMs(MOST_MS)}`, holds: ms <= MOST_MS }
}
