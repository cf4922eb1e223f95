import fs from 'node:fs'
import type { Page } from 'playwright-core'
import { describe, expect, onTestFinished, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { openPastePage } from '../support/paste-page.ts'
import { book, log, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

const CACHE = book(
  `inputs:
  PORT: { type: number, default: 6379 }
  NAME: { default: cache, pattern: '[a-z]+' }
  KEY: { secret: true, optional: true }
  TICKET: { ask: later }
presets:
  staging: { PORT: 7000, NAME: stage }`,
  step('a', log('$PORT $NAME $KEY')),
  step('b', log('$TICKET')),
)
const FETCHING = CACHE.replace('presets:', `  ROLE: { from: 'echo "$PORT" | tee fetched' }\npresets:`)

const field = (page: Page, name: string) => page.getByLabel(name, { exact: true })
const marks = (page: Page) => page.locator('.sg-linked').allInnerTexts()
const shownValues = (page: Page) => page.locator('sg-setup .sg-values').innerText()

describe.skipIf(!hasTool('chromium'))('a link with values', () => {
  const open = sharedBrowser()

  test('fills in the served form, marks its values, and starts nothing', async () => {
    const { box, server, notebook, page } = await open(FETCHING)
    await notebook.fill('PORT', '1111')
    const base = page.url()
    await page.goto(`${base}?PORT=6380&NAME=<b>x&TICKET=T-1&KEY=hunter2hunter2&preset=staging&severity=page`)
    await notebook.until('Not started')
    expect(await field(page, 'PORT').inputValue()).toBe('6380')
    expect(await field(page, 'KEY').inputValue()).toBe('')
    expect(await marks(page)).toEqual([
      'From the link: staging',
      'From the link: 6380',
      'From the link: <b>x',
      'A link never gives a secret. It was not taken.',
      'From the link: T-1',
    ])
    await expectSound(notebook)
    await notebook.press('Start run')
    await page.getByText('NAME must be text that matches').waitFor()
    await notebook.fill('NAME', 'mine')
    await page.reload()
    await notebook.until('Not started')
    expect(await marks(page)).toContain('Changed here. The link gave: <b>x')
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('hunter2')
    expect(fs.existsSync(box.path('fetched'))).toBe(false)
    expect((await server.call('history', {})).runs).toEqual([])

    await notebook.start()
    expect(await shownValues(page)).toMatch(/6380\s+NAME\s+mine[^]*T-1/)
    expect(box.read('fetched')).toBe('6380\n')
    expect(page.url()).toMatch(/\?run=[\w-]+$/)
  })

  test('never seems to apply to an unfinished run', async () => {
    const { notebook, page } = await open(CACHE)
    await notebook.until('Not started')
    const base = page.url()
    await notebook.start()
    await page.goto(`${base}?PORT=6379`)
    await notebook.until('Step 1 is next')
    expect(await page.locator('.sg-notice').count()).toBe(0)

    await page.goto(`${base}?PORT=6380`)
    await page.waitForURL(/run=/)
    await page.reload()
    await page.getByText('The link differs in PORT').waitFor()
    await expectSound(notebook)
    await page.getByRole('link', { name: 'New run from the link' }).click()
    await notebook.start()
    expect(await shownValues(page)).toContain('6380')
  })

  test('waits for the token of a server that has started again, in this tab or another', async () => {
    const { box, server, notebook, page } = await open(CACHE)
    await notebook.until('Not started')
    const link = `${page.url()}?PORT=6380`
    let running = server
    for (const tab of [page, await page.context().newPage()]) {
      await page.goto('about:blank')
      running.child.kill()
      await running.done
      running = await serve(box, 'book.mdx', undefined, new URL(server.origin).port)
      await page.goto(link)
      await page.getByText('this link then opens, with its values').waitFor()
      await tab.goto(running.address, { waitUntil: 'commit' })
      await notebook.until('Not started')
      expect(await field(page, 'PORT').inputValue()).toBe('6380')
    }
  })

  test('fills in a published form, and leaves stored progress alone', { timeout: 180_000 }, async () => {
    const box = sandbox()
    box.write('books/cache.mdx', CACHE)
    box.write('books/later.mdx', book('inputs:\n  TICKET: { ask: later }', step('a', log('$TICKET'))))
    expect((await box.run(['build', 'books', '--out', 'site', '--base', '/ops'])).exit).toBe(0)
    const site = await new Site(box.path('site'), '/ops/').listen()
    onTestFinished(() => site.close())
    const reader = await openPastePage(await launchChromium(), site.addressOf('later/?utm_source=chat'))
    const { page } = reader
    await reader.button('Start copy and paste').waitFor()
    await page.goto(site.addressOf('later/?TICKET=T-1'))
    await reader.until('Not started')

    await page.goto(site.addressOf('cache/?PORT=6380&name=other&KEY=hunter2hunter2'))
    await page.getByText('Not taken: KEY. A link never gives a secret.').waitFor()
    expect(await field(page, 'NAME').inputValue()).toBe('')
    expect(await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes('-run')))).toEqual([])
    await expectSound(reader)
    await reader.start({ NAME: 'other' })
    expect(await shownValues(page)).toContain('6380')

    await page.goto(site.addressOf('cache/?PORT=6381'))
    await page.getByText('The link differs in PORT').waitFor()
    expect(await shownValues(page)).toContain('6380')
    await reader.press('New run from the link')
    await reader.start()
    expect(await shownValues(page)).toContain('6381')
  })
})
