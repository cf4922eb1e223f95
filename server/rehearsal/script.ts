// Reads the file beside a runbook that says how to rehearse it.
import fs from 'node:fs'
import path from 'node:path'
import { LineCounter, parseDocument, isNode } from 'yaml'
import * as z from 'zod'
import { parseTimestamp } from '../../src/expect/cel/time.ts'
import { parseDuration } from '../../src/plan/cell-options.ts'
import { suggest } from '../../src/plan/suggest.ts'
import { VARIABLE_NAME } from '../../src/plan/template.ts'
import { idOf } from '../../src/report/record.ts'
import { decodeText } from '../../src/runbook/source/decode.ts'
import { Refusal } from '../system/refusal.ts'
import { readUserFile } from '../system/user-file.ts'
import { scriptPathOf } from './script-path.ts'

function accepts(check: (text: string) => unknown, message: string): z.ZodString {
  return z.string().refine((text) => {
    try {
      check(text)
      return true
    } catch {
      return false
    }
  }, message)
}

const programName = z.string().regex(/^[\w+][\w.+-]*$/, 'Expected the name of a program, with no folder')
const row = z
  .strictObject({
    args: z.string().optional(),
    since: z.string().min(1).optional(),
    times: z
      .string()
      .regex(/^[1-9]\d{0,5}$/, 'Expected a count')
      .optional(),
    stdout: z.string().optional(),
    stderr: z.string().optional(),
    exit: z
      .string()
      .regex(/^\d{1,3}$/, 'Expected an exit code')
      .optional(),
    script: z.string().optional(),
  })
  .refine(
    ({ script, stdout, stderr, exit }) => script === undefined || (stdout ?? stderr ?? exit) === undefined,
    'A row has either a script or a reply',
  )
const table = z.preprocess((given) => (typeof given === 'string' ? [{ script: given }] : given), z.array(row))
const layer = {
  inputs: z
    .record(z.string(), z.union([z.string(), z.array(z.string()).transform((items) => items.join('\n'))]))
    .default({}),
  env: z.record(z.string().regex(VARIABLE_NAME), z.string()).default({}),
  files: z.string().optional(),
  now: accepts(parseTimestamp, 'Expected a time such as 2026-01-31T12:00:00Z').optional(),
  programs: z.record(programName, table).default({}),
}
const cases = z.record(z.string().min(1), z.string().min(1)).default({})
const way = z.object({
  choose: cases,
  takes: cases,
  outcome: z.string().min(1).optional(),
  unresolved: z.stringbool({ truthy: ['true'], falsy: ['false'] }).optional(),
})
const namesItsOutcome = z.refine<Way>(
  ({ outcome, unresolved }) => !unresolved || outcome !== undefined,
  'Expected an outcome beside unresolved',
)
const scenario = { ...layer, ...way.shape, description: z.string().optional() }
const variant = z.strictObject(scenario).check(namesItsOutcome)
const fault = z
  .strictObject({
    ...scenario,
    stops: z.string().min(1).optional(),
    from: z.string().min(1).optional(),
    says: accepts((text) => new RegExp(text), 'Expected a JavaScript pattern').optional(),
    timeout: accepts((text) => parseDuration('timeout', text), 'Expected a duration such as 2s').optional(),
  })
  .check(namesItsOutcome)
  .refine(
    ({ stops, outcome, takes }) => (stops ?? outcome) !== undefined || Object.keys(takes).length > 0,
    'Expected stops, takes or outcome, to say what the fault must lead to',
  )
  .refine(({ stops, outcome }) => !stops || !outcome, 'A run that stops has no outcome, so leave out one of the two')
  .refine(
    ({ timeout, stops, from }) => !timeout || stops || from,
    'Expected stops or from, to name the step that hangs',
  )
const script = z
  .strictObject({
    ...layer,
    ...way.shape,
    tools: z.array(programName).default([]),
    polling: z.enum(['quick', 'real']).default('quick'),
    answers: z.record(z.string().min(1), z.string()).default({}),
    reruns: z.array(z.string()).default([]),
    variants: z.record(z.string(), variant).default({}),
    faults: z.record(z.string(), fault).default({}),
  })
  .check(namesItsOutcome)
  .refine(
    ({ variants, faults }) => Object.keys(variants).every((name) => !Object.hasOwn(faults, name)),
    'A variant and a fault have one name',
  )

export type Row = z.infer<typeof row>
export type Way = z.infer<typeof way>
export type Fault = z.infer<typeof fault>
export type Variant = z.infer<typeof variant>
export type Script = z.infer<typeof script> & { file: string }

/** Each scenario reads the file again, and parsing it takes as long as a cell does. */
let latest: { text: string; script: Script } | undefined

/** A runbook with no such file is rehearsed with no stand-ins. */
export function readScript(runbook: string): Script {
  const file = scriptPathOf(runbook)
  const text = fs.existsSync(file) ? readUserFile(file, decodeText) : ''
  if (latest?.text !== text || latest.script.file !== path.resolve(file)) latest = { text, script: parse(file, text) }
  return latest.script
}

function parse(file: string, text: string): Script {
  const lineCounter = new LineCounter()
  // Every scalar stays text, so that `1.30` and `no` keep their spelling.
  const document = parseDocument(text, {
    schema: 'failsafe',
    lineCounter,
    merge: true,
    prettyErrors: false,
  })
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}:${lineCounter.linePos(offset).col}`
  if (document.errors.length)
    throw new Refusal(document.errors.map(({ pos, message }) => `${at(pos[0])}: ${message}`).join('\n'))

  const parsed = script.safeParse(document.toJS({ maxAliasCount: 10_000 }) || {})
  if (parsed.success) return { ...parsed.data, file: path.resolve(file) }
  const problems = parsed.error.issues.map(({ path: keys, message }) => {
    const node = keys.map((_, index) => document.getIn(keys.slice(0, index + 1), true)).findLast(isNode)
    return `${at(node?.range?.[0])}: ${keys.length ? `${keys.join('.')}: ` : ''}${message}.`
  })
  throw new Refusal(problems.join('\n'))
}

export function scenarioOf({ faults, variants, file }: Script, name: string): Fault | Variant {
  const all = new Map<string, Fault | Variant>([...Object.entries(variants), ...Object.entries(faults)])
  const found = all.get(name)
  if (!found)
    throw new Refusal(
      `${file} has no fault or variant "${name}". ${all.size ? suggest(name, [...all.keys()]) : ''}`.trim(),
    )
  return found
}

/** The inputs that a rehearsal, or one of its faults, begins with. */
export function inputsOf(script: Script, name?: string): Record<string, string> {
  return { ...script.inputs, ...(name !== undefined && scenarioOf(script, name).inputs) }
}

/** What a scenario expects is its own, but it chooses as the plain rehearsal does unless it says otherwise. */
export function wayIn(script: Script, name?: string): Way {
  const { choose, takes, outcome, unresolved } = name === undefined ? script : scenarioOf(script, name)
  // A scenario's entry for every pass must also replace the plain rehearsal's entries for single passes.
  const inherited = Object.entries(script.choose).filter(([key]) => !Object.hasOwn(choose, idOf(key)))
  return { choose: { ...Object.fromEntries(inherited), ...choose }, takes, outcome, unresolved }
}
