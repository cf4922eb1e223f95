/** Draws the state of symptoms and rollbacks. The article has each once, folded, where its author put it. */
import { html, nothing } from 'lit-html'
import { includesIn, stepsOf, type Contingency, type Symptom } from '../../plan/plan.ts'
import { itemOf } from '../../report/place.ts'
import { placesFor } from '../../report/plain.ts'
import { refusalOf } from '../../run/engine/permit.ts'
import {
  attemptsOfContingency,
  isAttemptAt,
  matchedSymptoms,
  runningContingency,
  symptomsAt,
} from '../../run/progress/contingencies.ts'
import { inputsLacking } from '../../run/progress/unset-variables.ts'
import type { Request } from '../../run/protocol/messages.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { abortView } from './abort.ts'
import { drawCell, progressOfAttempt } from './cell.ts'
import type { CellProgress } from './parts.ts'
import { cellButton } from './choices.ts'
import { droppedView } from './dropped.ts'
import { lackView } from './fields.ts'
import { mount, setText } from './mount.ts'
import type { RunPage } from './run-page.ts'
import { statusView } from './status.ts'
import { drawValuesIn, lookupAt, lookupForRollback } from './values.ts'

/** For each symptom that has been moved up to the current step's panel, a marker of its original place. */
const homes = new WeakMap<Element, Comment>()
/** Each step run that has acted gets its own copy of the step's rollback. */
const copies = new WeakMap<StepRun, HTMLElement>()

/** @param front The current step's panel, if that step is on show. Matched symptoms are moved in front of it. */
export function drawSymptoms(
  host: HTMLElement,
  page: RunPage,
  state: RunState,
  shownRunOf: (id: string) => StepRun | undefined,
  front: Element | undefined,
): void {
  const { plan } = state.created
  const { current } = page
  const matched = front && current ? matchedSymptoms(state, current) : []
  const running = runningContingency(state)
  const isRunning = (symptom: Symptom): boolean => running !== undefined && isAttemptAt(running, symptom)
  const draw = (symptom: Symptom, stepRun: StepRun | undefined, shown: StepRun | undefined): void => {
    const element = host.querySelector<HTMLElement>(`sg-symptom[data-symptom="${CSS.escape(symptom.id)}"]`)
    if (!element) return
    const isMatched = matched.includes(symptom)
    // Moving a running symptom would take the keyboard focus from its terminal.
    if (!isRunning(symptom)) place(element, isMatched ? front : undefined)
    if (element.hasAttribute('data-matched') !== isMatched || isRunning(symptom)) {
      element.querySelector('details')?.toggleAttribute('open', isMatched || isRunning(symptom))
    }
    element.toggleAttribute('data-matched', isMatched)
    const title = element.querySelector('[data-contingency-title]')
    if (stepRun) setText(title, textAt(state, stepRun, symptom.title))
    drawValuesIn(element, lookupAt(state, stepRun ?? shown))
    const item = shown && itemOf(shown)
    mount(title, 'afterend', [
      item && (isMatched || isRunning(symptom)) ? html`<code class="sg-item">${item}</code>` : nothing,
      isMatched ? statusView('overridden', 'Found in the output') : nothing,
    ])
    const obstacle = stepRun && symptomObstacleView(page, state, stepRun, symptom)
    mount(element.querySelector('.sg-contingency-body'), 'beforeend', obstacle)
    drawCells(element, page, state, shown, symptom, (part, progress) =>
      stepRun ? symptomButton(page, state, stepRun, symptom, part, progress) : undefined,
    )
  }
  for (const { id, troubles: symptoms = [] } of stepsOf(plan.body)) {
    for (const symptom of symptoms) draw(symptom, shownRunOf(id), shownRunOf(id))
  }
  for (const symptom of [plan, ...includesIn(plan.body)].flatMap(({ troubles: symptoms = [] }) => symptoms)) {
    const stepRun = current && symptomsAt(state, current).includes(symptom) ? current : undefined
    // A shared symptom keeps its last output as the run moves on, unless another item is on show, or has the symptom.
    const lastAttempt = state.attempts.findLast((attempt) => isAttemptAt(attempt, symptom))
    const lastRunAt = state.stepRuns.get(lastAttempt?.key ?? '')
    const isOfOtherItem = current && lastRunAt && lastRunAt !== current && itemOf(lastRunAt) !== itemOf(current)
    const showsCurrent = (matched.includes(symptom) || isOfOtherItem) && !isRunning(symptom)
    draw(symptom, stepRun, showsCurrent ? current : lastRunAt)
  }
}

export function place(element: HTMLElement, front: Element | undefined): void {
  const home = homes.get(element)
  if (!front) {
    home?.replaceWith(element)
    return void homes.delete(element)
  }
  if (!home) {
    const mark = new Comment()
    element.before(mark)
    homes.set(element, mark)
  }
  let next = element.nextElementSibling
  while (next?.matches('sg-symptom, sg-guard')) next = next.nextElementSibling
  if (next !== front) front.before(element)
}

export function drawAbort(host: HTMLElement, page: RunPage, state: RunState): void {
  const bodyOf = (stepRun: StepRun): HTMLElement | undefined => {
    const copy = copies.get(stepRun) ?? copyOfRollback(host, stepRun)
    if (copy && stepRun.step.rollback) drawCells(copy, page, state, stepRun, stepRun.step.rollback)
    if (copy) drawValuesIn(copy, lookupForRollback(state, stepRun))
    return copy
  }
  // The rollbacks are the author's Markdown, and keep its styles.
  mount(host, 'beforeend', [droppedView(page, state, bodyOf), abortView(page, state, bodyOf)])?.classList.remove(
    'not-content',
  )
}

function copyOfRollback(host: HTMLElement, stepRun: StepRun): HTMLElement | undefined {
  const original = host.querySelector(
    `sg-step[data-step="${CSS.escape(stepRun.step.id)}"] sg-rollback .sg-contingency-body`,
  )
  if (!original) return undefined
  const copy = original.cloneNode(true) as HTMLElement
  // The first element is a note on when rollbacks apply, which is needless during an abort.
  copy.firstElementChild?.remove()
  for (const named of copy.querySelectorAll('[id]')) named.removeAttribute('id')
  copies.set(stepRun, copy)
  return copy
}

export function drawCells(
  element: HTMLElement,
  page: RunPage,
  state: RunState,
  stepRun: StepRun | undefined,
  contingency: Contingency,
  controlOf?: (part: number, progress: CellProgress) => unknown,
): void {
  const attempts = stepRun && contingency.parts.length ? attemptsOfContingency(state, stepRun, contingency) : []
  for (const cell of element.querySelectorAll<HTMLElement>('[data-contingency-part]')) {
    const part = Number(cell.dataset.contingencyPart)
    const progress = progressOfAttempt(attempts[part])
    const expectations = [...element.querySelectorAll<HTMLElement>(`[data-of-contingency-part="${part}"]`)]
    const shown = { ...progress, stepRun, cell: contingency.parts[part] }
    drawCell(page, cell, expectations, shown, controlOf?.(part, progress))
    mount(expectations.at(-1) ?? cell, 'afterend', page.controlsView(shown))
  }
}

function requestFor(
  { seen }: RunState,
  stepRun: StepRun,
  { id }: Symptom,
  part: number,
): Extract<Request, { type: 'symptom' }> {
  return { type: 'symptom', key: stepRun.key, symptom: id, part, seen }
}

/** Shows why this symptom's cells cannot run yet, or asks for the inputs that they lack. */
function symptomObstacleView(page: RunPage, state: RunState, stepRun: StepRun, symptom: Symptom): unknown {
  if (!symptom.parts.length || !page.isUnderWay) return nothing
  if ([...state.running].some((attempt) => isAttemptAt(attempt, symptom))) return nothing
  const refusal = refusalOf(state, requestFor(state, stepRun, symptom, 0), page.isBusy)
  if (refusal) return html`<p class="sg-note">${refusal}</p>`
  const lacking = inputsLacking(state, symptom.parts, page.link?.lostInputs)
  return lacking.length ? lackView(page, `symptom-${symptom.id}`, lacking) : nothing
}

function symptomButton(
  page: RunPage,
  state: RunState,
  stepRun: StepRun,
  symptom: Symptom,
  part: number,
  { status, attempt }: CellProgress,
): unknown {
  if (status === 'running') return cellButton(page, 'Stop this cell', { type: 'stop', attempt: attempt?.id })
  if (inputsLacking(state, symptom.parts.slice(part, part + 1), page.link?.lostInputs).length) return nothing
  const label = attempt ? 'Run this cell again' : 'Run this cell'
  const request = requestFor(state, stepRun, symptom, part)
  const cell = symptom.parts[part]
  if (!cell?.promptHost) return cellButton(page, label, request)
  return placesFor(cell).map(([onHost, words]) => cellButton(page, words, { ...request, onHost }))
}
