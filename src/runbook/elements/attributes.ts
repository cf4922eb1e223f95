import type { SourcePosition } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'
import { suggest } from '../../plan/suggest.ts'
import type { Element } from '../syntax/tree.ts'
import { checkTemplate } from '../source/variables.ts'

export interface Attribute {
  value: string
  place: SourcePosition
}

export const FLAGS = ['allow-empty', 'irreversible', 'unresolved']

/** Reports every attribute that is unknown, repeated or of the wrong form, and returns the others. */
export function readAttributes(source: Source, element: Element, known: string[]): Map<string, Attribute> {
  const sound = new Map<string, Attribute>()
  for (const attribute of element.attributes) {
    const place = source.place(attribute.position ? attribute : element)
    const refuse = (reason: string, remedy: string): void => source.error(place, 'attribute', reason, remedy)
    // Expressions are reported for every element alike, in `markup.ts`.
    if (attribute.type !== 'mdxJsxAttribute') continue
    const { name, value } = attribute
    if (!known.includes(name)) {
      refuse(`<${element.name}> has no attribute "${name}".`, known.length > 0 ? suggest(name, known) : 'Remove it.')
    } else if (sound.has(name)) refuse(`"${name}" is given twice.`, 'Remove one.')
    else if (FLAGS.includes(name)) {
      if (typeof value === 'string') refuse(`"${name}" takes no value.`, `Write "${name}" alone, or remove it.`)
      sound.set(name, { value: '', place })
    } else if (typeof value === 'string' && value.trim() !== '') {
      checkTemplate(source, place, value)
      sound.set(name, { value, place })
    } else if (!value || typeof value === 'string') {
      refuse(`Expected a value for "${name}", but found none.`, `Write it as ${name}="…", or remove it.`)
    }
  }
  return sound
}
