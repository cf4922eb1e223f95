// Folds the fields of a start form that only have their defaults.
import { html } from 'lit-html'
import type { Input } from '../../plan/plan.ts'
import { describeDefaults, hasDefault } from '../../site/article/wording.ts'

/** Folding fewer would save no room, and cost a click. */
const FEWEST_FOLDED = 3

export interface Field {
  input: Input
  view: unknown
  /** Whether a link, a preset, a file or the operator has a say in its value. Such a field stays in view. */
  isGiven: boolean
}

/** The fold's one line has the values as they stand, so that no run starts with a value unseen. */
export function withDefaultsFolded(fields: Field[]): unknown[] {
  const usual = fields.filter(({ input, isGiven }) => hasDefault(input) && !isGiven)
  if (usual.length < FEWEST_FOLDED) return fields.map(({ view }) => view)
  const summary = describeDefaults(usual.map(({ input }) => [input.name, input.default ?? '']))
  return [
    fields.filter((field) => !usual.includes(field)).map(({ view }) => view),
    html`<details class="sg-defaults" @input=${restate}>
      <summary .textContent=${summary}></summary>
      <div class="sg-form">${usual.map(({ view }) => view)}</div>
    </details>`,
  ]
}

function restate({ currentTarget }: Event): void {
  const fold = currentTarget as HTMLElement
  const controls = [...fold.querySelectorAll<HTMLInputElement>('[data-input]')]
  const values = controls.map(({ dataset, value }): [string, string] => [dataset.input ?? '', value])
  fold.querySelector('summary')?.replaceChildren(describeDefaults(values))
}
