import fs from 'node:fs'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { AWKWARD_CELL } from '../paste/awkward.ts'
import { launchChromium } from '../support/chromium.ts'
import { NotebookPage, PHONE } from '../support/page.ts'
import { openPastePage } from '../support/paste-page.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, Sandbox, sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { openShell } from '../support/shell.ts'
import { Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'

/** Compressed. Reading a page loads the first, and following it both. */
const SCRIPT_BUDGET_BYTES = { reading: 2_000, following: 112_000 }
const RELEASED = path.join(PROJECT, 'test/fixtures/paste-1')
const released = (name: string) => fs.readFileSync(path.join(RELEASED, name), 'utf8')
const BASH = { shell: 'bash', isBracketed: true } as const
const FLEET = book(
  'inputs:\n  RELEASE: { type: semver, description: The release to roll out }\n  LOUD: { type: boolean, default: false }',
  step('find', sh('printf "web-1\\nweb-2\\n"', 'verify capture=HOSTS')),
  step({ id: 'loud', when: 'LOUD' }, log('loud')),
  tag(
    'Each',
    { item: 'HOST', of: 'HOSTS' },
    step(
      { id: 'update', title: 'Update ${HOST}', confirm: '${HOST}' },
      sh('echo "$RELEASE" > "$HOST"'),
      sh('cat "$HOST"', 'verify'),
      fence('expect', '${RELEASE}'),
      tag('Rollback', {}, sh('rm "$HOST"')),
    ),
  ),
  step('end', '<Confirm>All is well.</Confirm>'),
  tag('Trouble', { title: 'Nothing works' }, log('helped')),
)
const WHOLE = book(
  'inputs:\n  BOTH: { type: boolean, default: false }',
  '<Include src="./parts/part.mdx" id="one" WHO="Ada" />',
  '<Include src="./parts/part.mdx" id="two" when="BOTH" />',
)
const PART = book(
  'inputs:\n  WHO: { default: nobody }',
  step(
    { id: 'greet', title: 'Greet ${WHO}' },
    fence('zx', "import { word } from './word.mjs'\necho(word, process.env.WHO)"),
    fence('expect', 'helped ${WHO}'),
  ),
  tag('Trouble', { title: 'No answer' }, sh('echo "$WHO" > log; echo fine', 'verify'), fence('expect', 'fine')),
)

const PLAIN = [
  '# Plain',
  fence('sh', 'echo example >> log'),
  fence('sh', 'echo “curly” >> log'),
  fence('console', '$ echo <two words> <api token> >> log\nsample'),
  fence('sh', 'false'),
].join('\n\n')
const cordoning = (node: string) =>
  book(
    'inputs:\n  WHY: { default: upkeep }',
    step('a', log(`cordon ${node} $KUBECONFIG`), tag('Rollback', {}, log(`uncordon ${node} $KUBECONFIG`))),
    step('b', log('drain $KUBECONFIG')),
    step('end', '<Confirm>All is well.</Confirm>'),
  )
const BACKTRACKS = step('a', sh('cat word', 'verify'), fence('expect regex', '^(a+)+$'))
const ENDLESS = `${'a'.repeat(60)}!`

describe.skipIf(!hasTool('chromium'))('copy and paste in Chromium', () => {
  let browser: Browser
  let site: Site
  let builder: Sandbox
  beforeAll(async () => {
    builder = new Sandbox()
    builder.write('books/fleet.mdx', FLEET)
    builder.write('books/awkward.mdx', book('', step('a', sh(AWKWARD_CELL))))
    builder.write('books/failing.mdx', book('', step('a', sh('true', 'verify'), sh('false'))))
    builder.write('books/whole.mdx', WHOLE)
    builder.write('books/parts/part.mdx', PART)
    builder.write('books/parts/word.mjs', "export const word = 'helped'")
    builder.write('books/guarded.mdx', book('', step('a', sh('true', 'verify'), log('acted'))))
    builder.write('books/cordon.mdx', cordoning('n1'))
    builder.write('books/cordon-other.mdx', cordoning('n2'))
    builder.write('books/cordon-mended.mdx', cordoning('n1').replace('uncordon', 'gently uncordon'))
    builder.write('books/plain.md', PLAIN)
    builder.write('books/endless.mdx', book('', BACKTRACKS))
    builder.write('books/released.mdx', released('fleet.mdx'))
    const built = await builder.run(['build', 'books', '--out', 'site', '--base', '/ops'])
    if (built.exit !== 0) throw new Error(built.stderr)
    site = await new Site(builder.path('site'), '/ops/').listen()
    browser = await launchChromium()
  }, 180_000)
  afterAll(async () => {
    await browser?.close()
    site?.close()
    builder?.dispose()
  })

  async function start(page: string, inputs?: Record<string, string>) {
    const reader = await openPastePage(browser, site.addressOf(page))
    await reader.begin(inputs)
    return reader
  }

  for (const shell of ['bash', 'zsh'] as const) {
    test.skipIf(shell === 'zsh' && !hasTool('zsh'))(
      `shown, copied and executed code are the same in ${shell}`,
      async () => {
        const box = sandbox()
        const [reader, terminal] = await Promise.all([start('awkward/'), openShell(box, { shell, isBracketed: false })])
        await reader.setUp(terminal)
        const copied = await reader.copy()
        expect(await reader.panel.locator('pre').textContent()).toBe(copied)
        await reader.pasteBack(await terminal.run(copied))
        expect(await reader.page.locator('sg-cell > pre').textContent()).toBe(AWKWARD_CELL)
        expect(box.read('executed')).toBe(AWKWARD_CELL)
        expect(await reader.headline()).toBe('Run complete')
      },
    )
  }

  test('takes a reader through inputs, a loop, a refusal, a reload and a reset, with nothing for axe', async () => {
    const box = sandbox()
    const [reader, shell] = await Promise.all([openPastePage(browser, site.addressOf('fleet/')), openShell(box, BASH)])
    const { page, panel } = reader
    await reader.press('Start copy and paste')
    await reader.fill('RELEASE', 'new')
    await reader.press('Start run')
    await page.getByText('RELEASE must be a version').waitFor()
    expect(await reader.button('Copy').count()).toBe(0)
    await reader.start({ RELEASE: '2.4.0' })
    await reader.setUp(shell)
    expect(await reader.button('Tick by hand').count()).toBe(0)
    await reader.runCell(shell)
    expect(await reader.step('loud').getAttribute('data-status')).toBe('skipped')

    await reader.typeToConfirm('web-2')
    await page.getByText('That is not the text').waitFor()
    await reader.answer(() => reader.typeToConfirm('web-1'))
    await shell.run(await reader.copy())
    await reader.answer(() => reader.press('Tick by hand'))

    await reader.copy()
    await panel.getByText('See what is copied').click()
    await reader.pasteBack('2.4.0')
    expect(await panel.innerText()).toContain('nothing is proven')
    expect(await reader.violations()).toEqual([])
    box.write('web-1', '<b>1.0.0</b>\n')
    await reader.runCell(shell)
    expect(await reader.headline()).toBe('Step 3 failed')
    expect(await page.getByRole('group', { name: 'Seen' }).innerText()).toContain('<b>1.0.0</b>')
    const [verdict, bar] = await Promise.all([panel.boundingBox(), page.locator('.sg-bar').boundingBox()])
    expect(verdict!.y + verdict!.height).toBeLessThanOrEqual(bar!.y)
    expect(await reader.violations()).toEqual([])
    await page.setViewportSize(PHONE)
    await page.evaluate(() => void (document.documentElement.dataset.theme = 'dark'))
    expect(await reader.violations()).toEqual([])
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(PHONE.width)

    await page.getByText('Nothing works').click()
    await reader.press('Run this cell')
    await reader.runCell(shell, page.locator('sg-symptom'))
    expect([box.read('log'), await reader.headline()]).toEqual(['helped\n', 'Step 3 failed'])
    box.write('web-1', '2.4.0\n')
    await reader.answer(() => reader.press('Recheck'))
    await reader.runCell(shell)
    await page.reload()
    await reader.answer(() => reader.typeToConfirm('web-2'))
    await reader.runCell(shell)
    await reader.runCell(shell)
    await reader.until('Step 4 needs you')

    await reader.press('Abort…')
    await reader.press('Roll back this step')
    await reader.runCell(shell, page.locator('[data-rollback="update[web-2]"]'))
    expect([box.read('web-1'), box.read('web-2')]).toEqual(['2.4.0\n', undefined])
    await reader.press('Abort the run')
    await reader.until('Run aborted')
    const [download] = await Promise.all([page.waitForEvent('download'), reader.press('JSON')])
    const { steps, acts } = JSON.parse(fs.readFileSync(await download.path(), 'utf8'))
    expect(steps.map(({ status }) => status)).toEqual(['passed', 'skipped', 'attested', 'passed', 'waiting'])
    expect(acts.map(({ undo }) => undo)).toEqual(['passed', 'offered'])

    await reader.press('Reset')
    await reader.button('Start copy and paste').waitFor()
    expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toContain('stepgate')
    expect(reader.errors).toEqual([])
  })

  test('has an old check repeated before it copies the action, and marks an override', async () => {
    const reader = await start('guarded/')
    await reader.answer(() => reader.press('Tick by hand'))
    await reader.page.clock.setFixedTime(Date.now() + 3_600_000)
    expect(await reader.copy()).toBe('')
    expect(await reader.panel.innerText()).toContain('check again first')
    await reader.answer(() => reader.press('Tick by hand'))
    expect(await reader.copy()).toContain('echo acted')
    await reader.panel.getByText('Go on without proof').click()
    await reader.fill('Reason', 'Seen in the dashboard')
    await reader.answer(() => reader.press('Override this cell'))
    expect(await reader.step('a').getAttribute('data-status')).toBe('overridden')
  })

  test('takes output that is pasted back late for an old check, and remembers a failure across a reload', async () => {
    const [reader, shell] = await Promise.all([start('failing/'), openShell(sandbox(), BASH)])
    await reader.setUp(shell)
    const output = await shell.run(await reader.copy())
    await reader.page.clock.setFixedTime(Date.now() + 3_600_000)
    await reader.pasteBack(output)
    expect(await reader.copy()).toBe('')
    await reader.runCell(shell)
    expect(await reader.button('Tick by hand').count()).toBe(1)
    await reader.runCell(shell)
    await reader.page.reload()
    await reader.until('Step 1 failed')
    expect([await reader.button('Tick by hand').count(), await reader.button('Copy').count()]).toEqual([0, 0])
    await reader.answer(() => reader.press('Run again'))
    expect(await reader.copy()).toContain('#### code\ntrue')
  })

  test('stops at a shell for another target, and accepts it for a step and for a rollback', async () => {
    const box = sandbox()
    const DATABASE_URL = 'postgres://app:hunter2@db'
    const open = (KUBECONFIG: string) => openShell(box, BASH, { KUBECONFIG, DATABASE_URL })
    const [reader, production, staging] = await Promise.all([start('cordon/', {}), open('production'), open('staging')])
    const { page } = reader
    const other = page.getByRole('group', { name: 'Another shell' })
    const accept = async () => {
      await other.getByText('Go on with these values').click()
      await other.getByLabel('Reason').fill('The cluster has moved')
      expect(await reader.violations()).toEqual([])
      await reader.press('Accept this shell')
      await page.getByText('The shell is accepted').waitFor()
    }
    await reader.setUp(production)
    await reader.setUp(staging)
    await reader.runCell(production)
    await reader.runCell(staging)
    expect(await other.innerText()).toContain('KUBECONFIG was "production", and is "staging" here')
    expect(box.read('log')).toBe('cordon n1 production\n')
    await accept()
    await page.reload()
    await reader.runCell(staging)

    await reader.press('Abort…')
    await reader.press('Roll back this step')
    const rollback = page.locator('[data-rollback="a"]')
    const third = await open('third')
    await reader.setUp(third)
    await reader.runCell(third, rollback)
    await accept()
    await reader.runCell(third, rollback)
    expect(box.read('log')).toBe('cordon n1 production\ndrain staging\nuncordon n1 production\n')
    const stored = await page.evaluate(() => JSON.stringify(localStorage))
    expect(stored).toContain('app:[secret]@db')
    expect(stored).not.toContain('hunter2')
    expect(reader.errors).toEqual([])
  })

  test('refuses a text that would undo on another target, and goes on once the old one is back', async () => {
    const box = sandbox()
    const [reader, shell] = await Promise.all([
      start('cordon/', {}),
      openShell(box, BASH, { KUBECONFIG: 'production' }),
    ])
    const { page } = reader
    await reader.setUp(shell)
    await reader.runCell(shell)
    const stored = () => page.evaluate(() => localStorage.getItem(`stepgate-run ${location.pathname}`))
    const before = await stored()
    const body = site.read('cordon-other/index.html')
    await page.route(site.addressOf('cordon/'), (route) => route.fulfill({ contentType: 'text/html', body }))
    await page.reload()
    await reader.until('The run cannot go on')
    const refusal = page.getByRole('group', { name: 'A changed runbook' })
    await refusal.locator('summary').click()
    expect(await refusal.innerText()).toMatch(/has acted with "n1"[^]*production[^]*uncordon n1/)
    expect([await reader.button('Copy').count(), await reader.button('Reset').count()]).toEqual([0, 1])
    expect([await stored(), await reader.violations()]).toEqual([before, []])
    await page.unrouteAll()
    await page.reload()
    await reader.until('Step 2 is next')
    expect(reader.errors).toEqual([])
  })

  test('takes a changed rollback of a step that has acted only with a reason', async () => {
    const [reader, shell] = await Promise.all([start('cordon/', {}), openShell(sandbox(), BASH, { KUBECONFIG: 'x' })])
    const { page } = reader
    await reader.setUp(shell)
    await reader.runCell(shell)
    const body = site.read('cordon-mended/index.html')
    await page.route(site.addressOf('cordon/'), (route) => route.fulfill({ contentType: 'text/html', body }))
    await page.reload()
    await reader.until('The run cannot go on')
    await page.getByText('Go on with the changed rollback').click()
    await page.getByLabel('Reason', { exact: true }).fill('It is gentler.')
    await reader.press('Take the new text')
    await reader.until('Step 2 is next')
    expect(await page.evaluate(() => JSON.stringify(localStorage))).toContain('It is gentler.')
    expect(reader.errors).toEqual([])
  })

  test('shows a second tab that an action has been copied', async () => {
    const reader = await start('guarded/')
    const other = new NotebookPage(await reader.page.context().newPage())
    await other.page.goto(site.addressOf('guarded/'))
    await other.until('Step 1 is next')
    await reader.page.bringToFront()
    await reader.answer(() => reader.press('Tick by hand'))
    const text = await reader.copy()
    await other.until('Step 1 waits for its output')
    expect(await other.page.locator('.sg-panel pre').textContent()).toBe(text)
  })

  test('goes on from what the first release stored in the browser, and left in the shell', async () => {
    const box = sandbox()
    const [reader, shell] = await Promise.all([
      openPastePage(browser, site.addressOf('released/')),
      openShell(box, BASH),
    ])
    const { page } = reader
    await page.evaluate(
      (json) => localStorage.setItem(`stepgate-paste ${location.pathname}`, json),
      released('progress.json'),
    )
    await page.reload()
    await reader.until('Step 4 is next')
    await reader.setUp(shell)
    const folder = await shell.ask('echo "$STEPGATE_RUN_DIR/.paste"')
    for (const [name, text] of Object.entries<string>(JSON.parse(released('snapshots.json'))))
      fs.writeFileSync(path.join(folder, name), text.replace('WORK', box.work))
    box.write('log', 'update web-2 1.0.0 2.4.0\n')
    await reader.runCell(shell)
    await reader.runCell(shell)
    expect(box.read('log')).toBe('update web-2 1.0.0 2.4.0\nfinish prepared\n')
    expect(await page.locator('.sg-bar-status').innerText()).toMatch(
      /with overrides\s+3 passed, 2 attested, 1 overridden/,
    )
  })

  test('follows an included runbook, whose symptom unlocks nothing', async () => {
    const box = sandbox()
    const [reader, shell] = await Promise.all([start('whole/', {}), openShell(box, BASH)])
    await reader.setUp(shell)
    expect(await reader.page.locator('.sg-bar-status').innerText()).toContain('Greet Ada')
    const symptom = reader.page.locator('sg-symptom').first()
    await symptom.getByText('No answer').click()
    await symptom.getByRole('button', { name: 'Run this cell' }).click()
    const output = await shell.run(await reader.copy(symptom))
    await symptom.getByLabel('Paste the output here').fill(output)
    await symptom.getByRole('button', { name: 'Check output' }).click()
    await symptom.getByText('Passed').waitFor()
    await reader.copy()
    await reader.pasteBack(output)
    expect([box.read('log'), await reader.headline()]).toEqual(['Ada\n', 'Step 1 waits for its output'])
    expect(await reader.violations()).toEqual([])
    await reader.runCell(shell)
    expect(await reader.page.locator('.sg-bar-status').innerText()).toMatch(/complete\s+1 passed, 1 skipped/)
    expect(await reader.step('two/greet').getAttribute('data-status')).toBe('skipped')
    expect(reader.errors).toEqual([])
  })

  test('follows plain Markdown, with its placeholders, and skips only what has not run', async () => {
    const box = sandbox()
    const [reader, shell] = await Promise.all([start('plain/'), openShell(box, BASH)])
    await reader.setUp(shell)
    await reader.press('Skip')
    await reader.until('Step 2 failed')
    expect(await reader.panel.innerText()).toMatch(/quot.*None of the cell ran/)
    await reader.panel.getByText('Go back to an earlier step').click()
    await reader.fill('Step to reopen', { index: 0 } as never)
    await reader.press('Go back')
    await reader.until('Step 1 is next')
    await reader.press('Skip')
    await reader.until('Step 2 failed')
    await reader.press('Skip')
    await reader.fill('two words', '$(false); *')
    expect(await reader.violations()).toEqual([])
    await reader.answer(() => reader.press('Continue'))
    shell.send(await reader.copy())
    await shell.sees(/[\r\n]api token \(secret\): $/)
    shell.type('hunter2\r')
    await reader.pasteBack(await shell.ended())
    expect(box.read('log')).toBe('$(false); * hunter2\n')
    expect(await reader.page.locator('sg-cell .sg-values dt').allInnerTexts()).toEqual(['two words', 'api token'])
    await reader.runCell(shell)
    expect([await reader.headline(), await reader.button('Skip').count()]).toEqual(['Step 4 failed', 0])
    expect(reader.errors).toEqual([])
  })

  test('fails a pattern that backtracks without end, and goes on judging', async () => {
    const box = sandbox()
    const [reader, shell] = await Promise.all([start('endless/'), openShell(box, BASH)])
    await reader.setUp(shell)
    expect(await reader.button('Skip').count()).toBe(0)
    box.write('word', 'aaa')
    const earlier = await shell.run(await reader.copy())
    box.write('word', ENDLESS)
    await reader.runCell(shell)
    expect(await reader.panel.innerText()).toContain('took more than 5 s')
    await reader.answer(() => reader.press('Run again'))
    await reader.copy()
    await reader.pasteBack(earlier)
    expect(await reader.panel.innerText()).toContain('an earlier attempt')
    box.write('word', 'aaa')
    await reader.runCell(shell)
    expect(await reader.headline()).toBe('Run complete')
  })

  test('loads a small script until it is followed, and asks nothing of any other place', async () => {
    const reader = await openPastePage(browser, site.addressOf('guarded/'))
    const loaded = () => reader.page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name))
    const bytes = async () =>
      (await loaded())
        .filter((name) => /_stepgate\/.*\.js$/.test(name))
        .map((name) => gzipSync(site.read(name.slice(site.addressOf('').length))).length)
        .reduce((sum, size) => sum + size)
    await reader.button('Start copy and paste').waitFor()
    expect(await bytes()).toBeLessThan(SCRIPT_BUDGET_BYTES.reading)
    await reader.begin()
    await reader.copy()
    const following = await bytes()
    expect(following).toBeLessThan(SCRIPT_BUDGET_BYTES.following)
    await reader.pasteBack('anything')
    expect(await bytes()).toBeGreaterThan(following)
    expect((await loaded()).filter((name) => !name.startsWith(site.addressOf('')))).toEqual([])
  })

  test('takes over the run when the local server goes away, and works without it', async () => {
    const box = sandbox()
    box.write('helper.mjs', "export const word = 'helped'")
    const script = fence('zx', "import { word } from './helper.mjs'\necho(word, process.env.WHO)")
    box.write(
      'book.mdx',
      book('inputs:\n  WHO: {}', step('first', log('once')), step('a', script, fence('expect', 'helped ${WHO}'))),
    )
    const server = await serve(box, 'book.mdx')
    const reader = await openPastePage(browser, server.address)
    await reader.start({ WHO: 'Ada' })
    await reader.press('Run step')
    await reader.until('Step 2 is next')
    server.child.kill('SIGTERM')
    await server.done
    await reader.page.getByText('The server is gone').waitFor()
    await reader.press('Use copy and paste')
    await reader.page.getByText('The runner keeps its own record').waitFor()

    const shell = await openShell(sandbox(), BASH, { HOME: process.env.HOME! })
    await reader.setUp(shell)
    await reader.runCell(shell)
    expect(await reader.headline()).toBe('Run complete')
    const [download] = await Promise.all([reader.page.waitForEvent('download'), reader.press('Markdown')])
    expect([box.read('log'), fs.readFileSync(await download.path(), 'utf8')]).toEqual([
      'once\n',
      expect.stringContaining('Went on by copy and paste'),
    ])
    expect(await reader.violations()).toEqual([])
    expect(reader.errors).toEqual([])
  })
})
