// The choices about one item of a loop: setting it aside, rolling it back, and taking it again in a new run.
import { isCanary, passesAround } from '../run/engine/dropping.ts'
import { rollbacksOf } from '../run/engine/permit.ts'
import { refusalOfRetry } from '../run/engine/retrying.ts'
import { currentSteps, hasFailed } from '../run/progress/status.ts'
import { openRollbacks } from '../run/progress/undoing.ts'
import { dropOf, itemsOfPass, nameOfItems } from '../run/state/drops.ts'
import type { Item } from '../run/state/events.ts'
import type { RunState, Scope, StepRun } from '../run/state/state.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { at, type Choice, MEANINGS, resumeAt } from './choice.ts'

const LEAVES = 'What it has changed stays, and so do its debts.'

export function itemChoices(state: RunState, stepRun: StepRun): Choice[] {
  const passes = passesAround(stepRun)
  const failed = currentSteps(state).filter(hasFailed)
  const warningOf = (pass: Scope): string =>
    isCanary(state, pass) ? `${LEAVES} No item has come through yet, so the next batch is untried.` : LEAVES
  const base = { about: 'failure', repeatsAction: false, needs: 'reason' } as const
  const request = { type: 'drop', ...at(state, stepRun), reason: '' } as const
  const each = passes.flatMap((pass, depth): Choice[] => {
    const items = itemsOfPass(pass)
    const loop = depth ? items.at(-1)?.name : undefined
    const command = resumeAt(state, stepRun.key, `--drop REASON${loop ? ` --loop ${loop}` : ''}`)
    const name = nameOfItems(items)
    const words = {
      label: `Drop ${name}`,
      meaning: `set ${name} aside, and skip its later steps`,
      warning: warningOf(pass),
    }
    return [
      { ...base, id: 'drop', ...words, command, request: { ...request, loop } },
      ...rollingBack(state, items).map((choice): Choice => ({
        ...{ ...choice, about: 'failure', command: `${command} --rollback`, commandNote: 'The command drops it too.' },
        warning: `${choice.warning} The item can then only be dropped.`,
      })),
    ]
  })
  const [innermost] = passes
  if (!innermost || failed.length < 2) return each
  const all: Choice = {
    ...{ ...base, id: 'drop-all', label: `Drop all ${failed.length}`, warning: warningOf(innermost) },
    meaning: `set aside all ${failed.length} items that did not pass`,
    command: resumeAt(state, stepRun.key, '--whole-batch --drop REASON'),
    request: { ...request, batch: true },
  }
  return [...each, all]
}

/** In copy and paste each cell is copied by hand, so there the choice starts only the next rollback. */
function rollingBack(state: RunState, items: Item[]): Choice[] {
  const all = { type: 'roll-back-all', items, seen: state.seen } as const
  const rollbacks = rollbacksOf(state, all)
  const [first] = rollbacks
  if (!first) return []
  const name = nameOfItems(items)
  const choice: Choice = {
    ...{ id: 'roll-back-item', about: 'dropped', label: `Roll back ${name}` },
    meaning: `undo what the run has done to ${name}, and nothing else`,
    warning: `It runs the rollback of ${(state.isPasted ? [first] : rollbacks).map(({ key }) => key).join(', then ')}.`,
    repeatsAction: [...state.undoneForItems.keys()].some(({ id }) => id === first.act),
    request: state.isPasted ? first : all,
  }
  return [choice]
}

export function droppedChoices(state: RunState): Choice[] {
  const open = state.drops.size ? openRollbacks(state) : []
  return [...new Set(open.flatMap(({ act }) => dropOf(state, act.stepRun.scope) ?? []))].flatMap(({ items, stepRun }) =>
    rollingBack(state, items).map((choice) => ({
      ...choice,
      meaning: `undo what the run has done to ${nameOfItems(items)}, which was dropped earlier`,
      command: `resume ${state.created.run} --rollback ${quoteIfNeeded(stepRun.key)}`,
    })),
  )
}

/** What is left to do about a run that is over. */
export function retrying(state: RunState): Choice[] {
  const { run, source, plan } = state.created
  if (state.isPasted || refusalOfRetry(state, plan)) return []
  const choice: Choice = {
    ...{ id: 'retry-dropped', about: 'dropped', label: 'Run the dropped items again', meaning: MEANINGS.retry },
    ...{ warning: 'The steps outside their loops run again too.', repeatsAction: true },
    command: `run ${quoteIfNeeded(source.path)} --retry-dropped ${run}`,
  }
  return [choice]
}
