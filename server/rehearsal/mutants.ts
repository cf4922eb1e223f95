// Finds the mutations that a rehearsal allows, and the comments that say why a check may pass one.
import fs from 'node:fs'
import path from 'node:path'
import type { Cell } from '../../src/plan/plan.ts'
import { hasPassed } from '../../src/run/progress/parts.ts'
import { type Mutation, MUTATIONS } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { formatPosition } from '../../src/runbook/source/diagnostic.ts'
import type { Runbook } from '../documents/load.ts'
import { Refusal } from '../system/refusal.ts'
import { controlFilesOf } from './progress.ts'

export interface Mutant extends Mutation {
  cell: Cell
  step: string
}

const MARK = /^(?:\{\/\*|<!--)\s*stepgate-may-pass\b([^:]*)(?::(.*?))?(?:\*\/\}|-->)$/

export const REMEDIES: Record<Mutation['kind'], [what: string, remedy: string]> = {
  silent: ['prints nothing and exits 0', 'Expect what good output has, and not only that bad output is missing.'],
  failing: [
    'fails',
    'Let its exit code count: no "|| true", and no "$(…)" inside a test or another command. Or expect what good output has.',
  ],
  stale: [
    'answers as it did before the last action',
    'Expect something that the action changes, such as a version, a start time or a count.',
  ],
}

/** One mutant for each way of misbehaving, for each stand-in that a passing check has called. */
export function mutantsOf({ attempts, created }: RunState): Mutant[] {
  const { callers } = controlFilesOf(created.rehearsal?.folder ?? '')
  const lines = fs.existsSync(callers) ? fs.readFileSync(callers, 'utf8').trim().split('\n') : []
  return [...new Set(lines)].flatMap((line) => {
    const [id, program = ''] = line.split(' ')
    const attempt = attempts[Number(id) - 1]
    if (!attempt?.cell.verify || !hasPassed(attempt)) return []
    const followsAction = attempts.slice(0, attempt.id).some(({ cell }) => !cell.verify)
    const kinds = MUTATIONS.filter((kind) => kind !== 'stale' || followsAction)
    return kinds.map((kind) => ({ attempt: attempt.id, program, kind, cell: attempt.cell, step: attempt.step.id }))
  })
}

/** The author's reason why this check may pass this mutation, from the comments just above it. @throws Refusal */
export function excuseOf(
  { source, includes }: Runbook,
  { cell: { place }, kind, program }: Mutant,
): string | undefined {
  const file = fs.realpathSync(path.resolve(place.file))
  const { text } = includes.find((each) => fs.realpathSync(each.path) === file) ?? source
  const above = text
    .split(/\r?\n/)
    .slice(0, place.line - 1)
    .map((line) => line.trim())
  const comments = above.slice(above.findLastIndex((line) => line && !/^(\{\/\*|<!--)/.test(line)) + 1)
  for (const [, list = '', reason = ''] of comments.map((line) => MARK.exec(line)).filter((mark) => mark !== null)) {
    const words = list.split(/[\s,]+/).filter(Boolean)
    const programs = words.filter((word) => !MUTATIONS.includes(word as Mutation['kind']))
    if (!reason.trim() || programs.length === words.length)
      throw new Refusal(
        `${formatPosition(place)}: write the comment above this check as "stepgate-may-pass ${MUTATIONS.join(', ')} [PROGRAM]: the reason", with the mutations that it may pass.`,
      )
    if (words.includes(kind) && (!programs.length || programs.includes(program))) return reason.trim()
  }
  return undefined
}
