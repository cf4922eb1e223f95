import { html, nothing, type TemplateResult } from 'lit-html'
import { repeat } from 'lit-html/directives/repeat.js'
import { SIGNALS, WHY_SIGKILL, type Watch, type WatchedProcess } from '../../run/protocol/watch.ts'
import { onSubmit, textOf } from '../views/controls.ts'
import type { RunPage } from '../views/run-page.ts'
import { formatElapsed } from '../views/words.ts'

/** A running cell's processes, one of which can be signalled. They come forward when the cell seems stuck. */
export function watchView(page: RunPage, { attempt, isHung, silentSince, processes }: Watch): TemplateResult {
  const submit = onSubmit((form) => {
    const chosen = processes.find((process) => keyOf(process) === textOf(form, 'process'))
    const signal = SIGNALS.find((name) => name === textOf(form, 'signal'))
    if (!chosen || !signal) return
    form.reset()
    void page.ask({ type: 'signal', attempt, pid: chosen.pid, started: chosen.started, signal })
  })
  const notice = html`<p class="sg-hung">
    <strong>This cell may be stuck.</strong> It has printed nothing for ${formatElapsed(Date.now() - silentSince)}, and
    its processes are idle. It may also be waiting for an answer, or for another machine.
  </p>`
  // Rows are kept by process, so that a choice never slides on to another one as the list changes.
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
