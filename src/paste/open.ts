// Opens a copy-and-paste run: a new one, or one that the notebook has handed over.
import { checkInput } from '../plan/inputs.ts'
import { isHidden, type Preset } from '../plan/plan.ts'
import { JOURNAL_VERSION, type RunEvent } from '../run/state/events.ts'
import type { RunState } from '../run/state/state.ts'
import type { PasteData } from './data.ts'
import { PasteRun, READER } from './run.ts'
import { storableInputs } from './values.ts'

/** This is enough that nobody else on a shared machine can guess the run's folder and make it first. */
const RUN_ID_BYTES = 8

/** `page` is the page's address, which stands in the report in place of the runbook's file. */
export function startRun(
  data: PasteData,
  page: string,
  given: Record<string, string>,
  preset?: Preset,
  run = newRunId(),
): PasteRun {
  const inputs = data.plan.inputs.flatMap((input): [string, string | null][] => {
    const { name, askLater, optional } = input
    const value =
      given[name] ?? preset?.values[name] ?? (askLater ? undefined : (input.default ?? (optional ? '' : undefined)))
    if (isHidden(input) && !(input.mayBeSecret && value)) return askLater ? [] : [[name, null]]
    return value === undefined || checkInput(input, value) ? [] : [[name, value]]
  })
  const created: RunEvent = {
    ...{ type: 'created', version: JOURNAL_VERSION, run, at: Date.now(), plan: data.plan, cwd: '', by: READER },
    source: { path: page, text: '' },
    inputs: storableInputs(data.plan, Object.fromEntries(inputs)),
    preset,
  }
  return new PasteRun(data, { events: [created], environment: {}, sentFiles: {} })
}

/** A run as the notebook last knew it. `folder` is its `STEPGATE_RUN_DIR`. */
export interface RunnersRun {
  state: RunState
  events: RunEvent[]
  folder: string
}

export function takeOverRun(data: PasteData, { events, folder }: RunnersRun): PasteRun {
  // The events before a reload belong to an earlier text, whose steps may have had other ids.
  const latest = events.findLast(({ type }) => type === 'created' || type === 'reloaded')
  const journal = events.map((event) => (event === latest ? { ...event, plan: data.plan } : event))
  const run = new PasteRun(data, { events: journal, environment: {}, sentFiles: {}, folder })
  run.record({ type: 'handed-over', by: READER })
  return run
}

function newRunId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(RUN_ID_BYTES))
  return [...bytes].map((byte) => byte.toString(16).padStart(2, '0')).join('')
}
