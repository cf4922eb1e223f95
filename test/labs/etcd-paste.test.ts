import path from 'node:path'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { openPastePage } from '../support/paste-page.ts'
import { Sandbox, sandbox } from '../support/sandbox.ts'
import { openShell } from '../support/shell.ts'
import { Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'
import { FAULTS } from './etcd/faults.ts'
import { type Lab, RUNBOOK } from './etcd/lab.ts'
import { CLEAN_ROLL, expectRollUnderWrites, ROLL_LIMIT_MS, startLab } from './etcd/setting.ts'

vi.setConfig({ testTimeout: ROLL_LIMIT_MS, hookTimeout: ROLL_LIMIT_MS })

describe.skipIf(!hasTool('chromium') || !hasTool('etcd-old') || !hasTool('etcd-new'))('by copy and paste alone', () => {
  let browser: Browser
  let site: Site
  let builder: Sandbox
  beforeAll(async () => {
    builder = new Sandbox()
    const built = await builder.run(['build', path.dirname(RUNBOOK), '--out', 'site', '--base', '/ops'])
    if (built.exit !== 0) throw new Error(built.stderr)
    site = await new Site(builder.path('site'), '/ops/').listen()
    browser = await launchChromium()
  })
  afterAll(async () => {
    await browser?.close()
    site?.close()
    builder?.dispose()
  })

  /** Goes on until a step fails or none is left. */
  async function follow(lab: Lab, beforeCell: (headline: string) => unknown = () => undefined) {
    const reader = await openPastePage(browser, site.addressOf(''))
    const shell = await openShell(sandbox(), { shell: 'bash', isBracketed: true }, lab.env)
    expect(await shell.ask('command -v stepgate || echo none')).toBe('none')
    const { BACKUP_DIR, ...inputs } = lab.inputs
    await reader.begin(inputs)
    await reader.setUp(shell)

    while (/(is next|needs you)$/.test(await reader.headline())) {
      const question = (await reader.page.locator('.sg-question label').allInnerTexts())[0] ?? ''
      const [, member] = /type (\S+)/.exec(question) ?? []
      if (question === 'BACKUP_DIR') {
        await reader.fill('BACKUP_DIR', BACKUP_DIR!)
        await reader.answer(() => reader.press('Continue'))
      } else if (member) {
        expect(lab.changes.join()).not.toContain(member)
        await reader.answer(() => reader.typeToConfirm(member))
      } else {
        await beforeCell(await reader.page.locator('.sg-bar-status').innerText())
        await reader.runCell(shell)
      }
    }
    expect(reader.errors).toEqual([])
    return reader
  }

  test('the published etcd runbook rolls a live cluster, and loses no acknowledged write', async () => {
    const lab = await startLab()
    await expectRollUnderWrites(lab, async () => {
      const reader = await follow(lab)
      expect(await reader.headline()).toBe('Run complete')
      expect(await reader.page.locator('.sg-bar-status').innerText()).not.toMatch(/attested|overridden/)
    })
    expect(lab.changes).toEqual(CLEAN_ROLL)
  })

  test('with a member down, paste-back refuses and the next step stays locked', async () => {
    const lab = await startLab()
    const reader = await follow(lab, (standing) => standing.includes('the baseline') && FAULTS['member-down'](lab))
    expect(await reader.step('baseline').getAttribute('data-status')).toBe('failed')
    expect(await reader.panel.innerText()).toContain('Expected exit code 0, but saw 1')
    expect(await reader.step('snapshot').getAttribute('data-status')).toBe('locked')
    expect(await reader.step('snapshot').getByRole('button').count()).toBe(0)
    expect(lab.changes).toEqual([])
  })
})
