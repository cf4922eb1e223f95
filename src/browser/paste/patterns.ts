/** Has the worker match each input's pattern that could freeze the page, and keeps its answers for `checkInput`. */
import { firstMismatch, limitPatternsWith, type Match, PATTERN_LIMIT_MS } from '../../runbook/input-pattern.ts'
import { checkInput } from '../../runbook/inputs.ts'
import type { Input } from '../../runbook/plan.ts'
import { askChecker } from './checker.ts'

/** The window gets this event whenever `checkInput` has learnt an answer. */
export const PATTERN_ANSWERED = 'sg-pattern'

const answers = new Map<string, Match>()
let allAnswered: Promise<unknown> | undefined

limitPatternsWith((pattern, items) => {
  const key = JSON.stringify([pattern, items])
  if (!answers.has(key)) {
    answers.set(key, 'pending')
    const answered = askChecker<Match>({ pattern, items }, PATTERN_LIMIT_MS).then((match) => {
      answers.set(key, match ?? firstMismatch(pattern, items))
      dispatchEvent(new Event(PATTERN_ANSWERED))
    })
    allAnswered = Promise.all([allAnswered, answered])
  }
  return answers.get(key) ?? 'pending'
})

/** As `checkInput`, but it waits for the worker. */
export async function checkFully(input: Input, value: string): Promise<string | undefined> {
  if (checkInput(input, value)) await allAnswered
  return checkInput(input, value)
}
