import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { positionInCell, type LintedFile } from '../../src/lint/code/linted-file.ts'
import { bashErrorIn } from '../../src/bash/tree.ts'
import type { Diagnostic } from '../../src/runbook/source/diagnostic.ts'
import { errorCode, Refusal } from '../system/refusal.ts'

interface Comment {
  file: string
  line: number
  column: number
  code: number
  message: string
}

/** This line is put before each cell, so that shellcheck knows how a cell runs. */
const PRELUDE = 'set -euo pipefail\n'
const EXCLUDED = [
  // shellcheck sees one cell at a time, so it cannot know what the others set, use or call.
  ...[1090, 1091, 2034, 2119, 2120, 2153, 2154, 2317, 2329],
  // The rule hidden-failure reports these.
  ...[2155, 2251],
  // Authors expand a value before ssh on purpose, and use single quotes on purpose to put that off.
  ...[2016, 2029, 2087],
]
const FIRST_AFTER_PARSING = 2000
/** This keeps the command line far below any system's limit. */
const CELLS_A_CALL = 1000

export function hasShellcheck(): boolean {
  return errorCode(spawnSync('shellcheck', ['--version']).error) !== 'ENOENT'
}

function commentsOn(folder: string, names: string[]): Comment[] {
  const options = ['--format=json1', '--shell=bash', '--severity=info', '--norc', `--exclude=${EXCLUDED.join(',')}`]
  const { stdout, stderr, error } = spawnSync('shellcheck', [...options, ...names], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  try {
    return [...(JSON.parse(stdout) as { comments: Comment[] }).comments]
  } catch {
    const cause = error?.message ?? (stderr.trim().split('\n')[0] || 'it printed no report')
    throw new Refusal(`shellcheck failed: ${cause}. Install 0.7 or later, or add --no-shellcheck.`)
  }
}

export function shellcheck(lintedFiles: LintedFile[]): Diagnostic[] {
  const cells = lintedFiles.flatMap((linted) =>
    linted.codes
      .filter((code) => code.cell.lang === 'sh' && !code.cell.flaw && !bashErrorIn(code.visits))
      .map(({ cell }) => ({ linted, cell })),
  )
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-lint-'))
  const comments: Comment[] = []
  try {
    // A shebang on the second line would be a finding, so it becomes a comment.
    for (const [index, { cell }] of cells.entries()) {
      fs.writeFileSync(path.join(folder, String(index)), `${PRELUDE}${cell.code.replace(/^#!/, '##')}\n`)
    }
    const names = cells.map((_, index) => String(index))
    while (names.length) comments.push(...commentsOn(folder, names.splice(0, CELLS_A_CALL)))
  } finally {
    fs.rmSync(folder, { recursive: true, force: true })
  }
  const seen = new Set<string>()
  return comments.flatMap(({ file, line, column, code, message }): Diagnostic[] => {
    const found = cells[Number(file)]
    // Output that was pasted into a fence draws the same complaint on every line.
    if (!found || (code < FIRST_AFTER_PARSING && seen.has(`${file} ${code}`))) return []
    seen.add(`${file} ${code}`)
    const place = positionInCell(found.linted, found.cell, Math.max(0, line - 2), column - 1)
    const remedy = `See https://www.shellcheck.net/wiki/SC${code}`
    return [{ severity: 'warning', place, rule: `SC${code}`, reason: message, remedy }]
  })
}
