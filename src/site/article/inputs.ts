/** The list of a runbook's inputs. Those that need no thought, since they have a default, are folded. */
import type { Element } from 'hast'
import { h } from 'hastscript'
import type { Input } from '../../plan/plan.ts'
import { describeDefaults, describeInput, describePurpose, hasDefault } from './wording.ts'

export function inputsElements(inputs: Input[]): Element[] {
  if (!inputs.length) return [h('p.sg-inputs', 'There is nothing to fill in.')]
  const [usual, others] = [inputs.filter(hasDefault), inputs.filter((input) => !hasDefault(input))]
  const summary = h('summary', describeDefaults(usual.map(({ name, default: value = '' }) => [name, value])))
  return [
    ...(others.length ? [h('dl.sg-inputs', others.flatMap(entryElements))] : []),
    ...(usual.length ? [h('details.sg-inputs.sg-defaults', summary, h('dl', usual.flatMap(entryElements)))] : []),
  ]
}

function entryElements({ from, optionsFrom, ...input }: Input): Element[] {
  const note = h('span.sg-note', [
    describeInput(input),
    ...(from ? [' If none is given, the value is what ', h('code', from), ' prints.'] : []),
    ...(optionsFrom ? [' The choices are what ', h('code', optionsFrom), ' prints.'] : []),
  ])
  return [h('dt', h('code', input.name)), h('dd', describePurpose(input), ' ', note)]
}
