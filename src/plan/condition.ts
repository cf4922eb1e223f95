import type { Condition } from './plan.ts'
import { fill, namesIn, ValueError, type Lookup } from './template.ts'

export interface CelQuestion {
  expression: string
  values: Record<string, string | undefined>
  /** The variables of late inputs that nobody has been asked for yet. */
  unasked: string[]
  /** In milliseconds. Without it, `now` is the present. */
  now?: number
}
export type CelAnswer = boolean | { problem: string } | { needs: string }
/** Node and the browser have different ways to load CEL and to stop a slow expression, so each has its own judge. */
export type CelJudge = (question: CelQuestion) => CelAnswer

export interface Circumstances extends Partial<Pick<CelQuestion, 'unasked' | 'now'>> {
  /** Says which values must stay out of a message. An expression can show a secret in forms that no mask knows. */
  isSecret?: (text: string) => boolean
  /** Plain Markdown has no conditions in CEL, and needs none. */
  judgeCel?: CelJudge
}

export const CEL_TOO_SLOW: CelAnswer = { problem: 'it takes too long' }

/** Whether the answer to this CEL may change with the time alone. */
export function mayReadNow(cel: string): boolean {
  return /\bnow\b/.test(cel)
}

/** Lists a condition and those around it, outermost first. All of them have to hold. */
export function chainOf(condition: Condition | undefined): Condition[] {
  return condition ? [...chainOf(condition.outer), condition] : []
}

/** The names that this condition reads, without those of its `outer` conditions. */
export function namesInCondition(condition: Condition): string[] {
  if (condition.test === 'case') return []
  if (condition.test === 'cel') return condition.names
  return [condition.name, ...('text' in condition ? namesIn(condition.text) : [])]
}

/**
 * Whether this condition holds, whatever its `outer` conditions do. If that depends on variables that are `unasked`,
 * this gives those to ask for next.
 * @throws ValueError
 */
export function evaluate(
  condition: Condition,
  lookup: Lookup,
  {
    isSecret = () => false,
    unasked = [],
    now,
    judgeCel = () => ({ problem: 'nothing here can judge CEL' }),
  }: Circumstances = {},
): boolean | string[] {
  if (condition.test === 'case') throw new Error('only the run knows which case it has taken')
  const names = namesInCondition(condition)
  const hasSecret = (): boolean => names.some((name) => isSecret(lookup(name) ?? ''))
  const lacking = names.filter((name) => unasked.includes(name))
  if (condition.test === 'cel') {
    const values = Object.fromEntries(names.map((name) => [name, lookup(name)]))
    const answer = judgeCel({ expression: condition.expression, values, unasked: lacking, now })
    if (typeof answer === 'boolean') return answer
    if ('needs' in answer) return [answer.needs]
    const problem = hasSecret() ? 'the reason is not shown, since it reads a secret' : answer.problem
    throw new ValueError(`The condition ${condition.expression} cannot be judged: ${problem.replace(/\.$/, '')}.`)
  }
  if (lacking.length) return lacking
  const value = lookup(condition.name)
  if (value === undefined) throw new ValueError(`${condition.name} is not set.`)
  if ('text' in condition) {
    const wanted = fill(condition.text, lookup)
    if (value !== wanted && looseFormOf(value) === looseFormOf(wanted)) {
      const found = hasSecret() ? 'a secret that is nearly' : `${JSON.stringify(value)}, which is nearly`
      throw new ValueError(`${condition.name} is ${found} what the condition names. Write the two in one way.`)
    }
    return (value === wanted) === (condition.test === 'equals')
  }
  if (!['true', 'false', ''].includes(value)) {
    const found = hasSecret() ? 'a secret' : JSON.stringify(value)
    throw new ValueError(`Expected ${condition.name} to be true, false or empty, but found ${found}.`)
  }
  return (value === 'true') === (condition.test === 'true')
}

/** The text without what a person may not mean by it: letter case, blanks, a version's `v` and a number's `.0`. */
function looseFormOf(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/^v(?=\d)|(?<=^\d+)\.0+$/g, '')
}

/** Describes the condition in words that follow "only when". */
export function describeCondition(condition: Condition): string {
  if (condition.test === 'case') return `the case "${condition.id}" is taken`
  if (condition.test === 'cel') return condition.expression
  const verb = condition.test === 'true' || condition.test === 'equals' ? 'is' : 'is not'
  if (!('text' in condition)) return `${condition.name} ${verb} true`
  return `${condition.name} ${verb} ${condition.text === '' ? 'empty' : `"${condition.text}"`}`
}
