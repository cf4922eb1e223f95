import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Input } from '../../plan/plan.ts'
import { describeLockScope } from '../../run/progress/lock.ts'
import type { RunState } from '../../run/state/state.ts'
import type { Entered, Scenario } from '../../site/contract/routes.ts'
import { reportOf } from '../server/call.ts'
import { onSubmit } from '../views/controls.ts'
import { withDefaultsFolded } from '../views/defaults.ts'
import { controlOf, fieldView, readFields } from '../views/fields.ts'
import { addressOfRun, linkInAddress } from '../views/linked.ts'
import { notesView } from '../views/notes.ts'
import { reportButtons } from '../views/reports.ts'
import { START_FORM, startForm, valuesView } from '../views/setup.ts'
import { formatTime } from '../views/words.ts'
import { checkView } from './check.ts'
import { choicesView } from './choices.ts'
import { notifyButton } from './desktop.ts'
import type { Notebook } from './notebook.ts'
import { describeActor } from '../../report/actor.ts'
import { handOffView } from './hand-off.ts'
import { isStored } from '../paste/storage.ts'

/** The value of `?run=` that asks for the start form instead of an existing run. */
export const NEW_RUN = 'new'

const SCENARIO_GROUPS = { variant: 'Other ways through', fault: 'Something goes wrong' }

export function setupView(notebook: Notebook, state: RunState): TemplateResult {
  const { link, scenario } = notebook
  const { inputs, presets } = state.created.plan
  if (link) return runView(notebook, state)
  if (scenario) return rehearsalFormView(notebook, scenario, inputs)
  const note = 'Start run opens a record and checks what is needed. No step runs until you say so.'
  const start = async (entered: Entered): Promise<boolean> => {
    await notebook.start(entered)
    return notebook.link !== undefined
  }
  return startForm(inputs, note, start, {
    ...notebook.startForm,
    presets,
    link: linkInAddress(state.created.plan),
    runsCommands: true,
    controls: (read) => {
      const press = (): unknown => read().then((entered) => entered && notebook.tryChecks(entered))
      return checkView(state.created.plan, notebook.check, press, notebook.changed)
    },
    edited: () => notebook.check && notebook.dropCheck(),
    beside: (input, read) => choicesView(notebook, input, read),
  })
}

/** This form keeps no drafts, because they would turn up in the form of a real run. */
function rehearsalFormView(notebook: Notebook, scenario: Scenario, inputs: Input[]): TemplateResult {
  const start = async (form: HTMLFormElement): Promise<void> => {
    // The server has the file's values, and checks them once it has put the folders into them.
    const changed = inputs.filter(
      (input) => controlOf(form, input)?.value !== (scenario.inputs[input.name] ?? (input.from && '')),
    )
    const values = await readFields(form, changed)
    if (values) void notebook.start({ inputs: values })
  }
  const fields = inputs
    .filter(({ askLater }) => !askLater)
    .map((input) => {
      const value = scenario.inputs[input.name]
      const isGiven = value !== undefined && value !== (input.default ?? '')
      return { input, isGiven, view: fieldView('start', input, value) }
    })
  return html`<form id=${START_FORM} class="sg-form" @submit=${onSubmit(start)}>
    ${scenarioPicker(notebook, notebook.offer?.scenarios ?? [], scenario)}
    ${keyed(scenario, withDefaultsFolded(fields))}
    <p class="sg-note">The values come from the rehearsal file. No step runs until you say so.</p>
  </form>`
}

function runView(notebook: Notebook, state: RunState): TemplateResult {
  const { created, inputs, hasLock } = state
  const { run, at, by, cwd, lock } = created
  return html`<div class="sg-form">
    ${valuesView(inputs)}
    <p class="sg-note">
      Run <code>${run}</code>, started ${formatTime(at)} by ${describeActor(by)}, in <code>${cwd}</code>.
      ${hasLock && notebook.isUnderWay ? html`It holds the lock <code>${lock}</code> (${describeLockScope(created.sharedLock)}).` : nothing}
    </p>
    ${reportButtons(run, reportOf(run), (problem) => notebook.report(problem))} ${notesView(notebook, state)}
    ${isStored(run) ? nothing : handOffView(notebook, state)}
    <div class="sg-actions">
      ${notebook.isUnderWay && !notebook.isBusy ? newRunLink(notebook) : nothing} ${notifyButton(notebook)}
    </div>
  </div>`
}

/** A server that runs for real can also show an old rehearsal, so the label says which kind of run comes next. */
export function newRunLink({ offer, rehearsal }: Notebook): TemplateResult {
  const label = offer ? 'Start a new rehearsal' : rehearsal ? 'Start a real run' : 'Start a new run'
  return html`<a class="sg-button" href=${addressOfRun(NEW_RUN)}>${label}</a>`
}

/** Lets a trainee choose what the stand-ins will do. */
function scenarioPicker(notebook: Notebook, scenarios: Scenario[], chosen: Scenario): TemplateResult {
  const option = (scenario: Scenario): TemplateResult =>
    html`<option value=${scenario.name ?? ''} ?selected=${scenario === chosen}>
      ${scenario.name ?? 'As written'}
    </option>`
  const groups = Object.entries(SCENARIO_GROUPS).map(([kind, label]) => {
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
