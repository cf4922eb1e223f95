import { describe, expect, test } from 'vitest'
import { approve, makeKey } from '../support/approvers.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('the page tells', () => {
  const open = sharedBrowser()

  test('which item of a batch has the keyboard, and gives no item a password meant for another', async () => {
    const ask = sh('until test -e "$N"; do sleep 0.05; done; read -rsp "Password for $N: " p; echo "$N=$p" >> log')
    const loop = tag('Each', { item: 'N', of: 'L', parallel: '3' }, step('ask', ask))
    const { box, notebook, page } = await open(book('inputs:\n  L: { type: list, default: [a1, a2, a3] }', loop))
    const bar = page.locator('.sg-bar')
    const hasKeyboard = () => page.locator('sg-output textarea:focus').waitFor({ state: 'attached' })
    await notebook.start()
    await notebook.press('Run on')
    await hasKeyboard()
    box.write('a2', '')
    await page.locator('.sg-attentions').getByText('Password for a2').waitFor()
    await page.keyboard.type('stray\n')

    for (const item of ['a1', 'a3']) box.write(item, '')
    await page.locator('.sg-attentions li').nth(2).waitFor()
    await page.getByLabel('a3, step 1: Asking').click()
    await page.locator('sg-output[data-live] .sg-terminal').click()
    await bar.getByText('a3 asks: Password for a3').waitFor()
    await page.keyboard.type('three\n')
    for (const [item, word] of Object.entries({ a1: 'one', a2: 'two' })) {
      await notebook.press(`Answer ${item}`)
      await bar.getByText(`${item} asks: Password for ${item}`).waitFor()
      await hasKeyboard()
      await page.keyboard.type(`${word}\n`)
    }
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('a3=three\na1=one\na2=two\n')
  })

  test('that a press did nothing, while the one before it is still unanswered', async () => {
    const { notebook, page } = await open(book('', step('one', log('one'))))
    const slow = Promise.withResolvers<undefined>()
    await page.route('**/start', (route) => slow.promise.then(() => route.continue()))
    await notebook.press('Start run')
    await notebook.until('Starting')
    await notebook.press('Start run')
    await expect.poll(() => page.locator('.sg-bar').innerText()).toContain('That press did nothing')
    slow.resolve(undefined)
    await notebook.until('Step 1 is next')
  })

  test.skipIf(!hasTool('openssh'))('that a signature starts an irreversible action', async () => {
    const box = sandbox()
    box.write('approvers', makeKey(box, 'one'))
    const wipe = step({ id: 'wipe', irreversible: true }, approve(), log('wiped'))
    const { notebook, page } = await open(book('', wipe), {}, box)
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 1 needs you')
    expect(await page.locator('.sg-question form').innerText()).toMatch(
      /cannot be undone\.\s+Give the signature and run/,
    )
  })

  test('of a changed text before the ways on, asks for the reason that it needs, and keeps a half-typed note', async () => {
    const text = (word: string) =>
      book(
        '',
        step('drain', log(word)),
        step({ id: 'wipe', irreversible: true }, log('wiped')),
        step('gate', sh('false', 'verify')),
      )
    const { box, notebook, page } = await open(text('old'))
    await notebook.start()
    await notebook.press('Run on')
    await notebook.until('Step 3 failed')
    await notebook.fill('A note for the record', 'Half a')
    box.write('book.mdx', text('new'))
    const changes = page.locator('.sg-changes')
    await changes.waitFor()
    expect((await changes.boundingBox())!.y).toBeLessThan((await page.locator('.sg-recovery').boundingBox())!.y)
    await changes.getByLabel('Reason for going past the point of no return').fill('It wiped nothing')
    await expectSound(notebook)
    await Promise.all([page.waitForEvent('load'), notebook.press('Go back to “drain”, and take the new text')])
    await notebook.step('drain').getByText('new').first().waitFor()
    expect(await page.getByLabel('A note for the record').inputValue()).toBe('Half a')
    expect((await box.run(['report', 'last'])).stdout).toContain('It wiped nothing')
  })

  test('the preset of an open run, a check that failed again, and how the last run ended', async () => {
    const box = sandbox()
    const front = 'inputs:\n  ENV: {}\npresets:\n  production: { ENV: prod }'
    const text = book(front, step('one', log('$ENV'), sh('false', 'verify')))
    box.write('book.mdx', text)
    await box.run(['run', 'book.mdx', '--yes', '--preset', 'production'])
    const { notebook, page } = await open(text, {}, box)
    const bar = page.locator('.sg-bar-status')
    await notebook.press('Recheck')
    await page.getByText(/Failed 2 times, last at \d/).waitFor()

    const server = await serve(box)
    await page.goto(server.addressOf('/'))
    expect(await page.locator('.sg-open-runs').innerText()).toContain('production')
    await box.run(['abort', 'last', '--yes'])
    await page.goto(server.addressOf('/book/'))
    expect(await bar.innerText()).toMatch(/^Last run aborted/)
    await page.getByRole('link', { name: 'Show that run' }).click()
    await notebook.until('Run aborted')
  })

  test('of an edit without leaving a finished run, and takes no option for a variable', async () => {
    const text = (word: string) => book('', step('set', sh('p=unrelated')), step('make', sh(`mkdir -p ${word}`)))
    const { box, notebook, page } = await open(text('old'))
    await notebook.start()
    await notebook.press('Run step')
    await notebook.until('Step 2 is next')
    expect(await notebook.step('make').innerText()).not.toContain('unrelated')
    await notebook.press('Run step')
    await notebook.until('Run complete')
    await notebook.fill('A note for the record', 'Half a')
    box.write('book.mdx', text('new'))
    await page.locator('.sg-bar').getByText('The file has changed since this run').waitFor()
    await notebook.until('Run complete')
    expect(await page.getByLabel('A note for the record').inputValue()).toBe('Half a')
  })
})
