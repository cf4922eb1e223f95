import { differenceOf } from '../../src/report/difference.ts'
import { writtenValue } from '../../src/run/engine/kept-values.ts'
import { tryReload } from '../../src/run/engine/reloading.ts'
import type { Api } from '../../src/site/contract/routes.ts'
import { readLatest } from '../documents/changed.ts'
import { readJournal } from '../store/journal.ts'
import { requireRun } from '../store/runs.ts'
import { actor } from '../system/actor.ts'
import { Refusal } from '../system/refusal.ts'

export function changesOf(run: string): Api['changes']['reply'] {
  const { state, events } = readJournal(requireRun(run))
  try {
    const latest = readLatest(state.created)
    if (!latest.hasChanged) return {}
    const added = latest.plan.inputs.filter(({ name, askLater }) => !askLater && !state.inputs.has(name))
    // The page asks for the new inputs, so their lack is no reason to refuse.
    const plan = { ...latest.plan, inputs: latest.plan.inputs.filter((input) => !added.includes(input)) }
    // It also asks for the reason that a changed rollback needs.
    const reason = 'to come'
    const tried = tryReload(events, { plan }, { reason }, actor('page'))
    const back =
      'refusal' in tried && tried.from
        ? tryReload(events, { plan }, { reason, from: { key: tried.from } }, actor('page'))
        : tried
    return {
      offers: 'offers' in back ? back.offers : undefined,
      caution: 'offers' in back ? back.caution : undefined,
      difference: differenceOf(state.created, latest.text),
      version: latest.version,
      added: added.map((input) => ({
        ...input,
        default: writtenValue(latest.plan, state.created.preset?.name, input),
      })),
      ...('refusal' in tried && tried),
    }
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message }
    throw error
  }
}
