// Reads the values that an address carries, as in `?PORT=6380`. Anybody can write a link, so none of it is trusted.
import { checkInput } from '../plan/inputs.ts'
import { soundsSecret } from '../plan/names.ts'
import { type Input, isHidden, type Plan, variableOf } from '../plan/plan.ts'
import { inputMeantBy } from '../plan/suggest.ts'
import { isSecretName, secretsIn } from './names.ts'

/** What a link says of one field. With a problem the value is empty, so that no default stands in for what was meant. */
export interface Linked {
  value: string
  problem?: string
}

export interface Link {
  inputs: Map<string, Linked>
  preset?: Linked
}

/** An input with one of these names is given as `input.NAME`, which works for any input. */
const RESERVED = ['run', 'preset']
/** Matches what cannot be seen or counted: controls, direction marks, odd spaces, and spaces at an end or in a row. */
const UNSEEN = /[\p{C}\p{DI}\u2800\ufffd]|(?! )\p{Z}|^ | $| {2}/u
const NO_SECRET = 'A link never gives a secret.'

const refused = (problem: string): Linked => ({ value: '', problem })

/** Spells out each character outside ASCII, since one may look like another, or turn the text around. */
export function spelt(text: string): string {
  return text.replace(/[^ -~\n]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)
}

export function readLink(plan: Plan, query: string): Link {
  const parameters = new URLSearchParams(query)
  const keysOf = ({ name }: Input): string[] => [...(RESERVED.includes(name) ? [] : [name]), `input.${name}`]
  const known = ['run', ...(plan.presets ? ['preset'] : []), ...plan.inputs.flatMap(keysOf)]
  const names = plan.inputs.map(({ name }) => name)
  const others = [...parameters.keys()].filter((key) => !known.includes(key))
  const inputs = plan.inputs.flatMap((input): [string, Linked][] => {
    const keys = keysOf(input)
    const values = keys.flatMap((key) => parameters.getAll(key))
    if (values.length) return [[input.name, linkedTo(plan, input, values)]]
    const miss = others.find((key) => inputMeantBy(key, names) === input.name)
    if (!miss) return []
    const problem = `The link has "${spelt(miss)}", where it would need "${keys[0]}".`
    return [[input.name, refused(isHidden(input) ? NO_SECRET : problem)]]
  })
  const [preset, another] = plan.presets ? new Set(parameters.getAll('preset')) : []
  const link = { inputs: new Map(inputs) }
  if (preset === undefined) return link
  const isSound = another === undefined && Object.hasOwn(plan.presets ?? {}, preset)
  return { ...link, preset: isSound ? { value: preset } : refused('The link does not name one of these presets.') }
}

function linkedTo(plan: Plan, input: Input, values: string[]): Linked {
  const [name, isList] = [variableOf(input), input.type === 'list']
  const value = (isList ? values : [...new Set(values)]).join('\n')
  const isSecret = isSecretName(plan, name) || (soundsSecret(name) && !plan.notSecret?.includes(name))
  if (isHidden(input) || isSecret || secretsIn(plan, name, value).length) return refused(NO_SECRET)
  if (values.some((each) => UNSEEN.test(each))) return refused('The link’s value has hidden characters or odd spaces.')
  if (!isList && value.includes('\n')) return refused('The link gives more than one value.')
  // A pattern may be slow, so it waits until the form is read.
  const problem = checkInput({ ...input, pattern: undefined }, value)
  return problem ? refused(`The link’s value does not fit. ${spelt(problem)}`) : { value }
}
