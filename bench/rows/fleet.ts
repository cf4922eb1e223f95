import fs from 'node:fs'
import path from 'node:path'
import { getTools } from '../../scripts/tools/install.ts'
import { locate } from '../../scripts/tools/locate.ts'
import { type Sshd, startSshd } from '../../test/remote/sshd.ts'
import { startDelay } from '../delay.ts'
import { atMost, medians, type Result, timed } from '../measure.ts'
import { fence, step, times } from '../texts.ts'
import type { Workplace } from '../workplace.ts'

export async function* fleet(place: Workplace): AsyncGenerator<Result> {
  getTools(['ansible', 'openssh', 'nss-wrapper'])
  // One sshd stands for all the hosts, and its limit on logins would fail some of Ansible's.
  const sshd = await startSshd('MaxStartups 100')
  try {
    yield await manyCells(place, sshd)
    yield await manyHosts(place, sshd)
  } finally {
    await sshd.stop()
  }
}

async function manyCells(place: Workplace, sshd: Sshd): Promise<Result> {
  const delays = await Promise.all(times(10, () => startDelay(sshd.port, 50)))
  const ports = delays.map(({ port }) => port)
  const ours = runbookFor(
    place,
    ports.map((port) => `ssh://node:${port}`),
    10,
    20,
  )
  const inventory = place.write('inventory', ports.map((port) => `node-${port} ansible_port=${port}\n`).join(''))
  const tasks = times(20, () => ({ raw: 'echo here' }))
  const playbook = place.write('playbook.json', JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]))
  const sockets = place.path('sockets')
  const env = {
    ...environment(place, sshd),
    ANSIBLE_SSH_ARGS: '-o ControlMaster=auto -o ControlPersist=60s',
    ANSIBLE_SSH_CONTROL_PATH_DIR: sockets,
  }
  const sides = await medians(
    3,
    () => timed(() => place.run(process.execPath, ours, '.', env)),
    async () => {
      const ms = await timed(() =>
        place.run(`${ansible()}-playbook`, ['-i', inventory, '-f', '10', playbook], '.', env),
      )
      // Connections that stayed open would spare Ansible its logins in the next round.
      for (const socket of fs.readdirSync(sockets))
        await place.run('ssh', ['-S', path.join(sockets, socket), '-O', 'exit', 'node'], '.', env)
      return ms
    },
  )
  for (const delay of delays) delay.close()
  const work = '10 hosts at once, 20 `host=` cells each, over a 50 ms round trip'
  return atMost(work, 'Ansible’s `raw`, with ControlPersist', 0.5, sides)
}

async function manyHosts(place: Workplace, sshd: Sshd): Promise<Result> {
  const hosts = times(200, (n) => `node-${n}`)
  const ours = runbookFor(place, hosts, 20, 1)
  // For one command a host, a shared connection would only cost Ansible another process.
  const env = { ...environment(place, sshd), ANSIBLE_SSH_ARGS: '-o ControlMaster=no' }
  const raw = ['all', '-i', hosts.join(), '-f', '20', '-m', 'raw', '-a', 'echo here']
  const sides = await medians(
    3,
    () => timed(() => place.run(process.execPath, ours, '.', env)),
    () => timed(() => place.run(ansible(), raw, '.', env)),
  )
  return atMost('A loop of 200 `host=` cells, 20 at a time', '`ansible -m raw`', 1, sides)
}

/** Writes a loop over the hosts, and gives Node's arguments for running it. */
function runbookFor(place: Workplace, hosts: string[], parallel: number, cells: number): string[] {
  const steps = times(cells, (n) => step(`s${n}`, fence('sh host=${NODE}', 'echo here')))
  const loop = `<Each item="NODE" of="NODES" parallel="${parallel}">\n\n${steps.join('\n')}\n</Each>`
  const text = `---\ninputs:\n  NODES: { type: list, default: ${JSON.stringify(hosts)} }\n---\n\n${loop}\n`
  return [place.command, 'run', place.write('fleet.mdx', text), '--yes']
}

function environment(place: Workplace, sshd: Sshd): NodeJS.ProcessEnv {
  return { PATH: sshd.PATH, ANSIBLE_HOME: place.path('ansible'), LC_ALL: 'C.UTF-8' }
}

const ansible = (): string => locate('ansible') ?? 'ansible'
