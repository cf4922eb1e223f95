import { describe, expect, test } from 'vitest'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('values on the page', () => {
  const open = sharedBrowser()

  test('a step shows its values, which can change until they are used, and going back needs no failure', async () => {
    const text = book('inputs:\n  NODE: {}', step('a', log('a')), step('b', log('b "$NODE"')), step('c', log('c')))
    const { box, notebook, page } = await open(text)
    await notebook.start({ NODE: 'typo' })
    await notebook.press('Run step')
    await notebook.until('Step 2 is next')
    const values = page.getByRole('group', { name: 'Values of this step' })
    await values.getByText('Change NODE').click()
    await values.getByLabel('NODE').fill('web-1')
    await expectSound(notebook)
    await notebook.press('Use this value')
    await values.getByText('web-1').waitFor()
    await notebook.press('Run step')
    await notebook.until('Step 3 is next')
    await page.getByText('Go back to an earlier step').click()
    await notebook.press('Go back')
    await notebook.until('Step 2 is next')
    expect(box.read('log')).toBe('a\nb web-1\n')
  })

  test('a placeholder of a plain file is shown, and can be corrected before it is used', async () => {
    const text = `# Plain\n\n${fence('sh', 'echo <node-name> >> log')}\n`
    const { box, notebook, page } = await open(text, {}, sandbox(), 'plain.md')
    await notebook.until('Not started')
    await notebook.press('Start run')
    await notebook.until('Step 1 needs you')
    await page.locator('.sg-question [data-input]').fill('typo')
    await page.keyboard.press('Enter')
    const values = page.getByRole('group', { name: 'Values of this step' })
    await values.getByText('typo').waitFor()
    expect(box.read('log')).toBeUndefined()
    await values.locator('summary').click()
    await values.locator('[data-input]').fill('web-1')
    await notebook.press('Use this value')
    await values.getByText('web-1').waitFor()
    await notebook.press('Run step')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('web-1\n')
  })

  test('a refused start keeps what was typed, a pasted key its lines, and a YAML list is read as one', async () => {
    const inputs = 'inputs:\n  NODES: { type: list }\n  KEY: { secret: true }\n  TOKEN: { secret: true }\ncwd: ./later'
    const text = book(inputs, step('a', sh('printf "%s|" "$NODES" "$KEY" "$TOKEN" > ../log')))
    const { box, notebook, page } = await open(text, { TOKEN: 'from-the-server' })
    await notebook.until('Not started')
    await notebook.fill('NODES', 'nodes:\n  - a # first\n  - "b"\n')
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
    await page.evaluate(() => navigator.clipboard.writeText('first-line-of-key\nsecond-line-of-key\n'))
    await page.getByLabel('KEY', { exact: true }).press('Control+V')
    await notebook.press('Start run')
    const refusal = page.getByText('which is not a folder')
    await refusal.waitFor()
    await expectSound(notebook)
    box.write('later/file', '')
    await notebook.press('Start run')
    await notebook.until('Step 1 is next')
    expect(await refusal.count()).toBe(0)
    await notebook.press('Run step')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('a\nb|first-line-of-key\nsecond-line-of-key\n|from-the-server|')
  })

  test('a mistyped secret can be given again, and does not stay in its field', async () => {
    const check = sh('test "$(printf %s "$TOKEN" | wc -c)" = 12', 'verify')
    const { notebook, page } = await open(book('inputs:\n  TOKEN: { secret: true }', step('a', check)))
    await notebook.start({ TOKEN: 'mistyped' })
    await notebook.press('Run step')
    await notebook.until('Step 1 failed')
    await page.getByText('Give TOKEN again').click()
    const field = page.locator('.sg-change').getByLabel('TOKEN', { exact: true })
    await field.fill('the-real-one')
    await notebook.press('Use this value')
    await expect.poll(() => field.inputValue()).toBe('')
    await page.getByText('which repeats no action').waitFor()
    await notebook.press('Run again')
    await notebook.until('Run complete')
  })
})
