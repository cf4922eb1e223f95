import { getTools } from '../../scripts/tools/install.ts'
import { locate } from '../../scripts/tools/locate.ts'
import { startSshd } from '../../test/remote/sshd.ts'
import { atMost, medians, type Result, timed } from '../measure.ts'
import { fence, step, times } from '../texts.ts'
import type { Workplace } from '../workplace.ts'

export async function* fleet(place: Workplace): AsyncGenerator<Result> {
  getTools(['ansible', 'openssh', 'nss-wrapper'])
  const sshd = await startSshd()
  const hosts = times(200, (n) => `node-${n}`)
  const loop = `<Each item="NODE" of="NODES" parallel="20">\n\n${step('a', fence('sh host=${NODE}', 'echo here'))}\n</Each>`
  const file = place.write(
    'fleet.mdx',
    `---\ninputs:\n  NODES: { type: list, default: [${hosts.join()}] }\n---\n\n${loop}\n`,
  )
  // Connections that Ansible kept open would spare it the handshakes in later rounds.
  const env = {
    PATH: sshd.PATH,
    ANSIBLE_HOME: place.path('ansible'),
    ANSIBLE_SSH_ARGS: '-o ControlMaster=no',
    LC_ALL: 'C.UTF-8',
  }
  const raw = ['all', '-i', hosts.join(), '-f', '20', '-m', 'raw', '-a', 'echo here']
  const sides = await medians(
    3,
    () => timed(() => place.run(process.execPath, [place.command, 'run', file, '--yes'], '.', env)),
    () => timed(() => place.run(locate('ansible') ?? 'ansible', raw, '.', env)),
  )
  await sshd.stop()
  yield atMost('A loop of 200 `host=` cells, 20 at a time', '`ansible -m raw`', 1, sides)
}
