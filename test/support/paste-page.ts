// Drives copy and paste as a reader would: through the real clipboard, into a real shell, and back.
import type { Browser, BrowserContextOptions, Locator } from 'playwright-core'
import { openNotebook } from './page.ts'
import type { Shell } from './shell.ts'

export async function openPastePage(browser: Browser, address: string, options: BrowserContextOptions = {}) {
  const view = await openNotebook(browser, address, { permissions: ['clipboard-read', 'clipboard-write'], ...options })
  const { page } = view
  page.on('dialog', (dialog) => dialog.accept())
  const panel = page.locator('.sg-panel')

  /** Gives nothing where the page refuses to copy. */
  async function copy(within: Locator = panel, name = 'Copy') {
    await page.evaluate(() => navigator.clipboard.writeText(''))
    await within.getByRole('button', { name, exact: true }).click()
    const read = () => page.evaluate(() => navigator.clipboard.readText())
    await within.locator('.sg-copy [role=status]:not(:empty)').waitFor()
    let text = await read()
    while (!text && (await within.locator('.sg-copy .sg-field-problem').count()) === 0) text = await read()
    return text
  }

  /** Waits until the page has either moved on or said why not. */
  async function pasteBack(output: string, within = panel) {
    const alert = await within.locator('form > [role=alert]').elementHandle()
    const said = await alert!.textContent()
    await page.evaluate((text) => navigator.clipboard.writeText(text), output)
    await within.getByLabel('Paste the output here').press('ControlOrMeta+V')
    await page.waitForFunction(([old, text]) => !old!.isConnected || old!.textContent !== text, [alert, said] as const)
  }

  /** Waits until the panel has given way to another. */
  async function answer(act: () => Promise<unknown>) {
    const before = await panel.elementHandle()
    await act()
    await page.waitForFunction((old) => !old!.isConnected, before)
  }

  return Object.assign(view, {
    panel,
    copy,
    pasteBack,
    answer,
    /** Starts a run on a published page. */
    async begin(inputs?: Record<string, string>) {
      await view.press('Start copy and paste')
      if (inputs) await view.start(inputs)
      await view.button('Copy the first block').waitFor()
    },
    headline: async () => (await page.locator('.sg-bar-status strong').innerText()).replace(/ of \d+/, ''),
    setUp: async (shell: Shell) => shell.setUp(await copy(page.locator('sg-setup'), 'Copy the first block')),
    runCell: async (shell: Shell, within = panel) => pasteBack(await shell.run(await copy(within)), within),
  })
}
