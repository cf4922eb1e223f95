// Shows what the page's address gives to the start form.
import { html, nothing } from 'lit-html'
import type { Plan } from '../../plan/plan.ts'
import type { RunState } from '../../run/state/state.ts'
import { type Link, type Linked, readLink, spelt } from '../../secrets/link.ts'

export function linkInAddress(plan: Plan): Link {
  return readLink(plan, location.search)
}

export function entriesOf({ inputs, preset }: Link): [string, Linked][] {
  return preset ? [['the preset', preset], ...inputs] : [...inputs]
}

/** The mark has the whole value, because a field may be too small to show it. */
export function linkedMark(linked: Linked | undefined, shown: string | undefined): unknown {
  if (!linked) return nothing
  const { value, problem } = linked
  if (problem) return html`<span class="sg-linked">${problem} It was not taken.</span>`
  return html`<span class="sg-linked" data-value=${value} ?data-changed=${shown !== value}>
    <b>From the link:</b><b>Changed here. The link gave:</b> ${value ? html`<code>${spelt(value)}</code>` : 'nothing'}
  </span>`
}

export function updateMarks(form: HTMLFormElement): void {
  for (const mark of form.querySelectorAll<HTMLElement>('.sg-linked[data-value]')) {
    const control = mark.closest('.sg-field')?.querySelector<HTMLInputElement>('input, select, textarea')
    mark.toggleAttribute('data-changed', control?.value !== mark.dataset.value)
  }
}

/** The form may be out of sight when Start is pressed, so the bar says this. */
export function describeFilling(plan: Plan): string | undefined {
  const entries = entriesOf(linkInAddress(plan))
  const taken = entries.flatMap(([name, { problem }]) => (problem ? [] : name))
  const sentences = [
    ...(taken.length ? [`The link gave ${taken.join(', ')}. Check the form before you start.`] : []),
    ...entries.flatMap(([name, { problem }]) => (problem ? `Not taken: ${name}. ${problem}` : [])),
  ]
  return sentences.join(' ') || undefined
}

/** Says so, unless this run has every value that the link gives. */
export function describeOtherRun({ created, inputs }: RunState): string | undefined {
  const link = linkInAddress(created.plan)
  const names = entriesOf(link).flatMap(([name, linked]) => {
    const own = linked === link.preset ? created.preset?.name : inputs.get(name)
    return linked.problem || linked.value !== own ? name : []
  })
  if (!names.length) return undefined
  return `This is another run, which keeps its own values. The link differs in ${names.join(', ')}, and was not applied.`
}

/** This page's address with another `?run=`. It keeps the values that a link has brought. */
export function addressOfRun(run: string): string {
  const query = new URLSearchParams(location.search)
  query.set('run', run)
  return `?${query}`
}

/** Once the form has started a run, the link has done its work, and what was changed in the form is no difference. */
export function dropLink(): void {
  history.replaceState(null, '', location.pathname + location.hash)
}
