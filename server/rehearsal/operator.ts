// What `stepgate rehearse` types in a person's place.
import type { Link, LinkObserver } from '../runner/link.ts'

/** Answers each prompt as its text appears. `link` is asked for only once there is output. */
export function answering(answers: Record<string, string>, link: () => Link): LinkObserver {
  const unanswered = new Map<number, string>()
  const longest = Math.max(1, ...Object.keys(answers).map(({ length }) => length))
  return {
    event: () => undefined,
    output(attempt, text) {
      const seen = (unanswered.get(attempt) ?? '') + text
      const [, answer] = Object.entries(answers).find(([prompt]) => seen.includes(prompt)) ?? []
      unanswered.set(attempt, answer === undefined ? seen.slice(-longest) : '')
      if (answer !== undefined) link().send({ type: 'keys', attempt, data: `${answer}\r` })
    },
  }
}
