import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import remarkGfm from 'remark-gfm'
import remarkParse from 'remark-parse'
import { unified } from 'unified'
import { visit } from 'unist-util-visit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { launchChromium } from '../support/chromium.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'
import { Sandbox, sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'

const HOSTILE = '<img src=x onerror="alert(1)"> | [x](http://example.invalid) ``` ]]> & **b**'
const TEXT = book(
  'inputs:\n  NOTE: {}',
  step(
    'look',
    sh(`printf '%s\\n\\033[31mred\\033[0m\\001\\n\\x60\\x60\\x60\\n# no heading\\n' "$NOTE"`),
    fence('expect', 'green'),
  ),
  step('ask', tag('Confirm', {}, 'The light is on.')),
  step('stop', sh('false')),
  step('never', sh('true')),
)
const box = new Sandbox()
const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.invalid', ...args], {
    cwd: box.work,
    encoding: 'utf8',
  }).trim()
const report = async (format: string) => (await box.run(['report', id, '--format', format])).stdout
let id: string

beforeAll(async () => {
  box.write('book.mdx', TEXT)
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'x'],
  ])
    git(...args)
  ;({ id } = await box.runText(TEXT, ['--input', `NOTE=${HOSTILE}`]))
  await box.run(['resume', id, '--yes', '--override', HOSTILE, '--confirm', 'ask', '--junit', 'junit.xml'])
})
afterAll(() => box.dispose())

test('the record says who ran which text, with each attempt and each decision', async () => {
  expect(JSON.parse(await report('json'))).toMatchObject({
    run: id,
    by: { user: expect.any(String), host: expect.any(String) },
    sha256: createHash('sha256').update(TEXT).digest('hex'),
    git: { commit: git('rev-parse', 'HEAD'), isModified: false },
    inputs: { NOTE: HOSTILE },
    attempts: [
      {
        step: 'look',
        outcome: 'failed',
        exit: 0,
        seconds: expect.any(Number),
        output: expect.stringContaining(`${HOSTILE}\nred`),
        verdicts: [{ ok: false }],
      },
      { step: 'stop', code: 'false', exit: 1 },
    ],
    decisions: [
      { kind: 'overridden', step: 'look', reason: HOSTILE, by: { via: 'terminal' } },
      { kind: 'attested', step: 'ask', what: 'Attested: The light is on.', by: { via: 'flag' } },
    ],
  })
})

test('in Markdown, output and reasons stay text', async () => {
  const types = new Set<string>()
  const texts: string[] = []
  visit(
    unified()
      .use(remarkParse)
      .use(remarkGfm)
      .parse(await report('md')),
    (node) => {
      types.add(node.type)
      if (node.type === 'text') texts.push(node.value)
    },
  )
  for (const type of ['html', 'image', 'strong', 'inlineCode']) expect(types).not.toContain(type)
  expect(texts.join('')).toContain(HOSTILE)
  expect(texts.join('')).not.toContain('no heading\n')
})

test.skipIf(!hasTool('chromium'))(
  'the HTML file stands alone with a timeline, and the JUnit file is well-formed XML',
  async () => {
    const browser = await launchChromium()
    const page = await browser.newPage()
    await page.setContent(await report('html'))
    expect(await page.locator('img, script, a:not([href^="#"]), link').count()).toBe(0)
    expect(await page.locator('main').innerText()).toContain(HOSTILE)
    expect(await page.locator('.bar.failed').count()).toBe(2)
    const cases = await page.evaluate((xml) => {
      const parsed = new DOMParser().parseFromString(xml, 'text/xml')
      return [...parsed.querySelectorAll('parsererror, testcase')].map((node) => node.firstElementChild?.tagName)
    }, box.read('junit.xml')!)
    await browser.close()
    expect(cases).toEqual(['system-out', 'system-out', 'failure', 'skipped'])
    expect(box.read('junit.xml')).not.toMatch(/[^\P{Cc}\n\t]/u)
  },
)

test('terminal output is kept as asciicast', () => {
  const [header, ...frames] = fs
    .readFileSync(path.join(box.home, 'runs', id, 'output/1.cast'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(header).toMatchObject({ version: 2, width: expect.any(Number), height: expect.any(Number) })
  expect(frames.map(([, kind, text]) => (kind === 'o' ? text : '')).join('')).toContain('\x1b[31mred')
})

test('prune removes old runs that are over, and never an unfinished one', async () => {
  const own = sandbox()
  const failed = await own.runText(book('', step('a', sh('false'))))
  await own.runText(book('', step('a', sh('true'))))
  expect((await own.run(['prune', '--older-than', '1d'])).stdout).toContain('Removed 0 of 2')
  expect((await own.run(['prune', '--older-than', '0d', '--dry-run'])).stdout).toContain('Would remove 1 of 2')
  await own.run(['prune', '--older-than', '0d'])
  expect((await own.json(['runs'])).summary.map(({ run }) => run)).toEqual([failed.id])
})
