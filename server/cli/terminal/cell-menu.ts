// What a person can do while a cell runs.
import { symptomsToLookUp } from '../../../src/choices/symptoms.ts'
import { itemOf, nameOf } from '../../../src/report/place.ts'
import { describeCaution, placesFor } from '../../../src/report/plain.ts'
import { nameOfCell } from '../../../src/report/cell-name.ts'
import { currentSteps } from '../../../src/run/progress/status.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import { SIGNALS, WHY_SIGKILL, type Watch } from '../../../src/run/protocol/watch.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { isInBatch } from '../../../src/run/state/tree.ts'
import type { Link } from '../../runner/connection/link.ts'
import type { Narrator } from './narrator.ts'
import type { Option, Prompts } from './prompts.ts'
import { heldOptions } from './reveal.ts'
import { describeProcess } from './screen.ts'

export async function askWhileRunning(
  prompts: Prompts,
  narrator: Narrator,
  link: Link,
): Promise<Request | 'detach' | undefined> {
  const { state, watches } = link
  const withSymptoms = currentSteps(state).filter(
    (stepRun) => stepRun.phase !== 'idle' && symptomsToLookUp(state, stepRun).length,
  )
  const lookUp: Option<'symptom'>[] = withSymptoms.length ? [['symptom', 'Look up a symptom']] : []
  const choice = await prompts.choose<
    'signal' | 'symptom' | 'stop' | 'detach' | undefined | (() => Promise<undefined>)
  >('The cell goes on meanwhile. What now?', [
    [undefined, 'Back to the cell'],
    ...heldOptions(link),
    ['signal', 'Signal one of its processes'],
    ...lookUp,
    ['stop', 'Stop the cell and all its children'],
    ['detach', 'Leave it running, and go'],
  ])
  if (typeof choice === 'function') return choice()
  if (choice === 'signal') return askSignal(prompts, state, watches)
  if (choice !== 'symptom') return choice === 'stop' ? { type: 'stop' } : choice
  const items = withSymptoms.map((stepRun): Option<StepRun> => [stepRun, nameOf(state, stepRun)])
  const stepRun = items.length > 1 ? await prompts.choose('For which item?', items) : withSymptoms[0]
  return stepRun && askSymptom(prompts, narrator, state, stepRun)
}

async function askSignal(prompts: Prompts, state: RunState, watches: Map<number, Watch>): Promise<Request | undefined> {
  const hungFirst = [...watches.values()].sort((a, b) => Number(b.isHung) - Number(a.isHung))
  const targets = hungFirst.flatMap(({ attempt, processes }) => {
    const stepRun = state.stepRuns.get(state.attempts[attempt - 1]?.key ?? '')
    const item = stepRun && isInBatch(stepRun) ? `[${itemOf(stepRun)}] ` : ''
    return processes.map((process): Option<{ attempt: number; pid: number; started: string }> => [
      { attempt, pid: process.pid, started: process.started },
      item + describeProcess(process),
    ])
  })
  const question = 'Which process? The cell will not pass on its own after this.'
  const target = await prompts.choose(question, [[undefined, 'None'], ...targets])
  if (!target) return undefined
  const signal = await prompts.choose(
    WHY_SIGKILL,
    SIGNALS.map((name) => [name, name]),
  )
  return { type: 'signal', ...target, signal }
}

export async function askSymptom(
  prompts: Prompts,
  narrator: Narrator,
  state: RunState,
  stepRun: StepRun,
): Promise<Request | undefined> {
  const symptom = await prompts.choose(
    'Which symptom?',
    symptomsToLookUp(state, stepRun).map((found) => [found, found.title]),
  )
  narrator.showContingency(state, stepRun, symptom)
  const cells = symptom.parts.map((cell, index): Option<number> => [index, `Run: ${nameOfCell(state, stepRun, cell)}`])
  const part = cells.length ? await prompts.choose('Run one of its cells?', [[undefined, 'No'], ...cells]) : undefined
  const cell = symptom.parts[part ?? -1]
  if (part === undefined || !cell) return undefined
  const onHost = cell.promptHost ? await prompts.choose(describeCaution(cell), placesFor(cell)) : undefined
  return { type: 'symptom', key: stepRun.key, symptom: symptom.id, part, onHost, seen: state.seen }
}
