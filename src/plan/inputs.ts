import { hasLostBytes } from './bytes.ts'
import { startsAtHome, startsAtOthersHome } from './home.ts'
import { isHidden, type Input, type InputType, type Plan } from './plan.ts'
import { suggest } from './suggest.ts'
import { listedInputs } from './variables.ts'

interface ResolvedInputs {
  values: Record<string, string>
  missing: Input[]
  problems: { name: string; message: string }[]
}

/** The index of the first item that does not match a pattern, -1 if all match, or `slow` if the time ran out. */
export type Match = number | 'slow'
type Matcher = (pattern: string, items: string[]) => Match

/** The limit covers all the items of a value together. A sound pattern takes milliseconds on the largest value. */
export const PATTERN_LIMIT_MS = 2000
/** A match of this many steps takes a few hundredths of a second, so it needs no time limit. */
const HARMLESS_STEPS = 1e7
const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)'
const IPV4 = new RegExp(`^${OCTET}(\\.${OCTET}){3}$`)
const VERSION = /^v?\d+(\.\d+(\.\d+(-[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?(\+[\dA-Za-z.-]+)?)?)?$/

function isIp(value: string): boolean {
  return IPV4.test(value) || (/^[\da-f:.]+$/i.test(value) && URL.canParse(`http://[${value}]`))
}

const TYPES: Partial<Record<InputType, { wanted: string; accepts: (value: string) => boolean }>> = {
  number: { wanted: 'a number', accepts: (value) => /^-?\d+(\.\d+)?$/.test(value) },
  boolean: { wanted: 'true or false', accepts: (value) => value === 'true' || value === 'false' },
  semver: { wanted: 'a version such as 1.2.3', accepts: (value) => VERSION.test(value) },
  ip: { wanted: 'an IPv4 or IPv6 address', accepts: isIp },
  path: { wanted: 'a path on one line', accepts: (value) => !/[\r\n]/.test(value) },
}

function unmetBy(value: string, { type, options, isForHost }: Input): string | undefined {
  const rule = TYPES[type]
  if (rule && !rule.accepts(value)) return rule.wanted
  if (isForHost && startsAtHome(value)) return 'a path without ~, since it goes to another host'
  if (type === 'path' && startsAtOthersHome(value)) return "a path that spells out another user's home folder"
  if (options && !options.includes(value)) return `one of ${options.join(', ')}`
  return undefined
}

/** The problem with a value, as a sentence. */
export function checkInput(input: Input, value: string): string | undefined {
  const { name, type, pattern } = input
  if (value.includes('\0')) return `${name} holds a NUL character, which no shell variable can hold.`
  if (hasLostBytes(value)) return `${name} holds bytes that are not UTF-8, which would become other text.`
  const mayBeEmpty = input.optional || input.default === ''
  if (value === '' || (value.trim() === '' && !mayBeEmpty)) return mayBeEmpty ? undefined : `${name} must not be empty.`
  const items = type === 'list' ? value.split(/\r?\n/).filter((line) => line.trim() !== '') : [value]
  const subject = type === 'list' ? `Each item of ${name}` : name
  const refuse = (wanted: string, item?: string): string =>
    `${subject} must be ${wanted}${isHidden(input) ? '' : `, not ${JSON.stringify(item)}`}.`
  for (const item of items) {
    const wanted = unmetBy(item, input)
    if (wanted !== undefined) return refuse(wanted, item)
  }
  const match = pattern === undefined ? -1 : matchItems(pattern, items)
  if (match === 'slow')
    return `${name} could not be checked in ${PATTERN_LIMIT_MS / 1000} s: its pattern ${pattern} backtracks on this value. Look for a repeat inside a repeat.`
  return match < 0 ? undefined : refuse(`text that matches ${pattern}`, items[match])
}

/** An input whose value has a problem is listed in `problems`, and in neither `values` nor `missing`. */
export function resolveInputs(specs: Input[], given: Record<string, string>): ResolvedInputs {
  const resolved: ResolvedInputs = { values: {}, missing: [], problems: [] }
  const names = specs.map(({ name }) => name)
  for (const name of Object.keys(given).filter((key) => !names.includes(key))) {
    const listed = listedInputs({ inputs: specs }).map((input) => input.name)
    const hint = listed.length > 0 ? suggest(name, listed) : 'It takes no inputs.'
    resolved.problems.push({ name, message: `This runbook has no input named ${name}. ${hint}` })
  }
  for (const input of specs) {
    const { name } = input
    const isGiven = Object.hasOwn(given, name)
    if (!isGiven && (input.askLater || input.from !== undefined)) continue
    const value = isGiven ? given[name] : (input.default ?? (input.optional ? '' : undefined))
    if (value === undefined) {
      resolved.missing.push(input)
      continue
    }
    const message =
      input.inPage === 'set'
        ? `A step sets ${name}, which would replace the value that is given.`
        : checkInput(input, value)
    if (message === undefined) resolved.values[name] = value
    else resolved.problems.push({ name, message })
  }
  return resolved
}

export function describeMissing(input: Input): string {
  const { name, description, options, inPage } = input
  const flag = `${name}=VALUE`.replace(/^.*[ |()[\]].*$/, "'$&'")
  // Other users can read a command line, so a secret is never asked for there.
  const way = isHidden(input) ? 'give it in a file with --inputs' : `give --input ${flag}`
  const remedy = input.secret || inPage ? `export it, or ${way}` : way
  if (inPage) return `Nothing sets ${name} before it is read: ${remedy}.`
  const choices = options ? ` It is one of: ${options.join(', ')}.` : ''
  return `The input ${name}${description ? ` (${description})` : ''} is missing: ${remedy}.${choices}`
}

/** Returns the index of the first item that does not match, or -1. It has no time limit. */
export function firstMismatch(pattern: string, items: string[]): number {
  const whole = new RegExp(`^(?:${pattern})$`)
  return items.findIndex((item) => !whole.test(item))
}

let matchWithinLimit: Matcher = firstMismatch

/** Node and the browser have different ways to stop a pattern that backtracks without end, so each supplies its own. */
export function limitPatternsWith(matcher: Matcher): void {
  matchWithinLimit = matcher
}

/** Where no group is repeated, each repeat has one choice for each character at most, and each `?` or `|` has two. */
function isHarmless(pattern: string, length: number): boolean {
  const choices = (length + 1) ** pattern.split(/[*+{]/).length * 2 ** pattern.split(/[?|]/).length
  return choices < HARMLESS_STEPS && !/\)[*+{]/.test(pattern)
}

function matchItems(pattern: string, items: string[]): Match {
  return (isHarmless(pattern, items.join().length) ? firstMismatch : matchWithinLimit)(pattern, items)
}

/** The plan with new choices for some of its inputs. */
export function withOptions(plan: Plan, options: Record<string, string[]> = {}): Plan {
  return {
    ...plan,
    inputs: plan.inputs.map((input) =>
      Object.hasOwn(options, input.name) ? { ...input, options: options[input.name] } : input,
    ),
  }
}
