// Marks each runbook in the list that has an unfinished run.
import { html, nothing, type TemplateResult } from 'lit-html'
import { nameOfActor } from '../../report/actor.ts'
import { HISTORY_PAGE, type ListedRun } from '../../site/contract/routes.ts'
import { call } from '../server/call.ts'
import { mount } from '../views/mount.ts'
import { statusView } from '../views/status.ts'
import { formatTime } from '../views/words.ts'

const MOST_RUNS_LISTED = 3

export async function markOpenRuns(host: HTMLElement): Promise<void> {
  const { runs, rehearses } = await call('history', { filter: { status: 'unfinished' } })
  const byAddress = Map.groupBy(
    runs.filter(({ rehearsal }) => Boolean(rehearsal) === rehearses),
    ({ address }) => address,
  )
  for (const entry of host.querySelectorAll('.sg-library > li, .sg-parts > ul > li, .sg-welcome')) {
    const own = byAddress.get(entry.querySelector('a')?.getAttribute('href') ?? '') ?? []
    const parts = entry.querySelector('.sg-parts')
    mount(parts ?? entry, parts ? 'beforebegin' : 'beforeend', own.length ? runsView(own) : nothing)
  }
}

function runsView(runs: ListedRun[]): TemplateResult {
  const more = runs.length - MOST_RUNS_LISTED
  const rows = runs.slice(0, MOST_RUNS_LISTED).map(
    ({ run, standing, address, at, started, by, preset }) =>
      html`<li>
        ${statusView(standing)} ${preset ? html`<b class="sg-preset">${preset}</b>` : nothing}
        <a href="${address}?run=${run}">Open the run at “${at}”</a>
        <span class="sg-note">${formatTime(started)}, by ${nameOfActor(by)}</span>
      </li>`,
  )
  return html`<ul class="sg-open-runs" aria-label="Unfinished runs">
    ${rows} ${more > 0 ? html`<li><a href="${HISTORY_PAGE}?status=unfinished">${more} more</a></li>` : nothing}
  </ul>`
}
