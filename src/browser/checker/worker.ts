import { judgeCelCondition } from '../../expect/cel/condition.ts'
import { judgePasted } from '../../paste/outcome.ts'
import type { PasteState } from '../../paste/progress.ts'
import { attemptAt } from '../../run/fold/step.ts'
import { fold } from '../../run/fold/fold.ts'
import { firstMismatch } from '../../plan/inputs.ts'
import { CEL_TOO_SLOW, type CelQuestion } from '../../plan/condition.ts'

interface OutputQuestion extends Pick<PasteState, 'data' | 'progress'> {
  attempt: number
  pasted: string
}

export type Question = OutputQuestion | { pattern: string; items: string[] } | CelQuestion

/** An answer that is not final is a fallback, used only if the final answer does not come in time. */
export interface Answer<T> {
  result: T
  isFinal: boolean
}

const provisional = (result: unknown): void => postMessage({ result, isFinal: false })

function answerTo(question: Question): unknown {
  if ('pattern' in question) {
    provisional('slow')
    return firstMismatch(question.pattern, question.items)
  }
  if ('expression' in question) {
    provisional(CEL_TOO_SLOW)
    return judgeCelCondition(question)
  }
  const { data, progress, attempt, pasted } = question
  const state = fold(progress.events)
  return judgePasted({ data, progress, state }, attemptAt(state, attempt), pasted, provisional)
}

addEventListener('message', ({ data }: MessageEvent<Question>) => {
  // A rejection does not reach the page's error handler, as a reported error does.
  Promise.resolve(data)
    .then(answerTo)
    .then((result) => postMessage({ result, isFinal: true }), reportError)
})
