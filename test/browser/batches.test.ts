import { describe, expect, test } from 'vitest'
import { book, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('a batch', () => {
  const open = sharedBrowser()

  test('shows 200 items as a grid, each with its own terminal and verdict', async () => {
    const ask = sh('read -rp "for $NODE? " answer; echo "$NODE=$answer" >> log; test "$answer" = yes')
    const loop = tag('Each', { item: 'NODE', of: 'NODES', parallel: '3' }, step('ask', ask), step('after', sh('true')))
    const { box, notebook, page } = await open(book('', step('list', sh('seq -f n%g 200', 'capture=NODES')), loop))
    const choose = (name: string) => page.locator(`.sg-grid button[aria-label="${name}"]`).click()
    const answer = async (node: string, text: string) => {
      await choose(`${node}, step 2: Asking`)
      await notebook.terminalShows(`for ${node}?`)
      await page.locator('sg-output[data-live] .sg-terminal').click()
      await page.keyboard.type(`${text}\n`)
    }
    await notebook.start()
    await notebook.press('Run on')
    await answer('n2', 'no')
    await answer('n3', 'no')
    await answer('n1', 'yes')
    await notebook.until('Step 2 failed')
    expect(await page.locator('.sg-grid tbody tr').count()).toBe(200)
    expect(await page.locator('.sg-grid-counts').innerText()).toMatch(/2 failed/)
    await choose('n3, step 2: Failed')
    await notebook.step('ask').getByText('for n3? no').waitFor()
    await expectSound(notebook)
    await notebook.press('Run all 2 again')
    await answer('n3', 'yes')
    await answer('n2', 'yes')
    await notebook.until('Step 3 is next')
    expect(box.read('log')!.trim().split('\n').sort()).toEqual(['n1=yes', 'n2=no', 'n2=yes', 'n3=no', 'n3=yes'])
  })
})
