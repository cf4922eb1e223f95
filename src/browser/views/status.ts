import { html, svg, type SVGTemplateResult, type TemplateResult } from 'lit-html'
import { capitalise } from '../../plan/wording.ts'
import { lookOf } from '../../report/looks.ts'
import type { RunStanding, Standing, StepStatus } from '../../run/state/state.ts'

/** Each status has an outline of its own, so that colour is never the only difference. */
const SHAPES: Record<StepStatus, SVGTemplateResult> = {
  locked: svg`<rect x="4.5" y="9" width="11" height="8" rx="1.5"/><path d="M7 9V6.5a3 3 0 0 1 6 0V9"/>`,
  waiting: svg`<path d="M6 3.5v13L16.5 10z" fill="currentColor"/>`,
  running: svg`<path d="M10 2.5A7.5 7.5 0 1 1 2.5 10" stroke-width="2.5"/>`,
  passed: svg`<circle cx="10" cy="10" r="8"/><path d="m6.3 10.3 2.5 2.5 5-5.3"/>`,
  attested: svg`<circle cx="10" cy="6" r="3.3"/><path d="M3.5 17.5a6.5 5.5 0 0 1 13 0z"/>`,
  overridden: svg`<path d="M10 2.5 18.5 17h-17zM10 8v4m0 2.4v.1"/>`,
  collected: svg`<circle cx="8.5" cy="8.5" r="5.5"/><path d="m12.5 12.5 5 5"/>`,
  ended: svg`<path d="M5 18V3h11l-2.5 4 2.5 4H5"/>`,
  dropped: svg`<circle cx="10" cy="10" r="8"/><path d="m4.5 15.5 11-11"/>`,
  skipped: svg`<path d="m4 5 5 5-5 5m7-10 5 5-5 5"/>`,
  failed: svg`<path d="M6.7 2h6.6L18 6.7v6.6L13.3 18H6.7L2 13.3V6.7zM7.2 7.2l5.6 5.6m0-5.6-5.6 5.6"/>`,
  unknown: svg`<path d="m10 1 9 9-9 9-9-9zM8 8.2A2 2 0 1 1 10 10v1m0 2.5v.1"/>`,
}

export function iconView(standing: Standing | RunStanding): TemplateResult {
  return html`<svg class="sg-icon" data-status=${lookOf(standing)} viewBox="0 0 20 20" aria-hidden="true">
    ${SHAPES[lookOf(standing)]}
  </svg>`
}

export function statusView(standing: Standing | RunStanding, word = capitalise(standing)): TemplateResult {
  return html`<span class="sg-status" data-status=${lookOf(standing)}>${iconView(standing)}${word}</span>`
}
