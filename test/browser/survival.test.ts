import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { inTerminal } from '../support/terminal.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound, sharedBrowser } from './setting.ts'

/** The terminal shows a cell's code first, so the prompt must not be spelt out in it. */
const ask = (name: string) => sh(`echo ${name} >> log; printf '%s? ' ${name}; read -r answer; echo "$answer" >> log`)

function runnerOf(box: Sandbox) {
  const runners = box
    .processes()
    .filter((pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('/runner.js'))
  expect(runners).toHaveLength(1)
  return runners[0]
}

describe.skipIf(!hasTool('chromium'))('a run outlives', () => {
  const open = sharedBrowser()

  test('kill -9 of serve at a prompt: the old tab says what to do, and then answers the prompt', async () => {
    const { box, server, notebook, page } = await open(book('', step('ask', ask('Name'))))
    await notebook.start()
    await notebook.press('Run on')
    await notebook.terminalShows('Name?')
    server.child.kill('SIGKILL')
    await page.getByText('The server is gone.').waitFor()
    await notebook.until('Not connected')

    const again = await serve(box, 'book.mdx', {}, new URL(server.origin).port)
    await page.getByText('with a new token. Open the whole address').waitFor()
    await expectSound(notebook)
    const other = await page.context().newPage()
    await other.goto(again.address)
    await other.locator('.xterm-rows').getByText('Name?').waitFor()
    await other.close()
    await notebook.until('Step 1 is running')
    await page.locator('sg-output[data-live] textarea:focus').waitFor({ state: 'attached' })
    await page.keyboard.type('Ada\n')
    await notebook.until('Run complete')
    expect(box.read('log')).toBe('Name\nAda\n')
  })

  test('its viewers: one begun in the terminal is answered on the page, and the reverse', async () => {
    const { box, notebook, page } = await open(book('', step('one', ask('First')), step('two', ask('Second'))))
    await notebook.until('Not started')
    const first = inTerminal(box, ['run', 'book.mdx', '--yes'])
    await page.getByRole('link', { name: 'Follow that run' }).click()
    await notebook.terminalShows('First?')
    await page.keyboard.type('page\n')
    await first.answer('Second?', 'terminal\r')
    expect(await first.exit).toBe(0)
    await notebook.until('Run complete')

    await page.getByRole('link', { name: 'Start a new run' }).click()
    await notebook.start()
    await notebook.press('Run on')
    await notebook.terminalShows('First?')
    const run = new URL(page.url()).searchParams.get('run')!
    await page.close()
    const second = inTerminal(box, ['resume', run, '--yes'])
    await second.answer('First?', 'a\r')
    await second.answer('Second?', 'b\r')
    expect(await second.exit).toBe(0)
    expect(box.read('log')).toBe('First\npage\nSecond\nterminal\nFirst\na\nSecond\nb\n')
  })

  test.skipIf(process.platform !== 'linux')(
    'its runner: the step is unknown, and secrets are asked for again',
    async () => {
      const secret = 'correct-horse-7'
      const { box, notebook, page } = await open(
        book(
          'inputs:\n  TOKEN: { secret: true }',
          step(
            'act',
            sh('echo "using $TOKEN"; echo "${#TOKEN}" >> log; sleep 600'),
            sh('true', 'verify'),
            tag('Trouble', { title: 'Look' }, sh('echo looked')),
            tag('Rollback', {}, log('undo')),
          ),
        ),
      )
      const field = page.getByLabel('TOKEN', { exact: true }).locator('visible=true')
      expect(await field.getAttribute('type')).toBe('password')
      await notebook.start({ TOKEN: secret })
      await notebook.press('Run step')
      await notebook.terminalShows('using')
      await expect.poll(() => box.read('log')).toBe('15\n')
      process.kill(runnerOf(box), 'SIGKILL')

      await notebook.until('Step 1 has an unknown outcome')
      expect(await page.locator('.sg-recovery').innerText()).toMatch(/Recheck.*Run again.*Override.*Go back/s)
      expect(await page.locator('[data-primary]').allInnerTexts()).toEqual(['Recheck'])
      await page.getByText('Look', { exact: true }).click()
      await field.waitFor()
      expect(await notebook.button('Run this cell').count()).toBe(0)
      await expectSound(notebook)
      await page.getByText('Look', { exact: true }).click()
      await notebook.press('Abort…')
      await page.locator('.sg-abort').getByLabel('TOKEN').waitFor()
      expect(await notebook.button('Roll back this step').count()).toBe(0)
      await notebook.press('Keep the run')

      await notebook.press('Recheck')
      await notebook.until('Step 1 needs you')
      await field.fill(secret)
      await notebook.press('Continue')
      await notebook.press('Run step')
      await notebook.until('Run complete, with overrides')
      expect([box.read('log'), await notebook.rail()]).toEqual(['15\n', { act: 'Overridden' }])
      const inBrowser = await page.evaluate(() => {
        const fields = [...document.querySelectorAll('input')].map(({ value }) => value)
        return JSON.stringify([localStorage, sessionStorage, location.href, fields, document.body.innerHTML])
      })
      const files = fs.globSync(`${box.home}/**`).filter((file) => fs.statSync(file).isFile())
      expect([inBrowser, ...files.map((file) => fs.readFileSync(file, 'utf8'))].join()).not.toContain(secret)
    },
  )

  test.skipIf(process.platform !== 'linux')('a full disk: the page says why it stopped, and nothing ran', async () => {
    const { box, notebook, page } = await open(book('', step('one', log('one'))))
    await notebook.start()
    execFileSync('prlimit', ['--pid', String(runnerOf(box)), '--fsize=1'])
    await notebook.press('Run step')
    await page.getByText('The runner could not go on. The journal cannot be written').waitFor()
    await notebook.until('Not connected')
    expect(box.read('log')).toBeUndefined()
    await page.reload()
    await notebook.until('Step 1 is next')
  })

  test('its end: the history lists it, opens it and saves its report, and only with the token', async () => {
    const box = sandbox()
    const text = book('', step('one', sh('echo earlier')))
    const done = await box.runText(text)
    const broken = await box.runText(text)
    fs.appendFileSync(path.join(box.home, 'runs', broken.id, 'journal.jsonl'), 'nonsense\n{}\n')
    const owing = book('lock: db', step({ id: 'act', owes: 'mend' }, sh('false')), step('mend', sh('true')))
    box.write('other.mdx', owing.replace('title: Test', 'title: <i>Other</i>'))
    const failed = await box.json(['run', 'other.mdx', '--yes'])
    const { server, notebook, page } = await open(text, {}, box)
    await page.getByRole('link', { name: 'History of runs' }).click()

    const row = (id: string) => page.locator(`li[data-run="${id}"]`)
    expect(await row(failed.id).innerText()).toMatch(
      /<i>Other<\/i>\s+Failed.* by .*Holds the lock db.*To open it, serve.*owes step "mend"/s,
    )
    expect(await row(broken.id).innerText()).toContain('Damaged')
    expect((await server.get(new URL(page.url()).pathname)).text).not.toContain(done.id)
    await expectSound(notebook)
    for (const [name, format] of [
      ['Markdown', 'md'],
      ['HTML', 'html'],
      ['JSON', 'json'],
    ]) {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        row(done.id).getByRole('button', { name }).click(),
      ])
      expect(download.suggestedFilename()).toBe(`stepgate-${done.id}.${format}`)
      const printed = await box.run(['report', done.id, '--format', format])
      expect(fs.readFileSync(await download.path(), 'utf8').trim()).toBe(printed.stdout.trim())
    }
    await row(done.id).getByRole('link').click()
    await notebook.until('Run complete')
    await notebook.step('one').locator('.sg-transcript').getByText('earlier').waitFor()

    await page.evaluate(() => localStorage.clear())
    await page.getByRole('link', { name: 'History of runs' }).click()
    await page.getByText('Open the whole address').waitFor()
    expect(await page.locator('li[data-run]').count()).toBe(0)
  })
})
