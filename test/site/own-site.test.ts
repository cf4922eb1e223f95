import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { gzipSync } from 'node:zlib'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { LAPTOP, openNotebook, PHONE } from '../support/page.ts'
import { PROJECT, Sandbox } from '../support/sandbox.ts'
import { Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'

const ETCD = 'bcm-etcd-rolling-update/'
/** In gzipped bytes, so that a page opens quickly over a poor link. */
const SCRIPT_BUDGET = 30_000

describe.skipIf(!hasTool('chromium'))("the project's own site", () => {
  const box = new Sandbox()
  const site = new Site(box.path('site'))
  let browser: Browser
  let printed: string
  const open = (page: string, options = {}) => openNotebook(browser, site.addressOf(page), options)

  beforeAll(async () => {
    const built = await promisify(execFile)(process.execPath, ['scripts/site.ts', site.folder], { cwd: PROJECT })
    printed = built.stdout + built.stderr
    browser = await launchChromium()
    await site.listen()
  })
  afterAll(async () => {
    await browser?.close()
    site.close()
    box.dispose()
  })

  test('has no broken link, in the runbooks or the manual', async () => {
    expect(site.files()).toEqual(expect.arrayContaining([`${ETCD}index.html`, 'manual/format/index.html']))
    expect(printed).not.toContain('leads to nothing')
    expect(await site.brokenLinks((await open('')).page)).toEqual([])
  })

  test('groups the manual in the sidebar', async () => {
    const { page } = await open('manual/format/')
    const groups = await page.locator('nav .top-level > li > details > summary').allInnerTexts()
    expect(groups.map((text) => text.trim())).toEqual(['Runbooks', 'Start', 'Guides', 'Reference', 'Contributing'])
  })

  test('makes no steps of the examples in the manual', () => {
    expect(site.read('manual/format/index.html')).not.toMatch(/<sg-(runbook|step)|published\.js/)
  })

  test('loads only its own files, no terminal, and a script within the budget', async () => {
    const { page, errors } = await open('')
    const asked: URL[] = []
    page.on('request', (request) => asked.push(new URL(request.url())))
    page.on('websocket', (socket) => asked.push(new URL(socket.url())))
    await page.goto(site.addressOf(ETCD), { waitUntil: 'networkidle' })
    expect(asked.filter((url) => url.origin !== site.origin || !site.fileAt(url))).toEqual([])
    const ours = asked.map(({ pathname }) => pathname).filter((name) => /^\/_stepgate\/.*\.js$/.test(name))
    expect(ours).toContain('/_stepgate/published.js')
    expect(ours.reduce((sum, name) => sum + gzipSync(site.read(name)).length, 0)).toBeLessThan(SCRIPT_BUDGET)
    // A class that both xterm's script and its stylesheet name.
    expect(site.files().filter((name) => site.read(name).includes('xterm-helper-textarea'))).toEqual([])
    expect(errors).toEqual([])
  })

  test.each([
    ['', 'light', PHONE],
    [ETCD, 'light', LAPTOP],
    [ETCD, 'dark', PHONE],
    ['manual/format/', 'dark', LAPTOP],
    ['manual/commands/', 'light', PHONE],
  ])('passes axe and fits the window at /%s, %s, %j', async (name, colorScheme, viewport) => {
    const visit = await open(name, { colorScheme, viewport })
    await visit.page.waitForLoadState('networkidle')
    expect(await visit.violations()).toEqual([])
    expect(await visit.page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(viewport.width)
  })

  test('prints dark on light, even from the dark theme', async () => {
    const { page } = await open(ETCD, { colorScheme: 'dark' })
    await page.emulateMedia({ media: 'print' })
    const code = page.locator('sg-cell pre').first()
    const [ink, paper] = await code.evaluate((element) => {
      const { color, backgroundColor } = getComputedStyle(element)
      return [color, backgroundColor].map((each) => Number(/\d+/.exec(each)![0]))
    })
    expect(ink).toBeLessThan(64)
    expect(paper).toBeGreaterThan(240)
  })
})
