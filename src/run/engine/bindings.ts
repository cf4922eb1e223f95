import { checkInput } from '../../plan/inputs.ts'
import type { Include } from '../../plan/plan.ts'
import { fill, namesIn, ValueError, type Lookup } from '../../plan/template.ts'
import type { Bindings } from '../state/events.ts'

/**
 * The values of an included runbook's inputs: its attribute, else the run's value of that name, else its default.
 * `isSet` is for the run's own values; a stray variable in the environment must not win over a default.
 * @throws ValueError
 */
export function bindInputs(
  include: Include,
  lookup: Lookup,
  isSet: (name: string) => boolean,
  isSecret: (text: string) => boolean,
  isOutOfSight: (name: string) => boolean,
): Bindings {
  const entries = include.inputs.map((input) => {
    const { name } = input
    const template = include.bindings[name] ?? (isSet(name) ? `\${${name}}` : undefined)
    if (template !== undefined && namesIn(template).some(isOutOfSight)) return [name, { template }] as const
    const value = template === undefined ? (input.default ?? (input.optional ? '' : undefined)) : fill(template, lookup)
    if (value === undefined) throw new ValueError(`${include.src} needs the input ${name}, which is not set.`)
    const isHidden = input.secret || isSecret(value)
    const problem = checkInput({ ...input, secret: isHidden }, value)
    if (problem) throw new ValueError(`For ${include.src}: ${problem}`)
    return [name, isHidden && template !== undefined ? { template } : value] as const
  })
  return Object.fromEntries(entries)
}
