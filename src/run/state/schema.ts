// The shape of a journal's events, for one that comes from another machine. Fields that a later release adds may pass.
import * as z from 'zod'
import type { RunEvent } from './events.ts'

const { looseObject: object } = z
const text = z.string()
const maybeText = text.optional()
const texts = z.array(text)
const count = z.int().nonnegative()
const attempt = z.int().positive()
const absolute = text.startsWith('/')
const named = <Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> => z.record(text, value)

const by = object({
  ...{ user: text, account: maybeText, host: text, client: maybeText },
  via: z.enum(['page', 'terminal', 'api', 'agent', 'flag']),
})
const source = object({ path: absolute, text })
const sources = { source, includes: z.array(source).optional() }
const inputs = named(text.nullable())
const shell = named(z.union([text, object({ masked: text }), z.null()]))
const contexts = named(text).optional()
const items = z.array(object({ name: text, of: text, value: text }))

const cell = object({
  ...{ kind: z.literal('cell'), lang: z.enum(['sh', 'zx']), code: text, verify: z.boolean(), host: maybeText },
  expectations: z.array(object({ mode: text, body: text, stream: text })),
})
const part = z.discriminatedUnion('kind', [cell, object({ kind: z.enum(['confirmation', 'decision', 'ending']) })])
const contingency = object({ kind: text, parts: z.array(cell) })
const contingencies = z.array(contingency).optional()
const ofNode = { id: text, guards: contingencies, troubles: contingencies }
const body: z.ZodType = z.lazy(() =>
  z.array(
    z.discriminatedUnion('kind', [
      object({
        kind: z.literal('step'),
        ...ofNode,
        title: text,
        parts: z.array(part),
        prose: texts,
        rollback: contingency.optional(),
      }),
      object({ kind: z.literal('loop'), ...ofNode, item: text, of: text, body }),
      object({ kind: z.literal('include'), ...ofNode, src: text, bindings: named(text), body }),
    ]),
  ),
)
const plan = object({
  ...{ title: text, body, troubles: contingencies, env: named(text).optional() },
  inputs: z.array(object({ name: text, type: text })),
  requires: z.array(object({ program: text, range: text })),
})

const lines = z.array(object({ text }))
const checklist = object({ checksum: text, held: z.array(z.boolean()) }).optional()
const verdicts = z.array(object({ message: text, expected: lines, seen: lines, checklist }))
const quotes = { message: maybeText, verdicts, commands: texts.optional(), notes: texts.optional() }
const variable = object({ exported: z.boolean(), value: maybeText, declaration: maybeText })
const code = named(object({ text: maybeText }).nullable()).optional()
const changes = object({
  ...{ variables: named(variable.nullable()).optional(), functions: code, settings: code },
  ...{ cwd: absolute.optional(), umask: text.regex(/^[0-7]+$/).optional() },
}).optional()
const sharedLock = z.union([object({ repository: text }), object({ context: text, namespace: text })]).optional()
const [slot, atPart] = [{ slot: text }, { slot: text, part: count }]
const [decided, maybeDecided] = [
  { by, reason: maybeText },
  { by: by.optional(), reason: maybeText },
]
const nonce = text.regex(/^[\da-f]{16}$/)
/** None of these is ever pushed, and each would change what a cell reaches. */
const absent = z.undefined().optional()

const FIELDS: Record<Exclude<RunEvent['type'], 'handed-over'>, z.ZodRawShape> = {
  created: {
    ...{ version: count, run: text, ...sources, plan, cwd: absolute, inputs, shell: shell.optional(), by },
    ...{ lock: maybeText, sharedLock, team: maybeText, rehearsal: absent, check: absent, recording: absent },
  },
  'version-raised': { version: count },
  'runner-started': { by },
  'taken-from-agent': { by },
  'handed-off': { nonce, to: maybeText, note: maybeText, runDir: absolute, files: object({ count, bytes: count }), by },
  'hand-off-pushed': { stage: z.enum(['started', 'refused', 'done']), team: text },
  taken: {
    nonce,
    team: maybeText,
    moves: z.array(z.tuple([absolute, absolute])),
    sharedLock,
    addresses: texts,
    ...decided,
  },
  reloaded: { plan, text: object(sources).optional(), ...decided },
  'folder-replaced': { from: absolute, to: absolute, by },
  'inputs-given': { inputs, by },
  'shell-taken': { shell, contexts, ...maybeDecided },
  'group-entered': { group: text, items: texts, first: z.array(attempt).optional(), width: attempt.optional() },
  'include-entered': { group: text, bindings: named(z.union([text, object({ template: text })])) },
  'group-skipped': { group: text, reason: text },
  'step-started': { ...slot, by },
  'step-skipped': { ...slot, reason: text, by: by.optional() },
  'step-chosen': { ...slot, onHost: z.boolean(), by },
  'case-taken': { ...slot, id: text, because: maybeText, ...maybeDecided },
  ended: slot,
  dropped: { ...slot, items, ...maybeDecided },
  'step-failed': { ...slot, message: text },
  'step-paused': { ...slot, question: object({ kind: text, text: maybeText, names: texts.optional() }).optional() },
  'step-resumed': { ...slot, by: by.optional() },
  attested: { ...atPart, by },
  approved: { ...atPart, signers: texts, key: text, request: text, signature: text, by },
  typed: { ...slot, text, by },
  'cell-started': { ...atPart, attempt, lane: text, host: maybeText, contexts, realCwd: absolute.optional() },
  'cell-ended': {
    ...{ attempt, ...quotes, tries: count, exit: z.int().optional(), changes, contexts },
    outcome: z.enum(['passed', 'failed', 'unknown', 'collected']),
  },
  'aside-started': { attempt, beside: text, part: count, lane: text, items: items.optional(), ...maybeDecided },
  'secret-made': { attempt, name: text },
  'secret-replaced': { name: text },
  'secret-typed': { attempt },
  'cell-masked': { attempt, quotes: object(quotes), first: object(quotes).optional(), variables: texts },
  'trouble-matched': { attempt, trouble: text },
  signalled: { attempt, pid: count, command: text, signal: text, by },
  'lock-taken': {},
  'lock-troubled': { trouble: object({ kind: text, text }).optional(), ...maybeDecided },
  'lock-decided': { way: z.enum(['waive', 'retake']), reason: text, by },
  noted: { text, by },
  'notify-failed': { message: text },
  aborted: decided,
  'cell-kept': { ...atPart, baseline: attempt.optional() },
  rejudged: { ...atPart, verdicts, message: maybeText, changes },
  rerun: { ...slot, by },
  rechecked: { ...slot, by },
  overridden: { ...slot, reason: text, by },
  reopened: { ...slot, ...decided },
}

/** A later time cannot be shown as a date. */
const at = count.max(8.64e15)
const SCHEMAS = new Map(Object.entries(FIELDS).map(([type, fields]) => [type, object({ at, ...fields })]))

/** @throws if this is no event. */
export function checkEvent(event: RunEvent): void {
  const schema = SCHEMAS.get(event.type)
  if (!schema) throw new Error(`no event has the type ${JSON.stringify(event.type)}`)
  const [issue] = schema.safeParse(event).error?.issues ?? []
  if (issue) throw new Error(`${issue.path.join('.')}: ${issue.message}`)
}
