// Drives the notebook page as an operator would: by the words on it.
import fs from 'node:fs'
import type axe from 'axe-core'
import type { Browser, BrowserContextOptions, Page } from 'playwright-core'
import { onTestFinished } from 'vitest'

export const LAPTOP = { width: 1366, height: 820 }
export const PHONE = { width: 390, height: 800 }

const AXE = fs.readFileSync(new URL('../../node_modules/axe-core/axe.min.js', import.meta.url), 'utf8')
/** Describing each element that passes would cost more than checking it. */
const AXE_OPTIONS = { resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } }

export class NotebookPage {
  readonly page: Page
  /** Uncaught exceptions, and whatever the content policy refused. */
  readonly errors: string[] = []

  constructor(page: Page) {
    this.page = page
    page.on('pageerror', (error) => this.errors.push(error.message))
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && this.errors.push(message.text()))
  }

  button(name: string) {
    return this.page.getByRole('button', { name, exact: true })
  }

  press(name: string) {
    return this.button(name).click()
  }

  step(id: string) {
    return this.page.locator(`sg-step[data-step="${id}"]`)
  }

  /** Waits until the bar's headline is this, such as `Step 2 failed` for “Step 2 of 9 failed”, or `Run complete`. */
  async until(headline: string | RegExp, timeout?: number) {
    const source = typeof headline === 'string' ? `^${headline.replaceAll('?', '\\?')}$` : headline.source
    const hasText = new RegExp(source.replace(/Step (\d+|\\d\+?) (?!of)/g, 'Step $1 of \\d+ '))
    const found = this.page.locator('.sg-bar-status strong')
    await found.filter({ hasText }).waitFor({ timeout })
    return (await found.innerText()).replace(/ of \d+/, '')
  }

  /** Fills in the inputs and starts a run, which runs no step yet. */
  async start(inputs: Record<string, string> = {}) {
    await this.until('Not started')
    for (const [name, value] of Object.entries(inputs)) await this.fill(name, value)
    await this.press('Start run')
    await this.until(/^Step \d+ is next$/)
  }

  async fill(name: string, value: string) {
    const field = this.page.getByLabel(name, { exact: true })
    const fold = this.page.locator('.sg-defaults:not([open])').filter({ has: field })
    await field.waitFor({ state: 'attached' })
    if (await fold.count()) await fold.locator('summary').click()
    if (await field.evaluate(({ tagName }) => tagName === 'SELECT')) await field.selectOption(value)
    else await field.fill(value)
  }

  /** Answers a step's `confirm=`. */
  async typeToConfirm(text: string) {
    await this.page.getByLabel(/To go ahead, type/).fill(text)
    await this.press('Confirm and run')
  }

  /** Waits until the running cell's terminal shows this. */
  terminalShows(text: string | RegExp) {
    return this.page.locator('sg-output[data-live] .xterm-rows').filter({ hasText: text }).waitFor()
  }

  /** The rail: each step's key, such as `boot[n1]`, to the word for its state. */
  rail() {
    return this.page
      .locator('sg-rail [data-key]')
      .evaluateAll((rows) =>
        Object.fromEntries(rows.map((row) => [row.dataset.key, row.querySelector('small')!.textContent])),
      )
  }

  /** What axe finds wrong with the page as it stands. */
  async violations() {
    if (!(await this.page.evaluate(() => 'axe' in window))) await this.page.evaluate(AXE)
    const violations = (await this.page.evaluate(
      `axe.run(${JSON.stringify(AXE_OPTIONS)}).then((results) => results.violations)`,
    )) as axe.Result[]
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    )
  }
}

/** Opens an address in a window of its own, which is closed when the test ends. */
export async function openNotebook(browser: Browser, address: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: LAPTOP, ...options })
  onTestFinished(() => context.close())
  context.setDefaultTimeout(Number(process.env.STEPGATE_TEST_PATIENCE ?? 60) * 1000)
  const notebook = new NotebookPage(await context.newPage())
  await notebook.page.goto(address)
  return notebook
}
