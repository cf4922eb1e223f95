// A target says what a run acts on: it is a loop's item, or an input that names the lock or is typed to confirm.
// A cell may spell a target another way, but may not point it at something else.
import { type Input, type Plan, stepsOf } from './plan.ts'
import { namesIn } from './template.ts'

export interface Target {
  name: string
  /** Why it is a target, worded to follow "NAME is". */
  role: string
  /** The value that the loop or the operator gave it. */
  given?: string
  /** All that it could have been given: the loop's items, or the input's options. */
  choices: string[]
}

const roles = new WeakMap<Plan, Map<string, string>>()

export function itemTarget(name: string, given: string, choices: string[]): Target {
  return { name, role: "the loop's item", given, choices }
}

/** Returns undefined where neither `lock` nor a `confirm` names the input. */
export function inputTarget(plan: Plan, { name, options = [] }: Input, given: string | undefined): Target | undefined {
  const role = rolesIn(plan).get(name)
  return role === undefined ? undefined : { name, role, given, choices: options }
}

function rolesIn(plan: Plan): Map<string, string> {
  const known = roles.get(plan)
  if (known) return known
  const typed = stepsOf(plan.body).flatMap(({ confirm = '' }) => namesIn(confirm))
  const found = new Map([
    ...typed.map((name) => [name, 'what the operator types to confirm'] as const),
    ...namesIn(plan.lock ?? '').map((name) => [name, "part of the lock's name"] as const),
  ])
  roles.set(plan, found)
  return found
}

/** Why a cell that leaves the target with this value has failed, if it has. */
export function refusalOfChange(
  target: Target,
  before: string | undefined,
  after: string | undefined,
): string | undefined {
  if (before === undefined || after === before || isRespelling(target, before, after ?? '')) return undefined
  const change = after === undefined ? `unset ${target.name}` : `changed ${describeChange(target.name, before, after)}`
  return `The cell ${change}, but ${target.name} is ${target.role}, so later cells would act on something else. Use another name in the cell.`
}

export function describeChange(name: string, before: string | undefined, after: string | undefined): string {
  const [from, to] = [before, after].map((value) => (value === undefined ? 'no value' : JSON.stringify(value)))
  return `${name} from ${from} to ${to}`
}

function isRespelling({ given, choices }: Target, before: string, after: string): boolean {
  const [own, next] = [(given ?? before).toLowerCase(), after.toLowerCase()]
  const others = choices.filter((choice) => choice !== given).map((choice) => choice.toLowerCase())
  if (after === given) return true
  if (!next.trim() || others.includes(next)) return false
  // In the pass for node-10.test, "node-1" is part of the item's text, but is the short name of another item.
  if (!overlap(own, next, containsWord) && others.some((other) => overlap(other, next, containsWord))) return false
  // A list of all the items contains this one too.
  if (next.split(/[\s,]+/).some((word) => others.includes(word) && !own.includes(word))) return false
  return [own, before.toLowerCase()].some((value) => overlap(value, next, (whole, part) => whole.includes(part)))
}

function overlap(one: string, other: string, contains: (whole: string, part: string) => boolean): boolean {
  return contains(one, other) || contains(other, one)
}

function containsWord(whole: string, part: string): boolean {
  const words = (text: string): string => ` ${text.split(/[^\p{L}\p{N}]+/u).join(' ')} `
  return words(whole).includes(words(part))
}
