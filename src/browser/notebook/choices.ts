import { html, nothing, render } from 'lit-html'
import type { Input } from '../../plan/plan.ts'
import { errorMessage } from '../../plan/wording.ts'
import { call } from '../server/call.ts'
import { button } from '../views/controls.ts'
import { controlOf, showProblem } from '../views/fields.ts'
import { type ReadForm, START_FORM } from '../views/setup.ts'
import type { Notebook } from './notebook.ts'

/** A button that runs the input's `options-from`, and then offers each choice as a button that fills in the field. */
export function choicesView(notebook: Pick<Notebook, 'page' | 'shownVersion'>, input: Input, read: ReadForm): unknown {
  if (!input.optionsFrom) return nothing
  const list = Object.assign(document.createElement('div'), { className: 'sg-actions', role: 'group' })
  list.ariaLabel = `Choices of ${input.name}`
  const field = (): ReturnType<typeof controlOf> =>
    controlOf(document.getElementById(START_FORM) as HTMLFormElement, input)
  const take = (choice: string): void => {
    const control = field()
    if (!control) return
    control.value = input.type === 'list' ? `${control.value.trim()}\n${choice}`.trim() : choice
    control.dispatchEvent(new Event('input', { bubbles: true }))
  }
  const press = async (): Promise<void> => {
    const entered = await read(true)
    if (!entered) return
    try {
      const { options } = await call('options', {
        page: notebook.page,
        version: notebook.shownVersion,
        name: input.name,
        ...entered,
      })
      showProblem(field(), undefined)
      render(
        options.map((choice) => button(choice, () => take(choice))),
        list,
      )
    } catch (error) {
      showProblem(field(), errorMessage(error))
    }
  }
  return html`<div class="sg-actions">${button('List the choices', press)} ${list}</div>`
}
