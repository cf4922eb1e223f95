import fs from 'node:fs'
import { atMost, medians, type Result, type Sample, timed } from '../measure.ts'
import { fence, step, times } from '../texts.ts'
import type { Workplace } from '../workplace.ts'

const MOST_MB = 500
const RULES = [
  'json.items.all(n, n.status.conditions.exists(c, c.type == "Ready" && c.status == "True"))',
  'json.items.all(n, n.status.nodeInfo.kubeletVersion == "v1.34.1")',
]

function nodeNumbered(n: number): object {
  const conditions = ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) => ({
    type,
    status: type === 'Ready' ? 'True' : 'False',
    message: `The kubelet reports on ${type}.`,
  }))
  const labels = Object.fromEntries(times(10, (label) => [`example.com/label-${label}`, `value-${n}`]))
  return { metadata: { name: `node-${n}`, labels }, status: { conditions, nodeInfo: { kubeletVersion: 'v1.34.1' } } }
}

export async function* cel(place: Workplace): AsyncGenerator<Result> {
  // A command without a terminal is its own runner, so it can say how much memory it has used as it leaves.
  const probe = place.write(
    'peak.cjs',
    "process.on('exit', () => require('fs').writeFileSync('peak', `${process.resourceUsage().maxRSS}`))",
  )
  let peakMb = 0
  const sides = [5000, 500].map((count): Sample => {
    const nodes = place.write(`${count}.json`, JSON.stringify({ items: times(count, nodeNumbered) }, undefined, 2))
    const file = place.write(
      `cel-${count}.mdx`,
      step('a', fence('sh verify', `cat ${nodes}`), fence('expect cel', RULES.join('\n'))),
    )
    return async () => {
      const ms = await timed(() =>
        place.run(process.execPath, ['-r', `./${probe}`, place.command, 'run', file, '--yes']),
      )
      peakMb = Math.max(peakMb, Math.round(Number(fs.readFileSync(place.path('peak'), 'utf8')) / 1000))
      return ms
    }
  })
  const { ours, target, holds, ...row } = atMost('`expect cel` on 5,000 nodes', '500', 11, await medians(5, ...sides))
  yield {
    ...row,
    ours: `${ours}, ${peakMb} MB`,
    target: `${target}; < ${MOST_MB} MB`,
    holds: holds && peakMb < MOST_MB,
  }
}
