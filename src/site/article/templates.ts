/** Marks the text in which a run puts a variable's value in place of its name. */
import type { Element } from 'hast'
import { h } from 'hastscript'
import type { Condition, Template } from '../../plan/plan.ts'
import { namesIn, segmentsOf } from '../../plan/template.ts'

/** For a sentence: each variable is shown by its name, until a run puts its value there. */
export function templateElement(template: Template, tagName = 'code'): Element {
  const segments = segmentsOf(template, (name) => name, 'allow')
  const pieces = segments.map(({ text, isValue }) =>
    isValue ? h('var', { title: `The value of ${text}` }, text) : text,
  )
  return h(tagName, { dataTemplate: segments.length > 1 ? template : undefined }, pieces)
}

export function withValues(sentence: Template): Element | string {
  return sentence.includes('${') ? templateElement(sentence, 'span') : sentence
}

/** A condition in CEL is no template: it reads `vars.NAME`. */
export function conditionWithValues(sentence: string, condition: Condition | undefined): Element | string {
  return condition && 'text' in condition ? withValues(sentence) : sentence
}

/** For code, where a bare name would read as the text itself: `${NAME}` stays until a run puts its value there. */
export function codeWithValues(template: Template): Element {
  return h('code', namesIn(template).length ? { dataTemplate: template, dataAsWritten: '' } : {}, template)
}
