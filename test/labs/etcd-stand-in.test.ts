import { execFile } from 'node:child_process'
import path from 'node:path'
import { expect, test } from 'vitest'
import { hasTool, toolPath } from '../support/tools.ts'
import { FAULTS } from './etcd/faults.ts'
import { RUNBOOK } from './etcd/lab.ts'
import { startLab } from './etcd/setting.ts'

const STAND_IN = path.join(path.dirname(RUNBOOK), 'rehearsal/etcdctl.sh')
const COMMANDS = ['member list', 'endpoint status', 'endpoint health']

/** The exit code, the columns, and the rows with their words and none of their figures or names. */
function outlineOf(command: string[], env: NodeJS.ProcessEnv) {
  const options = { env: { PATH: process.env.PATH, ...env } }
  return new Promise((resolve) =>
    execFile(command[0]!, [...command.slice(1), '--write-out', 'table'], options, (error, stdout) => {
      const [header, ...rows] = stdout.split('\n').filter((line) => line.startsWith('|'))
      const words = rows.map((row) => row.match(/\w*started|true|false|NOSPACE|deadline exceeded/g)?.join())
      resolve({ exit: error?.code ?? 0, columns: header.split(/ *\| */), rows: words.sort() })
    }),
  )
}

test.skipIf(!hasTool('etcd-old') || !hasTool('etcd-new'))(
  'the rehearsal’s etcdctl has the exit codes, columns and rows of the real one, in health and in trouble',
  async () => {
    const lab = await startLab()
    const { cluster } = lab
    const [, second, third] = cluster.members
    const etcdctl = path.join(path.dirname(toolPath('etcd-old')), 'etcdctl')
    const realEnv = {
      ETCDCTL_ENDPOINTS: cluster.members.map(({ url }) => url).join(),
      ...{ ETCDCTL_CACERT: cluster.certificate, ETCDCTL_CERT: cluster.certificate, ETCDCTL_KEY: cluster.key },
    }
    const pretendEnv = {
      ETCDCTL_ENDPOINTS: cluster.members.map(({ name }) => `https://${name}.invalid:2379`).join(),
      REHEARSAL_STATE: path.join(lab.folder, 'pretend'),
    }
    const expectAlike = (fault: string) =>
      Promise.all(
        COMMANDS.map(async (command) => {
          const real = await outlineOf([etcdctl, ...command.split(' ')], realEnv)
          const pretend = await outlineOf(['bash', STAND_IN, ...command.split(' ')], {
            ...pretendEnv,
            REHEARSAL_FAULT: fault,
          })
          expect(real, `${fault}: ${command}`).toEqual(pretend)
        }),
      )

    await expectAlike('')
    const { member } = await FAULTS['unstarted-learner'](lab)
    await expectAlike('learner-never-started')
    await cluster.call(second, 'cluster/member/remove', { ID: member.ID })
    const alarm = await FAULTS.nospace(lab)
    await expectAlike('database-full')
    await cluster.call(second, 'maintenance/alarm', { ...alarm, action: 'DEACTIVATE' })
    await third.stop('SIGKILL')
    await expectAlike('member-down')
  },
)
