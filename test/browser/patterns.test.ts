import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { type NotebookPage, openNotebook } from '../support/page.ts'
import { openPastePage } from '../support/paste-page.ts'
import { book, log, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { Site } from '../support/site.ts'

const BOOK = book("inputs:\n  NAME: { pattern: '([a-z]+-?)+' }", step('a', log('$NAME')))
const ENDLESS = `${'a'.repeat(46)}!`

let browser: Browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser?.close())

const problemOf = ({ page }: NotebookPage) =>
  expect.poll(() => page.locator('.sg-field > .sg-field-problem').innerText())

test('the notebook refuses a value that the pattern backtracks on, at its field', async () => {
  const box = sandbox()
  box.write('a.mdx', BOOK)
  const notebook = await openNotebook(browser, (await serve(box, 'a.mdx')).address)
  await notebook.until('Not started')
  for (const [value, problem] of [
    [ENDLESS, 'backtracks'],
    ['a!', 'must be text that matches'],
  ] as const) {
    await notebook.fill('NAME', value)
    await notebook.press('Start run')
    await problemOf(notebook).toContain(problem)
  }
  await notebook.start({ NAME: 'web-one' })
  expect(notebook.errors).toEqual([])
})

test('copy and paste refuses the value, and takes a sound one', async () => {
  const box = sandbox()
  box.write('books/a.mdx', BOOK)
  expect(await box.run(['build', 'books', '--out', 'site'])).toMatchObject({ exit: 0 })
  const site = await new Site(box.path('site')).listen()
  onTestFinished(() => void site.close())
  const reader = await openPastePage(browser, site.addressOf('a/'))
  await reader.press('Start copy and paste')
  await reader.fill('NAME', ENDLESS)
  await reader.press('Start run')
  await problemOf(reader).toContain('backtracks')

  await reader.start({ NAME: 'web-one' })
  await reader.page.reload()
  expect(await reader.copy()).toContain('web-one')
  expect(reader.errors).toEqual([])
})
