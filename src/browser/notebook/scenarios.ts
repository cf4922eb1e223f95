import { html, nothing, type TemplateResult } from 'lit-html'
import type { Scenario } from '../../site/contract/routes.ts'
import type { Notebook } from './notebook.ts'

const GROUPS = { variant: 'Other ways through', fault: 'Something goes wrong' }

/** Lets a trainee choose what the stand-ins will do. */
export function scenarioPicker(notebook: Notebook, scenarios: Scenario[], chosen: Scenario): TemplateResult {
  const option = (scenario: Scenario): TemplateResult =>
    html`<option value=${scenario.name ?? ''} ?selected=${scenario === chosen}>
      ${scenario.name ?? 'As written'}
    </option>`
  const groups = Object.entries(GROUPS).map(([kind, label]) => {
    const members = scenarios.filter((each) => each.kind === kind)
    return members.length ? html`<optgroup label=${label}>${members.map(option)}</optgroup>` : nothing
  })
  const choose = ({ target }: Event): void => notebook.chooseScenario((target as HTMLSelectElement).value || undefined)
  return html`<div class="sg-field">
    <label for="sg-scenario">What to rehearse</label>
    <select id="sg-scenario" aria-describedby="sg-scenario-hint" @change=${choose}>
      ${scenarios.filter(({ kind }) => kind === 'plain').map(option)} ${groups}
    </select>
    <p class="sg-note" id="sg-scenario-hint">
      ${chosen.kind === 'plain' ? 'The stand-ins behave. Choose a fault to see a gate stop the run.' : chosen.description}
    </p>
  </div>`
}
