import fs from 'node:fs'
import { controlFilesOf } from './progress.ts'

/** The first words of a failure that comes from the rehearsal itself, and says nothing about the runbook's gates. */
export const INCOMPLETE = 'The rehearsal is incomplete.'

/** The unanswered calls since this was last asked. A cell can hide an exit code, but it cannot hide these. */
export function takeMisses(stage: string): string | undefined {
  const file = controlFilesOf(stage).misses
  if (!fs.existsSync(file)) return undefined
  const lines = new Set(fs.readFileSync(file, 'utf8').trim().split('\n'))
  fs.rmSync(file)
  return [INCOMPLETE, ...lines].join(' ')
}
