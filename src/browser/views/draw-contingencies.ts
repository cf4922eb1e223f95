/** Draws the state of symptoms and rollbacks. The article has each once, unfolded, where its author put it. */
import { html, nothing } from 'lit-html'
import { includesIn, stepsOf, type Contingency, type Trouble } from '../../plan/plan.ts'
import { itemOf } from '../../report/place.ts'
import { placesFor } from '../../report/plain.ts'
import { refusalOf } from '../../run/engine/permit.ts'
import {
  attemptsOfContingency,
  isAttemptAt,
  matchedTroubles,
  runningContingency,
  troublesAt,
} from '../../run/progress/contingencies.ts'
import type { Request } from '../../run/protocol/messages.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { abortView } from './abort.ts'
import { drawCell, progressOfAttempt } from './cell.ts'
import type { CellProgress } from './parts.ts'
import { requestButton } from './controls.ts'
import { inputsLacking, lackView } from './fields.ts'
import { mount, setText } from './mount.ts'
import type { RunPage } from './run-page.ts'
import { statusView } from './status.ts'

/** For each symptom that has been moved up to the current step's panel, a marker of its original place. */
const homes = new WeakMap<Element, Comment>()
/** Each step run that has acted gets its own copy of the step's rollback. */
const copies = new WeakMap<StepRun, HTMLElement>()
const folded = new WeakSet<Element>()

/** On a live page, symptoms and rollbacks are folded away until they are needed. */
export function foldContingencies(host: HTMLElement): void {
  for (const details of host.querySelectorAll<HTMLDetailsElement>(':is(sg-trouble, sg-rollback) > details')) {
    if (!folded.has(details)) details.open = false
    folded.add(details)
  }
}

export function unfoldForPrinting(host: HTMLElement): void {
  addEventListener('beforeprint', () => {
    const closed = host.querySelectorAll(':is(sg-trouble, sg-rollback) > details:not([open])')
    const setOpen = (isOpen: boolean): void => closed.forEach((details) => details.toggleAttribute('open', isOpen))
    setOpen(true)
    addEventListener('afterprint', () => setOpen(false), { once: true })
  })
}

/** @param front The current step's panel, if that step is on show. Matched symptoms are moved in front of it. */
export function drawTroubles(
  host: HTMLElement,
  page: RunPage,
  state: RunState,
  shownRunOf: (id: string) => StepRun | undefined,
  front: Element | undefined,
): void {
  const { plan } = state.created
  const { current } = page
  const matched = front && current ? matchedTroubles(state, current) : []
  const running = runningContingency(state)
  const isRunning = (trouble: Trouble): boolean => running !== undefined && isAttemptAt(running, trouble)
  const draw = (trouble: Trouble, stepRun: StepRun | undefined, shown: StepRun | undefined): void => {
    const element = host.querySelector<HTMLElement>(`sg-trouble[data-trouble="${CSS.escape(trouble.id)}"]`)
    if (!element) return
    const isMatched = matched.includes(trouble)
    // Moving a running symptom would take the keyboard focus from its terminal.
    if (!isRunning(trouble)) place(element, isMatched ? front : undefined)
    if (element.hasAttribute('data-matched') !== isMatched || isRunning(trouble)) {
      element.querySelector('details')?.toggleAttribute('open', isMatched || isRunning(trouble))
    }
    element.toggleAttribute('data-matched', isMatched)
    const title = element.querySelector('[data-aside-title]')
    if (stepRun) setText(title, textAt(state, stepRun, trouble.title))
    const item = shown && itemOf(shown)
    mount(title, 'afterend', [
      item && (isMatched || isRunning(trouble)) ? html`<code class="sg-item">${item}</code>` : nothing,
      isMatched ? statusView('overridden', 'Found in the output') : nothing,
    ])
    const obstacle = stepRun && troubleObstacleView(page, state, stepRun, trouble)
    mount(element.querySelector('.sg-aside-body'), 'beforeend', obstacle)
    drawCells(element, page, state, shown, trouble, (part, progress) =>
      stepRun ? troubleButton(page, state, stepRun, trouble, part, progress) : undefined,
    )
  }
  for (const { id, troubles = [] } of stepsOf(plan.body)) {
    for (const trouble of troubles) draw(trouble, shownRunOf(id), shownRunOf(id))
  }
  for (const trouble of [plan, ...includesIn(plan.body)].flatMap(({ troubles = [] }) => troubles)) {
    const stepRun = current && troublesAt(state, current).includes(trouble) ? current : undefined
    // A shared symptom keeps its last output as the run moves on, unless another item is on show, or has the symptom.
    const lastAttempt = state.attempts.findLast((attempt) => isAttemptAt(attempt, trouble))
    const lastRunAt = state.stepRuns.get(lastAttempt?.slot ?? '')
    const isOfOtherItem = current && lastRunAt && lastRunAt !== current && itemOf(lastRunAt) !== itemOf(current)
    const showsCurrent = (matched.includes(trouble) || isOfOtherItem) && !isRunning(trouble)
    draw(trouble, stepRun, showsCurrent ? current : lastRunAt)
  }
}

function place(element: HTMLElement, front: Element | undefined): void {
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
  while (next?.localName === 'sg-trouble') next = next.nextElementSibling
  if (next !== front) front.before(element)
}

export function drawAbort(host: HTMLElement, page: RunPage, state: RunState): void {
  const bodyOf = (stepRun: StepRun): HTMLElement | undefined => {
    const copy = copies.get(stepRun) ?? copyOfRollback(host, stepRun)
    if (copy && stepRun.step.rollback) drawCells(copy, page, state, stepRun, stepRun.step.rollback)
    return copy
  }
  // The rollbacks are the author's Markdown, and keep its styles.
  mount(host, 'beforeend', abortView(page, state, bodyOf))?.classList.remove('not-content')
}

function copyOfRollback(host: HTMLElement, stepRun: StepRun): HTMLElement | undefined {
  const original = host.querySelector(`sg-step[data-step="${CSS.escape(stepRun.step.id)}"] sg-rollback .sg-aside-body`)
  if (!original) return undefined
  const copy = original.cloneNode(true) as HTMLElement
  // The first element is a note on when rollbacks apply, which is needless during an abort.
  copy.firstElementChild?.remove()
  for (const named of copy.querySelectorAll('[id]')) named.removeAttribute('id')
  copies.set(stepRun, copy)
  return copy
}

function drawCells(
  element: HTMLElement,
  page: RunPage,
  state: RunState,
  stepRun: StepRun | undefined,
  contingency: Contingency,
  controlOf?: (part: number, progress: CellProgress) => unknown,
): void {
  const attempts = stepRun && contingency.parts.length ? attemptsOfContingency(state, stepRun, contingency) : []
  for (const cell of element.querySelectorAll<HTMLElement>('[data-aside-part]')) {
    const part = Number(cell.dataset.asidePart)
    const progress = progressOfAttempt(attempts[part])
    const expectations = [...element.querySelectorAll<HTMLElement>(`[data-of-aside-part="${part}"]`)]
    const shown = { ...progress, stepRun, cell: contingency.parts[part] }
    drawCell(page, cell, expectations, shown, controlOf?.(part, progress))
    mount(expectations.at(-1) ?? cell, 'afterend', page.controlsView(shown))
  }
}

function requestFor(
  { seen }: RunState,
  stepRun: StepRun,
  { id }: Trouble,
  part: number,
): Extract<Request, { type: 'trouble' }> {
  return { type: 'trouble', slot: stepRun.key, trouble: id, part, seen }
}

/** Shows why this symptom's cells cannot run yet, or asks for the inputs that they lack. */
function troubleObstacleView(page: RunPage, state: RunState, stepRun: StepRun, trouble: Trouble): unknown {
  if (!trouble.parts.length || !page.isUnderWay) return nothing
  if ([...state.running].some((attempt) => isAttemptAt(attempt, trouble))) return nothing
  const refusal = refusalOf(state, requestFor(state, stepRun, trouble, 0), page.isBusy)
  if (refusal) return html`<p class="sg-note">${refusal}</p>`
  const lacking = inputsLacking(page, state, trouble.parts)
  return lacking.length ? lackView(page, `trouble-${trouble.id}`, lacking) : nothing
}

function troubleButton(
  page: RunPage,
  state: RunState,
  stepRun: StepRun,
  trouble: Trouble,
  part: number,
  { status, attempt }: CellProgress,
): unknown {
  if (status === 'running') return requestButton(page, 'Stop this cell', { type: 'stop', attempt: attempt?.id })
  if (inputsLacking(page, state, trouble.parts.slice(part, part + 1)).length) return nothing
  const label = attempt ? 'Run this cell again' : 'Run this cell'
  const request = requestFor(state, stepRun, trouble, part)
  const cell = trouble.parts[part]
  if (!cell?.promptHost) return requestButton(page, label, request)
  return placesFor(cell).map(([onHost, words]) => requestButton(page, words, { ...request, onHost }))
}
