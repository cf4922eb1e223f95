// Reads the options that `run` and `resume` share.
import { approvalOf, type DoubtfulWay, type Input, type Plan, stepsOf } from '../../../src/plan/plan.ts'
import { inputMeantBy } from '../../../src/plan/suggest.ts'
import type { Answers } from '../../../src/run/protocol/messages.ts'
import { parseInputsFile } from '../../../src/runbook/front-matter/inputs-file.ts'
import { decodeText } from '../../../src/runbook/source/decode.ts'
import { Refusal } from '../../system/refusal.ts'
import { readUserFile } from '../../system/user-file.ts'
import { casesIn } from './cases.ts'

export interface LockFlags {
  withoutLock?: string
  retakeLock?: string
}

export interface PastIrreversible {
  pastIrreversible?: string
}

export interface RunFlags extends LockFlags {
  input?: string[]
  inputs?: string[]
  ignoreUnknown?: boolean
  cwd?: string
  yes?: boolean
  confirm?: string[]
  confirmAll?: boolean
  choose?: string[]
  reason?: string
  doubtful?: DoubtfulWay
  reveal?: boolean
  json?: boolean
  junit?: string
  /** False with `--no-wait`. */
  wait?: boolean
}

export type FileFlags = Pick<RunFlags, 'inputs' | 'ignoreUnknown'>

/** `known` gives the names that `--ignore-unknown` keeps, and `given` has the values that win over the files. */
export function inputsInFiles(
  { inputs: files = [], ignoreUnknown }: FileFlags,
  known: () => string[],
  given: Record<string, string> = {},
): Record<string, string> {
  if (ignoreUnknown && !files.length) throw new Refusal('--ignore-unknown goes with --inputs.')
  const names = ignoreUnknown ? known() : []
  const passed: { file: string; label: string; outer?: string }[] = []
  const read = (file: string): [string, string][] => {
    const passesOver = (label: string, inner: string[]): boolean => {
      if (names.includes(label)) return false
      passed.push({ file, label }, ...inner.map((each) => ({ file, label: each, outer: label })))
      return true
    }
    return Object.entries(
      readUserFile(file, (bytes) => parseInputsFile(decodeText(bytes), file, ignoreUnknown ? passesOver : undefined)),
    )
  }
  const values = { ...Object.fromEntries(files.flatMap(read)), ...given }
  // A default, a preset or a command would otherwise choose the target, in place of the alert.
  for (const { file, label, outer } of passed) {
    const meant = names.includes(label) ? label : inputMeantBy(label, names)
    if (meant === undefined || Object.hasOwn(values, meant)) continue
    const found = [label, outer].flatMap((key) => (key === undefined ? [] : JSON.stringify(key))).join(' inside ')
    throw new Refusal(
      `${file} has ${found}, which may be meant for the input ${meant}, and nothing gives ${meant}. ` +
        `Give ${meant} by that name, at the top level of a file or with --input.`,
    )
  }
  return values
}

/**
 * Each file wins over those before it, and `--input` over all. Repeating it builds a list, and is a mistake for any
 * other type. `more` are the secrets that a stored run asks for besides its inputs.
 */
export function givenInputs(flags: RunFlags, plan: Plan, more: Input[] = []): Record<string, string> {
  const fromFlags = new Map<string, string>()
  for (const pair of flags.input ?? []) {
    const [name, value] = splitAt(pair, pair.indexOf('='))
    if (!name || value === undefined) throw new Refusal('--input takes NAME=VALUE, but one has no name or no "=".')
    const earlier = fromFlags.get(name)
    if (earlier !== undefined && plan.inputs.find((input) => input.name === name)?.type !== 'list') {
      throw new Refusal(`--input ${name} is given twice, but only a list may be repeated.`)
    }
    fromFlags.set(name, earlier === undefined ? value : `${earlier}\n${value}`)
  }
  const known = (): string[] => [...plan.inputs, ...more].map(({ name }) => name)
  return inputsInFiles(flags, known, Object.fromEntries(fromFlags))
}

export function givenAnswers(flags: RunFlags, plan: Plan): Answers {
  const steps = stepsOf(plan.body)
  const given = (flags.confirm ?? []).map((flag) => {
    // In `restart[a=b]=text` the first equals sign is the item's.
    const [step, text] = splitAt(flag, flag.indexOf('=', /^[^=[]*(\[[^\]]*\])*/.exec(flag)?.[0].length))
    const found = steps.find(({ id }) => id === step.split('[')[0])
    if (!found)
      throw new Refusal(`--confirm names the step "${step}", but there is none. \`stepgate plan\` lists the ids.`)
    if (text !== undefined && found.confirm === undefined)
      throw new Refusal(`Step "${step}" asks for no text to be typed.`)
    if (text === undefined && !found.parts.some((part) => part.kind === 'confirmation' && !part.approval)) {
      if (found.parts.some(approvalOf)) throw new Refusal(`Step "${step}" takes a signature, which --approval gives.`)
      const remedy = found.confirm === undefined ? '' : ` It asks for typed text: give --confirm ${step}=TEXT.`
      throw new Refusal(`Step "${step}" has no <Confirm>.${remedy}`)
    }
    return { step, text }
  })
  if (flags.reason !== undefined && !flags.choose) throw new Refusal('--reason goes with --choose.')
  const cases = flags.choose && casesIn(flags.choose, steps)
  return { all: flags.confirmAll ?? false, given, cases, reason: flags.reason }
}

function splitAt(text: string, at: number): [string, string | undefined] {
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)]
}
