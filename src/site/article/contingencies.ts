/** Symptoms and rollbacks as plain HTML. They are open, so that they read with no script and on paper. */
import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import type { Contingency } from '../../plan/plan.ts'

export function contingencyElement(contingency: Contingency, body: ElementContent[]): Element {
  if (contingency.kind === 'rollback') {
    const note = 'Only if you abort after this step has changed something. Undo the newest step first.'
    return h('sg-rollback', folded('Rollback', 'How to undo this step', [h('p.sg-note', note), ...body]))
  }
  const { id, title, match, parts } = contingency
  const notes = [
    match === undefined ? [] : ['You have it if the output matches ', h('code', match), '. '],
    parts.length ? 'Its cells are not part of the procedure, and prove no step.' : [],
  ].flat()
  const note = notes.length ? [h('p.sg-note', notes)] : []
  return h('sg-trouble', { dataTrouble: id }, folded('Symptom', title, [...body, ...note]))
}

function folded(label: string, title: string, body: ElementContent[]): Element {
  return h('details', { open: true }, [
    h('summary', h('strong', label), ' ', h('span', { dataAsideTitle: '' }, title)),
    h('div.sg-aside-body', body),
  ])
}
