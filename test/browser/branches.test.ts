import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { choose, found, remedy, way } from '../branches/books.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

const ESCALATED = tag('Otherwise', {}, '<End outcome="escalated" unresolved>Page the owners.</End>')

describe.skipIf(!hasTool('chromium'))('branches in the page', () => {
  const open = sharedBrowser()
  const casesOn = (page) =>
    page
      .locator('sg-case > details')
      .evaluateAll((all) =>
        all.map((each) => `${each.open} ${each.querySelector(':scope > summary .sg-status')?.textContent.trim()}`),
      )

  test('a person chooses, the way taken is marked and opened, and going back decides again', async () => {
    const cases = [remedy('disk', sh('false', 'verify')), way('lag', '<End outcome="mended" />')]
    const { box, notebook, page } = await open(book('', choose({}, ...cases)))
    await notebook.press('Start run')
    await notebook.until('Step 1 needs you')
    expect(await casesOn(page)).toEqual(['false undefined', 'false undefined'])
    await expectSound(notebook)
    await notebook.press('It is disk')
    await notebook.until('Step 2 is next')
    expect([await casesOn(page), box.read('log')]).toEqual([['true Taken', 'false Not taken'], undefined])
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    await expectSound(notebook)
    await page.getByText('Go back to').click()
    await notebook.press('Go back')
    await notebook.press('It is lag')
    await notebook.press('End the run')
    await notebook.until('Run complete: mended')
    expect(await casesOn(page)).toEqual(['false Not taken', 'true Taken'])
  })

  test('evidence is collected again, and a case is taken by hand only with a reason', async () => {
    const look = step('see', sh('cat state; exit 4', 'evidence'))
    const { box, notebook, page } = await open(
      book('', look, found('echo disk'), choose({ on: 'CAUSE' }, remedy('disk'), ESCALATED)),
    )
    box.write('state', 'first look')
    await notebook.start()
    await notebook.press('Run step')
    await notebook.until('Step 2 is next')
    const cell = notebook.step('see').locator('sg-cell')
    await expect.poll(() => cell.innerText()).toMatch(/exit 4[^]*Collected[^]*first look/)
    fs.writeFileSync(box.path('state'), 'second look')
    await notebook.press('Collect again')
    await cell.getByText('second look').waitFor()
    await notebook.press('Run step')
    await notebook.until('Step 3 is next')
    await page.getByText('Take a case by hand').click()
    await page.locator('#sg-case').selectOption('Otherwise')
    await page.locator('#sg-case-reason').fill('The disk is fine.')
    await notebook.press('Take the case')
    await notebook.press('End the run')
    await notebook.until('Run unresolved: escalated, with overrides')
    await expectSound(notebook)
    expect(box.read('log')).toBeUndefined()
  })
})
