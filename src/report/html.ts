import type { Element, Root as Hast } from 'hast'
import { h } from 'hastscript'
import type { RootContent } from 'mdast'
import rehypeStringify from 'rehype-stringify'
import remarkRehype from 'remark-rehype'
import { unified } from 'unified'
import { detailsOf, overviewOf } from './document.ts'
import type { RunRecord } from './json.ts'
import { printable } from './printable.ts'
import { reportTitle } from './record.ts'

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; --line: light-dark(#d0d4da, #444a53) }
main { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h3 { margin-top: 2rem; padding-top: 1rem; border-top: 1px solid var(--line) }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid var(--line); padding: .3rem .8rem .3rem 0; text-align: left; vertical-align: top }
td:last-child { overflow-wrap: anywhere }
pre { white-space: pre-wrap; overflow-wrap: anywhere; padding: .7rem; border-radius: 6px; background: light-dark(#f3f4f6, #22262c) }
.track { position: relative; width: 55% }
.bar { position: absolute; top: .55rem; height: 1rem; min-width: 3px; print-color-adjust: exact; background: #2e8b57 }
.failed { background: repeating-linear-gradient(45deg, #c62828 0 4px, #ef9a9a 4px 7px) }
.unknown, .running { background: none; outline: 2px dotted #9c27b0 }
`

function toHast(children: RootContent[]): Hast {
  return unified().use(remarkRehype).runSync({ type: 'root', children })
}

function timeline({ attempts, steps, started, updated }: RunRecord): Element[] {
  const [begin, length] = [Date.parse(started), Math.max(1, Date.parse(updated) - Date.parse(started))]
  const percent = (ms: number): string => `${Math.min(100, Math.max(0, (100 * ms) / length)).toFixed(2)}%`
  const statuses = new Map(steps.map(({ key, status }) => [key, status]))
  const rows = [...Map.groupBy(attempts, ({ step }) => step)].map(([step, own]) => {
    const bars = own.map(({ attempt, outcome, started: from, seconds = 0 }) =>
      h('span', {
        className: ['bar', outcome],
        title: `Attempt ${attempt}: ${outcome}`,
        style: `left:${percent(Date.parse(from) - begin)};width:${percent(seconds * 1000)}`,
      }),
    )
    const total = own.reduce((sum, { seconds = 0 }) => sum + seconds, 0)
    const name = h('th', { scope: 'row' }, printable(step))
    const status = h('td', statuses.get(step) ?? 'reopened')
    return h('tr', name, status, h('td', `${total.toFixed(1)} s`), h('td.track', bars))
  })
  const columns = ['Step', 'Status', 'In cells', `Over ${Math.round(length / 1000)} s; failures are striped`]
  const head = columns.map((name) => h('th', { scope: 'col' }, name))
  return rows.length ? [h('h2', 'Timeline'), h('table', h('thead', h('tr', head)), h('tbody', rows))] : []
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
  const body = h('body', h('main', toHast(overviewOf(record)), timeline(record), toHast(detailsOf(record))))
  const page: Hast = { type: 'root', children: [{ type: 'doctype' }, h('html', { lang: 'en' }, head, body)] }
  return `${unified().use(rehypeStringify).stringify(page)}\n`
}
