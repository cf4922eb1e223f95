import fs from 'node:fs'
import path from 'node:path'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { TOKEN_HEADER } from '../../src/site/contract/routes.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook } from '../support/page.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, type Result, Sandbox, sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { search, Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'

const CODE = "# drain.sh\ncat <<-'END'\n\tnaïve --force import.meta.env.HOME </script>\nEND\ntouch ran"
const DRAIN = book(
  'description: Empties a node\nrequires: { jq: ">=1.6" }\ninputs:\n  HOSTS: { type: list }\n  WIPE: { type: boolean }',
  'See [the notes](../notes.md#later) and [the helper](./helper.mjs).',
  '![A run](../run.png)',
  step({ id: 'look', title: 'Inspect the zeppelin' }, fence('zx verify within=1m', "import './helper.mjs'")),
  tag(
    'Each',
    { item: 'HOST', of: 'HOSTS' },
    step({ id: 'go', when: 'WIPE' }, sh(CODE, 'timeout=5m'), fence('expect', 'ok')),
  ),
)
const NOTES = `---
head: [{ tag: script, content: 'window.injected = 1' }]
---
# Notes

[Drain](<./node pool>), [odd](./50%25%20%231.md), [gone](./gone.md), [draft](./draft.md), [keys](./.env),
[outside](../private.txt) and [a page](./page.html).

![A logo](./logo.svg) ![A badge](http://localhost:9/badge.png)
<picture><source srcset="http://localhost:9/wide.png"><img src="//localhost:9/narrow.png" alt="Narrow"></picture>

<script>window.injected = 1</script>
<img src=x onerror="window.injected = 1">

## Later
`
const FILES = {
  'node pool/drain.mdx': DRAIN,
  'node pool/index.md': '# The pool',
  'node pool/helper.mjs': "import semver from 'semver'",
  'notes.md': NOTES,
  'prose.mdx': "import fs from 'node:fs'\n\n# Prose\n\nIt is {fs.writeFileSync('ran', '') ?? 6 * 7}.",
  '50% #1.md': '---\nsidebar: { order: 1, label: First }\n---\n# Déjà <b>vu</b>',
  'überblick.md': '# Überblick\n\n[Prose](/prose/), [notes](/notes.md#later) and ![a logo](/logo.svg)',
  'tour.md': '# Tour',
  'draft.md': '---\ndraft: true\n---\nunpublished-words',
  '.env': 'unpublished-words',
  '../private.txt': 'unpublished-words',
  'page.html': '<script>window.injected = 1</script>',
  'logo.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>window.injected = 1</script></svg>',
  'run.png': fs.readFileSync(path.join(PROJECT, 'docs/images/run.png')),
}
const DRAIN_PAGE = 'node%20pool/drain/'

describe.skipIf(!hasTool('chromium'))('a folder that is published under a base path', () => {
  const box = new Sandbox()
  const site = new Site(box.path('site'), '/ops/')
  let browser: Browser
  let result: Result
  const open = (page: string, options = {}) => openNotebook(browser, site.addressOf(page), options)

  beforeAll(async () => {
    for (const [name, content] of Object.entries(FILES)) box.write(`my books/${name}`, content)
    fs.mkdirSync(box.path('tmp'))
    const env = { TMPDIR: box.path('tmp'), BASE_URL: '/elsewhere/', NODE_ENV: 'development' }
    result = await box.run(['build', 'my books', '--out', 'site', '--base', 'ops'], env)
    if (result.exit !== 0) throw new Error(result.stderr)
    browser = await launchChromium()
    await site.listen()
  })
  afterAll(async () => {
    await browser?.close()
    site.close()
    box.dispose()
  })

  test('runs nothing, and leaves nothing but the site', () => {
    expect(fs.readdirSync(box.work).sort()).toEqual(['my books', 'private.txt', 'site', 'tmp'])
    expect(fs.readdirSync(box.path('tmp')).filter((name) => name.startsWith('stepgate'))).toEqual([])
    expect(site.read('prose/index.html')).toContain("It is {fs.writeFileSync('ran', '') ?? 6 * 7}.")
  })

  test('has the same article as the notebook', async () => {
    const server = await serve(box, 'my books')
    const articleAt = async (address: string) => {
      const extraHTTPHeaders = { [TOKEN_HEADER]: server.token }
      const { page } = await openNotebook(browser, address, { javaScriptEnabled: false, extraHTTPHeaders })
      return page.locator('sg-runbook').evaluate((host) => {
        host.querySelector(':scope > [data-json]')?.remove()
        for (const each of host.querySelectorAll('.sg-by-hand')) each.remove()
        return host.innerHTML
      })
    }
    const served = (await articleAt(`${server.origin}/${DRAIN_PAGE}`)).replace(/(?<=\/image\/)[0-9a-f]{32}\//, '')
    const published = await articleAt(site.addressOf(DRAIN_PAGE))
    expect(served).toContain('Inspect the zeppelin')
    const helper = '/_stepgate/file/node%20pool/helper.mjs.txt'
    expect(published.replaceAll('="/ops/', '="/').replace(helper, './helper.mjs')).toBe(served)
  })

  test('is a complete procedure with JavaScript off', async () => {
    const { page } = await open(DRAIN_PAGE, { javaScriptEnabled: false })
    const text = await page.locator('main').innerText()
    for (const words of [
      "stepgate serve 'my books/node pool/drain.mdx'",
      'to follow by hand',
      'You need jq >=1.6',
      'A list, one item a line.',
      '1. Inspect the zeppelin',
      'Only checks',
      'for at most 1m',
      'Repeat step 2 for each HOST in HOSTS',
      'Only if WIPE',
      'Changes things',
      'Stop it after 5m',
      'The output has these lines',
    ]) {
      expect(text).toContain(words)
    }
    expect(await page.locator('sg-cell > pre').last().textContent()).toBe(CODE)
    await page.emulateMedia({ media: 'print' })
    expect(await page.locator('main').innerText()).toContain(FILES['node pool/helper.mjs'])
  })

  test('has a library page, and a sidebar that follows the folders', async () => {
    const { page } = await open('')
    const entry = page.locator('.sg-library > li').filter({ hasText: 'Empties a node' })
    expect(await entry.innerText()).toMatch(/Needs jq >=1\.6\.\s+2 steps/)
    const labels = await page.locator('#starlight__sidebar :is(li a, summary)').allTextContents()
    const expected = 'Runbooks|All runbooks|First|The pool|Start here|Test|Notes|Prose|Tour|Überblick'
    expect(labels.map((label) => label.trim()).join('|')).toBe(expected)
    await entry.getByRole('link').click()
    const current = page.locator('#starlight__sidebar [aria-current=page]')
    expect(await current.innerText()).toBe('Test')
    for (const name of ['First', 'Überblick']) {
      await page.locator('#starlight__sidebar').getByRole('link', { name }).click()
      await expect.poll(() => current.allInnerTexts()).toEqual([name])
    }
  })

  test('has no broken link, and says which addresses led nowhere', async () => {
    const { page } = await open('notes/')
    expect(await site.brokenLinks(page)).toEqual([])
    const linked = await page.locator('.sl-markdown-content a[href^="/ops/"]').allTextContents()
    expect(linked).toEqual(['Drain', 'odd', 'a page'])
    const warned = [...result.stderr.matchAll(/notes\.md: the \w+ (\S+) leads/g)].map(([, address]) => address)
    expect(warned).toEqual(['./gone.md', './draft.md', './.env', '../private.txt', 'x'])
  })

  test('keeps the tour, and links that start with a slash, under the base path', async () => {
    const { page } = await open('')
    expect(await page.getByRole('link', { name: 'Take the tour' }).getAttribute('href')).toBe('/ops/tour/')
    await page.goto(site.addressOf(encodeURI('überblick/')))
    const links = page.locator('.sl-markdown-content p > a')
    const addresses = await links.evaluateAll((all) => all.map((each) => each.getAttribute('href')))
    expect(addresses).toEqual(['/ops/prose/', '/ops/notes/#later'])
    expect(await page.locator('main img').evaluate((image) => image.naturalWidth)).toBe(9)
  })

  test('publishes no draft, no hidden file and nothing from outside the folder', () => {
    expect(site.files().filter((name) => site.read(name).includes('unpublished-words'))).toEqual([])
  })

  test("shows its own images, fetches nobody else's, and runs no script of an author's", async () => {
    const { page } = await open('')
    const origins = new Set<string>()
    page.on('request', (request) => origins.add(new URL(request.url()).origin))
    for (const name of [DRAIN_PAGE, 'notes/']) {
      await page.goto(site.addressOf(name))
      const widths = await page.locator('main img').evaluateAll((images) => images.map((each) => each.naturalWidth))
      expect(widths).toEqual([expect.toSatisfy((width) => width > 0)])
    }
    expect(await page.evaluate('window.injected')).toBeUndefined()
    await page.getByRole('link', { name: 'a page' }).click()
    expect(await page.locator('body').innerText()).toContain('<script>')
    expect([...origins]).toEqual([site.origin])
  })

  test('finds a step by its title, and leads to it', async () => {
    const { page } = await open('')
    await (await search(page, 'Inspect the zeppelin')).click()
    await page.waitForURL(/#title-of-step-look$/)
    expect(await page.locator(':target').innerText()).toBe('1. Inspect the zeppelin')
  })
})

describe('a build that is refused', () => {
  test('names the place of each mistake, and writes nothing', async () => {
    const box = sandbox()
    box.write('books/a/bad.mdx', book('', step('one', sh('true', 'verfy'))))
    const { exit, stderr } = await box.run(['build', 'books', '--out', 'site'])
    expect(stderr).toMatch(/books\/a\/bad\.mdx:8:\d+: error: .*verfy/)
    expect(exit).toBe(2)
    expect(fs.existsSync(box.path('site'))).toBe(false)
  })

  test.each([
    [['books', '--out', 'books'], /books holds .*\.md, which stepgate build did not put there/],
    [['books', '--out', 'site', '--base', 'http://localhost/ops'], /A base is a path/],
    [['books', '--out', 'site'], /would both be at \/a-b\//],
    [['empty', '--out', 'site'], /found none/],
    [['missing', '--out', 'site'], /nothing is there/],
  ])('says what is wrong with %j', async (args, message) => {
    const box = sandbox()
    for (const name of ['books/a#b.md', 'books/a-b.md', 'empty/notes.txt']) box.write(name, 'Text')
    expect(await box.run(['build', ...args])).toMatchObject({ exit: 2, stderr: expect.stringMatching(message) })
  })
})
