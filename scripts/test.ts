// `npm test [-- VITEST ARGUMENTS]` and `npm run test:long`: gets the tools, runs the tests, and ends with one plain line of counts.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseCLI } from 'vitest/node'
import { ROOT } from '../bin/launcher/setup.js'
import { getTools } from './tools/install.ts'
import { howToGet } from './tools/locate.ts'
import { TOOL_NAMES } from './tools/table.ts'

/** `npm run test:long` runs these, and `npm test` the rest. Either runs any file that it is given. */
const LONG = [
  // These run the shipped library, whole.
  'test/labs/',
  'test/runbooks/',
  'test/paste/shipped.test.ts',
  'test/rehearsal/shipped.test.ts',
  'test/site/own-site.test.ts',
  // These start real processes for hundreds of cases.
  'test/conformance/',
  'test/targets/in-doubt.test.ts',
  'test/cells/plain-bash.test.ts',
  'test/recovery/kills.test.ts',
  'test/team/kills.test.ts',
  'test/secrets/quoting.test.ts',
  'test/targets/generated.test.ts',
  // These need a real sshd, or new namespaces for each case.
  'test/remote/',
  'test/secrets/typed-ahead.test.ts',
  'test/rehearsal/confinement.test.ts',
  // These keep a core busy until a limit on bad input is reached.
  'test/cli/patterns.test.ts',
  'test/runbook/nesting.test.ts',
]
const SLOWEST_SHOWN = 5

interface Report {
  testResults: {
    name: string
    status: string
    startTime: number
    endTime: number
    assertionResults: { status: string }[]
  }[]
}

function filesFor(isLong: boolean, args: string[]): string[] {
  if (parseCLI(['vitest', 'run', ...args], { allowUnknownOptions: true }).filter.length) return []
  return isLong ? LONG : LONG.map((name) => `--exclude=${name.replace(/\/$/, '/**')}`)
}

function slowest({ testResults }: Report): string {
  return testResults
    .map(({ name, startTime, endTime }) => ({ name: path.relative(ROOT, name), ms: endTime - startTime }))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, SLOWEST_SHOWN)
    .map(({ name, ms }) => `${(ms / 1000).toFixed(0).padStart(5)} s  ${name}`)
    .join('\n')
}

function count({ testResults }: Report): { passed: number; failed: number; skipped: number } {
  const statuses = testResults.flatMap((file) => {
    const own = file.assertionResults.map((test) => test.status)
    // A file that cannot be loaded, or whose hook throws, has failed with no failed test.
    return file.status === 'failed' && !own.includes('failed') ? [...own, 'failed'] : own
  })
  const passed = statuses.filter((status) => status === 'passed').length
  const failed = statuses.filter((status) => status === 'failed').length
  return { passed, failed, skipped: statuses.length - passed - failed }
}

async function vitest(args: string[]): Promise<boolean> {
  const child = spawn(process.execPath, [path.join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...args], {
    cwd: ROOT,
    stdio: 'inherit',
    env: {
      ...process.env,
      PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
      ASTRO_TELEMETRY_DISABLED: '1',
      STEPGATE_COMPILED: ROOT,
    },
  })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal))
  const [code] = await once(child, 'exit')
  return code === 0
}

const missing = getTools(TOOL_NAMES)
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-test-'))
const reportFile = path.join(folder, 'report.json')
const isLong = process.argv[2] === '--long'
const args = process.argv.slice(isLong ? 3 : 2)
const shown = args.some((arg) => arg.startsWith('--reporter')) ? [] : ['--reporter=default']
const reporters = [...shown, '--reporter=json', `--outputFile.json=${reportFile}`]
const succeeded = await vitest([...filesFor(isLong, args), ...reporters, ...args])
const report: Report = fs.existsSync(reportFile) ? JSON.parse(fs.readFileSync(reportFile, 'utf8')) : { testResults: [] }
fs.rmSync(folder, { recursive: true })

const { passed, failed, skipped } = count(report)
const ok = succeeded && !(missing.length && process.env.CI === 'true')
if (report.testResults.length > SLOWEST_SHOWN) console.log(`The slowest files:\n${slowest(report)}\n`)
for (const name of missing) console.log(`NOT TESTED: whatever needs ${name}. To get it: ${howToGet(name)}`)
// An error outside any test must not read as "0 failed".
console.log(`${passed} passed, ${ok ? failed : Math.max(failed, 1)} failed, ${skipped} skipped`)
process.exitCode = ok ? 0 : 1
