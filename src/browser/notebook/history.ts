import { html, nothing, render, type TemplateResult } from 'lit-html'
import { repeat } from 'lit-html/directives/repeat.js'
import { clip } from '../../expect/output/shown.ts'
import { plural } from '../../expect/output/text.ts'
import { capitalise, errorMessage } from '../../plan/wording.ts'
import { describeActor } from '../../report/actor.ts'
import { inLocalTime } from '../../report/filter.ts'
import { withPreset } from '../../report/preset.ts'
import { LONGEST_VALUE } from '../../report/step-values.ts'
import type { Api, ListedRun } from '../../site/contract/routes.ts'
import { call, reportOf } from '../server/call.ts'
import { button } from '../views/controls.ts'
import { reportButtons } from '../views/reports.ts'
import { valuesView } from '../views/setup.ts'
import { statusView } from '../views/status.ts'
import { formatTime } from '../views/words.ts'
import { filterForm, filterInAddress, isTeamInAddress } from './history-filter.ts'

type History = Api['history']['reply']

const PAGE_SIZE = 50

/** Lists the runs, and refreshes the list whenever the operator comes back to the window. */
export async function openHistory(host: HTMLElement): Promise<void> {
  let history: History | undefined
  let limit = PAGE_SIZE
  let asked = 0
  const team = isTeamInAddress()
  const filters = filterForm(() => {
    limit = PAGE_SIZE
    void refresh()
  })
  const showMore = (): void => {
    limit += PAGE_SIZE
    void refresh()
  }
  const show = (problem?: string): void => {
    const view = html`${history?.hasTeam || team ? whoseView(team) : nothing}${filters}
      <div role="alert">${problem ? html`<p class="sg-owed">${problem}</p>` : nothing}</div>
      ${history ? historyView(history, show, showMore) : nothing}`
    render(view, host)
  }
  async function refresh(): Promise<void> {
    const turn = ++asked
    try {
      const reply = await call('history', { filter: inLocalTime(filterInAddress()), limit, team })
      // Replies may overtake each other while the operator types.
      if (turn === asked) history = reply
      show()
    } catch (error) {
      show(errorMessage(error))
    }
  }
  host.classList.add('sg-live', 'not-content')
  addEventListener('focus', refresh)
  await refresh()
}

function whoseView(team: boolean): TemplateResult {
  return html`<p class="sg-note">
    ${team ? html`These are the team’s runs. <a href="?">Show this machine’s</a>` : html`These are this machine’s runs. <a href="?team=1">Show the team’s</a>`}
  </p>`
}

function historyView(
  { runs, total, damaged }: History,
  onProblem: (problem: string) => void,
  showMore: () => void,
): TemplateResult {
  const none = Object.keys(filterInAddress()).length
    ? 'No run matches.'
    : 'There are no runs yet. Open a runbook and press Start run.'
  const count = `${runs.length < total ? `The newest ${runs.length} of ` : ''}${plural(total, 'run')}`
  const rowOf = (listed: ListedRun): TemplateResult => runView(listed, onProblem)
  return html`<p class="sg-note sg-history-count" role="status">${total ? count : none}</p>
    <ol class="sg-history">
      ${damaged.map(damagedView)} ${repeat(runs, ({ run }) => run, rowOf)}
    </ol>
    ${runs.length < total ? button('Show older runs', showMore) : nothing}`
}

function damagedView({ id, message }: History['damaged'][number]): TemplateResult {
  return html`<li data-run=${id}>
    <div class="sg-history-head">
      <h2>Run ${id}</h2>
      ${statusView('unknown', 'Damaged')}
    </div>
    <p class="sg-message">${message}</p>
  </li>`
}

function runView(listed: ListedRun, onProblem: (problem: string) => void): TemplateResult {
  const title = withPreset(listed.preset, listed.title)
  const { run, file, address, by, started, at, lock, holdsLock, lockProblem, debts, rehearsal, inputs } = listed
  return html`<li data-run=${run}>
    <div class="sg-history-head">
      <h2>${address ? html`<a href="${address}?run=${run}">${title}</a>` : title}</h2>
      ${statusView(listed.standing, capitalise(listed.outcome))}
    </div>
    ${rehearsal ? html`<p class="sg-owed">${rehearsal}</p>` : nothing}
    <p class="sg-note">
      ${formatTime(started)} by ${describeActor(by)} ·
      <code>${run}</code>
    </p>
    ${valuesView(Object.entries(inputs).map(([name, value]) => [name, value && clip(value.replaceAll('\n', ', '), LONGEST_VALUE)]))}
    ${at ? html`<p class="sg-note">At: ${at}</p>` : nothing}
    ${lock ? html`<p class="sg-note">${holdsLock ? html`<strong>Holds the lock</strong>` : 'Lock'} <code>${lock}</code></p>` : nothing}
    ${lockProblem ? html`<p class="sg-owed">${lockProblem}</p>` : nothing}
    ${listed.takenBy ? html`<p class="sg-note">Taken by ${describeActor(listed.takenBy)}</p>` : nothing}
    ${listed.isHandedOff ? html`<p class="sg-note">To go on with it: <code>stepgate take ${run}</code></p>` : nothing}
    ${listed.pushProblem ? html`<p class="sg-owed">${listed.pushProblem}</p>` : nothing}
    ${address || listed.isOfTeam ? nothing : html`<p class="sg-note">To open it, serve <code>${file}</code>.</p>`}
    ${debts.map((debt) => html`<p class="sg-owed">${debt}</p>`)}
    ${reportButtons(run, reportOf(run, listed.isOfTeam), onProblem)}
  </li>`
}
