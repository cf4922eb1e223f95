// Runs a symptom's cell, or a step's rollback. Neither touches a gate.
import { resolveOptions } from '../../plan/cell-options.ts'
import { namesInCell } from '../../plan/names.ts'
import type { Aside, Cell } from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import { troublesAt } from '../progress/contingencies.ts'
import type { AsideRequest, Machinery, Recorder } from './drive.ts'
import { valuesOf } from '../state/lookup.ts'
import { lostInputs, lostSecret } from '../progress/lost-secrets.ts'
import type { RunState, Slot } from '../state/state.ts'
import { undoingFor } from '../progress/undoing.ts'
import type { Request } from '../protocol/messages.ts'

export interface AsideWork {
  slot: Slot
  aside: Aside
  cells: [part: number, cell: Cell][]
}

export function workOf(state: RunState, request: Extract<Request, { type: 'trouble' | 'rollback' }>): AsideWork {
  const isTrouble = request.type === 'trouble'
  const slot = isTrouble ? state.slots.get(request.slot) : undoingFor(state, request)?.act.slot
  const aside =
    slot && (isTrouble ? troublesAt(state, slot).find(({ id }) => id === request.trouble) : slot.step.rollback)
  if (!slot || !aside) throw new Error('a request that names nothing was let through')
  return { slot, aside, cells: [...aside.parts.entries()].filter(([part]) => !isTrouble || part === request.part) }
}

/** What is missing for these cells to run, as a sentence. */
export function lackOf({ state, knowledge }: Recorder, { slot, cells }: AsideWork): string | undefined {
  const used = new Set(cells.flatMap(([, cell]) => namesInCell(cell)))
  const unasked = state.created.plan.inputs
    .map(({ name }) => name)
    .filter((name) => used.has(name) && !knowledge.hasInput(name))
  const missing = new Set([...lostInputs(state, knowledge), ...unasked])
  if (missing.size) return `Give a value for ${[...missing].join(', ')} first.`
  try {
    for (const [, cell] of cells) resolveOptions(cell, knowledge.lookup(slot))
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return error.message
  }
  // Only what is named counts here: an undo is urgent, and going back would mean acting again first.
  const { variables, ...values } = valuesOf(state, slot)
  const named = new Map([...variables].filter(([name]) => used.has(name)))
  return lostSecret(state, { ...values, variables: named }, used, knowledge)
}

export async function runAside(
  machinery: Machinery,
  { slot, aside, cells }: AsideWork,
  asked: Omit<AsideRequest, 'aside'>,
  isStopped: () => boolean,
): Promise<void> {
  for (const [part, cell] of cells) {
    // The lock was confirmed just before the request was taken, which covers only the first cell.
    if (aside.kind === 'rollback' && part > 0 && !cell.verify && (await machinery.lockObstacle?.())) return
    if (isStopped()) return
    const attempt = machinery.state.attempts.length
    try {
      await machinery.runCell(slot, part, cell, { ...asked, aside })
    } catch (error) {
      // An earlier cell spoilt one of its options. The aside stays unfinished, and says so.
      if (!(error instanceof ValueError)) throw error
    }
    if (machinery.state.attempts[attempt]?.result?.outcome !== 'passed') return
  }
}
