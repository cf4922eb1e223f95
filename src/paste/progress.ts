import type { Plan } from '../runbook/plan.ts'
import { checksum } from './checksum.ts'

/** A part that is done. Only a receipt makes it `passed`. */
export interface Result {
  status: 'passed' | 'attested' | 'overridden' | 'skipped'
  /** When it ended, as far as the page can tell. */
  at: number
  tookMs?: number
  /** Of the text that was copied, if any was: the shell keeps what the cell left under it. */
  id?: string
  /** The values and helper files that the shell is known to have been given. */
  sent?: { values: Record<string, string>; files: string[] }
  /** Variables that the cell changed. `null` is one whose value the page no longer knows. */
  learned?: Record<string, string | null>
  inherited?: string[]
}

/** All that is stored in the browser. It is plain JSON, and holds no secret and no output but captures. */
export interface Progress {
  /** Of the plan that the results belong to. */
  fingerprint: string
  run: string
  /** Part of each copied text. It changes as the reader moves, so that no receipt counts twice. */
  ticket: number
  /** As typed, sound or not. */
  inputs: Record<string, string>
  results: Record<string, Result>
  /** What the reader typed for variables that the page could not learn, by the step or loop that asked. */
  answers: Record<string, Record<string, string>>
  /** Baselines, by part. Going back does not forget them. */
  kept: Record<string, string>
  /** By a copied text's id: its latest attempt that failed. No earlier one counts after that. */
  failures?: Record<string, number>
  /** The latest Copy of a step's cell. Its output is as old as that, however late it is pasted back. */
  copied?: { id: string; at: number }
}

export function fingerprintOf(plan: Plan): string {
  // A change to the prose moves the places, and changes nothing that ran.
  const pared = (key: string, value: unknown): unknown =>
    key === 'place' ? 0 : key === 'typedSecrets' ? undefined : value
  return checksum(encodeURIComponent(JSON.stringify(plan, pared)))
}

export function newProgress(plan: Plan, run: string, given: Record<string, string> = {}): Progress {
  const open = plan.inputs.filter(({ name, secret }) => !secret && typeof given[name] === 'string')
  const inputs = Object.fromEntries(open.map(({ name }) => [name, given[name] ?? '']))
  return { fingerprint: fingerprintOf(plan), run, ticket: 1, inputs, results: {}, answers: {}, kept: {} }
}

export function record(progress: Progress, key: string, result: Result): void {
  progress.results[key] = result
  progress.ticket++
}

/** Forgets this key of the trail, and all that came after it. */
export function reopen(progress: Progress, trail: string[], key: string): void {
  const before = new Set(trail.slice(0, trail.indexOf(key)))
  const earlier = <T>(all: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(all).filter(([each]) => before.has(each)))
  progress.results = earlier(progress.results)
  progress.answers = earlier(progress.answers)
  progress.ticket++
}
