import { describe, expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('going back and undoing, on the page', () => {
  const open = sharedBrowser()
  const GATE = step('gate', sh('test -f open', 'verify'))

  test('a debt for the node of before is asked about at the end, and paid with that node', async () => {
    const steps = [step({ id: 'drain', owes: 'back' }, log('drain "$NODE"')), GATE, step('back', log('back "$NODE"'))]
    const { box, notebook, page } = await open(book('inputs:\n  NODE: {}', ...steps))
    await notebook.start({ NODE: 'a' })
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    box.write('open', '')
    await page.getByText('Go back to an earlier step').click()
    await notebook.fill('NODE', 'b')
    await notebook.press('Go back')
    await notebook.press('Run on')
    await page.locator('.sg-question').getByText('NODE=a').waitFor()
    await expectSound(notebook)
    await notebook.press('Do it for those values')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('drain a\ndrain b\nback b\nback a\n')
  })

  test('a server from another shell starts no cell until that shell is accepted', async () => {
    const [box, aim] = [sandbox(), '"$AWS_PROFILE"']
    const text = book('', step('one', log(`one ${aim}`)), GATE, step('two', log(`two ${aim}`)))
    const { id } = await box.runText(text, [], { AWS_PROFILE: 'production' })
    box.write('open', '')
    const { notebook, page } = await open(text, { AWS_PROFILE: 'staging' }, box)
    const panel = page.getByRole('group', { name: 'Another shell' })
    await panel.getByText('AWS_PROFILE was "production", and is "staging" here.').waitFor()
    await notebook.press('Recheck')
    await page.getByText('Put that back, or accept it').waitFor()
    await panel.getByText('Go on with these values').click()
    await expectSound(notebook)
    await panel.getByRole('textbox').fill('moved to staging')
    await notebook.press('Accept this shell')
    await panel.waitFor({ state: 'detached' })
    await notebook.press('Recheck')
    await notebook.until('Step 3 is next')
    await notebook.press('Run on')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('one production\ntwo staging\n')
    expect((await box.run(['report', id])).stdout).toContain('moved to staging')
  })

  test('an abort lists all that acted, and what lies before a point of no return takes a reason', async () => {
    const fence = step('fence', log('fence'), tag('Rollback', {}, log('unfence')))
    const { box, notebook, page } = await open(
      book('', fence, step({ id: 'promote', irreversible: true }, log('promote')), GATE),
    )
    await notebook.step('promote').getByText('Point of no return').waitFor()
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 3 failed')
    await notebook.press('Abort…')
    await page.locator('[data-acted="promote"]').getByText('No rollback').waitFor()
    await page.locator('[data-rollback="fence"] > summary').click()
    await notebook.press('Roll back this step')
    await page.getByText('takes a reason').waitFor()
    await expectSound(notebook)
    await page.getByLabel('Reason for going past').fill('It never took')
    await notebook.press('Roll back this step')
    await expect.poll(() => box.read('log')).toBe('fence\npromote\nunfence\n')
  })
})
