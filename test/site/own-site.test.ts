import { execFile } from 'node:child_process'
import fs from 'node:fs'
import { promisify } from 'node:util'
import { gunzipSync, gzipSync } from 'node:zlib'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { LAPTOP, openNotebook, PHONE } from '../support/page.ts'
import { PROJECT, Sandbox } from '../support/sandbox.ts'
import { search, Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'

const TALOS = 'talos-upgrade/'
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

  test("lists the rebuild's parts under it, and not among the procedures", async () => {
    const { page } = await open('')
    const rebuild = page.locator('.sg-library > li:has(> p > a[href="/nixos-to-talos-rebuild/"])')
    expect(await rebuild.locator('.sg-parts a').first().getAttribute('href')).toBe('/nixos-to-talos-rebuild/freeze/')
    expect(await page.locator('.sg-library a[href$="/freeze/"]').count()).toBe(1)
  })

  test('finds each step of the Talos runbook by its title, at the head of its page', async () => {
    const { page } = await open(TALOS)
    const steps = await page
      .locator('.sg-step-title')
      .evaluateAll((all) => all.map((each) => [each.id, each.querySelector('[data-title]')!.textContent]))
    expect(steps.length).toBeGreaterThan(10)
    await search(page, 'etcd')
    for (const [id, title] of steps) {
      await page.locator('#starlight__search input').fill(title!)
      await page.locator(`.pagefind-ui__result-nested:first-of-type a[href="/${TALOS}#${id}"]`).waitFor()
    }
  })

  test('puts the page with the typed title before a longer one that has its words more often', async () => {
    const { page } = await open('')
    const title = await (await open(TALOS)).page.locator('[data-title]').first().innerText()
    await (await search(page, title)).waitFor()
    expect(await page.locator('.pagefind-ui__result-nested a').first().innerText()).toContain(title)
  })

  test.each([TALOS, ETCD, 'etcd-unhealthy/', 'manual/format/'])('joins no two words of /%s in search', async (name) => {
    const { page } = await open(name)
    const shown = await page.locator('main').evaluate((main) => {
      for (const details of main.querySelectorAll('details')) details.open = true
      return (main as HTMLElement).innerText
    })
    const indexed = site
      .files()
      .filter((file) => file.endsWith('.pf_fragment'))
      .map((file) =>
        JSON.parse(
          gunzipSync(fs.readFileSync(box.path(`site/${file}`)))
            .toString()
            .replace(/^[^{]*/, ''),
        ),
      )
      .find(({ url }) => url === `/${name}`).content as string
    // Pagefind ends a block with a full stop of its own.
    const wordsOf = (text: string) => text.split(/\s+/).map((word) => word.replace(/\.+$/, ''))
    const known = new Set(wordsOf(shown))
    expect(wordsOf(indexed).filter((word) => word && !known.has(word))).toEqual([])
  })

  test('shades the edge of a table that scrolls on a phone, and of no other', async () => {
    const { page } = await open(TALOS, { viewport: PHONE })
    const table = page.locator('main table').first()
    const isShaded = async () => {
      const shaded = await table.screenshot()
      return !shaded.equals(await table.screenshot({ style: 'table { --shadow: transparent !important }' }))
    }
    expect(await isShaded()).toBe(true)
    await page.setViewportSize(LAPTOP)
    expect(await isShaded()).toBe(false)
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
