// A CEL block's sentences get their ticks and crosses in the notebook, and the start form folds its defaults.
import type { Page } from 'playwright-core'
import { describe, expect, test } from 'vitest'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

const CHECKS = fence('expect cel', '// It is up.\n"up" in lines\n// It is in sync.\n"synced" in lines')

function marksOn(page: Page) {
  const read = (marks: Element[]) => marks.map((mark) => mark.querySelector('[role=img]')?.ariaLabel ?? '')
  return expect.poll(() => page.locator('.sg-mark').evaluateAll(read))
}

describe.skipIf(!hasTool('chromium'))('a checklist in the notebook', () => {
  const open = sharedBrowser()

  test('has the marks of the latest attempt, and none where nothing was evaluated', async () => {
    const cell = sh('until [ -e state ]; do sleep 0.05; done; cat state; rm state', 'verify')
    const { box, notebook, page } = await open(book('', step('a', cell, CHECKS)))
    await notebook.start()
    box.write('state', 'up\n')
    await notebook.press('Run on')
    await marksOn(page).toEqual(['True', 'Not true'])
    expect(await page.locator('.sg-check pre:visible').allTextContents()).toEqual(['"synced" in lines'])
    await expectSound(notebook)
    await page.reload()
    await marksOn(page).toEqual(['True', 'Not true'])

    await notebook.press('Recheck')
    await marksOn(page).toEqual(['', ''])
    box.write('state', '')
    await notebook.until('Step 1 failed')
    await page.locator('.sg-verdict').waitFor()
    await marksOn(page).toEqual(['', ''])
  })

  test('follows the tries of a polled check, and the item on show', async () => {
    const checked = step('a', sh('cat "$HOST"', 'verify within=5m every=100ms'), CHECKS)
    const text = book('inputs:\n  HOSTS: { type: list }', tag('Each', { item: 'HOST', of: 'HOSTS' }, checked))
    const { box, notebook, page } = await open(text)
    box.write('one', 'up\nsynced\n')
    box.write('two', 'synced\n')
    await notebook.start({ HOSTS: 'one\ntwo' })
    await notebook.press('Run on')
    await marksOn(page).toEqual(['Not yet', 'True'])
    box.write('two', 'up\n')
    await marksOn(page).toEqual(['True', 'Not yet'])
    await page.locator('sg-rail [data-key="a[one]"]').click()
    await marksOn(page).toEqual(['True', 'True'])
    await notebook.press('Stop')
  })

  test('marks what is true of the real output, however long the list and whatever is masked', async () => {
    const many = Array.from({ length: 50 }, (_, index) => `// Number ${index}.\nsize(lines) != ${index}`)
    const checks = fence('expect cel', ['// It is no tiger.\n!text.contains("tiger")', ...many].join('\n'))
    const text = book('inputs:\n  TOKEN: { secret: true }', step('a', sh('echo "$TOKEN"', 'verify'), checks))
    const { notebook, page } = await open(text)
    await notebook.start({ TOKEN: 'tiger-tiger-1' })
    await notebook.press('Run on')
    await marksOn(page).toEqual(['Not true', 'True', 'Not true', ...Array(48).fill('True')])
  })

  test('gives no tick to a sentence that a reload has brought in after its item had passed', async () => {
    const textWith = (checks: string) =>
      book(
        'inputs:\n  HOSTS: { type: list }',
        tag('Each', { item: 'HOST', of: 'HOSTS' }, step('a', sh('cat "$HOST"', 'verify'), checks)),
      )
    const { box, notebook, page } = await open(textWith(CHECKS))
    box.write('one', 'up\nsynced\n')
    box.write('two', 'up\n')
    await notebook.start({ HOSTS: 'one\ntwo' })
    await notebook.press('Run on')
    await notebook.until(/failed/)
    box.write('book.mdx', textWith(fence('expect cel', '// It is new.\n"new" in lines')))
    await notebook.press('Take the new text')
    await marksOn(page).toEqual([''])
    await page.locator('sg-rail [data-key="a[one]"]').click()
    await page.getByRole('group', { name: 'Expected' }).getByText('It is in sync.').waitFor()
    expect(await page.locator('.sg-checklist').isVisible()).toBe(false)
    await marksOn(page).toEqual([''])
  })

  test('the start form folds its defaults to a line with their values, and unfolds for a mistake', async () => {
    const inputs = ['A', 'B', 'C', 'D', 'E'].map((name) => `  ${name}: { type: number, default: 1 }`).join('\n')
    const text = book(`inputs:\n${inputs}\npresets:\n  big: { E: 9 }`, step('a', log('"$A $B $C $D $E"')))
    const { box, notebook, page } = await open(text)
    await notebook.until('Not started')
    await page.goto(`${page.url()}?D=4`)
    const summary = page.locator('form .sg-defaults > summary')
    expect(await summary.innerText()).toBe('Inputs that have defaults: A=1, B=1, C=1')
    expect(await page.locator('form .sg-field label:visible').allInnerTexts()).toEqual(['Preset', 'D', 'E'])
    await notebook.fill('B', 'two')
    await summary.click()
    expect(await summary.innerText()).toContain('B=two')
    await expectSound(notebook)
    await notebook.press('Start run')
    await page.getByText('B must be').waitFor()
    await notebook.start({ B: '2' })
    await notebook.press('Run on')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('1 2 1 4 1\n')
  })
})
