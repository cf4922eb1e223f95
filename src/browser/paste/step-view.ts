import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { partKey, type Visit } from '../../paste/walk.ts'
import type { Loop, Step } from '../../runbook/plan.ts'
import { ValueError } from '../../runbook/template.ts'
import { fieldView, readFields } from '../views/fields.ts'
import { offerView, tryOrder } from './cell-view.ts'
import { button, onSubmit } from './copy-view.ts'
import type { Session } from './session.ts'

function panel(key: string, content: unknown): unknown {
  return keyed(key, html`<div class="sg-panel sg-paste" tabindex="-1">${content}</div>`)
}

/** What stands under the heading of a step, a loop or an included runbook. */
export function noteView(session: Session, visit: Visit): unknown {
  const { need, key } = visit
  if (visit.skipped) return html`<p class="sg-note">Skipped. ${visit.skipped}</p>`
  if (need?.kind === 'remedy') {
    const retype = key in session.progress.answers ? button('Type it again', () => session.goBack(key)) : nothing
    return panel(
      key,
      html`<p class="sg-message">${need.message}</p>
        <div>${retype}</div>`,
    )
  }
  if (need?.kind !== 'values') return nothing
  const submit = onSubmit(async (form) => {
    const values = await readFields(form, need.inputs)
    if (values) session.answer(visit, values)
  })
  return panel(
    key + need.inputs.map(({ name }) => name).join(),
    html`<form class="sg-form" @submit=${submit}>
      ${need.inputs.map((input) => fieldView('later', input))}
      <div><button class="sg-button" data-primary>Continue</button></div>
    </form>`,
  )
}

/** Plain Markdown holds examples and alternatives. A step that is known to have run cannot be called skipped. */
export function skipView(session: Session, visit: Visit, { parts: [cell] }: Step): unknown {
  if (!session.data.plan.isPlain || !visit.need || cell?.kind !== 'cell') return nothing
  const order = tryOrder(session, cell, visit.context)
  if (!(order instanceof ValueError) && session.hasFailed(order)) return nothing
  return button('Skip', () => session.settle(partKey(visit, 'skip'), 'skipped'))
}

export function againView(session: Session, visit: Visit): unknown {
  if (!visit.parts.some(({ result }) => result) && !session.progress.results[partKey(visit, 'skip')]) return nothing
  const question = 'Reopen this step and all after it? Nothing is undone in your terminal.'
  return button('Reopen', () => confirm(question) && session.goBack(visit.key))
}

/** What the reader is to do at this part, if this is where they stand. */
export function partView(session: Session, visit: Visit, step: Step, part: number): unknown {
  const { need } = visit
  const content = step.parts[part]
  if (!need || !('part' in need) || need.part !== part || !content) return nothing
  if (need.kind === 'typing') return typingView(session, partKey(visit, 'typing'), need.text)
  const key = partKey(visit, part)
  if (content.kind !== 'cell') {
    return panel(key, html`<div>${button('I confirm this', () => session.settle(key, 'attested'))}</div>`)
  }
  const order = tryOrder(session, content, visit.context)
  const allows = (): boolean => order instanceof ValueError || session.allowCopy(visit, step, part, order)
  return offerView(session, { key, order, counts: true, allows })
}

function typingView(session: Session, key: string, text: string): unknown {
  const submit = onSubmit((form) => {
    if (form.querySelector('input')?.value === text) session.settle(key, 'attested')
    else session.remark(key, 'That is not the same text.', true)
  })
  return panel(
    key,
    html`<form class="sg-form" @submit=${submit}>
      <label class="sg-field">
        <span>To go ahead, type <code>${text}</code></span>
        <input autocomplete="off" autocapitalize="off" spellcheck="false" />
      </label>
      <div class="sg-actions">
        <button class="sg-button" data-primary>Confirm</button>
        <span role="alert" class="sg-field-problem">${session.remarks.get(key)?.text}</span>
      </div>
    </form>`,
  )
}

export function passesView(session: Session, visit: Visit, loop: Loop, shown: number): TemplateResult {
  const choose = (index: number): void => {
    session.passes.set(visit.key, index)
    session.changed()
  }
  const items = visit.items.map(
    (item, index) =>
      html`<button
        type="button"
        class="sg-button"
        aria-pressed=${index === shown}
        ?disabled=${index >= visit.passes.length}
        @click=${() => choose(index)}
      >
        ${item}
      </button>`,
  )
  return html`<div class="sg-actions sg-passes" role="group" aria-label="Items of ${loop.of}">
    <span class="sg-note">Item ${shown + 1} of ${items.length}</span>${items}
  </div>`
}
