import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { book, log, sh, step } from '../support/runbook.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('“Could I start now?”', () => {
  const open = sharedBrowser()
  const text = (code: string) =>
    book('inputs:\n  NODE: { default: db-1 }', step('look', sh(code, 'verify')), step('drain', log('drain')))

  test('shows prompts and output, and forgets its verdict when a value changes', async () => {
    const { notebook, page } = await open(text('read -rp "Word for $NODE? " w; echo "heard $w"; test "$w" = yes'))
    const checked = page.locator('.sg-checked')
    const answer = async (node: string, word: string) => {
      await notebook.press('Could I start now?')
      await notebook.terminalShows(`Word for ${node}?`)
      await page.locator('sg-output textarea:focus').waitFor({ state: 'attached' })
      await page.keyboard.type(`${word}\n`)
    }
    await answer('db-1', 'yes')
    await checked.getByText('Passed').waitFor()
    await notebook.fill('NODE', 'db-2')
    await expect.poll(() => checked.innerText()).toBe('')
    await answer('db-2', 'no')
    await checked.getByText('Failed').waitFor()
    await checked.getByText('heard no').waitFor()
    await expectSound(notebook)
  })

  test('ends with Stop, with a change of value, and with its page', async () => {
    const { box, notebook, page } = await open(text('echo $$ > pid; echo begun; sleep 600'))
    const isAlive = (pid: number) => {
      try {
        return process.kill(pid, 0)
      } catch {
        return false
      }
    }
    for (const end of [() => notebook.press('Stop'), () => notebook.fill('NODE', 'db-2'), () => page.close()]) {
      box.write('pid', '')
      await notebook.press('Could I start now?')
      await expect.poll(() => box.read('pid'), { timeout: 30_000 }).toMatch(/^\d+\n/)
      const pid = Number(box.read('pid'))
      await end()
      await expect.poll(() => isAlive(pid), { timeout: 30_000 }).toBe(false)
    }
    await expect.poll(() => fs.readdirSync(`${box.home}/runs`), { timeout: 30_000 }).toEqual([])
  })
})
