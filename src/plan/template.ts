import type { Template } from './plan.ts'

export type Lookup = (name: string) => string | undefined

/** Text that the author wrote, or a value that was put in: a value is never a wildcard or a pattern. */
export interface Segment {
  text: string
  isValue: boolean
}

/** A value is missing or unusable. The message is for the operator. */
export class ValueError extends Error {}

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/
const REFERENCE = /\$\$\{|\$\{([A-Za-z_]\w*)\}/g

export function namesIn(template: Template): string[] {
  return [...template.matchAll(REFERENCE)].flatMap(([, name]) => name ?? [])
}

export function segmentsOf(template: Template, lookup: Lookup, empty: 'allow' | 'refuse'): Segment[] {
  const segments: Segment[] = []
  let written = ''
  let from = 0
  for (const { 0: whole, 1: name, index } of template.matchAll(REFERENCE)) {
    written += template.slice(from, index)
    from = index + whole.length
    if (name === undefined) {
      written += '${'
      continue
    }
    const value = lookup(name)
    if (value === undefined) throw new ValueError(`${name} is not set.`)
    if (empty === 'refuse' && value.trim() === '') throw new ValueError(`${name} is empty.`)
    segments.push({ text: written, isValue: false }, { text: value, isValue: true })
    written = ''
  }
  return [...segments, { text: written + template.slice(from), isValue: false }]
}

/** @throws ValueError */
export function fill(template: Template, lookup: Lookup, empty: 'allow' | 'refuse' = 'allow'): string {
  return segmentsOf(template, lookup, empty)
    .map(({ text }) => text)
    .join('')
}

/** Fills a template for display. A name that has no value yet stays as it was written. */
export function preview(template: Template, lookup: Lookup): string {
  return fill(template, (name) => lookup(name) ?? `\${${name}}`)
}

/** Fills a template for a sentence. A variable that has no value, such as a secret, is given by its bare name. */
export function inWords(template: Template, lookup: Lookup = () => undefined): string {
  return fill(template, (name) => lookup(name) ?? name)
}

/** Makes a template that gives this very text. */
export function literal(text: string): string {
  return text.replaceAll('${', () => '$${')
}

/** Replaces names by other templates. A name that has none stays as it is. */
export function substitute(template: Template, templateOf: Lookup): Template {
  return segmentsOf(template, (name) => templateOf(name) ?? `\${${name}}`, 'allow')
    .map(({ text, isValue }) => (isValue ? text : literal(text)))
    .join('')
}

/** Fills a template, unless a name in it has no value. */
export function fillIfKnown(template: Template, lookup: Lookup): string | undefined {
  return namesIn(template).every((name) => lookup(name) !== undefined) ? fill(template, lookup) : undefined
}
