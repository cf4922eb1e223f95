// Runs a symptom's cell, or a step's rollback. Neither can pass or unlock a step.
import { resolveOptions } from '../../plan/cell-options.ts'
import { namesInCell } from '../../plan/names.ts'
import { onChosenHost } from '../../plan/plain.ts'
import type { Contingency, Cell } from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import { symptomNamed } from '../progress/contingencies.ts'
import { askedAgain, lostInputs, lostSecret } from '../progress/lost-secrets.ts'
import { letsNextRun } from '../progress/parts.ts'
import { undoingFor } from '../progress/undoing.ts'
import { inputsNeededBy } from '../progress/unset-variables.ts'
import type { Request } from '../protocol/messages.ts'
import { valuesOf } from '../state/lookup.ts'
import type { RunState, StepRun } from '../state/state.ts'
import type { ContingencyRequest, DriveEffects, Recorder } from './drive.ts'

interface ContingencyWork {
  stepRun: StepRun
  contingency: Contingency
  cells: [part: number, cell: Cell][]
}

export function workOf(state: RunState, request: Extract<Request, { type: 'symptom' | 'rollback' }>): ContingencyWork {
  const isSymptom = request.type === 'symptom'
  const stepRun = isSymptom ? state.stepRuns.get(request.key) : undoingFor(state, request)?.act.stepRun
  const contingency = stepRun && (isSymptom ? symptomNamed(state, stepRun, request.symptom) : stepRun.step.rollback)
  if (!stepRun || !contingency) throw new Error('a request that names nothing was let through')
  const cells = [...contingency.parts.entries()].filter(([part]) => !isSymptom || part === (request.part ?? part))
  const onHost = isSymptom && request.onHost
  return { stepRun, contingency, cells: cells.map(([part, cell]) => [part, onChosenHost(cell, onHost)]) }
}

/** What is missing for these cells to run, as a sentence. */
export function lackOf({ state, valueSource }: Recorder, { stepRun, cells }: ContingencyWork): string | undefined {
  const flaw = cells.find(([, cell]) => cell.flaw)?.[1].flaw
  if (flaw) return flaw
  const used = new Set(cells.flatMap(([, cell]) => namesInCell(cell)))
  const unasked = inputsNeededBy(
    state,
    cells.map(([, cell]) => cell),
  )
    .map(({ name }) => name)
    .filter((name) => !valueSource.hasInput(name))
  const missing = new Set([...lostInputs(state, valueSource), ...unasked])
  const isMade = askedAgain(state).some(({ name }) => missing.has(name))
  const without = isMade
    ? ' A secret that a cell made may be given empty, as with --input NAME=, to go on without it.'
    : ''
  if (missing.size) return `Give a value for ${[...missing].join(', ')} first.${without}`
  try {
    for (const [, cell] of cells) resolveOptions(cell, valueSource.lookup(stepRun))
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return error.message
  }
  // Only secrets that the cells name count here, since an undo is urgent and going back would mean acting again first.
  const { variables, ...values } = valuesOf(state, stepRun)
  const named = new Map([...variables].filter(([name]) => used.has(name)))
  const lost = lostSecret(state, { ...values, variables: named }, used, valueSource)
  const addressed = state.secrets.find(({ name, digest }) => digest && named.has(name))
  if (lost && addressed && state.isAborting)
    return `Give ${addressed.name} with the address that step "${stepRun.key}" had, as in a file with --inputs.`
  return (
    lost &&
    `${lost} That repeats the step, and helps only on the page or in a terminal's menu. Otherwise do this by hand.`
  )
}

export async function runContingency(
  effects: DriveEffects,
  { stepRun, contingency, cells }: ContingencyWork,
  asked: Omit<ContingencyRequest, 'contingency'>,
  isStopped: () => boolean,
): Promise<void> {
  for (const [part, cell] of cells) {
    // The lock was confirmed just before the request was taken, which covers only the first cell.
    if (contingency.kind === 'rollback' && part > 0 && !cell.verify && (await effects.lockObstacle?.())) return
    if (isStopped()) return
    const attempt = effects.state.attempts.length
    try {
      await effects.runCell(stepRun, part, cell, { ...asked, contingency })
    } catch (error) {
      // An earlier cell has made one of this cell's options invalid. The contingency is then shown as unfinished.
      if (!(error instanceof ValueError)) throw error
    }
    if (!letsNextRun(effects.state.attempts[attempt])) return
  }
}
