import { describe, expect, test } from 'vitest'
import { expectNoTrace } from '../secrets/traces.ts'
import { book, sh, step } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

const MAKE = 'echo "walnut-$((7700 + 41))-$RANDOM"'

describe.skipIf(!hasTool('chromium'))('held output', () => {
  const open = sharedBrowser()

  test('is revealed on one screen, for a cell or for the whole run, and is never recorded', async () => {
    const asks = sh(`API_TOKEN=$(${MAKE}); echo "it is $API_TOKEN"; read -rp "Sure? " answer`)
    const fails = sh(`(API_TOKEN=$(${MAKE}); echo "lost $API_TOKEN"); false`)
    const { box, notebook, page } = await open(book('', step('a', asks), step('b', fails)))
    await notebook.start()
    const other = await page.context().newPage()
    await other.goto(page.url())
    await notebook.press('Run on')
    await page.getByText('because it may set API_TOKEN. It asks: Sure?').waitFor()
    await expectSound(notebook)
    await notebook.press('Reveal on this screen')
    await notebook.terminalShows('it is walnut-7741')
    await other.getByText('held back').waitFor()
    expect(await other.locator('main').innerText()).not.toContain('nut-7741')
    await page.locator('sg-output[data-live] .sg-terminal').click()
    await page.keyboard.type('yes\n')

    await notebook.until('Step 2 failed')
    await page.getByText('because it sets API_TOKEN in a subshell').waitFor()
    await notebook.press('Reveal for the whole run')
    const first = await page.getByText('lost walnut-7741').innerText()
    await expectSound(notebook)
    await notebook.press('Run again')
    await page.locator('.sg-revealed').getByText('lost walnut-7741').filter({ hasNotText: first }).waitFor()
    expectNoTrace(box, await other.locator('main').innerText())
  })
})
