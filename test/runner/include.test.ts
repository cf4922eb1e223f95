import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { ValueError } from '../../src/plan/template.ts'
import { renderArticle } from '../../src/site/article/render.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const include = (src: string, id: string, more = '') => `<Include src="${src}" id="${id}" ${more} />`

test('inputs are bound on entry and local, and all else that the steps leave stays', async () => {
  const box = sandbox()
  const front = 'inputs:\n  TIER: {}\n  SITE: { default: west }\n  MODE: { default: soft }'
  box.write('parts/freeze.mdx', book(front, step('stop', log('"$TIER $SITE $MODE"'), sh('TIER=changed; LEFT=$MODE'))))
  const outer = book(
    'inputs:\n  SITE: { default: east }\n  TIER: { default: web }',
    include('./parts/freeze.mdx', 'one', 'TIER="db-${SITE}"'),
    step('after', log('"$TIER ${MODE-unset} $LEFT"')),
    include('parts/freeze.mdx', 'two'),
  )
  const result = await box.runText(outer, [], { MODE: undefined })
  expect(result.steps).toEqual({ 'one/stop': 'passed', after: 'passed', 'two/stop': 'passed' })
  expect(box.read('log')).toBe('db-east east soft\nweb unset soft\nweb east soft\n')
})

test('includes nest and loop, each with its own folder, and a resumed run keeps their text', async () => {
  const box = sandbox()
  box.write('a/b/name.mjs', 'export default "helper"')
  const cell = fence(
    'zx',
    "import name from './name.mjs'\nfs.appendFileSync('log', `${name} ${process.env.WHO} ${path.basename(process.env.STEPGATE_RUNBOOK_DIR)}\\n`)",
  )
  box.write(
    'a/b/inner.mdx',
    book('inputs:\n  WHO: {}\n  PR: { ask: later }', step('say', cell), step('merge', log('"$PR"'))),
  )
  box.write('a/middle.mdx', book('inputs:\n  NODE: {}', include('./b/inner.mdx', 'inner', 'WHO="${NODE}"')))
  const first = await box.runText(
    book(
      'inputs:\n  L: { type: list, default: [x, y] }',
      tag('Each', { item: 'NODE', of: 'L' }, include('a/middle.mdx', 'mid')),
    ),
  )
  expect(first).toMatchObject({ exit: 3, steps: { 'mid/inner/say[x]': 'passed', 'mid/inner/merge[x]': 'waiting' } })
  box.write('a/b/inner.mdx', 'edited')
  expect((await box.run(['resume', first.id, '--yes', '--input', 'PR=7'])).exit).toBe(0)
  expect(box.read('log')).toBe('helper x b\n7\nhelper y b\n7\n')
})

test('what an included runbook requires is checked before the first step, and a bad value stops it on entry', async () => {
  const box = sandbox()
  box.write('needs.mdx', book('inputs:\n  TOOL: {}\nrequires:\n  ${TOOL}: "*"', step('x', log('x'))))
  expect(
    await box.runText(book('', step('a', log('a')), include('needs.mdx', 'n', 'TOOL="no-such-ctl"'))),
  ).toMatchObject({ exit: 2, stderr: expect.stringContaining('no-such-ctl') })
  box.write('typed.mdx', book('inputs:\n  TO: { type: semver }', step('x', log('x'))))
  const result = await box.runText(book('', step('a', sh('V=latest')), include('typed.mdx', 't', 'TO="${V}"')))
  expect(result).toMatchObject({ exit: 1, messages: expect.stringContaining('"latest"') })
  expect(box.read('log')).toBeUndefined()
})

test('a secret that is handed to an included runbook is not stored', async () => {
  const box = sandbox()
  box.write('use.mdx', book('inputs:\n  HEADER: {}', step('x', sh('echo "$HEADER" | tee out'))))
  const { id, stderr } = await box.runText(
    book('inputs:\n  TOKEN: { secret: true }', include('use.mdx', 'u', 'HEADER="Bearer ${TOKEN}"')),
    [],
    { TOKEN: 'walnut-7741' },
  )
  expect(box.read('out')).toBe('Bearer walnut-7741\n')
  expect(stderr + fs.readFileSync(path.join(box.home, 'runs', id, 'journal.jsonl'), 'utf8')).not.toContain('walnut')
})

const FILES: Record<string, string> = {
  'part.mdx': book('inputs:\n  TIER: { type: number }', step('x', log('x'))),
  'loop.mdx': book('', include('./sub/../a.mdx', 'again')),
  'locked.mdx': book('lock: east', step('x', log('x'))),
  'prose.mdx': 'Only words.',
  'broken.mdx': book('', step('x', sh('true', 'verfy'))),
  'sub/shown.mdx': book('', '## Why\n\n![map](./map.png)', step({ id: 'x', owes: 'y' }, log('x')), step('y', log('y'))),
}
const parse = (...blocks: string[]) =>
  parseRunbook(book('', ...blocks), 'a.mdx', (file) => {
    if (!(file in FILES)) throw new ValueError(`${file} does not exist.`)
    return FILES[file]!
  })

test.each([
  [include('gone.mdx', 'p'), /gone\.mdx does not exist/],
  [include('loop.mdx', 'p'), /a\.mdx → loop\.mdx → a\.mdx/],
  [include('part.mdx', 'p'), /needs the input TIER/],
  [include('part.mdx', 'p', 'TIER="db"'), /must be a number/],
  [include('part.mdx', 'p', 'TIER="1" TEIR="2"'), /no attribute "TEIR"/],
  ['<Include src="part.mdx" TIER="1" />', /Expected a new id/],
  [include('locked.mdx', 'p'), /takes a lock/],
  [include('prose.mdx', 'p'), /has no <Step>/],
  [include('broken.mdx', 'p'), /broken\.mdx.*verfy/],
  [step('s', log('s'), include('part.mdx', 'p', 'TIER="1"')), /inside another step/],
])('%s is a mistake', (block, reason) => {
  expect(
    parse(block)
      .diagnostics.map(({ place, reason }) => `${place.file} ${reason}`)
      .join('\n'),
  ).toMatch(reason)
})

test('the article has the included prose and steps, with addresses that still lead to their files', async () => {
  const { plan, tree, diagnostics } = parse(include('sub/shown.mdx', 'p'))
  expect(diagnostics).toEqual([])
  const { html } = await renderArticle(tree, { plan, linkTo: (address) => address, imageAt: (address) => address })
  for (const piece of ['<h3 id="why">', 'src="sub/map.png"', 'data-step="p/x"', 'href="#step-p/y"'])
    expect(html).toContain(piece)
})
