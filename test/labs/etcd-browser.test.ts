import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { RUNBOOK } from './etcd/lab.ts'
import { CLEAN_ROLL, expectRollUnderWrites, ROLL_LIMIT_MS, startLab } from './etcd/setting.ts'

vi.setConfig({ testTimeout: ROLL_LIMIT_MS })

describe.skipIf(!hasTool('chromium') || !hasTool('etcd-old') || !hasTool('etcd-new'))('in Chromium', () => {
  let browser: Browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser?.close())

  test('the etcd runbook rolls a live cluster, the leader last, and loses no acknowledged write', async () => {
    const lab = await startLab()
    const server = await serve(sandbox(), RUNBOOK, lab.env)
    const notebook = await openNotebook(browser, server.address)
    const { BACKUP_DIR, ...inputs } = lab.inputs

    await expectRollUnderWrites(lab, async () => {
      await notebook.start(inputs)
      await notebook.press('Run on')
      await notebook.until(/needs you$/)
      await notebook.fill('BACKUP_DIR', BACKUP_DIR)
      await notebook.press('Continue')
      await notebook.press('Run on')
      for (const member of ['node001', 'node003', 'node002']) {
        await expect.poll(() => notebook.rail()).toMatchObject({ [`copy[${member}]`]: 'Passed' })
        await notebook.until(/needs you$/)
        expect(lab.changes.join()).not.toContain(member)
        await notebook.typeToConfirm(member)
        await notebook.until(/is next$/)
        await notebook.press('Run on')
      }
      await notebook.until('Run complete')
    })
    expect(lab.changes).toEqual(CLEAN_ROLL)
    expect(notebook.errors).toEqual([])
  })

  test('lab:etcd serves a run that needs no input, and Ctrl-C leaves nothing behind', async () => {
    const box = sandbox()
    const args = [path.join(PROJECT, 'scripts/lab-etcd.ts'), '--no-open', '--fault', 'nospace']
    const child = spawn(process.execPath, args, { env: { ...box.env, TMPDIR: box.work } })
    const exit = once(child, 'exit')
    onTestFinished(async () => void (child.kill('SIGINT') && (await exit)))
    let printed = ''
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text))
    await expect.poll(() => printed).toMatch(/#token=\S+\n/)

    const notebook = await openNotebook(browser, /\S+#token=\S+/.exec(printed)![0])
    await notebook.press('Run on')
    await notebook.until(/failed$/)
    expect(await notebook.step('baseline').innerText()).toContain('NOSPACE')
    expect(processesNaming(box.work).length).toBeGreaterThanOrEqual(3)

    child.kill('SIGINT')
    expect(await exit).toEqual([0, null])
    expect(fs.globSync('stepgate-etcd-*', { cwd: box.work })).toEqual([])
    await expect.poll(() => processesNaming(box.work)).toEqual([])
  })
})

/** Members name the lab's folder in their arguments; the server, runner and cells in their environment. */
function processesNaming(folder: string) {
  return fs.globSync('/proc/[0-9]*').filter((entry) => {
    try {
      return ['cmdline', 'environ'].some((file) => fs.readFileSync(`${entry}/${file}`, 'utf8').includes(folder))
    } catch {
      return false
    }
  })
}
