import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'

const MODULE = new URL('../../server/startup/small-heap.ts', import.meta.url)

test('buffers that were handed on do not pile up', () => {
  const code = `
    import { sweepAfter } from ${JSON.stringify(MODULE)}
    let most = 0
    for (let count = 0; count < 4000; count++) {
      sweepAfter(Buffer.alloc(64_000).length)
      most = Math.max(most, process.memoryUsage().arrayBuffers)
    }
    console.log(String(most))`
  const args = ['--min-semi-space-size=64', '--input-type=module', '--eval', code]
  const most = Number(execFileSync(process.execPath, args, { encoding: 'utf8' }))
  expect(most).toBeGreaterThan(1_000_000)
  expect(most).toBeLessThan(25_000_000)
})
