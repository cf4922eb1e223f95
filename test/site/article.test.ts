import type { Element } from 'hast'
import { toString } from 'mdast-util-to-string'
import { visit } from 'unist-util-visit'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { codeBlockFor } from '../../src/site/article/highlight.ts'
import { remarkRunbook } from '../../src/site/article/plugin.ts'
import { toHtml } from '../../src/site/article/render.ts'
import { book, fence, sh, step, tag } from '../support/runbook.ts'

async function article(text: string, file = 'book.mdx') {
  const { plan, tree, diagnostics } = parseRunbook(text, file)
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
  const root = await remarkRunbook({ plan, linkTo: (to) => `/link/${to}`, imageAt: (at) => `/image/${at}` })(tree)
  const all = (name: string) => {
    const found: Element[] = []
    visit(root, 'element', (element) => void (element.tagName === name && found.push(element)))
    return found
  }
  return { html: toHtml(root.children), words: toString(root), all }
}

test('shown code is the code of the cell, byte for byte', async () => {
  const shell = '\n# run.sh\n\tcat <<-EOF  \n\t"é" <b>&amp; 日本 😀 --force\n\tEOF\n\necho \'a\' # why'
  const script = '// file.ts\nconst a: string = `--x ${1}`\n\t\nawait $`echo ${a}`'
  const { all, html } = await article(book('', step('one', sh(shell), fence('zx', script))))
  expect(all('pre').map((pre) => toString(pre))).toEqual([shell, script])
  expect(html).toContain('--sg-code-token-comment')
})

test('a stall while a block is coloured does not change its colours', async () => {
  const codeBlock = await codeBlockFor(['zx'])
  const calm = codeBlock("import './helper.mjs'", 'zx')
  const clock = vi.spyOn(Date, 'now').mockReturnValue(1000).mockReturnValueOnce(0).mockReturnValueOnce(0)
  onTestFinished(() => clock.mockRestore())
  expect(codeBlock("import './helper.mjs'", 'zx')).toEqual(calm)
})

test('with no script, the article is the whole procedure in plain words', async () => {
  const { words } = await article(
    book(
      'requires:\n  jq: ">=1.6"\ninputs:\n  HOSTS: { type: list, description: The hosts }\n  GO: { type: boolean }',
      'Pass --force to db:5432 at 12:30.',
      tag(
        'Each',
        { item: 'HOST', of: 'HOSTS' },
        step({ id: 'act', when: 'GO', confirm: 'yes' }, sh('restart', 'timeout=10m exit=0,2')),
        step(
          'look',
          sh('probe', 'verify within=2m stable=6s'),
          fence('expect absent', 'down'),
          '<Confirm>It hums.</Confirm>',
        ),
      ),
    ),
  )
  for (const phrase of [
    'Pass --force to db:5432 at 12:30.',
    'You need jq >=1.6.',
    'The hosts. A list, one item a line.',
    'Repeat steps 1 to 2 for each HOST in HOSTS',
    '1. Step act',
    'Only if GO is true.',
    'confirm by typing yes',
    'Changes things',
    'Stop it after 10m. It must exit with 0 or 2.',
    'Only checks',
    'every 2s until it passes, for at most 2m. It must keep passing for 6s.',
    'has none of these',
    'A person confirms',
    'It hums.',
  ]) {
    expect(words).toContain(phrase)
  }
})

test.each(['notes.md', 'notes.mdx'])('HTML in %s can neither run nor pose as a step', async (file) => {
  const { html } = await article(
    [
      '<script>alert(1)</script>',
      '<img src="x.png" onerror="alert(1)" />',
      '[link](javascript:alert(1))',
      '<iframe src="/"></iframe>',
      '<sg-step data-step="one">Posing</sg-step>',
      '<div class="sg-bar" style="position:fixed" data-part="0" id="sg-start">Kept</div>',
      '<details><summary>More</summary>Folded</details>',
    ].join('\n\n'),
    file,
  )
  expect(html).not.toMatch(/alert|<iframe|<sg-|sg-bar|style=|data-part|id="sg-/)
  expect(html).toMatch(/src="\/image\/x.png"[^]*Kept[^]*<summary>More/)
})

test('an expression is shown and never evaluated, and a comment is dropped', async () => {
  expect((await article('Sum: {1 + 1}{/* aside */}')).words).toBe('Sum: {1 + 1}')
})

test('titles, captions and expected output stay text', async () => {
  const { all, words } = await article(
    book('', step({ id: 'one', title: '<i>t</i>' }, sh('true', 'title="<i>c</i>"'), fence('expect', '<i>e</i>'))),
  )
  expect(all('i')).toEqual([])
  expect(words).toMatch(/<i>t<\/i>.*<i>c<\/i>.*<i>e<\/i>/s)
})

test('asides keep their titles, and footnotes their links', async () => {
  const { html, all } = await article(':::caution[Mind]\nThe gap[^a]\n:::\n\n[^a]: Wide.', 'notes.mdx')
  expect(html).toMatch(/starlight-aside--caution.*Mind.*The gap/s)
  expect(all('a')[0].properties.href).toBe(`#${all('li')[0].properties.id}`)
})

test('symptoms, rollbacks, debts, the lock and secrets read in plain words, and their cells are no part of a step', async () => {
  const { all, words } = await article(
    book(
      'lock: db\nsecrets: [KEY]\ninputs:\n  TOKEN: { secret: true }',
      step(
        { id: 'drain', owes: 'open' },
        tag('Trouble', { title: '<i>Stuck</i>', match: 'held' }, sh('who', 'verify'), fence('expect', 'nobody')),
        sh('drain'),
        tag('Rollback', {}, sh('undrain')),
      ),
      step('open', sh('open')),
      tag('Trouble', { title: 'No route' }, sh('ping')),
    ),
  )
  expect(words).toMatch(/hold the lock db.*KEY secret.*never shown or stored.*step 2 has to be done/s)
  expect(words).toMatch(/Symptom <i>Stuck<\/i>.*nobody.*matches held.*Rollback.*undrain.*Symptom No route/s)
  expect(all('details').map(({ properties }) => properties.open)).toEqual([false, false, false])
  const ofSteps = all('sg-cell').filter(({ properties }) => 'dataPart' in properties)
  expect(ofSteps.map((cell) => toString(cell))).toEqual(['Changes things bashdrain', 'Changes things bashopen'])
})
