import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { setUpForAstro } from '../../server/publish/environment.ts'
import stepgate from '../../server/publish/integration.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { openPastePage } from '../support/paste-page.ts'
import { Sandbox } from '../support/sandbox.ts'
import { search, Site } from '../support/site.ts'
import { ASTRO, makeTeamSite } from '../support/team-site.ts'
import { hasTool } from '../support/tools.ts'

describe.skipIf(!hasTool('chromium'))("a team's Starlight site with the integration", () => {
  const box = new Sandbox()
  const site = new Site(box.path('dist'), '/wiki/')
  let browser: Browser
  const open = (page: string) => openNotebook(browser, site.addressOf(page))

  beforeAll(async () => {
    makeTeamSite(box)
    await promisify(execFile)(process.execPath, [ASTRO, 'build'], {
      cwd: box.work,
      env: setUpForAstro(box.env),
    })
    browser = await launchChromium()
    await site.listen()
  })
  afterAll(async () => {
    await browser?.close()
    site.close()
    box.dispose()
  })

  test('keeps its own MDX, components and code blocks, and gets none of our styles or scripts', () => {
    const html = site.read('index.html')
    expect(html).toContain('We run 42 hosts')
    expect(html).toContain('<b id="own-step">Our own component</b>')
    expect(html).toContain('class="expressive-code"')
    const sheets = [...html.matchAll(/href="\/wiki\/([^"]+\.css)"/g)].map(([, name]) => site.read(name!))
    expect(sheets).not.toEqual([])
    expect([html, ...sheets].join()).not.toMatch(/--sg-|sg-step|_stepgate/)
  })

  test('leads from its own sidebar to a runbook', async () => {
    const { page, errors } = await open('')
    await page.locator('#starlight__sidebar').getByRole('link', { name: 'Flush the cache' }).click()
    await page.waitForURL(site.addressOf('ops/cache/'))
    expect(await page.locator('sg-step h2').innerText()).toBe('1. Flush every shard')
    expect(await page.locator('#starlight__sidebar').innerText()).toContain('Welcome')
    expect(await site.brokenLinks(page)).toEqual([])
    expect(errors).toEqual([])
  })

  test('gives a runbook the defaults of its schema, and does without the fields that it requires', () => {
    expect(site.read('index.html')).toContain('Platform: untagged')
    expect(site.read('ops/cache/index.html')).toContain('Nobody: untagged')
  })

  test('leads from the language picker to the same runbook, and stays in that language', async () => {
    const { page } = await open('ops/')
    await page.locator('header starlight-lang-select select').selectOption('Deutsch')
    await page.waitForURL(site.addressOf('de/ops/'))
    await page.locator('.sg-library').getByRole('link').click()
    await page.waitForURL(site.addressOf('de/ops/cache/'))
    expect(await page.locator('#starlight__sidebar [aria-current=page]').innerText()).toBe('Flush the cache')
    expect(await page.locator('html').getAttribute('lang')).toBe('de')
    expect(await page.locator('main').getAttribute('lang')).toBe('en')
  })

  test('keeps a run by copy and paste when the language changes', async () => {
    const reader = await openPastePage(browser, site.addressOf('ops/cache/'))
    await reader.begin()
    const runOf = () => reader.page.locator('sg-runbook[data-run]:not([data-run=""])').getAttribute('data-run')
    const run = await runOf()
    await reader.page.goto(site.addressOf('de/ops/cache/'))
    expect(await runOf()).toBe(run)
  })

  test('finds a step with its own search', async () => {
    const found = await search((await open('')).page, 'Flush every shard')
    expect(await found.getAttribute('href')).toBe('/wiki/ops/cache/#title-of-step-flush')
  })
})

test.each(['src/content/docs/ops', 'src/pages', '.'])(
  'runbooks in %s, where Astro would evaluate them, are refused',
  (folder) => {
    const config = { root: new URL('file:///wiki/'), srcDir: new URL('file:///wiki/src/') }
    expect(() => stepgate(folder).hooks['astro:config:done']!({ config } as never)).toThrow(/where Astro evaluates MDX/)
  },
)
