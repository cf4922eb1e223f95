// The crash test and the property tests, made longer: `npm run soak -- KILLS SEED`.
import { spawnSync } from 'node:child_process'

/** The quick crash test makes this many kills. The property tests grow by the same factor as it does. */
const QUICK_KILLS = 50
const TESTS = [
  'recovery/kills',
  'cells/plain-bash',
  'run/gates',
  'run/undoing',
  'secrets/quoting',
  'secrets/held',
  'targets/generated',
  'fleets/generated',
]

const [kills = '1000', seed = String(Date.now() % 1_000_000)] = process.argv.slice(2)
const scale = Math.ceil(Number(kills) / QUICK_KILLS)
console.log(`Killing runners ${kills} times, and trying ${scale} times the usual generated cases, from seed ${seed}.`)
const env = { ...process.env, STEPGATE_KILLS: kills, STEPGATE_SEED: seed, STEPGATE_SCALE: String(scale) }
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...TESTS.map((name) => `test/${name}.test.ts`)]
process.exit(spawnSync(process.execPath, vitest, { env, stdio: 'inherit' }).status ?? 1)
