import fs from 'node:fs'
import { defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'

// STEPGATE_TEST_PATIENCE, in seconds, makes a hang show sooner while working on one test.
const patience = Number(process.env.STEPGATE_TEST_PATIENCE ?? 60) * 1000

const SLOW = [
  '/faults.test',
  '/labs/',
  '/generated.test',
  '/browser/',
  '/conformance/',
  '/remote/',
  '/site/',
  '/secrets/',
]

/**
 * A long file that starts last would leave a core idle until it ends. Vitest records each file's time, and sorts by
 * that. For a file that it has not timed yet, the name is a better guide than the size.
 */
class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = (file) =>
      this.ctx.cache.getTestSpecificationResult(file)
        ? SLOW.length + 1
        : [...SLOW, ''].findIndex((name) => file.moduleId.includes(name))
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b))
  }
}

export default defineConfig({
  // As in the bundles, a script is imported as its text.
  plugins: [
    {
      name: 'text',
      enforce: 'pre',
      load: (file) =>
        /\.(bash|txt)$/.test(file) ? `export default ${JSON.stringify(fs.readFileSync(file, 'utf8'))}` : undefined,
    },
  ],
  test: {
    include: ['test/**/*.test.ts'],
    // Tests start real processes on small machines; these limits tell "hung" from "slow".
    testTimeout: 2 * patience,
    hookTimeout: 2 * patience,
    expect: { poll: { timeout: patience, interval: 50 }, requireAssertions: true },
    // Tests spend much of their time waiting, so two cores keep four of them busy.
    maxWorkers: 4,
    // Starting a worker, and Playwright in it, costs more than most files do.
    isolate: false,
    sequence: { sequencer: LongestFirst },
  },
})
