import { type Change, startOf } from '../../../src/diff/change.ts'
import { ownId } from '../../../src/diff/steps.ts'
import { plural } from '../../../src/expect/output/text.ts'
import type { SourcePosition } from '../../../src/plan/plan.ts'
import { printable } from '../../../src/report/printable.ts'
import { diffPaths, diffWithCommit, type Review } from '../../diff/sides.ts'
import { Refusal } from '../../system/refusal.ts'
import { annotation } from '../terminal/annotation.ts'
import { EXIT } from '../terminal/exit.ts'

export interface DiffFlags {
  base?: string
  format: 'text' | 'json' | 'github'
}

interface Row extends SourcePosition {
  step: string | null
  what: string
  weakens: boolean
}

export function diff(paths: string[], { base, format }: DiffFlags): number {
  const { files, changes } = review(paths, base)
  const rows = rowsOf(changes)
  const weaker = rows.filter(({ weakens }) => weakens).length
  if (format === 'json') console.log(JSON.stringify({ weakens: weaker > 0, changes: rows }, undefined, 2))
  else {
    for (const row of rows) console.log(printable(format === 'github' ? annotationOf(row) : lineOf(row)))
    const verdict = weaker ? `${weaker} may weaken a gate` : 'none weakens a gate'
    const found = rows.length ? `${plural(rows.length, 'change')}, of which ${verdict}` : 'No change to a plan'
    console.log(`${found}. Compared ${plural(files, 'file')}.`)
  }
  return weaker ? EXIT.failed : EXIT.done
}

function review(paths: string[], base: string | undefined): Review {
  if (base !== undefined) return diffWithCommit(base, paths.length ? paths : ['.'])
  const [old, now] = paths
  if (old !== undefined && now !== undefined && paths.length === 2) return diffPaths(old, now)
  throw new Refusal('Expected two runbooks or folders, as in "diff OLD NEW", or a commit, as in "diff --base main".')
}

/** A change in an included file is found once for each runbook that has it, and is listed once. */
function rowsOf(changes: Change[]): Row[] {
  const rows = new Map<string, Row>()
  for (const { place = startOf(''), step, what, weakens } of changes) {
    const key = JSON.stringify([place, ownId(step ?? ''), what])
    const known = rows.get(key)
    if (known) known.weakens ||= weakens
    else rows.set(key, { ...place, step: step || null, what, weakens })
  }
  return [...rows.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
}

function sentenceOf({ step, what }: Row): string {
  return step ? `${step}: ${what}` : what
}

/** A file's name may hold anything, and a line of a job's log that starts with `::` is a command. */
function lineOf(row: Row): string {
  const file = /^\s*::|\n/.test(row.file) ? JSON.stringify(row.file) : row.file
  return `${file}:${row.line}: ${row.weakens ? 'weaker' : 'changed'}: ${sentenceOf(row)}`
}

function annotationOf(row: Row): string {
  return row.weakens
    ? annotation('error', row, 'A gate may be weaker', sentenceOf(row))
    : annotation('notice', row, 'Changed', sentenceOf(row))
}
