// Ticks and crosses the sentences of a CEL block, which the article has as a list.
import { html, nothing } from 'lit-html'
import type { Verdict } from '../../expect/output/verdict.ts'
import { mount } from './mount.ts'

const MARKS = {
  true: { sign: '✓', word: 'True' },
  false: { sign: '✗', word: 'Not true' },
  waiting: { sign: '✗', word: 'Not yet' },
}

/**
 * A verdict marks only the text that it was reached under, which after a reload need not be the one on the page.
 * @returns Whether the list shows this verdict.
 */
export function drawChecklist(expectation: HTMLElement, verdict: Verdict | undefined, isPolling: boolean): boolean {
  const list = expectation.querySelector<HTMLElement>('.sg-checklist')
  if (!list) return false
  const { checksum, held = [] } = verdict?.checklist ?? {}
  const isOfThisText = checksum === list.dataset.checksum
  list.hidden = verdict !== undefined && !isOfThisText
  for (const [index, item] of list.querySelectorAll<HTMLElement>('.sg-check').entries()) {
    const isTrue = isOfThisText ? held[index] : undefined
    const state = isTrue === undefined ? '' : isTrue ? 'true' : isPolling ? 'waiting' : 'false'
    const { held: was = '' } = item.dataset
    if (state === was) continue
    item.dataset.held = state
    // An expression unfolds when it fails, and folds when it no longer does. In between, the reader may do either.
    if (state === 'false' || was === 'false') item.querySelector('details')?.toggleAttribute('open', state === 'false')
    const mark = state ? html`<span role="img" aria-label=${MARKS[state].word}>${MARKS[state].sign}</span>` : nothing
    mount(item.querySelector('.sg-mark'), 'beforeend', mark)
  }
  return isOfThisText
}
