import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Choice } from '../../choices/choice.ts'
import { capitalise } from '../../plan/wording.ts'
import type { Request } from '../../run/protocol/messages.ts'
import { button, reasonForm } from './controls.ts'
import type { Offering } from './run-page.ts'

export function choiceButton(
  page: Offering,
  { label, request, isSuggested }: Pick<Choice, 'label' | 'request' | 'isSuggested'>,
): unknown {
  if (!request) return nothing
  const press = (): unknown => page.ask(request)
  // Each request gets a new element, so that a key held down does not carry on to the next button.
  return keyed(JSON.stringify(request), button(label, press, isSuggested))
}

/** A button for one cell, which is there only if the runner would accept its request. */
export function cellButton(page: Offering, label: string, request: Request): unknown {
  return page.allows(request) ? choiceButton(page, { label, request }) : nothing
}

export function choiceButtons(page: Offering, about: Choice['about']): unknown[] {
  return page.choices.flatMap((choice) => (choice.about === about ? [choiceButton(page, choice)] : []))
}

/** Draws each choice with its words: as a button, or as a folded form where it needs a reason. */
export function explainedChoices(page: Offering, about: Choice['about']): unknown[] {
  return page.choices.flatMap((choice) => {
    const { id, label, meaning, warning = '', request } = choice
    if (choice.about !== about || !request) return []
    const note = `${capitalise(meaning)}. ${warning}`
    if (request.type !== 'override' && request.type !== 'lock' && request.type !== 'drop')
      return html`<div class="sg-way">${choiceButton(page, choice)}<span class="sg-note">${note}</span></div>`
    const decide = (reason: string): unknown => page.ask({ ...request, reason })
    const words = {
      id: id + ('loop' in request ? (request.loop ?? '') : ''),
      summary: `${label} with a reason`,
      note,
      label,
    }
    return [keyed(words.id, request.type === 'lock' ? lockForm(choice, decide) : reasonForm(words, decide))]
  })
}

export function lockForm({ id, label, meaning, warning = '' }: Choice, decide: (reason: string) => unknown): unknown {
  return reasonForm({ id, summary: capitalise(meaning), note: warning, label, isDangerous: true }, decide)
}
