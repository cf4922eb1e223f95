import type { Condition } from './plan.ts'
import { fill, namesIn, ValueError, type Lookup } from './template.ts'

/** Lists a condition and those around it, outermost first. All of them have to hold. */
export function chainOf(condition: Condition | undefined): Condition[] {
  return condition ? [...chainOf(condition.outer), condition] : []
}

/** The names that this condition reads, without those of its `outer` conditions. */
export function namesInCondition(condition: Condition): string[] {
  return [condition.name, ...('text' in condition ? namesIn(condition.text) : [])]
}

/** Whether this condition holds, whatever its `outer` conditions do. @throws ValueError */
export function evaluate(condition: Condition, lookup: Lookup): boolean {
  const value = lookup(condition.name)
  if (value === undefined) throw new ValueError(`${condition.name} is not set.`)
  if ('text' in condition) return (value === fill(condition.text, lookup)) === (condition.test === 'equals')
  if (!['true', 'false', ''].includes(value)) {
    throw new ValueError(`Expected ${condition.name} to be true, false or empty, but found ${JSON.stringify(value)}.`)
  }
  return (value === 'true') === (condition.test === 'true')
}

/** Describes the condition in words that follow "only when". */
export function describeCondition(condition: Condition): string {
  const verb = condition.test === 'true' || condition.test === 'equals' ? 'is' : 'is not'
  if (!('text' in condition)) return `${condition.name} ${verb} true`
  return `${condition.name} ${verb} ${condition.text === '' ? 'empty' : `"${condition.text}"`}`
}
