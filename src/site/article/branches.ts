/** A `<Choose>`, its cases and an `<End>` as plain HTML. A case is a `<details>`, so that it opens with no script. */
import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import { describeCase, isByPerson, ruleOf } from '../../plan/branches.ts'
import type { Case, Decision, Ending, Step } from '../../plan/plan.ts'
import { caption, proseWithValues } from './elements.ts'
import { conditionWithValues, withValues } from './templates.ts'

export function decisionElement(decision: Decision): Element {
  const stops =
    isByPerson(decision) || decision.cases.some(({ isOtherwise }) => isOtherwise) ? '' : ' If none does, stop.'
  const rule = isByPerson(decision) ? 'Choose one of the cases below.' : `Take the first case below that fits.${stops}`
  const by = isByPerson(decision) ? 'A person decides' : decision.on ? `${decision.on} decides` : 'The values decide'
  return h('sg-decision', { dataPart: 0 }, caption(by), h('p', `${rule} Skip the others.`))
}

export function caseElement(choose: Step, decision: Decision, each: Case, body: ElementContent[]): Element {
  const rule = isByPerson(decision)
    ? undefined
    : h('span.sg-note', conditionWithValues(describeCase(decision, each), ruleOf(decision, each)))
  return h('sg-case', { dataChoose: choose.id, dataCase: each.id }, [
    h('details', h('summary', h('strong', withValues(each.title)), ' ', rule), h('div.sg-case-body', body)),
  ])
}

export function endingElement({ isUnresolved }: Ending, body: ElementContent[]): Element {
  const label = caption(isUnresolved ? 'The run ends here, unresolved' : 'The run ends here', 'No later step is taken.')
  return h('sg-ending', { dataPart: 0 }, label, body.length ? proseWithValues(body) : undefined)
}
