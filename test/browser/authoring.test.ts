import { describe, expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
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

  test('a changed rollback of a step that has acted is named, and takes a reason', async () => {
    const text = (node: string) =>
      book(
        '',
        step('a', log('cordon n1'), tag('Rollback', {}, log(`uncordon ${node}`))),
        step('b', sh('false', 'verify')),
      )
    const { box, notebook, page } = await open(text('n1'))
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    box.write('book.mdx', text('n2'))
    await page.getByText('changes what undoes step "a"').waitFor()
    await page.getByLabel('Reason for the changed rollback').fill('It was renamed.')
    await Promise.all([page.waitForEvent('load'), notebook.press('Take the new text')])
    expect((await box.run(['report', 'last'])).stdout).toContain('It was renamed.')
  })

  test('a changed default is offered, and is taken only if it is ticked', async () => {
    const text = (node: string) =>
      book(`inputs:\n  NODE: { default: ${node} }`, step('a', log('$NODE')), step('b', sh('false', 'verify')))
    const { box, notebook, page } = await open(text('old'))
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    box.write('book.mdx', text('new'))
    await page.getByText('The default of NODE is now "new", but this run keeps "old".').waitFor()
    await expectSound(notebook)
    await page.getByLabel('Take the new value of NODE, and go back to “a”').check()
    await Promise.all([page.waitForEvent('load'), notebook.press('Take the new text')])
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    expect(box.read('log')).toBe('old\nnew\n')
  })
})
