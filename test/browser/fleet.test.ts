import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { FLEET } from '../support/fleet.ts'
import { PHONE } from '../support/page.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('a batch of 30 with a hang and two failures', () => {
  const open = sharedBrowser()

  test('gives each item its own failure and symptom, and rolls all back in one go', async () => {
    const { box, notebook, page } = await open(FLEET, { STEPGATE_HANG_SECONDS: '2' })
    const attention = (item: string) =>
      page.locator('.sg-attentions button').filter({ hasText: new RegExp(`${item}\\D`) })
    const ways = page.getByRole('group', { name: 'Ways on' })
    const linesOf = (word: string) =>
      box
        .read('log')!
        .split('\n')
        .filter((line) => line.startsWith(word))
    execFileSync('mkfifo', [box.path('stuck')])
    await notebook.start()
    await notebook.press('Run on')

    await notebook.until('Step 2 of 3 may be stuck')
    await page.locator('.sg-grid button[aria-label="n12, step 2: May be stuck"]').waitFor()
    await expectSound(notebook)
    fs.writeFileSync(box.path('stuck'), '\n')

    await notebook.until('Step 2 of 3 failed')
    expect(await page.locator('.sg-bar-status').innerText()).toContain('n7 (7 of 30): Upgrade the node')
    expect(await page.locator('.sg-clock').innerText()).toMatch(/Step \d+s\s+Run \d+s/)
    expect(await ways.innerText()).toMatch(/failed for n7[^]*which repeats the action “if \[/)
    const check = notebook.step('upgrade').locator('sg-cell').nth(1)
    await check.getByText('name: n7').first().waitFor()
    expect(await check.innerText()).toMatch(/version: 1\.9\.0[^]*name: n7/)

    const symptom = page.locator('sg-symptom')
    await symptom.getByRole('button', { name: /^Run/ }).click()
    await symptom.getByText('boot slot of n7: A').waitFor()
    await attention('n19').click()
    await ways.getByText('This step failed for n19').waitFor()
    await expect.poll(() => symptom.innerText()).not.toContain('boot slot of n7')
    await expectSound(notebook)

    await notebook.press('Run again')
    await ways.getByText('n19 will go on once you have dealt with n7.').waitFor()
    expect(linesOf('upgrade')).toHaveLength(30)

    await page.setViewportSize(PHONE)
    await notebook.press('Show step')
    const isClear = async () => {
      const [button, bar] = [
        await notebook.button('Recheck').boundingBox(),
        await page.locator('.sg-bar').boundingBox(),
      ]
      return button!.y > 0 && button!.y + button!.height <= bar!.y
    }
    await expect.poll(isClear).toBe(true)

    box.write('no-undo-n28', '')
    await notebook.press('Abort…')
    await expectSound(notebook)
    const order = await page.locator('[data-rollback]').evaluateAll((all) => all.map((each) => each.dataset.rollback!))
    const undone = order.map((key) => `undo ${key.slice('upgrade['.length, -1)}`)
    const passing = undone.indexOf('undo n28')
    await notebook.press('Roll back all 30, in this order')
    await page.locator('[data-rollback="upgrade[n28]"]').getByText('Rollback failed').waitFor()
    await notebook.until('Finish aborting')
    expect(linesOf('undo')).toEqual(undone.slice(0, passing))
    fs.rmSync(box.path('no-undo-n28'))
    await notebook.press(`Roll back all ${30 - passing}, in this order`)
    await expect.poll(() => linesOf('undo')).toEqual(undone)
    await notebook.press('Abort the run')
    await notebook.until('Run aborted')
    await expectSound(notebook)
  })
})
