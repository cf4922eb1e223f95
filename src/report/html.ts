import type { Element, Root as Hast } from 'hast'
import { h } from 'hastscript'
import type { BlockContent, RootContent } from 'mdast'
import rehypeStringify from 'rehype-stringify'
import remarkRehype from 'remark-rehype'
import { unified } from 'unified'
import { plural } from '../expect/output/text.ts'
import { attemptSections, detailsOf } from './document.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { paragraph, SECTIONS } from './markup.ts'
import { openingOf } from './opening.ts'
import { describePasses, passOf } from './passes.ts'
import { printable } from './printable.ts'
import { reportTitle } from './record.ts'
import { TIMELINE_COLUMNS, timelineOf } from './timeline.ts'

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; --line: light-dark(#d0d4da, #444a53) }
main { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h3 { margin-top: 2rem; padding-top: 1rem; border-top: 1px solid var(--line) }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid var(--line); padding: .3rem .8rem .3rem 0; text-align: left; vertical-align: top }
td, li { overflow-wrap: anywhere }
td:not(:last-child) { min-width: 5em }
pre { white-space: pre-wrap; overflow-wrap: anywhere; padding: .7rem; border-radius: 6px; background: light-dark(#f3f4f6, #22262c) }
.track { position: relative; width: 55% }
.bar { position: absolute; top: .55rem; height: 1rem; min-width: 3px; print-color-adjust: exact; background: #2e8b57 }
.pause { min-width: 0; background: #8a919c }
summary { padding: .2rem 0; cursor: pointer }
.failed { z-index: 1; background: repeating-linear-gradient(45deg, #c62828 0 4px, #ef9a9a 4px 7px) }
.unknown, .running { background: none; outline: 2px dotted #9c27b0 }
`

function toHast(children: RootContent[]): Hast {
  return unified().use(remarkRehype).runSync({ type: 'root', children })
}

function timeline(record: RunRecord): Element[] {
  const percent = (share: number): string => `${(100 * share).toFixed(2)}%`
  const rows = timelineOf(record).map(({ name, time, share, spans }) => {
    const bars = spans.map(({ from, to, outcome }) =>
      h('span', { className: ['bar', outcome], style: `left:${percent(from)};width:${percent(to - from)}` }),
    )
    return h('tr', h('th', { scope: 'row' }, printable(name)), h('td', time), h('td', share), h('td.track', bars))
  })
  const head = h(
    'thead',
    h(
      'tr',
      TIMELINE_COLUMNS.map((name) => h('th', { scope: 'col' }, name)),
    ),
  )
  return rows.length
    ? [h('h2', SECTIONS.timeline), h('table', head, h('tbody', rows)), h('p', 'Failures are striped.')]
    : []
}

function fold(attempts: AttemptRecord[]): RootContent[] {
  return [...Map.groupBy(attempts, ({ step }) => passOf(step)).values()].map((own) => {
    const label = `${describePasses(own.map(({ step }) => step))}: ${plural(own.length, 'cell')} passed`
    const children = [{ ...paragraph(label), data: { hName: 'summary' } }, ...attemptSections(own)]
    return { type: 'blockquote', data: { hName: 'details' }, children: children as BlockContent[] }
  })
}

/** The report is one file that has no script and fetches nothing. */
export function htmlReport(record: RunRecord): string {
  const head = h('head', [
    h('meta', { charset: 'utf-8' }),
    h('meta', { name: 'viewport', content: 'width=device-width' }),
    h('meta', { httpEquiv: 'Content-Security-Policy', content: "default-src 'none'; style-src 'unsafe-inline'" }),
    h('title', printable(`${reportTitle(record)}: run ${record.run}`)),
    h('style', STYLE),
  ])
  const body = h('body', h('main', toHast(openingOf(record)), timeline(record), toHast(detailsOf(record, fold))))
  const page: Hast = { type: 'root', children: [{ type: 'doctype' }, h('html', { lang: 'en' }, head, body)] }
  return `${unified().use(rehypeStringify).stringify(page)}\n`
}
