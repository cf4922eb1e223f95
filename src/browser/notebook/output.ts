import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { repeat } from 'lit-html/directives/repeat.js'
import type { Polling } from '../../run/protocol/messages.ts'
import { SIGNALS, WHY_SIGKILL, type Watch, type WatchedProcess } from '../../run/protocol/watch.ts'
import type { CellProgress } from '../views/parts.ts'
import { onSubmit, textOf } from '../views/controls.ts'
import type { Asking } from '../views/run-page.ts'
import { formatElapsed } from '../views/words.ts'
import type { RunLink } from './link.ts'
import { revealView } from './reveal.ts'

export function outputView(page: Asking, link: RunLink, { status, attempt }: CellProgress, below: unknown): unknown {
  if (!attempt) return nothing
  const isRunning = status === 'running'
  const polling = isRunning ? link.polling.get(attempt.id) : undefined
  const watch = isRunning ? link.watches.get(attempt.id) : undefined
  const output = isRunning ? link.outputs.running(attempt) : link.outputs.ended(attempt)
  // A passed check shows its output in the verdict just below, so the output itself starts folded.
  const isRepeated = attempt.result?.outcome === 'passed' && attempt.result.verdicts.length > 0
  return keyed(
    attempt.id,
    html`${pollingView(polling)}
      <details class="sg-output" ?open=${!isRepeated}>
        <summary>${isRunning ? 'Terminal' : 'Output'}</summary>
        ${output} ${revealView(page.changed, link, attempt, watch)} ${below}
      </details>
      ${watch ? watchView(page, watch) : nothing}`,
  )
}

export function pollingView(polling: Polling | undefined): unknown {
  if (!polling) return nothing
  const { tries, deadline, stableAt, last } = polling
  const left = (until: number): string => formatElapsed(until - Date.now())
  const isExplained = last?.verdicts.some(({ ok }) => !ok)
  const latest = stableAt ? `Passing, and must hold for ${left(stableAt)} more.` : isExplained ? '' : last?.message
  return html`<p class="sg-polling"><strong>Try ${tries} · ${left(deadline)} left</strong> ${latest}</p>`
}

/** Lists a running cell's processes, so that one can be signalled. The list opens when the cell seems stuck. */
function watchView(page: Asking, { attempt, isHung, silentSince, processes }: Watch): TemplateResult {
  const submit = onSubmit((form) => {
    const chosen = processes.find((process) => keyOf(process) === textOf(form, 'process'))
    const signal = SIGNALS.find((name) => name === textOf(form, 'signal'))
    if (!chosen || !signal) return page.report('That process has ended, so nothing was signalled.')
    form.reset()
    void page.ask({ type: 'signal', attempt, pid: chosen.pid, started: chosen.started, signal })
  })
  const notice = html`<p class="sg-hung">
    <strong>This cell may be stuck.</strong> It has printed nothing for ${formatElapsed(Date.now() - silentSince)}, and
    its processes are idle. It may also be waiting for an answer, or for another machine.
  </p>`
  // Rows are keyed by process, so that the selection never moves to another process as the list changes.
  return html`${isHung ? notice : nothing}
    <details class="sg-output sg-processes" ?open=${isHung}>
      <summary>Processes</summary>
      <form class="sg-form" @submit=${submit}>
        <table>
          <thead>
            <tr>
              <th>Process</th>
              <th>Id</th>
              <th>Elapsed</th>
              <th>CPU</th>
            </tr>
          </thead>
          <tbody>
            ${repeat(processes, keyOf, rowView)}
          </tbody>
        </table>
        <div class="sg-actions">
          <select name="signal" aria-label="Signal">
            ${SIGNALS.map((name) => html`<option>${name}</option>`)}
          </select>
          <button class="sg-button">Signal this process</button>
        </div>
        <p class="sg-note">${WHY_SIGKILL} A cell in which anything was signalled does not pass.</p>
      </form>
    </details>`
}

function keyOf({ pid, started }: WatchedProcess): string {
  return `${pid} ${started}`
}

function rowView(process: WatchedProcess): TemplateResult {
  const { pid, depth, command, elapsedSeconds, cpuSeconds } = process
  return html`<tr>
    <td>
      <label style="--sg-depth: ${depth}">
        <input type="radio" name="process" value=${keyOf(process)} required /><samp>${command}</samp>
      </label>
    </td>
    <td>${pid}</td>
    <td>${formatElapsed(elapsedSeconds * 1000)}</td>
    <td>${cpuSeconds.toFixed(1)}s</td>
  </tr>`
}
