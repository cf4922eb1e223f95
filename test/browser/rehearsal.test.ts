import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { serve, Server } from '../support/serve.ts'
import { hasTool } from '../support/tools.ts'
import { expectSound } from './setting.ts'

const TEXT = book(
  `inputs:
  SITE: {}
  STORE: { pattern: '/.*' }
  TOKEN: { secret: true }
  TICKET: { ask: later }`,
  'Opening words.',
  '<Include src="./part.mdx" id="part" />',
  '## Later',
  step('health', sh('cachectl health "$SITE" "$TOKEN" "$TICKET"', 'verify'), fence('expect', 'up')),
  tag('Each', { item: 'MEMBER', of: 'SITE' }, step({ id: 'note', title: 'Note ${MEMBER}' }, sh('touch "$STORE"'))),
)
const SCRIPT = `
inputs: { SITE: east, STORE: '\${WORK}/store', TOKEN: pretend-token, TICKET: 42 }
programs:
  cachectl: [{ args: health east pretend-token 42, stdout: up }]
faults:
  down:
    description: The west is down.
    stops: health
    inputs: { SITE: west }
    programs: { cachectl: [{ args: health west ..., stdout: down }] }
`

function library() {
  const box = sandbox()
  box.write('cache.mdx', TEXT)
  box.write('cache.rehearsal.yaml', SCRIPT)
  // Only a real run can make this file.
  box.write('part.mdx', book('', step('first', sh(`touch ${box.path('ran')} || true`))))
  return box
}

describe.skipIf(!hasTool('chromium'))('serve --rehearse', () => {
  let browser: Browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser.close())

  test('a trainee picks a fault and is stopped by it, then takes the runbook to its end without typing a value', async () => {
    const box = library()
    const server = await serve(box, '.', {}, '0', ['--rehearse'])
    const notebook = await openNotebook(browser, server.addressOf('/part/'))
    const { page } = notebook
    await page.getByText('has no part.rehearsal.yaml beside it').waitFor()
    expect(await page.getByRole('button', { name: /^Start/ }).count()).toBe(0)

    await page.goto(server.addressOf('/cache/'))
    await notebook.until('Not started')
    const order = await page.locator('sg-runbook > *').evaluateAll((all) => all.map(({ localName }) => localName))
    expect(order.slice(0, 4)).toEqual(['p', 'nav', 'sg-setup', 'sg-include'])
    expect(await page.locator('sg-rail').innerText()).toContain('Note MEMBER')
    await notebook.fill('What to rehearse', 'down')
    await page.getByText('The west is down.').waitFor()
    expect(await page.getByLabel('SITE', { exact: true }).inputValue()).toBe('west')
    await expectSound(notebook)
    await notebook.press('Start rehearsal')
    await notebook.press('Run on')
    await notebook.until('Step 2 failed')
    expect(await page.locator('.sg-bar').innerText()).toContain('Rehearsal of "down"')
    expect(await page.title()).toMatch(/^Rehearsal/)

    await page.getByRole('link', { name: 'Start a new rehearsal' }).click()
    await notebook.press('Start rehearsal')
    await notebook.press('Run step')
    await notebook.until('Step 2 is next')
    box.powerCut()
    const again = await serve(box, '.', {}, '0', ['--rehearse'])
    await page.goto(again.addressOf('/cache/'))
    await notebook.press('Continue')
    await notebook.press('Run on')
    await notebook.until('Run complete')
    for (const address of ['/', '/_stepgate/runs/']) {
      await page.goto(again.addressOf(address))
      await page.getByText('Rehearsal: this server runs against stand-ins only.').waitFor()
    }
  })
})

test('a server that rehearses neither starts, shows nor drives a real run, and a real one starts no rehearsal', async () => {
  const box = library()
  const { id } = await box.json(['run', 'part.mdx'])
  const [rehearsing, real] = await Promise.all([serve(box, '.', {}, '0', ['--rehearse']), serve(box)])
  const start = async (server: Server, page: string, rehearse?: object) => {
    const { version } = await server.call('version', { page })
    return server.call('start', { page, version, inputs: {}, rehearse })
  }
  await expect(start(rehearsing, '/part/')).rejects.toThrow('now only rehearses')
  await expect(start(rehearsing, '/part/', {})).rejects.toThrow('cannot be rehearsed')
  await expect(start(real, '/cache/', {})).rejects.toThrow('now runs for real')
  await expect(rehearsing.call('article', { page: '/part/', run: id })).rejects.toThrow('is real')
  const [, reason] = await once(rehearsing.socket(id), 'close')
  expect(String(reason)).toContain('is real')
  expect((await rehearsing.call('runbook', { page: '/part/' })).unfinished).toBeUndefined()
  expect((await rehearsing.call('history', {})).runs).toEqual([])
  expect((await box.json(['runs'])).summary).toHaveLength(1)
  expect(box.read('ran')).toBeUndefined()
})

test.each([
  [[], '/tour/', true],
  [['.'], '/cache/', false],
])('npm start -- %j serves %s, rehearsing: %s', async (args, page, rehearses) => {
  const box = library()
  const command = ['--prefix', PROJECT, '--silent', 'start', '--', ...args, '--port', '0', '--no-open']
  const child = spawn('npm', command, { cwd: box.work, env: box.env, stdio: ['ignore', 'pipe', 'ignore'] })
  const [address] = await once(child.stdout, 'data')
  const { plan, rehearsal } = await new Server(String(address).trim()).call('runbook', { page })
  expect(plan.body).not.toEqual([])
  expect(rehearsal?.scenarios.length > 0).toBe(rehearses)
})
