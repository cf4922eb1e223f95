// Tells the stand-ins how far a rehearsal has come.
import fs from 'node:fs'
import path from 'node:path'
import { isAction, type Step } from '../../src/plan/plan.ts'
import type { Rehearsal } from '../../src/run/state/events.ts'
import type { Attempt, RunState } from '../../src/run/state/state.ts'
import type { Snapshot } from '../../src/run/state/values.ts'

/** Where a stage keeps what its stand-ins have to know. */
export function controlFilesOf(
  stage: string,
): Record<'dormant' | 'started' | 'misses' | 'calls' | 'callers' | 'before' | 'mutated', string> {
  const at = (name: string): string => path.join(stage, name)
  return {
    /** While this file exists, the fault has not begun. */
    dormant: at('fault-is-dormant'),
    /** This file has a line for each action that has started. */
    started: at('table/started'),
    /** This file lists the calls that no stand-in could answer. */
    misses: at('misses'),
    /** This file has every call as a line of JSON. */
    calls: at('calls.jsonl'),
    /** This file has a line for every call, with its attempt and its program. */
    callers: at('callers'),
    /** This folder has a copy of `state`, `work` and `table` from before the latest action. */
    before: at('before'),
    /** This file exists once a mutation has changed an answer. */
    mutated: at('mutated'),
  }
}

/** The name by which a row's `since` knows an action: its step, and from the second action on also its number. */
export function actionName(key: string, { parts }: Step, part: number): string {
  const count = parts.slice(0, part + 1).filter(isAction).length
  return count > 1 ? `${key}#${count}` : key
}

/** Is called before each cell. Returns the variables that the cell has to pass on to the stand-ins. */
export function reachCell(
  { folder, from, mutation }: Rehearsal,
  { running }: RunState,
  attempt: Attempt,
): Snapshot['variables'] {
  const { id, key, step, part, cell, contingency } = attempt
  const { dormant, started, before } = controlFilesOf(folder)
  if (from === key || from === step.id) fs.rmSync(dormant, { force: true })
  if (!cell.verify && !contingency) {
    // The items of a batch act together, so only the first of them marks what came before.
    if (mutation?.kind === 'stale' && running.size === 1) {
      fs.rmSync(before, { recursive: true, force: true })
      for (const name of ['state', 'work', 'table'])
        fs.cpSync(path.join(folder, name), path.join(before, name), { recursive: true })
    }
    fs.mkdirSync(path.dirname(started), { recursive: true })
    fs.appendFileSync(started, [key, step.id].map((name) => `${actionName(name, step, part)}\n`).join(''))
  }
  const told = {
    REHEARSAL_ATTEMPT: String(id),
    REHEARSAL_MUTATION: mutation?.attempt === id ? `${mutation.kind}:${mutation.program}` : '',
  }
  return new Map(Object.entries(told).map(([name, value]) => [name, { value, exported: true }]))
}
