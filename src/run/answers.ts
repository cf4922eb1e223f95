import type { Question } from './events.ts'
import type { Slot } from './state.ts'
import type { Answers } from './wire.ts'

/** Whether a flag answers this question. `--confirm ID` is for `<Confirm>` only, and typed text has to be right. */
export function isAnswered(answers: Answers | undefined, slot: Slot, question: Question): boolean {
  if (!answers || (question.kind !== 'attest' && question.kind !== 'type')) return false
  const wanted = question.kind === 'type' ? question.text : undefined
  // A flag speaks for what its command's user could have seen.
  const isOutdated = question.changed !== undefined && question.changed.attempt > (answers.attempts ?? 0)
  return (
    answers.all ||
    (!isOutdated && answers.given.some(({ step, text }) => [slot.step.id, slot.key].includes(step) && text === wanted))
  )
}
