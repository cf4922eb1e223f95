/** Puts the run's values into the article's templates. */
import { inWords, preview, type Lookup } from '../../plan/template.ts'
import { shownLookupFor, valuesOfAct } from '../../run/state/lookup.ts'
import type { Group, RunState, StepRun } from '../../run/state/state.ts'
import { setText } from './mount.ts'

/** A longer value, such as a whole baseline, would bury the code around it. */
const LONGEST_VALUE = 500
/** A guard or a symptom may be tried at any of several steps, so whatever draws it says which. */
const OWNERS = 'sg-step, sg-loop, sg-include, sg-case, sg-guard, sg-symptom'

/** @param shown What is on show, by the id of its step, loop or include. */
export function drawValues(host: HTMLElement, state: RunState, shown: Map<string, StepRun | Group>): void {
  const lookupOf = (element: HTMLElement): Lookup | undefined => {
    const owner = element.closest<HTMLElement>(OWNERS)
    const { step, loop, include, choose } = owner?.dataset ?? {}
    const id = step ?? loop ?? include ?? choose
    if (id === undefined) return undefined
    const node = shown.get(id)
    return node?.kind === 'step-run' && element.closest('sg-rollback')
      ? lookupForRollback(state, node)
      : lookupAt(state, node)
  }
  for (const element of host.querySelectorAll<HTMLElement>('[data-template]')) {
    const lookup = lookupOf(element)
    if (lookup) fill(element, lookup)
  }
}

export function drawValuesIn(parent: HTMLElement, lookup: Lookup): void {
  for (const element of parent.querySelectorAll<HTMLElement>('[data-template]')) fill(element, lookup)
}

export function lookupAt(state: RunState, node: StepRun | Group | undefined): Lookup {
  return node ? shownLookupFor(state, node) : () => undefined
}

/** A rollback runs with the values that its action had. */
export function lookupForRollback(state: RunState, stepRun: StepRun): Lookup {
  return shownLookupFor(state, stepRun, stepRun.act && valuesOfAct(state, stepRun.act))
}

function fill(element: HTMLElement, lookup: Lookup): void {
  const { template = '', asWritten } = element.dataset
  // What a person confirms or types is never cut short.
  const limit = asWritten === undefined ? Infinity : LONGEST_VALUE
  const ifShort: Lookup = (name) => {
    const value = lookup(name)
    return value !== undefined && value.length <= limit ? value : undefined
  }
  setText(element, (asWritten === undefined ? inWords : preview)(template, ifShort))
}
