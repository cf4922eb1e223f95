// The controls with which a reader copies one cell to their terminal and pastes its receipt back.
import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { clip } from '../../expect/output/shown.ts'
import { namesMentionedBy } from '../../paste/names.ts'
import { optionsOf, orderFor, ticketOf, type Planned } from '../../paste/order.ts'
import type { PasteRun } from '../../paste/run.ts'
import { lookupAt, secretsOf } from '../../paste/values.ts'
import { LONGEST_VALUE } from '../../report/step-values.ts'
import { isOfStep } from '../../run/progress/contingencies.ts'
import { valuesOf } from '../../run/state/lookup.ts'
import type { Attempt } from '../../run/state/state.ts'
import { textIn } from '../../run/state/values.ts'
import { formatDuration, type CellOptions } from '../../plan/cell-options.ts'
import type { Input } from '../../plan/plan.ts'
import { sentences } from '../../site/article/wording.ts'
import type { ShownCell } from '../views/parts.ts'
import { button, onSubmit, reasonForm } from '../views/controls.ts'
import { fieldView, readFields } from '../views/fields.ts'
import { valuesView } from '../views/setup.ts'
import { differencesView } from '../views/shell.ts'
import { statusView } from '../views/status.ts'
import { copyView } from './copy.ts'
import type { PastePage } from './page.ts'

type Page = Pick<PastePage, 'copied' | 'changed' | 'unproven' | 'startCopying' | 'check' | 'settle' | 'acceptShell'>

/** The values that a cell names, as far as the page knows them, and what it captured. */
export function namedValuesView(run: PasteRun, { cell, stepRun, attempt }: ShownCell): unknown {
  const { state, data } = run
  if (!cell || !stepRun) return nothing
  const lookup = lookupAt(run, attempt ?? { values: valuesOf(state, stepRun), inputs: state.inputs })
  const secrets = secretsOf(run)
  const named = [...namesMentionedBy(data, cell)].flatMap((name): [string, string | null][] => {
    const label = data.plan.inputs.find(({ variable }) => variable === name)?.name ?? name
    const value = secrets.includes(name) ? null : lookup(name)
    return value === undefined ? [] : [[label, value]]
  })
  const captured = textIn(attempt?.result?.changes?.variables?.[cell.capture ?? ''])
  if (captured !== undefined) named.push([`Kept as ${cell.capture}`, captured])
  return valuesView(named.map(([name, value]) => [name, value && clip(value, LONGEST_VALUE)]))
}

/** Shows the Copy button, the box for the output, and the ways to go on without any output. */
export function exchangeView(page: Page, run: PasteRun, planned: Planned): unknown {
  const { id, contingency } = planned
  const attempt = run.state.attempts[id - 1]
  const mayCopy = (): boolean => page.startCopying(run, planned)
  const copyable = { what: id, label: 'Copy', text: orderFor(run, planned), mayCopy }
  const tick = (): unknown => page.settle(run, planned, (ticked) => void run.tick(ticked))
  return keyed(
    ticketOf(run, planned),
    html`<div class=${isOfStep(planned) ? 'sg-panel sg-paste' : 'sg-paste'} tabindex="-1">
      ${copyView(page, copyable)} ${limitsView(optionsOf(run, planned))}
      ${attempt ? [receiptForm(page, run, attempt), otherShellView(page, run, attempt)] : nothing}
      ${run.mayTick(planned) ? html`<div>${button('Tick by hand', tick)}</div>` : nothing}
      ${contingency || run.state.stepRuns.get(planned.key)?.step.override ? nothing : withoutProofView(page, run, planned)}
    </div>`,
  )
}

function limitsView({ withinMs, timeoutMs }: CellOptions): unknown {
  const limits = sentences(
    !!withinMs && `Your shell repeats it for up to ${formatDuration(withinMs)}, until it looks right.`,
    !!timeoutMs && `After ${formatDuration(timeoutMs)} it has failed, and you stop it with Ctrl-C.`,
  )
  return limits ? html`<p class="sg-note">${limits}</p>` : nothing
}

function receiptForm(page: Page, run: PasteRun, attempt: Attempt): TemplateResult {
  const unproven = page.unproven?.attempt === attempt.id ? page.unproven : undefined
  const check = (pasted = ''): unknown => pasted.trim() && page.check(run, attempt, pasted)
  // What is pasted is judged at once and never enters the page, since it may hold a secret.
  const paste = (event: ClipboardEvent): void => {
    event.preventDefault()
    check(event.clipboardData?.getData('text'))
  }
  const submit = onSubmit((form) => {
    check(form.querySelector('textarea')?.value)
    form.reset()
  })
  const choose = async ({ target }: Event): Promise<unknown> =>
    check(await (target as HTMLInputElement).files?.[0]?.text())
  return html`<form class="sg-form" @submit=${submit}>
    <label class="sg-field">
      Paste the output here
      <textarea
        rows="2"
        spellcheck="false"
        autocomplete="off"
        placeholder="Down to the line [stepgate … ends: …]"
        @paste=${paste}
      ></textarea>
    </label>
    <div role="alert">
      ${unproven ? html`<p class="sg-message">${statusView('unknown', 'Not proven')} ${unproven.problem}</p>` : nothing}
    </div>
    ${unproven?.isInFile ? html`<label class="sg-field">The receipt’s file <input type="file" @change=${choose} /></label>` : nothing}
    <div><button class="sg-button">Check output</button></div>
  </form>`
}

function otherShellView(page: Page, run: PasteRun, attempt: Attempt): unknown {
  const other = page.unproven?.attempt === attempt.id ? page.unproven.otherShell : undefined
  if (!other) return nothing
  const accept = (reason: string): unknown => page.acceptShell(run, attempt, other, reason)
  return html`<div role="group" aria-label="Another shell">
    ${differencesView(other.differences, other.mayAccept ? accept : undefined)}
  </div>`
}

function withoutProofView(page: Page, run: PasteRun, planned: Planned): TemplateResult {
  const inputs = run.valuesAtRisk(planned).map((name): Input => ({
    name,
    type: 'string',
    description: 'Its value after the cell, which later steps need',
    optional: true,
    secret: false,
    askLater: false,
  }))
  const form = {
    id: 'unproven',
    summary: 'Go on without proof',
    note: 'Here the gate only advises. If you go on, this step is marked as overridden.',
    label: 'Override this cell',
    fields: inputs.map((input) => fieldView('unproven', { ...input, type: 'list' })),
  }
  return reasonForm(form, async (reason, element) => {
    const values = await readFields(element, inputs)
    if (values && reason.trim())
      await page.settle(run, planned, (attempt) => run.goOnWithoutProof(attempt, reason, values))
  })
}
