// What of a run goes to the team's repository. Git forgets nothing, so whatever may hold a secret is left out.
import fs from 'node:fs'
import type { EventOf, RunEvent } from '../../src/run/state/events.ts'
import { type Changes, textIn } from '../../src/run/state/values.ts'
import { MASK } from '../../src/secrets/masker.ts'
import { SHORTEST_UNDECLARED } from '../../src/secrets/names.ts'
import { JOURNAL_NAME, journalText } from '../store/journal.ts'
import { omissionNotice, recordingPath } from '../store/recording.ts'
import { Refusal } from '../system/refusal.ts'
import { withCheckedWords } from './typed-words.ts'

const MB = 1024 * 1024
export const LIMITS = { journal: 64 * MB, recording: MB, recordings: 64 * MB }

/** These keys hold sentences. The others hold what a later step needs exactly as it is. */
const PROSE = new Set(['text', 'note', 'reason', 'message', 'because', 'command'])
/** These keys hold the runbook's own text. */
const WRITTEN = new Set(['plan', 'source', 'includes'])

type Mask = (text: string) => string

/** What a runner can do about the run's secrets. A command that only reads the journal knows none. */
export interface Masking {
  mask: Mask
  hasSecrets: boolean
}

const UNMASKED: Masking = { mask: (text) => text, hasSecrets: false }

/** @param folder The name of the folder that has the run's recordings. @throws Refusal */
export function exportOf(folder: string, stored: RunEvent[], { mask, hasSecrets } = UNMASKED): Map<string, Buffer> {
  // What is recorded after a hand-off is about the frozen copy alone.
  const last = stored.findLastIndex((event) => 'nonce' in event)
  const events = stored[last]?.type === 'handed-off' ? stored.slice(0, last + 1) : stored
  const journal = Buffer.from(journalText(withoutSecrets(withCheckedWords(events, hasSecrets), mask)))
  if (journal.length > LIMITS.journal)
    throw new Refusal(`Its journal is over ${LIMITS.journal / MB} MB, which is too large for the team’s repository.`)
  const attempts = events.flatMap((event) =>
    event.type === 'cell-started' || event.type === 'aside-started' ? event.attempt : [],
  )
  const sizes = attempts.map(
    (attempt) => fs.statSync(recordingPath(folder, attempt), { throwIfNoEntry: false })?.size ?? 0,
  )
  const fits = sizes.reduce((sum, size) => sum + Math.min(size, LIMITS.recording), 0) <= LIMITS.recordings
  const room = fits ? LIMITS.recording : Math.floor(LIMITS.recordings / attempts.length)
  const recordings = attempts.flatMap((attempt, at): [string, Buffer][] =>
    sizes[at] ? [[`output/${attempt}.cast`, endOf(fs.readFileSync(recordingPath(folder, attempt)), room)]] : [],
  )
  return new Map([[JOURNAL_NAME, journal], ...recordings])
}

/** Keeps a recording's header, and as many of its last lines as fit. */
function endOf(recording: Buffer, room: number): Buffer {
  if (recording.length <= room) return recording
  const header = recording.subarray(0, recording.indexOf('\n') + 1)
  const notice = (omitted: number): Buffer => Buffer.from(`${JSON.stringify([0, 'o', omissionNotice(omitted)])}\n`)
  const left = Math.max(0, room - header.length - notice(recording.length).length)
  const start = recording.indexOf('\n', recording.length - left) + 1 || recording.length
  return Buffer.concat([header, notice(start), recording.subarray(start)])
}

/** The run's own journal still has each value that turned out to be a secret only after it was stored. */
function withoutSecrets(events: RunEvent[], mask: Mask): RunEvent[] {
  const maskings = Map.groupBy(
    events.filter((event) => event.type === 'cell-masked'),
    ({ attempt }) => attempt,
  )
  const late: string[] = []
  const withholding = (changes: Changes | undefined, attempt: number): Changes | undefined => {
    const names = maskings.get(attempt)?.flatMap(({ variables }) => variables) ?? []
    const entries = Object.entries(changes?.variables ?? {}).map(([name, variable]) => {
      const value = (variable && 'declaration' in variable ? variable.declaration : textIn(variable)) ?? ''
      if (!variable || (!names.includes(name) && mask(value) === value)) return [name, variable]
      if (value.length >= SHORTEST_UNDECLARED) late.push(value)
      return [name, { withheld: attempt, exported: variable.exported }]
    })
    return changes?.variables ? { ...changes, variables: Object.fromEntries(entries) } : changes
  }
  const attempts = new Map<string, number>()
  const scrubbed = events.map((event): RunEvent => {
    if (event.type === 'cell-started') attempts.set(`${event.part} ${event.slot}`, event.attempt)
    if (event.type !== 'cell-ended' && event.type !== 'rejudged' && event.type !== 'cell-masked') return event
    const attempt = 'attempt' in event ? event.attempt : (attempts.get(`${event.part} ${event.slot}`) ?? 0)
    const { quotes, first }: Partial<EventOf<'cell-masked'>> = maskings.get(attempt)?.at(-1) ?? {}
    if (event.type === 'cell-masked') return { ...event, quotes: quotes ?? event.quotes, first }
    const changes = withholding(event.changes, attempt)
    if (event.type === 'rejudged')
      return {
        ...event,
        changes,
        verdicts: quotes?.verdicts ?? event.verdicts,
        message: event.message && (quotes?.message ?? event.message),
      }
    return { ...event, ...(first ?? quotes), changes, keptOutput: undefined, sums: quotes ? undefined : event.sums }
  })
  const clean = (value: unknown, key: string): unknown => {
    if (typeof value === 'string')
      return late.reduce((text, secret) => text.split(secret).join(MASK), PROSE.has(key) ? mask(value) : value)
    if (Array.isArray(value)) return value.map((each) => clean(each, key))
    if (!value || typeof value !== 'object' || WRITTEN.has(key)) return value
    return Object.fromEntries(Object.entries(value).map(([inner, each]) => [inner, clean(each, inner)]))
  }
  return clean(scrubbed, '') as RunEvent[]
}
