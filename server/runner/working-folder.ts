// A run's working folder may go while the run is stopped: a checkout is deleted, or a temporary folder cleared.
import path from 'node:path'
import { valuesBefore, valuesOf, valuesOfAct } from '../../src/run/state/lookup.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { reopeningPoint } from '../../src/run/state/tree.ts'
import { undoingFor } from '../../src/run/progress/undoing.ts'
import type { Request, StepRequest } from '../../src/run/protocol/messages.ts'
import { folderOf, isFolder } from '../system/folders.ts'
import { Refusal } from '../system/refusal.ts'

export function describeLostFolder(cwd: string): string {
  return `This run was working in ${cwd}, which is gone. Put it back, or name another with --cwd on stepgate resume or abort.`
}

/** The folder in which the next cell would start, once this request is granted. */
export function folderFor(state: RunState, request: StepRequest): string | undefined {
  if (request.type === 'rollback') {
    const act = undoingFor(state, request)?.act
    return act && folderOf(valuesOfAct(state, act))
  }
  const stepRun = state.stepRuns.get(request.key)
  if (!stepRun) return undefined
  if (request.type === 'from') return valuesBefore(state, reopeningPoint(stepRun)).cwd
  return folderOf((request.type === 'rerun' ? valuesBefore : valuesOf)(state, stepRun))
}

/** What `--cwd` means for a run that would go on in this folder. @throws Refusal */
export function replacementOf(
  state: RunState,
  folder: string | undefined,
  cwd: string | undefined,
): Request | undefined {
  const to = cwd === undefined ? undefined : path.resolve(cwd)
  if (folder === undefined || isFolder(folder)) {
    if (to === undefined || [state.created.cwd, state.cwd, folder].includes(to)) return undefined
    throw new Refusal(
      `This run began in ${state.created.cwd}, and goes on where its last cell left off. Leave out --cwd.`,
    )
  }
  if (to === undefined) throw new Refusal(describeLostFolder(folder))
  if (!isFolder(to)) throw new Refusal(`The run is to go on in ${to}, which is not a folder.`)
  return { type: 'replace-folder', from: folder, to }
}
