import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { sharedBrowser } from './setting.ts'

const undo = (id: string, wait = '') => tag('Rollback', {}, sh(`echo undo-${id} >> log\n${wait}`))
const textWith = (...more: string[]) =>
  book(
    '',
    step('a', log('a'), undo('a')),
    ...more,
    step('b', log('b'), undo('b', 'echo waiting; cat gate')),
    step('c', sh('false', 'verify')),
  )

describe.skipIf(!hasTool('chromium'))('rolling back all', () => {
  const open = sharedBrowser()
  const atSlowRollback = async (...more: string[]) => {
    const opened = await open(textWith(...more))
    const { box, notebook } = opened
    execFileSync('mkfifo', [box.path('gate')])
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until(`Step ${3 + more.length} failed`)
    await notebook.press('Abort…')
    await notebook.press(`Roll back all ${2 + more.length}, in this order`)
    await notebook.terminalShows('waiting')
    return opened
  }

  test('goes on when its tab is closed', async () => {
    const { box, page } = await atSlowRollback()
    await page.close()
    fs.writeFileSync(box.path('gate'), '\n')
    await expect.poll(() => box.read('log')).toBe('a\nb\nundo-b\nundo-a\n')
  })

  test('can be stopped at a later rollback, and from a page that did not start it, and then starts no more', async () => {
    const { box, notebook, page } = await atSlowRollback(step('next', sh('true'), undo('next', 'echo later; cat gate')))
    await page.reload()
    fs.writeFileSync(box.path('gate'), '\n')
    await notebook.terminalShows('later')
    await notebook.press('Stop')
    await notebook.until('Finish aborting')
    await page.locator('[data-rollback="next"]').getByText('Rollback failed').waitFor()
    expect(box.read('log')).toBe('a\nb\nundo-b\nundo-next\n')
  })

  test('lets one of its processes be signalled', async () => {
    const { box, notebook, page } = await atSlowRollback()
    await page.getByText('Processes', { exact: true }).click()
    await page.getByRole('radio', { name: 'cat gate' }).check()
    await notebook.press('Signal this process')
    await notebook.until('Finish aborting')
    expect(box.read('log')).toBe('a\nb\nundo-b\n')
  })
})
