import fs from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { connectAgent } from '../support/agent.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { fillQuota, INCIDENT_RUNBOOK, operatorEnv, QUOTA_BYTES } from './etcd/incident.ts'
import { Lab } from './etcd/lab.ts'
import { ROLL_LIMIT_MS } from './etcd/setting.ts'

vi.setConfig({ testTimeout: ROLL_LIMIT_MS })

describe.skipIf(!hasTool('chromium') || !hasTool('etcd-old') || !hasTool('etcd-new'))('with real etcd', () => {
  test('an agent diagnoses a full quota, and a person finishes its run in the page', async () => {
    const lab = new Lab()
    onTestFinished(() => lab.stop())
    const { cluster } = lab
    cluster.quotaBytes = QUOTA_BYTES
    await lab.start()
    await fillQuota(lab)
    const alarms = async () =>
      (await cluster.call(cluster.members[0], 'maintenance/alarm', { action: 'GET' })).alarms ?? []
    const [box, env, backups] = [sandbox(), operatorEnv(lab), `${lab.folder}/backups`]

    const { client, call } = await connectAgent(box, { args: [INCIDENT_RUNBOOK], env })
    const [{ file }] = (await call('list_runbooks', { words: 'quota' })).runbooks
    const ENDPOINTS = cluster.members.map(({ url }) => url).join()
    const inputs = { ENDPOINTS, BACKUP_DIR: backups, QUOTA_BYTES, STABLE_FOR: '1ms' }
    const { run, steps, outputs, next } = await call('start_run', { file, inputs })
    expect(steps.find(({ key }) => key === 'cause').case).toBe('quota')
    expect(outputs.find(({ step }) => step === 'classify').output).toContain('the only alarm is NOSPACE')
    expect(next).toMatchObject({ who: 'person', step: 'snapshot', text: expect.stringContaining('before an action') })
    await call('add_note', { run, text: 'History has filled the quota.' })
    await client.close()
    expect([fs.existsSync(backups), (await alarms()).length > 0]).toEqual([false, true])

    const browser = await launchChromium()
    onTestFinished(() => browser.close())
    const server = await serve(box, INCIDENT_RUNBOOK, env)
    const notebook = await openNotebook(browser, server.addressOf(`/?run=${run}`))
    await notebook.page.getByText(/the agent pager-bot: History has filled the quota/).waitFor()
    await notebook.press('Run on')
    await notebook.typeToConfirm('compact')
    await notebook.until(/is next$/)
    await notebook.press('Run on')
    const report = async () => JSON.parse((await box.run(['report', run, '--format', 'json'])).stdout)
    await expect.poll(async () => (await report()).outcome, { timeout: 60_000, interval: 500 }).toBe('space-freed')

    expect(await alarms()).toEqual([])
    expect(fs.readdirSync(backups)).toHaveLength(1)
    expect(await report()).toMatchObject({
      by: { via: 'agent', client: 'pager-bot' },
      decisions: [
        { kind: 'taken-from-agent', by: { via: 'page' } },
        { kind: 'typed', by: { via: 'page' } },
      ],
    })
    expect(notebook.errors).toEqual([])
  })
})
