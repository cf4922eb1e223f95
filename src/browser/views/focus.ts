import { isOfStep, runningContingency } from '../../run/progress/contingencies.ts'
import { stalledOf } from './attention.ts'
import type { RunOnShow, RunPage } from './run-page.ts'

type Page = RunOnShow & Pick<RunPage, 'passes' | 'isFollowing'>

const SCROLL_KEYS = ['PageUp', 'PageDown', 'Home', 'End', 'ArrowUp', 'ArrowDown']

/** Keeps the place where the run stands in view and in focus, except while the operator is reading elsewhere. */
export class PageFocus {
  readonly #page: Page
  /** Whether the operator has entered a terminal by hand, or is in the middle of a line there. */
  #isTyping = false
  #moment: string | undefined
  #lastContingency: number | undefined
  /** The attempt of a symptom or a rollback that has just been started. */
  #contingency: number | undefined

  constructor(page: Page) {
    this.#page = page
    const isInTerminal = ({ target }: Event): boolean => target instanceof Element && !!target.closest('.sg-terminal')
    const leave = (event: Event): void => void (isInTerminal(event) || (page.isFollowing = false))
    addEventListener('wheel', leave, { passive: true })
    addEventListener('touchmove', leave, { passive: true })
    addEventListener('keydown', (event) => SCROLL_KEYS.includes(event.key) && leave(event))
    for (const type of ['click', 'keydown', 'keyup']) {
      const note = (event: Event): unknown =>
        (this.#isTyping = isInTerminal(event) && (event as KeyboardEvent).key !== 'Enter')
      addEventListener(type, note, { capture: true })
    }
  }

  /** Call this before drawing. @returns Whether to call `move` after drawing. */
  update(): boolean {
    const { link, state, current, passes, isAborting } = this.#page
    if (!link?.isLive || !state) {
      // Reconnecting makes new terminals, which need the focus again.
      this.#moment = undefined
      return false
    }
    const isNewContingency = state.lastContingency !== (this.#lastContingency ?? state.lastContingency)
    this.#lastContingency = state.lastContingency
    const contingency = isNewContingency
      ? state.attempts.findLast((each) => !isOfStep(each))
      : runningContingency(state)
    this.#contingency = contingency?.id
    const { key, phase, question, message } = current ?? {}
    const needsPerson = !link.isBusy && (question !== undefined || message !== undefined)
    const moment = [
      key,
      phase,
      question?.kind,
      state.attempts.length,
      state.lastDecision,
      isAborting,
      link.isBusy,
    ].join()
    if (moment === this.#moment) return false
    this.#moment = moment
    this.#page.isFollowing ||= needsPerson
    if (this.#page.isFollowing && this.#contingency === undefined) passes.reset(current)
    return this.#page.isFollowing
  }

  /** While only an item that is not on show asks, the terminal on show gives up the keyboard: the answer is not for it. */
  guardKeyboard(): void {
    const page = this.#page
    const stalled = page.state && stalledOf(page, page.state)
    const isElsewhere = stalled?.kind === 'prompt' && stalled.stepRun !== page.current
    if (isElsewhere && !this.#isTyping && document.activeElement?.closest('[data-part] sg-output'))
      find('.sg-bar-status')?.focus()
  }

  /** Focus never lands on a button: an Enter meant for a prompt that has just gone must not start a step. */
  move(): void {
    // A symptom's cell keeps the focus while it runs, so that keys meant for it never go to the step's next cell.
    const contingency = this.#contingency === undefined ? null : find(`[data-attempt="${this.#contingency}"]`)
    const live = contingency
      ? `[data-attempt="${this.#contingency}"]`
      : ':is(sg-step[data-current] [data-part], sg-step[data-current] sg-guard)'
    const terminal = find(`${live} sg-output[data-live]`)
    const abort = find('.sg-abort')
    const panel = abort ?? find('[data-due], .sg-panel')
    const step =
      find('sg-step[data-current]') ?? find('sg-step:has(> sg-ending):not([data-status=skipped], [data-status=locked])')
    const failure = panel?.matches('.sg-recovery')
      ? find('sg-step[data-current] :is([data-part], sg-guard) .sg-cell-message')
      : null
    if (terminal || contingency) (terminal ?? contingency)?.scrollIntoView({ block: 'center' })
    else if (abort) (find('.sg-abort .sg-cell-message') ?? find('#sg-abort-title'))?.scrollIntoView({ block: 'center' })
    // Where a failure's first line and its ways on do not both fit, the line comes first.
    else if (panel) for (const each of [panel, failure]) each?.scrollIntoView({ block: 'nearest' })
    else step?.scrollIntoView({ block: step.offsetHeight > innerHeight * 0.7 ? 'start' : 'nearest' })

    const focused = document.activeElement
    if (focused !== document.body && !focused?.closest('sg-output, .sg-bar-status')) return
    const target = terminal ?? find('.sg-question :is(input, select, textarea)') ?? panel ?? find('.sg-bar-status')
    target?.focus({ preventScroll: true })
  }
}

function find(selector: string): HTMLElement | null {
  return document.querySelector(selector)
}
