// What makes a long runbook quick to read, on the published page: the glance, the folds and the checklists.
import fs from 'node:fs'
import path from 'node:path'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { entriesOf } from '../../src/expect/cel/read.ts'
import { cellsOf, stepsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { launchChromium } from '../support/chromium.ts'
import { openNotebook, PHONE } from '../support/page.ts'
import { openPastePage } from '../support/paste-page.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { PROJECT, Sandbox, sandbox } from '../support/sandbox.ts'
import { openShell } from '../support/shell.ts'
import { Site } from '../support/site.ts'
import { hasTool } from '../support/tools.ts'

const TALLEST_TALOS_PAGE = 18_000
const look = (id: string) => step(id, sh('true', 'verify'))
const CHECKS = '// About lines\n\n// It says <b>yak</b>.\nlines.all(l,\n  l == "yak")\nsize(lines) == 2\n// The end'
const FILES = {
  'short.mdx': book(
    'inputs:\n  WHO:\n  PORT: { default: 80, description: The quagga }',
    step(
      'a',
      sh('echo yak', 'verify timeout=1m'),
      fence('expect cel', CHECKS),
      tag('Trouble', { title: 'Stuck' }, 'Feed the okapi.', sh('feed')),
    ),
  ),
  'masked.mdx': book(
    'inputs:\n  TOKEN: { secret: true }',
    step('a', sh('echo "$TOKEN"', 'verify'), fence('expect cel', '// It is no tiger.\n!text.contains("tiger")')),
  ),
  'phases.mdx': book(
    'inputs:\n  HOSTS: { type: list }\n  GO: { type: boolean }',
    '## Prepare',
    look('a'),
    '<Include src="./_part.mdx" id="part" />',
    '## Background',
    '## Act',
    tag('Each', { item: 'HOST', of: 'HOSTS' }, step({ id: 'b', when: 'GO' }, sh('act'))),
    step({ id: 'c', owes: 'd' }, sh('act')),
    step('d', sh('act')),
    `<Step id="e" title="Wipe" irreversible>\n\n${sh('wipe')}\n\n</Step>`,
  ),
  '_part.mdx': book('', '## Inner', look('inner')),
  'long.mdx': book(
    '',
    '## Procedure',
    '### One',
    ...Array.from({ length: 25 }, (_, index) => look(`s${index}`)),
    '### Two',
    look('last'),
    `<Step id="e" title="Wipe" irreversible>\n\n${sh('wipe')}\n\n</Step>`,
  ),
}

describe.skipIf(!hasTool('chromium'))('a published runbook', () => {
  const box = new Sandbox()
  const site = new Site(box.path('site'))
  let browser: Browser
  const open = (page: string, options = {}) => openNotebook(browser, site.addressOf(page), options)
  const inOneLine = (text: string) => text.replace(/\s+/g, ' ')

  beforeAll(async () => {
    for (const [name, text] of Object.entries(FILES)) box.write(`books/${name}`, text)
    for (const name of ['talos-upgrade', 'lib'])
      fs.cpSync(path.join(PROJECT, 'runbooks', name), box.path(`books/${name}`), { recursive: true })
    expect(await box.run(['build', 'books', '--out', 'site'])).toMatchObject({ exit: 0 })
    ;[browser] = await Promise.all([launchChromium(), site.listen()])
  })
  afterAll(async () => {
    await browser?.close()
    site.close()
    await box.dispose()
  })

  test('of the Talos upgrade is short, and has every command and check of its steps in view', async () => {
    const view = await open('talos-upgrade/')
    const { page } = view
    await view.button('Start copy and paste').waitFor()
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThan(TALLEST_TALOS_PAGE)
    const { plan } = parseRunbook(box.read('books/talos-upgrade/index.mdx')!, 'index.mdx')
    const cells = stepsOf(plan.body).flatMap(({ parts }) => parts.filter((part) => part.kind === 'cell'))
    expect(await page.locator('sg-cell > pre:visible').allTextContents()).toEqual(cells.map(({ code }) => code))
    const checks = cellsOf(plan)
      .flatMap(({ expectations }) => expectations)
      .flatMap(({ mode, body }) => (mode === 'cel' ? entriesOf(body) : []))
    expect(await page.locator('.sg-check summary:visible').allTextContents()).toEqual(checks.map((it) => it.comment))
    expect(await page.locator('.sg-check pre').allTextContents()).toEqual(checks.map(({ text }) => text))
  })

  test('breaks no name of an expression across lines, even on a phone', async () => {
    const { page } = await open('talos-upgrade/', { viewport: PHONE })
    const broken = await page.locator('.sg-check details').evaluateAll((all: HTMLDetailsElement[]) => {
      for (const details of all) details.open = true
      return all.flatMap((details) => {
        const texts = document.createTreeWalker(details.querySelector('pre')!, NodeFilter.SHOW_TEXT)
        const [range, names] = [new Range(), [] as string[]]
        for (let text; (text = texts.nextNode());) {
          for (const { 0: name, index } of text.textContent!.matchAll(/\w+/g)) {
            range.setStart(text, index)
            range.setEnd(text, index + name.length)
            if (range.getClientRects().length > 1) names.push(name)
          }
        }
        return names
      })
    })
    expect(broken).toEqual([])
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width)
  })

  test('folds what is seldom wanted, and print and search still see it', async () => {
    const view = await open('short/')
    const { page } = view
    const folded = ['l == "yak"', 'okapi', 'quagga']
    const shown = async () => inOneLine(await page.locator('main').innerText())
    expect(await shown()).toMatch(/PORT=80.*bash Stop it after 1m\. echo yak/)
    expect(await shown()).toContain('About lines It says <b>yak</b>. size(lines) == 2 The end')
    for (const words of [...folded, 'At a glance']) expect(await shown()).not.toContain(words)
    expect(await page.locator('.sg-check pre span').allTextContents()).toContain('all')
    expect(await view.violations()).toEqual([])
    for (const word of ['okapi', 'quagga', 'yak']) {
      const found = `import('/pagefind/pagefind.js').then((index) => index.search('${word}')).then(({ results }) => results[0].data())`
      expect(await page.evaluate(found)).toMatchObject({ url: '/short/', content: expect.stringMatching(/all\s*\(/) })
    }
    await page.emulateMedia({ media: 'print' })
    for (const words of folded) expect(await shown()).toContain(words)
  })

  test('opens with its phases, the steps that change things, and the points of no return', async () => {
    const view = await open('phases/')
    const phases = async () => (await view.page.locator('.sg-phase').allInnerTexts()).map(inOneLine)
    expect(await view.page.locator('.sg-glance > p').innerText()).toBe('6 steps, of which 4 change things.')
    expect(await phases()).toEqual([
      'Prepare 1. Step a 2. Step inner',
      'Act 3. Step b (for each HOST, if it applies) Changes things 4. Step c (step 5 must follow) Changes things ' +
        '5. Step d Changes things 6. Wipe Point of no return',
    ])
    expect(await view.violations()).toEqual([])
    expect(await site.brokenLinks(view.page)).toEqual([])
    await view.page.goto(site.addressOf('long/'))
    expect(await phases()).toEqual([
      'One Steps 1 to 25, of which none changes anything',
      'Two Steps 26 to 27, of which 1 changes things 27. Wipe Point of no return',
    ])
  })

  test('ticks a checklist in copy and paste, but not from masked output', async () => {
    const marksAt = async (name: string, inputs: Record<string, string>, env = {}) => {
      const reader = await openPastePage(browser, site.addressOf(name))
      const shell = await openShell(sandbox(), { shell: 'bash', isBracketed: true }, env)
      await reader.begin(Object.keys(inputs).length ? inputs : undefined)
      await reader.setUp(shell)
      await reader.runCell(shell)
      await reader.page.locator('.sg-verdict').waitFor()
      return reader.page.locator('.sg-mark').allTextContents()
    }
    expect(await marksAt('short/', { WHO: 'me' })).toEqual(['✓', '✗'])
    expect(await marksAt('masked/', {}, { TOKEN: 'tiger-tiger-1' })).toEqual([''])
  })
})
