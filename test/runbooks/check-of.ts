// Rehearsals show that each check of the library can fail. This holds one check against many more outputs, with no process.
import fs from 'node:fs'
import path from 'node:path'
import { judge } from '../../src/expect/judge.ts'
import { stepsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { PROJECT } from '../support/sandbox.ts'

const readFile = (file: string) => fs.readFileSync(file, 'utf8')

/**
 * The step's first cell with these words in an `expect` block. The function that this gives judges an output, which is
 * text or a value to print as JSON, and answers "passed" or with the failures.
 */
export function checkOf(runbook: string, stepId: string, words: string, values: Record<string, string> = {}) {
  const file = path.join(PROJECT, 'runbooks', runbook)
  const step = stepsOf(parseRunbook(readFile(file), file, readFile).plan.body).find(({ id }) => id === stepId)
  const cell = step?.parts.find(
    (part) => part.kind === 'cell' && part.expectations.some(({ body }) => body.includes(words)),
  )
  if (cell?.kind !== 'cell') throw new Error(`Step "${stepId}" of ${runbook} has no check with "${words}".`)
  return (output: unknown, more: Record<string, string> = {}) => {
    const stdout = typeof output === 'string' ? output : JSON.stringify(output)
    const lookup = (name: string) => more[name] ?? values[name]
    const verdicts = cell.expectations.map((each) => judge(each, { stdout, stderr: '', both: stdout }, lookup))
    return verdicts.flatMap(({ ok, message }) => (ok ? [] : message)).join('\n') || 'passed'
  }
}

/** A table as kubectl aligns it, from lines whose cells are parted by "|". */
export function table(...lines: string[]) {
  const rows = lines.map((line) => line.split('|'))
  const width = (column: number) => Math.max(...rows.map((row) => row[column].length)) + 3
  return rows
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(width(column)))
          .join('')
          .trimEnd()}\n`,
    )
    .join('')
}
