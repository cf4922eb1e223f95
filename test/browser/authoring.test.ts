import { describe, expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('writing a runbook in the page', () => {
  const open = sharedBrowser()

  test('its checks are tried, a block is proposed, and a typo is mended without starting over', async () => {
    const text = (command: string, first = 'echo "disk of $NODE is fine"') =>
      book(
        'inputs:\n  NODE: { default: db-1 }',
        step('look', sh(first, 'verify')),
        step('drain', log('drain')),
        step('fix', sh(`${command} fixed >> log`)),
      )
    const { box, notebook, page } = await open(text('ehco'))
    await notebook.press('Could I start now?')
    await page.locator('.sg-checked').getByText('Passed').waitFor()
    await expectSound(notebook)
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 3 failed')
    await notebook.step('look').getByRole('button', { name: 'Propose an expect block' }).click()
    expect(await page.locator('.sg-proposal pre').innerText()).toContain('disk of ${NODE} is fine')

    box.write('book.mdx', text('echo', 'true'))
    await notebook.button('Go back to “look”, and take the new text').waitFor()
    box.write('book.mdx', text('echo'))
    await notebook.button('Take the new text').waitFor()
    expect(await page.locator('.sg-changes [data-mark=added]').last().innerText()).toBe('+echo fixed >> log')
    await expectSound(notebook)
    await Promise.all([page.waitForEvent('load'), notebook.press('Take the new text')])
    await notebook.press('Run again')
    await notebook.until('Run complete, with edits')
    expect([box.read('log'), await notebook.step('fix').locator('pre').first().innerText()]).toEqual([
      'drain\nfixed\n',
      'echo fixed >> log',
    ])
  })
})
