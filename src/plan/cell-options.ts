import type { Cell } from './plan.ts'
import { fill, ValueError, type Lookup } from './template.ts'

export interface CellOptions {
  withinMs?: number
  everyMs: number
  stableMs?: number
  timeoutMs?: number
  exit: number[] | 'any'
  host?: string
}

const DEFAULT_EVERY_MS = 2000
/** A command that hangs on the very outage that it looks at must not hold up the remedy. */
export const EVIDENCE_TIMEOUT_MS = 30_000
/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1
const HIGHEST_EXIT_CODE = 255
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

/** @throws ValueError */
export function parseDuration(option: string, text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/.exec(text) ?? []
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN))
  if (Number.isNaN(ms)) {
    throw new ValueError(`Expected a duration such as 500ms, 30s, 5m or 1h for ${option}=, but found "${text}".`)
  }
  if (ms < 1 || ms > LONGEST_TIMER_MS) {
    throw new ValueError(`Expected a duration from 1ms to 596h for ${option}=, but found "${text}".`)
  }
  return ms
}

/** @throws ValueError */
export function parseExit(text: string): number[] | 'any' {
  if (text === 'any') return text
  const codes = text.split(',').map((code) => (/^\d+$/.test(code.trim()) ? Number(code) : NaN))
  if (codes.every((code) => code <= HIGHEST_EXIT_CODE)) return codes
  throw new ValueError(`Expected "any" or exit codes from 0 to 255, such as 0,2, for exit=, but found "${text}".`)
}

/** ssh reads a leading `-` as an option, and a ProxyCommand may hand the name to a shell. @throws ValueError */
export function parseHost(text: string): string {
  if (/^[\w.@:%+/[\]-]+$/.test(text) && !/(^|[@/])-|@$|^@/.test(text)) return text
  const expected = 'a host such as node-1, root@node-1 or ssh://node-1:2222, which does not start with "-"'
  throw new ValueError(`Expected ${expected}, for host=, but found ${JSON.stringify(text)}.`)
}

/** @throws ValueError */
export function resolveOptions(cell: Cell, lookup: Lookup): CellOptions {
  const options: CellOptions = { everyMs: DEFAULT_EVERY_MS, exit: parseExit(fill(cell.exit ?? '0', lookup)) }
  if (cell.evidence) Object.assign(options, { exit: 'any', timeoutMs: EVIDENCE_TIMEOUT_MS })
  for (const name of ['within', 'every', 'stable', 'timeout'] as const) {
    const template = cell[name]
    if (template !== undefined) options[`${name}Ms`] = parseDuration(name, fill(template, lookup))
  }
  if (cell.host !== undefined) options.host = parseHost(fill(cell.host, lookup, 'refuse'))
  const { stableMs, withinMs } = options
  if (stableMs !== undefined && withinMs !== undefined && stableMs >= withinMs) {
    const found = `stable=${formatDuration(stableMs)} and within=${formatDuration(withinMs)}`
    throw new ValueError(`Expected stable= to be shorter than within=, but found ${found}.`)
  }
  return options
}

/** Gives text such as `500ms`, `1.5s`, `2m 5s` or `1h 30m`. */
export function formatDuration(ms: number): string {
  if (Math.round(ms) < 1000) return `${Math.max(0, Math.round(ms))}ms`
  const tenths = Math.round(ms / 100)
  if (tenths < 600) return `${tenths / 10}s`
  const seconds = Math.round(ms / 1000)
  const amounts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 }
  return Object.entries(amounts)
    .flatMap(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : []))
    .join(' ')
}
