import { html, nothing } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import { until } from 'lit-html/directives/until.js'
import { type Plan, stepsOf } from '../../plan/plan.ts'
import { nameOf } from '../../report/place.ts'
import type { Api } from '../../site/contract/routes.ts'
import { call } from '../server/call.ts'
import { transcriptOf } from '../terminal/transcript.ts'
import { button } from '../views/controls.ts'
import { statusView } from '../views/status.ts'
import { RunLink } from './link.ts'
import { pollingView } from './output.ts'
import { revealView } from './reveal.ts'

/** One try of the checks before the first action. The server stops it when its request ends, as it does with the page. */
export class Check {
  link: RunLink | undefined
  result: Api['checked']['reply'] | undefined
  #terminal: HTMLElement | undefined
  readonly #stopper = new AbortController()

  async run(form: Api['check']['body'], changed: () => void): Promise<void> {
    const { signal } = this.#stopper
    const { run } = await call('check', form, signal)
    const link = (this.link = new RunLink(run, changed))
    try {
      await link.until(() => link.isLive)
      this.result = await call('checked', { run }, signal)
    } finally {
      link.close()
    }
  }

  /** A check that runs alone takes the keyboard once, though never from a field. */
  offerKeyboard(): void {
    const [only, other] = document.querySelectorAll<HTMLElement>('.sg-checked sg-output')
    if (only !== this.#terminal && !other && document.activeElement?.matches('body, button')) only?.focus()
    this.#terminal = only
    this.link?.outputs.sweep()
  }

  stop(): void {
    this.#stopper.abort()
  }
}

/** Offers the checks that come before the first action, and shows what they do and what they found. */
export function checkView(
  { body }: Plan,
  check: Check | undefined,
  press: () => unknown,
  changed: () => void,
): unknown {
  const first = stepsOf(body)
    .flatMap(({ parts }) => parts)
    .find((part) => part.kind === 'cell')
  if (!first?.verify) return nothing
  const { link, result } = check ?? {}
  return html`<div class="sg-actions">
      ${button('Could I start now?', press)}
      <span class="sg-note">Tries the checks before the first action. It is no run, and unlocks nothing.</span>
    </div>
    <div class="sg-form sg-checked">${result ? resultView(result) : link && runningView(link, changed)}</div>`
}

function runningView(link: RunLink, changed: () => void): unknown {
  const { state, polling, watches, outputs } = link
  return state?.attempts.map((attempt) => {
    const stepRun = state.stepRuns.get(attempt.key)
    if (attempt.result || !stepRun) return nothing
    return html`<p class="sg-actions">
        ${statusView('running', 'Checking')} ${nameOf(state, stepRun)} ${attempt.host && `on ${attempt.host}`}
      </p>
      <div class="sg-output">
        ${pollingView(polling.get(attempt.id))} ${outputs.running(attempt)}
        ${revealView(changed, link, attempt, watches.get(attempt.id))}
      </div>`
  })
}

function resultView({ steps, outputs }: Api['checked']['reply']): unknown {
  return steps.map(({ key, status, title, message }) => {
    const text = outputs.flatMap(([step, text]) => (step === key ? text : [])).join('')
    const output = html`<details class="sg-output" ?open=${status === 'failed'}>
      <summary>Output</summary>
      <div class="sg-revealed">${guard([text], () => text && until(transcriptOf(text)))}</div>
    </details>`
    return html`<p class="sg-actions" role="status">${statusView(status)} ${title}</p>
      ${message ? html`<p class="sg-message">${message}</p>` : nothing} ${text ? output : nothing}`
  })
}
