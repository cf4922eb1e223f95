/** Lays the run over the article: finds each step's elements, and renders the views into mounts beside them. */
import { html, nothing, type TemplateResult } from 'lit-html'
import { choicesOf } from '../../choices/choices.ts'
import { isBranching } from '../../plan/branches.ts'
import { describeCondition } from '../../plan/condition.ts'
import { capitalise } from '../../plan/wording.ts'
import { lookOf } from '../../report/looks.ts'
import { nameOf, numberOf } from '../../report/place.ts'
import { presetOf } from '../../report/preset.ts'
import { whyLeftOut } from '../../run/progress/branches.ts'
import { standingOf } from '../../run/progress/standing.ts'
import { hasFailed, itemsAround } from '../../run/progress/status.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { RunState, Standing, StepRun } from '../../run/state/state.ts'
import { barHeight, barView, standingOfPage } from './bar.ts'
import { drawCases } from './cases.ts'
import { drawCell, progressOfPart } from './cell.ts'
import type { CellProgress } from './parts.ts'
import { correctionsView, stepValuesView } from './corrections.ts'
import { drawAbort, drawSymptoms } from './draw-contingencies.ts'
import { latestCollection } from './evidence.ts'
import { PageFocus } from './focus.ts'
import { gridView, revealShownRows } from './grid.ts'
import { drawGuards } from './guards.ts'
import { mount, setText } from './mount.ts'
import { panelView, partInQuestion } from './panel.ts'
import { railView, revealCurrentStep } from './rail.ts'
import type { RunPage } from './run-page.ts'
import { unfoldAround } from './show-step.ts'
import { statusView } from './status.ts'
import { drawValues } from './values.ts'

const documentTitle = document.title

/** Returns the function that draws this page. */
export function drawing(page: RunPage): () => void {
  const focus = new PageFocus(page)
  // The batches follow what is typed into the start form.
  page.host.addEventListener('input', () => page.link || page.changed())
  return () => {
    const shouldMove = focus.update()
    const { link } = page
    page.choices = link?.state && link.isLive ? choicesOf(link.state, link.isBusy, page.current) : []
    draw(page)
    if (shouldMove) focus.move()
    focus.guardKeyboard()
  }
}

function draw(page: RunPage): void {
  const { host, state, link } = page
  const bar = barView(page)
  const drawnBar = mount(document.body, 'beforeend', bar)?.firstElementChild
  if (drawnBar) barHeight.observe(drawnBar)
  document.documentElement.toggleAttribute('data-has-bar', bar !== nothing)
  if (!state) return
  host.dataset.run = state.created.run
  const titleParts = [
    page.barParts().isRehearsal && 'Rehearsal',
    presetOf(state),
    link && standingOfPage(page).headline,
    documentTitle,
  ]
  document.title = titleParts.filter(Boolean).join(' | ')
  const shown = page.passes.shown(state, page.current)
  const rail = mount(document.querySelector('sg-rail'), 'beforeend', railView(page, state))
  if (rail) revealCurrentStep(rail)
  mount(host.querySelector('sg-setup'), 'beforeend', page.setupView(state))

  for (const element of host.querySelectorAll<HTMLElement>('sg-loop')) {
    const group = shown.get(element.dataset.loop ?? '')
    mount(element.firstElementChild, 'afterend', group?.kind === 'group' ? gridView(page, state, group) : nothing)
  }
  revealShownRows(host)
  if (!link) return
  host.toggleAttribute('data-offline', !link.isLive)
  const shownRunOf = (id: string): StepRun | undefined => {
    const node = shown.get(id)
    return node?.kind === 'step-run' ? node : undefined
  }
  const steps = [...host.querySelectorAll<HTMLElement>('sg-step')]
  const panels = steps.map((element) => drawStep(element, page, state, shownRunOf(element.dataset.step ?? '')))
  drawValues(host, state, shown)
  drawCases(host, shownRunOf)
  drawSymptoms(host, page, state, shownRunOf, panels.find(Boolean))
  drawGuards(host, page, state, panels.find(Boolean))
  drawAbort(host, page, state)
}

/** @returns The element that holds the step's panel, if this is the current step. */
function drawStep(
  element: HTMLElement,
  page: RunPage,
  state: RunState,
  stepRun: StepRun | undefined,
): Element | undefined {
  const standing = stepRun ? standingOf(state, stepRun) : 'skipped'
  const isCurrent = stepRun !== undefined && stepRun === page.current
  if (element.dataset.status !== lookOf(standing)) element.dataset.status = lookOf(standing)
  element.toggleAttribute('data-current', isCurrent && page.isUnderWay)
  // Nobody may run what the page does not show, and a repayment may stand in a case that is closed.
  // A step of a case that was not taken is current only until the event that skips it has arrived.
  if (isCurrent && page.isUnderWay && !whyLeftOut(state, stepRun)) unfoldAround(element)
  if (stepRun) setText(element.querySelector('[data-title]'), textAt(state, stepRun, stepRun.step.title))
  mount(element.firstElementChild, 'beforeend', stepStatusView(standing, stepRun))
  mount(element.firstElementChild, 'afterend', [
    stepNoteView(page, state, stepRun),
    isCurrent ? stepValuesView(page, state, stepRun) : nothing,
  ])

  let place
  for (const part of element.querySelectorAll<HTMLElement>('[data-part]')) {
    const index = Number(part.dataset.part)
    const expectations = [...element.querySelectorAll<HTMLElement>(`[data-of-part="${index}"]`)]
    const content = stepRun?.step.parts[index]
    const progress: CellProgress = stepRun ? progressOfPart(state, stepRun, index) : { status: 'pending' }
    const cell = content?.kind === 'cell' ? content : undefined
    const [shown, control] = latestCollection(page, state, { ...progress, stepRun, cell })
    // The step's own status says all there is to say of a decision or an ending.
    if (!stepRun || !isBranching(stepRun.step)) drawCell(page, part, expectations, shown, control)
    const isInQuestion = isCurrent && partInQuestion(stepRun) === index
    const view = page.controlsView(shown) ?? (isInQuestion ? panelView(page, state, stepRun) : nothing)
    const obstacles = isInQuestion && page.isUnderWay ? page.obstaclesView?.(state) : nothing
    const panel = mount(expectations.at(-1) ?? part, 'afterend', [obstacles, view])
    if (isInQuestion) place = panel
  }
  // A step that has failed has these in its panel.
  const corrections = isCurrent && !hasFailed(stepRun) ? correctionsView(page, state, stepRun) : nothing
  mount(element, 'beforeend', corrections)
  return place
}

function stepStatusView(standing: Standing, stepRun: StepRun | undefined): TemplateResult {
  const items = stepRun ? itemsAround(stepRun) : []
  return html`${items.map((item) => html`<code class="sg-item">${item}</code>`)}${statusView(standing)}`
}

/** Says why the step has its status. A failure is explained in the step's panel instead. */
function stepNoteView(page: RunPage, state: RunState, stepRun: StepRun | undefined): unknown {
  const note = (text: string): TemplateResult => html`<p class="sg-note sg-step-note">${text}</p>`
  const { current } = page
  if (!stepRun) return note('Its loop has no items.')
  const standing = standingOf(state, stepRun)
  if (state.isAborted && standing === 'locked') return note('Not reached: the run was aborted.')
  if (current && !state.isAborted && lookOf(standing) === 'locked')
    return note(`Waits for step ${numberOf(state, current)}: ${nameOf(state, current)}.`)
  if (stepRun.taken !== undefined) return note(stepRun.message ?? '')
  if (stepRun.phase === 'overridden' || stepRun.phase === 'dropped')
    return note(`${capitalise(stepRun.phase)}: ${stepRun.message}`)
  // The article states the step's own condition just below.
  const isStated = stepRun.step.when && stepRun.message?.endsWith(`${describeCondition(stepRun.step.when)}.`)
  return stepRun.phase === 'skipped' && stepRun.message && !isStated ? note(stepRun.message) : nothing
}
