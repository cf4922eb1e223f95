import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { HISTORY_PAGE } from '../../src/site/contract/routes.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'

describe.skipIf(!hasTool('chromium'))('the page says what happened', () => {
  let browser: Browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser.close())

  test('an item waits for its batch, a polled check shows two tries, and a rollback shows everywhere', async () => {
    const box = sandbox()
    const code = 'echo x >> "tries-$N"; echo "seen $(($(wc -l < "tries-$N")))."; test -f "ready-$N"'
    const work = step('work', sh(code, 'verify within=5m every=50ms'), log('"$N"'), tag('Rollback', {}, log('undo')))
    const loop = tag('Each', { item: 'N', of: 'L', parallel: '2' }, work)
    box.write(
      'book.mdx',
      book('inputs:\n  L: { type: list, default: [a, b] }', loop, step('gate', sh('false', 'verify'))),
    )
    box.write('ready-b', '')
    const server = await serve(box, 'book.mdx')
    const notebook = await openNotebook(browser, server.address)
    const { page } = notebook
    const grid = async () => (await page.locator('.sg-grid td:last-child').allInnerTexts()).map((text) => text.trim())
    const triesIn = async (selector: string) => (await page.locator(selector).first().innerText()).match(/seen \d+/g)
    await notebook.start()
    await notebook.press('Run on')
    await notebook.terminalShows(/seen \d\d/)
    expect.soft(await grid()).toEqual(['Running', 'Waiting'])
    await expect.poll(() => triesIn('.xterm-rows')).toEqual(['seen 1', expect.stringMatching(/\d\d/)])

    box.write('ready-a', '')
    await notebook.until('Step 2 failed')
    await page.locator('.sg-grid td button').first().click()
    const count = box.read('tries-a')!.length / 2
    await expect.poll(() => triesIn('[data-step="work"] .sg-transcript')).toEqual(['seen 1', `seen ${count}`])

    await box.run(['abort', 'last', '--rollback', '--yes'])
    await notebook.until('Run aborted')
    expect.soft(await grid()).toEqual(['Rolled back', 'Rolled back'])
    expect.soft(await notebook.rail()).toEqual({ 'work[a]': 'Rolled back', 'work[b]': 'Rolled back', gate: 'Failed' })
    await page.goto(server.addressOf(HISTORY_PAGE))
    expect(await page.locator('.sg-history .sg-status').innerText()).toContain('Aborted, rolled back')
  })

  test('a batch lists an item whose rollback failed with that failure', async () => {
    const box = sandbox()
    const work = step('work', sh('exit 3'), tag('Rollback', {}, sh('exit 7')))
    const loop = tag('Each', { item: 'N', of: 'L', parallel: '2' }, work)
    await box.runText(book('inputs:\n  L: { type: list, default: [a, b] }', loop))
    await box.run(['abort', 'last', '--rollback', '--yes'])
    const { page } = await openNotebook(browser, (await serve(box, 'book.mdx')).address)
    const entry = page.locator('.sg-attentions li').filter({ hasText: 'Rollback failed' })
    expect(await entry.innerText()).toMatch(/Rollback failed\s+Expected exit code 0, but saw 7/)
  })

  test('a run that skipped a doubtful step is not plainly complete', async () => {
    const box = sandbox()
    box.write(
      'a.md',
      ['# Limit', '## Raise it', log('up'), '## Optional: lower it', 'For example:', log('down')].join('\n\n'),
    )
    const { summary } = await box.json(['run', 'a.md', '--yes', '--doubtful', 'skip'])
    expect(summary.standing).toBe('passed with caveats')
    const notebook = await openNotebook(browser, (await serve(box, 'a.md')).addressOf(`/a/?run=${summary.run}`))
    expect(await notebook.until(/^Run complete/)).toBe('Run complete, with doubtful steps skipped')
  })

  test('the history filters by the day that it shows, and searches reasons', async () => {
    const box = sandbox()
    const { id, summary } = await box.runText(book('', step('a', sh('false'))))
    await box.run(['abort', id, '--reason', 'The window has closed'])
    // These two zones are 25 hours apart, and so never have the same day.
    const [timezoneId, TZ] = ['Pacific/Kiritimati', 'Pacific/Pago_Pago']
    const server = await serve(box, 'book.mdx', { TZ })
    const notebook = await openNotebook(browser, server.addressOf(HISTORY_PAGE), { timezoneId })
    const dayIn = (timeZone: string) => new Date(summary.started).toLocaleDateString('sv', { timeZone })
    const count = () => notebook.page.locator('.sg-history-count').innerText()
    for (const [field, text, shown] of [
      ['Until', dayIn(TZ), 'No run matches.'],
      ['Until', dayIn(timezoneId), '1 run'],
      ['Search', 'door', 'No run matches.'],
      ['Search', 'window', '1 run'],
    ] as const) {
      await notebook.fill(field, text)
      await expect.poll(count).toBe(shown)
    }
  })
})
