/** Expected beside seen. It needs nothing but a verdict, so it serves wherever one is made. */
import { html, nothing, type TemplateResult } from 'lit-html'
import type { ShownLine, Verdict } from '../../expect/output/verdict.ts'
import { statusView } from './status.ts'

const MARKS = {
  match: { sign: '✓', word: 'matched' },
  mismatch: { sign: '✗', word: 'mismatch' },
  gap: { sign: '⋮', word: 'left out' },
}

/** @param isPolling Whether the check will be tried again, so that a mismatch is not yet a failure. */
export function verdictView({ ok, expected, seen }: Verdict, isPolling = false): TemplateResult {
  const mismatch = isPolling ? statusView('running', 'Not yet') : statusView('failed', 'Does not match')
  return html`<div class="sg-verdict" data-ok=${ok} ?data-polling=${isPolling}>
    ${sideView('Expected', expected, nothing)}
    ${sideView('Seen', seen, ok ? statusView('passed', 'Matches') : mismatch)}
  </div>`
}

function sideView(name: string, lines: ShownLine[], outcome: unknown): TemplateResult {
  return html`<div class="sg-side" role="group" aria-label=${name}>
    <p class="sg-side-head">${name} ${outcome}</p>
    <div class="sg-lines" tabindex="0">
      ${lines.length ? lines.map(lineView) : html`<p class="sg-note">No output</p>`}
    </div>
  </div>`
}

function lineView({ text, mark }: ShownLine): TemplateResult {
  const sign = mark ? html`<span role="img" aria-label=${MARKS[mark].word}>${MARKS[mark].sign}</span>` : nothing
  return html`<div class="sg-line" data-mark=${mark ?? nothing}>${sign}<samp>${text}</samp></div>`
}
