// How the terminal asks for the values of inputs.
import { clip } from '../../../src/expect/output/shown.ts'
import { checkInput } from '../../../src/plan/inputs.ts'
import { isHidden, type Plan, type Input } from '../../../src/plan/plan.ts'
import { readTypedList } from '../../../src/plan/typed-list.ts'
import { printable } from '../../../src/report/printable.ts'
import { describeValues } from '../../../src/run/actions/acts.ts'
import type { Option, Prompts } from './prompts.ts'

type Values = Record<string, string>

/** An input with a command is filled in, or asked for, only once that command has run. */
export function hasNoCommand({ from, optionsFrom }: Input): boolean {
  return from === undefined && optionsFrom === undefined
}

/** Enter alone must never pick production, so the first choice is none. */
export async function askForPreset(prompts: Prompts, { presets }: Plan): Promise<string | undefined> {
  const choices = Object.entries(presets ?? {}).map(([name, values]): Option<string> => [
    name,
    clip(`${name}: ${describeValues(values)}`, prompts.screen.width - 8),
  ])
  return presets && prompts.choose('Which preset?', [[undefined, 'None: I give the values'], ...choices])
}

export async function askEach(prompts: Prompts, inputs: Input[]): Promise<Values> {
  const given: Values = {}
  for (const input of inputs) given[input.name] = await askInput(prompts, input)
  return given
}

/** Asks for each input that has no default. Those that have one are shown together, with one question. */
export async function askAtStart(prompts: Prompts, inputs: Input[]): Promise<Values> {
  const usual = inputs.filter((input) => input.default !== undefined && !checkInput(input, input.default))
  const given = await askEach(
    prompts,
    inputs.filter((input) => !usual.includes(input)),
  )
  if (!usual.length) return given
  const defaults = Object.fromEntries(usual.map((input) => [input.name, input.default ?? '']))
  const [, values] = await review(prompts, 'Change any of these?', [[true, 'No, use them']], usual, defaults)
  return { ...given, ...values }
}

/** Shows the values, and lets the person change them until they pick one of the `endings`. */
export async function review<T>(
  prompts: Prompts,
  question: string,
  endings: Option<T>[],
  inputs: Input[],
  known: Values,
): Promise<[T, Values]> {
  const { screen } = prompts
  const values = { ...known }
  const width = Math.max(...inputs.map(({ name }) => name.length))
  for (;;) {
    screen.line()
    for (const input of inputs) {
      const { name, description = '' } = input
      const value = isHidden(input) ? '(secret)' : values[name]?.trim().replaceAll('\n', ', ') || '(empty)'
      screen.line(`  ${printable(`${name.padEnd(width)}  ${value}`)}  ${screen.style('dim', printable(description))}`)
    }
    const choice = await prompts.choose<{ ending: T } | { input: Input }>(question, [
      ...endings.map(([ending, label]): Option<{ ending: T }> => [{ ending }, label]),
      ...inputs.map((input): Option<{ input: Input }> => [{ input }, `Change ${input.name}`]),
    ])
    if ('ending' in choice) return [choice.ending, values]
    values[choice.input.name] = await askInput(prompts, choice.input, values[choice.input.name])
  }
}

export async function askInput(prompts: Prompts, input: Input, current = input.default): Promise<string> {
  const { name, type, description } = input
  const secret = isHidden(input)
  const command = input.optionsFrom ?? input.from
  const message = `${description ? `${name}: ${description}` : name}${command ? ` (from \`${command}\`)` : ''}`
  const options = type === 'boolean' ? ['true', 'false'] : input.options
  if (options && type !== 'list' && !secret) {
    const choices = options.map((option): Option<string> => [option, option])
    return prompts.choose(message, input.optional ? [...choices, ['', '(none)']] : choices, current)
  }
  const isList = type === 'list'
  const read = (typed: string): string | Promise<string> => (isList ? itemsOf(typed) : typed)
  const oneLine = isList ? current?.trim().replaceAll('\n', ', ') : current
  const typed = await prompts.text(isList ? `${message} (separated by commas, or pasted as a list)` : message, {
    initial: secret || oneLine?.includes('\n') ? undefined : oneLine,
    isSecret: secret,
    takesLines: true,
    check: async (text) => checkInput(input, await read(text)),
  })
  // An item may hold a comma, so a list that was left as it was is not split anew.
  return current !== undefined && typed === oneLine ? current : read(typed)
}

async function itemsOf(typed: string): Promise<string> {
  const list = await readTypedList(typed)
  if (list !== typed || typed.includes('\n')) return list
  return typed
    .split(',')
    .map((item) => item.trim())
    .join('\n')
}
