import { describe, expect, test } from 'vitest'
import { PHONE } from '../support/page.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { sharedBrowser } from './setting.ts'

describe.skipIf(!hasTool('chromium'))('the notebook', () => {
  const open = sharedBrowser()

  test('has one current step and one primary action, and a rail with each pass of a loop', async () => {
    const { box, notebook, page } = await open(
      book(
        'inputs:\n  HOSTS: { type: list }\n  TICKET: { type: number, ask: later }',
        step('first', log('first')),
        tag(
          'Each',
          { item: 'HOST', of: 'HOSTS' },
          step({ id: 'boot', confirm: '${HOST}' }, sh('echo "up $HOST" | tee -a log')),
        ),
        step('last', log('"$TICKET"')),
      ),
    )
    await notebook.press('Start run')
    await page.getByText('HOSTS must not be empty.').waitFor()
    await notebook.start({ HOSTS: 'a\nb' })
    expect(page.url()).not.toContain('token')
    expect(await page.locator('[data-primary]').allInnerTexts()).toEqual(['Run step'])
    expect(await page.locator('[data-current]').count()).toBe(1)
    expect(await notebook.step('last').innerText()).toMatch(/Locked.*Waits for step 1.*echo "\$TICKET"/s)

    await notebook.press('Run step')
    await notebook.until('Step 2 is next')
    expect(box.read('log')).toBe('first\n')
    await notebook.press('Run on')
    await notebook.typeToConfirm('b')
    await page.getByText('That is not the text').waitFor()
    await notebook.typeToConfirm('a')
    await notebook.press('Run on')
    await page.getByLabel('To go ahead, type b').waitFor()
    expect(await notebook.rail()).toEqual({
      first: 'Passed',
      'boot[a]': 'Passed',
      'boot[b]': 'Waiting',
      last: 'Locked',
    })
    expect(await page.locator('[data-primary]').allInnerTexts()).toEqual(['Confirm and run'])
    await notebook.typeToConfirm('b')
    await notebook.fill('TICKET', '42')
    await notebook.press('Continue')
    await notebook.press('Run step')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('first\nup a\nup b\n42\n')

    await page.locator('[data-key="boot[a]"] button').click()
    await notebook.step('boot').getByText('up a', { exact: true }).waitFor()
    await expect.poll(() => page.locator('.xterm').count()).toBe(0)
    expect(notebook.errors).toEqual([])
  })

  test('takes prompts, passwords, resizing, Ctrl-C and Stop, and a reload mid-cell loses nothing', async () => {
    const asks = `echo '<b>before</b>'; read -r -p 'Name? ' name; wide=$(stty size)
read -r -s -p 'Password? ' word; echo "$name $word $wide $(stty size)" > log`
    const { box, notebook, page } = await open(
      book('', step('ask', sh(asks)), step('hang', sh('echo asleep; sleep 600'))),
    )
    await notebook.start()
    await notebook.press('Run on')
    await notebook.terminalShows('Name?')
    await page.reload()
    await notebook.terminalShows(/before.*Name\?/)
    await page.keyboard.type('Ada\n')
    await notebook.terminalShows('Password?')
    const screenWidth = async () => (await page.locator('.xterm-screen').boundingBox())!.width
    await page.setViewportSize(PHONE)
    await expect.poll(screenWidth).toBeLessThan(PHONE.width)
    await page.keyboard.type('hunter2\n')
    await notebook.terminalShows('asleep')
    const [name, word, , wide, , narrow] = box.read('log')!.trim().split(' ')
    expect([name, word]).toEqual(['Ada', 'hunter2'])
    expect(Number(narrow)).toBeLessThan(Number(wide) / 2)
    expect(await notebook.step('ask').locator('.sg-transcript').innerText()).toBe(
      '<b>before</b>\nName? Ada\nPassword? ',
    )

    await page.keyboard.press('Control+c')
    await notebook.until('Step 2 failed')
    await notebook.press('Run again')
    await notebook.terminalShows('asleep')
    await page.evaluate(() => scrollTo(0, 0))
    const stop = (await notebook.button('Stop').boundingBox())!
    expect(stop.y + stop.height).toBeLessThanOrEqual(PHONE.height)
    await notebook.press('Stop')
    await notebook.until('Step 2 failed')
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width)
    expect(notebook.errors).toEqual([])
  })

  test('shows expected beside seen and a poll under way, and offers four ways on from a failure', async () => {
    const check = [sh('cat state', 'verify'), fence('expect', 'state: up')]
    const { box, notebook, page } = await open(
      book(
        '',
        step('poll', sh('cat polled', 'verify within=5m every=100ms'), fence('expect', 'ready')),
        step('gate', log('gate'), ...check),
        step('other', sh('false')),
      ),
    )
    box.write('polled', 'starting')
    box.write('state', 'state: down')
    await notebook.start()
    await notebook.press('Run on')
    await page.getByText(/Try \d\d+ · \dm \d+s left/).waitFor()
    await notebook.step('poll').getByRole('group', { name: 'Seen' }).getByText('starting').waitFor()
    box.write('polled', 'ready')
    await notebook.until('Step 2 failed')
    const marked = notebook.step('gate').locator('[data-mark=mismatch] samp')
    expect(await marked.allInnerTexts()).toEqual(['state: up', 'state: down'])
    expect((await marked.first().boundingBox())!.y).toBe((await marked.last().boundingBox())!.y)

    await notebook.press('Run again')
    await notebook.step('gate').getByText('Failed 2 times').waitFor()
    expect(box.read('log')).toBe('gate\ngate\n')
    box.write('state', 'state: up')
    await notebook.press('Recheck')
    await notebook.until('Step 3 is next')
    expect(box.read('log')).toBe('gate\ngate\n')

    await notebook.press('Run step')
    await page.getByText('Go back to an earlier step').click()
    expect(await notebook.button('Recheck').count()).toBe(0)
    await notebook.fill('Step to reopen', 'gate')
    await notebook.press('Go back')
    await notebook.until('Step 2 is next')
    await notebook.press('Run on')
    await page.getByText('Override with a reason').click()
    await notebook.fill('Reason', 'Known <fault>')
    await notebook.press('Override')
    await notebook.until('Run complete, with overrides')
    expect(await notebook.step('other').innerText()).toContain('Overridden: Known <fault>')
  })

  test('works by keyboard alone, tells states apart by shape and word, and passes axe in light and dark', async () => {
    const { notebook, page } = await open(
      book(
        'inputs:\n  EXTRA: { type: boolean, default: false }\n  WHO: { description: A name }',
        step('pass', sh('read -r -p "Ready? "; echo ok # done'), fence('expect', 'ok')),
        step('attest', '<Confirm>The light is on.</Confirm>'),
        step({ id: 'skip', when: 'EXTRA' }, sh('true')),
        step('override', sh('false')),
        step('fail', sh('echo no', 'verify'), fence('expect', 'yes')),
        step('locked', sh('true')),
      ),
    )
    async function tabTo(text: string) {
      const target = page.getByText(text, { exact: true })
      await target.waitFor()
      const isReached = () => target.evaluate((found) => (found.control ?? found) === document.activeElement)
      for (let presses = 0; presses < 60 && !(await isReached()); presses++) await page.keyboard.press('Tab')
      expect(await isReached()).toBe(true)
    }
    const choose = (text: string) => tabTo(text).then(() => page.keyboard.press('Enter'))
    async function expectAccessible() {
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme })
        await page.locator(`html[data-theme=${colorScheme}]`).waitFor()
        expect(await notebook.violations()).toEqual([])
      }
    }

    await notebook.until('Not started')
    await expectAccessible()
    await page.getByLabel('WHO').press('a')
    await page.keyboard.press('Enter')
    await choose('Run on')
    await notebook.terminalShows('Ready?')
    await expectAccessible()
    await page.keyboard.press('Shift+Tab')
    expect(await page.locator(':focus').innerText()).toBe('Terminal')
    await page.keyboard.press('Tab')
    await page.keyboard.press('Enter')
    await choose('I confirm this')
    await choose('Run on')
    await choose('Override with a reason')
    await tabTo('Reason')
    await page.keyboard.type('Expected\n')
    await choose('Run step')
    await notebook.until('Step 5 failed')

    const words = ['Passed', 'Attested', 'Skipped', 'Overridden', 'Failed', 'Locked']
    expect(Object.values(await notebook.rail())).toEqual(words)
    const shapes = await page
      .locator('sg-rail svg')
      .evaluateAll((icons) => icons.map((icon) => icon.querySelector('path')!.getAttribute('d')))
    expect(new Set(shapes).size).toBe(words.length)
    await expectAccessible()
    await page.setViewportSize(PHONE)
    expect(await notebook.violations()).toEqual([])
  })

  test('keeps one terminal through a long loop and a flood of output, and Stop works over the menu of a phone', async () => {
    const { notebook, page } = await open(
      book(
        '',
        step('list', sh('seq 200', 'capture=ITEMS')),
        tag('Each', { item: 'ITEM', of: 'ITEMS' }, step('each', sh('echo "item $ITEM"'))),
        step('flood', sh('seq 600000; echo drained; sleep 600')),
      ),
    )
    await notebook.start()
    await notebook.press('Run on')
    await notebook.terminalShows('drained')
    await expect.poll(() => page.locator('.xterm').count()).toBe(1)
    expect(await page.locator('.sg-grid tbody tr').count()).toBe(200)
    await page.setViewportSize(PHONE)
    await page.getByRole('button', { name: 'Menu' }).click()
    await notebook.press('Stop')
    await notebook.until('Step 3 failed')
    expect(notebook.errors).toEqual([])
  })

  test('works out no styles anew for the rest of the page when something is added to one step', async () => {
    const steps = Array.from({ length: 30 }, (_, index) => step(`s${index}`, '- Some\n- prose', sh('echo "a" | cat')))
    const { notebook, page } = await open(book('', ...steps))
    await notebook.start()
    const browser = page.context().browser()!
    await browser.startTracing(page, { categories: ['devtools.timeline'] })
    await notebook
      .step('s0')
      .evaluate(
        (found) => found.querySelector('sg-cell > .sg-live')!.appendChild(document.createElement('div')).offsetHeight,
      )
    const { traceEvents } = JSON.parse(String(await browser.stopTracing()))
    const restyled = traceEvents.filter(({ name }) => name === 'UpdateLayoutTree').map(({ args }) => args.elementCount)
    expect(restyled).not.toEqual([])
    expect(Math.max(...restyled)).toBeLessThan(steps.length)
  })

  test('refreshes on an edit, except that a run under way keeps its own text', async () => {
    const text = (word: string) => book('inputs:\n  WHO: {}', step('one', log(word)))
    const { box, notebook, page } = await open(text('alpha'))
    await notebook.fill('WHO', 'Ada')
    box.write('book.mdx', text('beta'))
    await notebook.step('one').getByText('beta').waitFor()
    expect(await page.getByLabel('WHO').inputValue()).toBe('Ada')
    await notebook.start()

    box.write('book.mdx', text('gamma'))
    await page.locator('.sg-bar').getByText('The file has changed.').waitFor()
    await page.reload()
    await page.locator('.sg-bar').getByText('The file has changed.').waitFor()
    expect(await notebook.step('one').innerText()).toContain('echo beta')
    await notebook.press('Run step')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('beta\n')
    await page.getByRole('link', { name: 'Start a new run' }).click()
    await notebook.until('Not started')
    expect(await notebook.step('one').innerText()).toContain('echo gamma')
  })

  test('picks up a run begun in the terminal, shows nothing without the token, and says when the server is gone', async () => {
    const box = sandbox()
    const text = book('', step('one', sh('echo earlier')), step('two', '<Confirm>Fine.</Confirm>'))
    await box.runText(text)
    const { server, notebook } = await open(text, {}, box)
    await notebook.page.evaluate(() => localStorage.clear())
    await notebook.page.reload()
    await notebook.page.getByText('Open the whole address').waitFor()
    await notebook.page.goto(new URL(`#token=${server.token}`, notebook.page.url()).href)
    await notebook.until('Step 2 needs you')
    await notebook.step('one').locator('.sg-transcript').getByText('earlier').waitFor()
    server.child.kill()
    await notebook.page.getByText('The server is gone.').waitFor()
    expect(await notebook.button('I confirm this').count()).toBe(0)
  })
})
