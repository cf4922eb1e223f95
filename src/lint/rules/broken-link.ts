import GithubSlugger from 'github-slugger'
import type { Nodes } from 'mdast'
import { toString } from 'mdast-util-to-string'
import { decodeAddress, folderOf, joinPath, resolveLink } from '../../plan/paths.ts'
import { stepsOf } from '../../plan/plan.ts'
import { nearest } from '../../plan/suggest.ts'
import { parseRunbook } from '../../runbook/parse.ts'
import { nodesOf } from '../../runbook/syntax/tree.ts'
import { positionAt, positionOf, textIfReadable, type LintedFile, type LintMachine } from '../code/linted-file.ts'
import { relativeImports } from '../code/zx.ts'
import { fence, step, type Finding, type Rule } from './rule.ts'

/** Lint fetches nothing, so it cannot check a link to another host or the site's root, or one with a template in it. */
const UNCHECKABLE = /^([a-z][a-z\d+.-]*:|\/)|\{[{%]|\$\{/i

/** The anchors of each file that has been read so far. An unreadable file has `undefined`. */
type Anchors = Map<string, string[] | undefined>

function anchorsIn(file: string, host: LintMachine): string[] | undefined {
  const text = textIfReadable(host, file)
  if (text === undefined) return undefined
  const { tree, plan } = parseRunbook(text, file, host.read)
  const slugger = new GithubSlugger()
  const headings = [...nodesOf(tree)].flatMap((node) => (node.type === 'heading' ? slugger.slug(toString(node)) : []))
  const written = [...text.matchAll(/(?:<[a-z][^<>]*?\b(?:id|name)=["']?|\{ ?#)([\w.:-]+)/g)].map(([, id = '']) => id)
  return [...headings, ...written, ...stepsOf(plan.body).map(({ id }) => `step-${id}`)]
}

function checkLink(linted: LintedFile, node: Nodes & { url: string }, anchors: Anchors): Finding[] {
  const { file: target, candidates, rest } = resolveLink(linted.file, node.url)
  const fragment = decodeAddress(rest.replace(/^[^#]*#?/, ''))
  const file = candidates.find(linted.host.exists)
  const place = positionOf(linted, node)
  if (!file)
    return [{ place, reason: `There is no ${target}.`, remedy: 'Correct the path, which starts at this file.' }]
  if (['', 'top', '_top'].includes(fragment) || !/\.mdx?$/i.test(file)) return []
  if (!anchors.has(file)) anchors.set(file, anchorsIn(file, linted.host))
  const known = anchors.get(file)
  if (!known || known.includes(fragment) || known.includes(fragment.toLowerCase())) return []
  const likely = nearest(fragment, known)
  const remedy = likely ? `Did you mean #${likely}?` : 'Link to a heading, or to a step as #step-ID.'
  const reason = `${file === linted.file ? 'This file' : file} has no heading or step "#${fragment}".`
  return [{ place, reason, remedy }]
}

export const brokenLink: Rule = {
  name: 'broken-link',
  *check(linted) {
    const anchors: Anchors = new Map()
    for (const node of linted.nodes)
      if ('url' in node && !UNCHECKABLE.test(node.url)) yield* checkLink(linted, node, anchors)
    for (const { cell } of linted.codes) {
      for (const { path, offset } of cell.lang === 'zx' ? relativeImports(cell.code) : []) {
        const file = joinPath(folderOf(linted.file), path)
        if (linted.host.exists(file)) continue
        const remedy = 'Correct the path, which starts at this file and needs its extension.'
        yield { place: positionAt(linted, cell, offset), reason: `There is no ${file} to import.`, remedy }
      }
    }
  },
  examples: [
    'See ▸[the guide](./guide.md), ▸![a map](map.png) and [this][ref].\n\n▸[ref]: ../gone/',
    '## Roll back\n\n[Here](#roll-back), ▸[not here](#rollback).',
    step('[This step](#step-one)', fence('zx', "import '▸./gone.mjs'\nimport 'node:fs'")),
    '[Away](https://example.com/gone), [the root](/gone) and [mail](mailto:ops@example.com).',
    {
      'ops/a.mdx': '[One](../my%20guide.md#set-up), [two](../db/#old), [three](../db) and ▸[four](../my%20guide#gone).',
      'my guide.md': '# Set up',
      'db/index.md': '<a name="old"></a>',
    },
    { 'ops/a.md': '[Beside it on the site](../b/), but not ▸[as a file](../b.md).', 'ops/b.md': '' },
  ],
}
