import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { LAPTOP, type NotebookPage, openNotebook, PHONE } from '../support/page.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'

/** One browser for the tests of a `describe`, and a way to open a runbook's text in it. */
export function sharedBrowser() {
  let browser: Browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser.close())
  return async (text: string, env?: NodeJS.ProcessEnv, box = sandbox(), file = 'book.mdx') => {
    box.write(file, text)
    const server = await serve(box, file, env)
    const notebook = await openNotebook(browser, server.address)
    return { box, server, notebook, page: notebook.page }
  }
}

/** The page as it stands passes axe, has thrown nothing, fits a phone, and has no button that is too small for its words. */
export async function expectSound(notebook: NotebookPage) {
  const { page } = notebook
  expect(await notebook.violations()).toEqual([])
  const overflowing = (buttons: Element[]) =>
    buttons.flatMap((each) => (each.scrollWidth > each.clientWidth ? each.textContent : []))
  expect(await page.locator('.sg-button').evaluateAll(overflowing)).toEqual([])
  await page.setViewportSize(PHONE)
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width)
  await page.setViewportSize(LAPTOP)
  expect(notebook.errors).toEqual([])
}
