// `npm run lab:etcd [-- --fault NAME] [--no-open]`: serves the etcd runbook against a real cluster on loopback.
import { Command, Option } from 'commander'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { ROOT } from '../bin/launcher/setup.js'
import { liveOwner } from '../server/store/owner.ts'
import { storedRunIds } from '../server/store/runs.ts'
import { FAULTS, type Fault } from '../test/labs/etcd/faults.ts'
import { Lab, RUNBOOK } from '../test/labs/etcd/lab.ts'
import { startWriter } from '../test/labs/etcd/writer.ts'
import { getTools } from './tools/install.ts'

const STEPGATE = path.join(ROOT, 'bin/stepgate.js')
/** The lab's members come back at once, so nobody need sit through a real cluster's waits. */
const SHORT_WAITS = { STABLE_FOR: '3s', RETURN_WITHIN: '30s' }
/** Longer than the grace that a runner gives its cell. */
const RUNNER_EXIT_MS = 15_000

/** With no terminal and no `--yes`, `run` records the inputs and waits, so the page opens on a run that is ready. */
async function createRun(lab: Lab, fault?: Fault): Promise<void> {
  const situation = fault === 'removal-does-nothing' ? 'install-aborted' : 'live-cluster'
  const inputs = {
    ...lab.inputs,
    ...SHORT_WAITS,
    SITUATION: situation,
    FAILED_CLUSTER: 'half-made',
    EARLIER_PACKAGE: lab.oldPackage,
  }
  const file = path.join(lab.folder, 'inputs.json')
  fs.writeFileSync(file, JSON.stringify(inputs))
  const child = spawn(process.execPath, [STEPGATE, 'run', RUNBOOK, '--inputs', file, '--json'], {
    cwd: lab.folder,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const [summary, errors] = await Promise.all([text(child.stdout), text(child.stderr)])
  if (!summary) throw new Error(`The run could not be created:\n${errors}`)
  console.error('\nThe page opens on a run with these inputs. A new run needs the same:')
  for (const [name, value] of Object.entries(inputs)) console.error(`  ${name}=${value}`)
}

/** Runners outlive `serve` on purpose, but not the cluster that they work on. */
async function stopRunners(): Promise<void> {
  for (const id of storedRunIds()) {
    const pid = liveOwner(id)?.pid
    if (pid === undefined || !Number.isInteger(pid) || pid <= 1) continue
    process.kill(pid, 'SIGTERM')
    for (const end = Date.now() + RUNNER_EXIT_MS; liveOwner(id) && Date.now() < end;) await sleep(50)
  }
}

/** Serves until a signal comes or the server ends. Returns whether all went well. */
async function serve(lab: Lab, open: boolean, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return true
  const args = [STEPGATE, 'serve', RUNBOOK, '--port', '0', ...(open ? [] : ['--no-open'])]
  const server = spawn(process.execPath, args, { cwd: lab.folder, stdio: 'inherit' })
  signal.addEventListener('abort', () => server.kill())
  const [code] = await once(server, 'exit')
  return code === 0 || signal.aborted
}

/** Returns whether every acknowledged write was found. */
async function reportWrites(writer: ReturnType<typeof startWriter>): Promise<boolean> {
  try {
    const lost = await writer.lost()
    console.error(`\n${writer.acknowledged.length} writes acknowledged, ${lost.length} lost. ${lost.join(', ')}`)
    return !lost.length
  } catch (error) {
    console.error(`\nThe writes could not be checked on every member: ${(error as Error).message}`)
    return false
  }
}

const { fault, open, unstable } = new Command('npm run lab:etcd --')
  .addOption(new Option('--fault <name>', 'break the lab, to see a gate stop the run').choices(Object.keys(FAULTS)))
  .option('--unstable', "upgrade to the real newer etcd of Debian's unstable suite, while it has one")
  .option('--no-open', 'do not open a browser')
  .parse()
  .opts<{ fault?: Fault; open: boolean; unstable?: boolean }>()
const newer = unstable ? 'etcd-unstable' : 'etcd-new'
if (getTools(['etcd-old', newer]).length) process.exit(2)

const ending = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => ending.abort())
const lab = new Lab()
// Set before anything can fail, so that cleaning up never looks at the user's own runs.
process.env.STEPGATE_HOME = path.join(lab.folder, 'state')
try {
  await lab.start(newer)
  Object.assign(process.env, lab.env)
  console.error(`etcd ${lab.oldVersion} runs at ${lab.cluster.members.map(({ url }) => url).join(', ')}`)
  console.error(`The package holds ${lab.newVersion}. Ctrl-C stops the lab and deletes ${lab.folder}`)
  if (fault) await FAULTS[fault](lab)
  await createRun(lab, fault)
  const writer = startWriter(lab.cluster)
  const served = await serve(lab, open, ending.signal)
  process.exitCode = (await reportWrites(writer)) && served ? 0 : 1
} catch (error) {
  if (!ending.signal.aborted) throw error
} finally {
  await stopRunners().finally(() => lab.stop())
}
