// The history's filters. They are kept in the page's address, so that a search can be reloaded or bookmarked.
import { html, type TemplateResult } from 'lit-html'
import { capitalise } from '../../plan/wording.ts'
import { STATUS_FILTERS, type FilterByDays } from '../../report/filter.ts'
import { labelled, onSubmit, selectView } from '../views/controls.ts'

const FIELDS = [
  { name: 'search', label: 'Search', type: 'search', hint: 'Id, title, user, value or note' },
  { name: 'runbook', label: 'Runbook', type: 'text', hint: 'Title or file' },
  { name: 'value', label: 'Value', type: 'text', hint: 'NAME=VALUE' },
  { name: 'since', label: 'Since', type: 'date', hint: '' },
  { name: 'until', label: 'Until', type: 'date', hint: '' },
]

export function filterInAddress(): FilterByDays {
  const query = new URLSearchParams(location.search)
  const given = FIELDS.flatMap(({ name }) => {
    const text = query.get(name)
    return text ? [[name, name === 'value' ? [text] : text]] : []
  })
  const status = STATUS_FILTERS.find((each) => each === query.get('status'))
  return { ...Object.fromEntries(given), ...(status && { status }) }
}

export function isTeamInAddress(): boolean {
  return new URLSearchParams(location.search).has('team')
}

export function filterForm(onChange: () => void): TemplateResult {
  const query = new URLSearchParams(location.search)
  const apply = (form: HTMLFormElement): void => {
    const given = [...new FormData(form)].flatMap(([name, text]) => (text ? [[name, String(text)]] : []))
    if (isTeamInAddress()) given.push(['team', '1'])
    history.replaceState(null, '', given.length ? `?${new URLSearchParams(given)}` : location.pathname)
    onChange()
  }
  const fields = FIELDS.map(({ name, label, type, hint }) => {
    const [id, value] = [`sg-filter-${name}`, query.get(name) ?? '']
    return labelled(id, label, html`<input id=${id} name=${name} type=${type} placeholder=${hint} value=${value} />`)
  })
  const statuses = STATUS_FILTERS.map((status) => [status, capitalise(status)] as const)
  const status = selectView('sg-filter-status', 'status', [['', 'Any'], ...statuses], query.get('status'))
  const change = ({ currentTarget }: Event): void => apply(currentTarget as HTMLFormElement)
  return html`<form
    class="sg-form sg-filters"
    role="search"
    aria-label="Runs"
    @input=${change}
    @submit=${onSubmit(apply)}
  >
    ${fields.toSpliced(3, 0, labelled('sg-filter-status', 'Status', status))}
  </form>`
}
