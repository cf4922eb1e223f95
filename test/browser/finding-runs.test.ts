import fs from 'node:fs'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { HISTORY_PAGE } from '../../src/site/contract/routes.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { book, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound } from './setting.ts'

const GATED = book(
  'inputs:\n  SITE: {}',
  step('gate', sh('test -f "open-$SITE"', 'verify')),
  step('after', log('after')),
)

describe.skipIf(!hasTool('chromium'))('finding a run, and the place in it', () => {
  let browser: Browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser.close())

  test('the library leads to a failed run, even after its file has been renamed', async () => {
    const box = sandbox()
    const { id } = await box.runText(GATED, ['--input', 'SITE=east'])
    fs.renameSync(box.path('book.mdx'), box.path('renamed.mdx'))
    box.write('other.md', '# Other')
    const server = await serve(box)
    const notebook = await openNotebook(browser, server.addressOf('/'))
    const link = notebook.page.getByRole('link', { name: 'Open the run at “Step gate”' })
    await link.waitFor()
    await expectSound(notebook)
    await link.click()
    await notebook.until('Step 1 failed')
    await notebook.page.goto(`${server.origin}/book/?run=${id}`)
    await notebook.until('Step 1 failed')
    box.write('open-east', '')
    await notebook.press('Run again')
    await notebook.until('Step 2 is next')
  })

  test('the history shows inputs, and is filtered by word, status, value and date', async () => {
    const box = sandbox()
    box.write('open-west', '')
    const east = await box.runText(GATED, ['--input', 'SITE=east'])
    const west = await box.runText(GATED, ['--input', 'SITE=west'])
    const notebook = await openNotebook(browser, (await serve(box)).addressOf(HISTORY_PAGE))
    const { page } = notebook
    const listed = () => page.locator('.sg-history > li').evaluateAll((all) => all.map((each) => each.dataset.run))
    await page.locator(`[data-run="${east.id}"]`).getByText('east', { exact: true }).waitFor()
    await expectSound(notebook)
    for (const [field, text, runs] of [
      ['Search', 'EAST', [east.id]],
      ['Status', 'passed', [west.id]],
      ['Runbook', 'another', []],
      ['Value', 'SITE=west', [west.id]],
      ['Until', '2020-01-01', []],
    ] as const) {
      await notebook.fill(field, text)
      await expect.poll(listed).toEqual(runs)
      await notebook.fill(field, '')
      await expect.poll(listed).toHaveLength(2)
    }
  })

  test('the rail follows the current step down a long runbook', async () => {
    const box = sandbox()
    const steps = Array.from({ length: 40 }, (_, index) => step(`s${index}`, sh(`test ${index} != 38`, 'verify')))
    await box.runText(book('', ...steps))
    const notebook = await openNotebook(browser, (await serve(box, 'book.mdx')).address)
    await notebook.until('Step 39 of 40 failed')
    const row = notebook.page.locator('sg-rail [aria-current="step"]')
    const isInView = () => row.evaluate((element) => element.getBoundingClientRect().bottom < innerHeight)
    await expect.poll(isInView).toBe(true)
  })
})
