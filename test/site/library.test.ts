import { expect, test } from 'vitest'
import { Documents } from '../../server/documents/documents.ts'
import { Folder } from '../../server/documents/folder.ts'
import { frameOf } from '../../server/http/frames.ts'
import { includedFiles } from '../../src/runbook/included-files.ts'
import type { Branch } from '../../src/site/contract/sidebar.ts'
import { fence, log, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

function runbook(title: string, ...sources: string[]) {
  const includes = sources.map((src, index) => `<Include id="part-${index}" src="${src}" />`)
  return [`---\ntitle: ${title}\n---`, ...includes, step('one', log('one'))].join('\n\n')
}

/** The front page and the sidebar of a served folder, with what stands under an entry in brackets. */
async function listsOf(files: Record<string, string>) {
  const box = sandbox()
  for (const [name, text] of Object.entries(files)) box.write(name, text)
  const documents = new Documents(new Folder(box.work))
  let parsed = 0
  const parse = documents.parse.bind(documents)
  documents.parse = (...given) => (parsed++, parse(...given))
  const { html, sidebar } = (await frameOf(documents, '/'))!
  const tokens = [...html.matchAll(/<a href="[^"]*">([^<]*)|<div class="sg-parts">|<\/ul><\/div>/g)]
  const outline = (branch: Branch): string =>
    'branches' in branch ? `${branch.label} [ ${branch.branches.map(outline).join(' ')} ]` : branch.label
  return {
    front: tokens.map(([token, title]) => title ?? (token.startsWith('</') ? ']' : '[')).join(' '),
    sidebar: sidebar.branches.slice(1, -1).map(outline).join(' '),
    parsed,
  }
}

test('parts stand under their procedures, in the order of the run, wherever their files are', async () => {
  const { front, sidebar } = await listsOf({
    'move.mdx': runbook(
      'Move',
      './parts/stop.mdx',
      'parts/copy.mdx',
      'parts/stop.mdx',
      'rebuild/install.mdx',
      'supplies.mdx',
    ),
    'parts/copy.mdx': runbook('Copy', '../check.mdx'),
    'parts/stop.mdx': runbook('Stop'),
    'check.mdx': runbook('Check'),
    'rebuild/index.mdx': runbook('Rebuild', 'install.mdx', '../supplies.mdx'),
    'rebuild/grow.mdx': runbook('Grow'),
    'rebuild/install.mdx': runbook('Install'),
    'supplies.mdx': runbook('Shared'),
  })
  expect(front).toBe('Move [ Stop Copy Check Install Shared ] Rebuild [ Install Shared ] Grow')
  expect(sidebar).toBe('Move [ Start here Stop Copy Check ] Rebuild [ Start here Install Grow ] Shared')
})

test('runbooks that include each other or themselves are still listed', async () => {
  const files = { 'a.mdx': runbook('A', 'b.mdx'), 'b.mdx': runbook('B', 'a.mdx'), 'c.mdx': runbook('C', 'c.mdx') }
  expect(await listsOf(files)).toMatchObject({ front: 'A B C', sidebar: 'A B C' })
})

test('a folder of 300 runbooks is grouped without parsing one', async () => {
  const pairs = Array.from({ length: 150 }, (_, n) => [
    [`whole-${n}.mdx`, runbook(`Whole${n}`, `part-${n}.mdx`)],
    [`part-${n}.mdx`, runbook(`Part${n}`)],
  ])
  const { front, parsed } = await listsOf(Object.fromEntries(pairs.flat()))
  expect(front.match(/Whole(\d+) \[ Part\1 \]/g)).toHaveLength(150)
  expect(parsed).toBe(0)
})

test('an example of an <Include>, or one that is commented out, makes no part', () => {
  const text = [
    '````md\n' + fence('mdx', '<Include src="fenced.mdx" />') + '\n<Include src="fenced.mdx" />\n````',
    'Write `<Include src="inline.mdx" />`.',
    '{/*\n<Include src="old.mdx" />\n*/}',
    `<Include\n  NOTE='a > b src="no"'\n  src = '../real.mdx' id="real" />`,
  ].join('\n\n')
  expect(includedFiles(text, 'a/b.mdx')).toEqual(['real.mdx'])
  expect(includedFiles(text, 'a/b.md')).toEqual([])
})
