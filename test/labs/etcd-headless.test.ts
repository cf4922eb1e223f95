import fs from 'node:fs'
import path from 'node:path'
import { slug } from 'github-slugger'
import { describe, expect, test, vi } from 'vitest'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal } from '../support/terminal.ts'
import { hasTool, toolPath } from '../support/tools.ts'
import { FAULTS } from './etcd/faults.ts'
import { RUNBOOK, type Lab } from './etcd/lab.ts'
import { ETCD_IN_ROOT } from './etcd/member.ts'
import { CLEAN_ROLL, expectRollUnderWrites, ROLL_LIMIT_MS, startLab } from './etcd/setting.ts'

vi.setConfig({ testTimeout: ROLL_LIMIT_MS })

const FIRST_MEMBER_ONLY = ['--confirm', 'install[node001]=node001']

function run(lab: Lab, answers = ['--confirm-all'], box = sandbox()) {
  box.write('inputs.json', JSON.stringify(lab.inputs))
  return box.json(['run', RUNBOOK, '--yes', '--inputs', 'inputs.json', ...answers], lab.env)
}

function failedSteps({ steps }: { steps: Record<string, string> }) {
  return Object.keys(steps).filter((key) => steps[key] === 'failed')
}

describe.skipIf(!hasTool('etcd-old') || !hasTool('etcd-new'))('the etcd runbook, headless', () => {
  // Reaching the second member takes some twenty cells, so each of these two tests makes the most of one lab.
  test('survives being killed between two members and in the middle of one, and loses no acknowledged write', async () => {
    const lab = await startLab()
    lab.restartOnInstall = ['node003']
    const box = sandbox()
    Object.assign(box.env, lab.env)
    box.write('inputs.json', JSON.stringify(lab.inputs))
    const journal = () =>
      fs
        .globSync(`${box.home}/runs/*/journal*`)
        .map((file) => fs.readFileSync(file, 'utf8'))
        .join()

    await expectRollUnderWrites(lab, async () => {
      const terminal = inTerminal(box, ['run', RUNBOOK, '--yes', '--inputs', 'inputs.json', ...FIRST_MEMBER_ONLY])
      await expect.poll(journal, { timeout: ROLL_LIMIT_MS, interval: 250 }).toContain('"kind":"type","text":"node003"')
      expect(box.processes().length).toBeGreaterThanOrEqual(2)
      box.powerCut()
      await terminal.exit
      const [{ run: id }] = (await box.json(['runs'])).summary
      const resume = (...way: string[]) => box.json(['resume', id, '--yes', '--confirm-all', ...way])

      // Meanwhile the member that is next becomes the leader.
      await lab.cluster.makeLeader(lab.cluster.members[2])
      lab.onChange = (change) => change === 'restart node002' && box.powerCut()
      expect(await resume()).toMatchObject({ exit: 'SIGKILL' })
      expect(await resume()).toMatchObject({ exit: 1, steps: { 'restart[node002]': 'unknown', compare: 'locked' } })
      expect(await resume('--recheck')).toMatchObject({
        exit: 0,
        steps: { 'restart[node002]': 'overridden', compare: 'passed' },
      })
    })
    // Nothing twice, nothing to a leader, and no restart of the member that its package had restarted.
    expect(lab.changes).toEqual(CLEAN_ROLL.filter((change) => change !== 'restart node003'))
    const snapshots = fs.globSync(`${lab.inputs.BACKUP_DIR}/*`)
    expect(snapshots.map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o600])
  })

  test('each fault stops a roll and shows its symptom, and an abort rolls back a member that is down', async () => {
    const lab = await startLab()
    const { cluster } = lab
    const [first, second] = cluster.members
    const box = sandbox()
    const { id, ...paused } = await run(lab, FIRST_MEMBER_ONLY, box)
    expect(paused).toMatchObject({ exit: 3, steps: { 'install[node003]': 'waiting' } })

    async function expectStop(way: string[], message: string, symptom: string, shown: string) {
      const result = await box.json(['resume', id, '--yes', '--confirm-all', ...way], lab.env)
      expect(result).toMatchObject({ exit: 1, messages: expect.stringContaining(message) })
      expect(failedSteps(result)).toEqual(['install[node003]'])
      expect(result.summary.steps.flatMap(({ symptoms = [] }) => symptoms)).toEqual([symptom])
      const looked = await box.run(['resume', id, '--trouble', slug(symptom)], lab.env)
      expect(looked).toMatchObject({ exit: 0, stdout: expect.stringContaining(shown) })
    }
    const { member: learner } = await FAULTS['unstarted-learner'](lab)
    await expectStop([], 'unstarted', 'A learner, or a member that never started', ', unstarted,')
    await cluster.call(second, 'cluster/member/remove', { ID: learner.ID })
    const alarm = await FAULTS.nospace(lab)
    await expectStop(['--rerun'], 'exit code 0', 'The database is full', 'alarm:NOSPACE')
    await cluster.call(second, 'maintenance/alarm', { ...alarm, action: 'DEACTIVATE' })
    await FAULTS['member-down'](lab)
    await expectStop(['--rerun'], 'exit code 0', 'A member does not answer', `The log of ${first.host}`)
    const before = ['install k8s-image', 'install node001', 'restart node001']
    expect(lab.changes).toEqual(before)

    const abort = (file: string) =>
      box.run(['abort', id, '--rollback', '--yes', '--input', `EARLIER_PACKAGE=${file}`], lab.env)
    const wrong = await abort(lab.oldPackage.replace(lab.oldVersion + '.deb', lab.newVersion + '.deb'))
    expect(wrong).toMatchObject({ exit: 1, stdout: expect.stringContaining('Not true: The package is an earlier') })
    expect(lab.changes).toEqual(before)
    expect(await abort(lab.oldPackage)).toMatchObject({ exit: 0 })
    expect(lab.changes).toEqual([...before, 'install node001', 'restart node001', 'install k8s-image'])
    expect(await cluster.versions()).toEqual(Array(3).fill(lab.oldVersion))
    expect(fs.readlinkSync(path.join(lab.image, ETCD_IN_ROOT))).toBe(toolPath('etcd-old'))
  })

  test('a wrong checksum stops the run before anything is installed', async () => {
    const lab = await startLab()
    FAULTS['wrong-checksum'](lab)
    const result = await run(lab)
    expect(result).toMatchObject({ exit: 1, messages: expect.stringContaining(lab.inputs.PACKAGE_CHECKSUM) })
    expect(failedSteps(result)).toEqual(['package'])
    expect(lab.changes).toEqual([])
  })

  test('a package installed while the old version still runs stops the run at that member', async () => {
    const lab = await startLab()
    FAULTS['old-version-still-runs'](lab)
    lab.inputs.RETURN_WITHIN = '8s'
    const result = await run(lab)
    expect(result).toMatchObject({
      exit: 1,
      messages: expect.stringContaining('Not true: The member runs the new version'),
    })
    expect(failedSteps(result)).toEqual(['restart[node001]'])
    expect(lab.changes).toEqual(['install k8s-image', 'install node001', 'restart node001'])
  })

  describe('after a failed install', () => {
    async function failedInstall(inputs: Record<string, string>) {
      const lab = await startLab()
      delete lab.inputs.BACKUP_DIR
      Object.assign(lab.inputs, inputs)
      return lab
    }
    const clusters = (lab: Lab) => fs.readdirSync(path.join(lab.folder, 'kubernetes'))
    const imageEtcd = (lab: Lab) => fs.readlinkSync(path.join(lab.image, ETCD_IN_ROOT))

    test('removes the aborted cluster and patches the image, touching no member', async () => {
      const lab = await failedInstall({ SITUATION: 'install-aborted', FAILED_CLUSTER: 'half-made' })
      expect(await run(lab)).toMatchObject({ exit: 0, steps: { baseline: 'skipped', 'set-up-again': 'attested' } })
      expect(clusters(lab)).toEqual(['default'])
      expect(imageEtcd(lab)).toBe(toolPath('etcd-new'))
      expect(lab.changes).toEqual(['install k8s-image'])
    })

    test('only patches the image after an undo, here from an rpm', async () => {
      const lab = await failedInstall({ SITUATION: 'install-undone' })
      lab.inputs.PACKAGE_URL = lab.inputs.PACKAGE_URL.replace(/deb$/, 'rpm')
      expect(await run(lab)).toMatchObject({ exit: 0, steps: { remove: 'skipped' } })
      expect(clusters(lab)).toEqual(['default', 'half-made'])
      expect(imageEtcd(lab)).toBe(toolPath('etcd-new'))
    })

    test('stops when the removal exits 0 and removes nothing', async () => {
      const lab = await failedInstall({ SITUATION: 'install-aborted', FAILED_CLUSTER: 'half-made' })
      FAULTS['removal-does-nothing'](lab)
      expect(await run(lab)).toMatchObject({
        exit: 1,
        messages: expect.stringContaining('Not true: The cluster is gone'),
      })
      expect(lab.changes).toEqual([])
    })
  })
})
