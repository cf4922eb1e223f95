// The report's building blocks. Users' text and output are only ever text nodes, so each serialiser escapes them.
import { slug } from 'github-slugger'
import type { Code, Heading, Link, Paragraph, PhrasingContent, RootContent, Table, TableCell, Text } from 'mdast'
import type { AttemptRecord } from './json.ts'
import { printable } from './printable.ts'

export type Phrase = string | PhrasingContent

export const SECTIONS = {
  itemsLeft: 'Items that still need work',
  timeline: 'Where the time went',
  inputs: 'Inputs',
  steps: 'Steps',
  cases: 'Cases taken',
  evidence: 'Evidence',
  undone: 'What was undone, and what was not',
  lock: 'The lock',
  decisions: 'Decisions',
  approvals: 'Approvals',
  notes: 'Notes',
  changes: 'Changes to the runbook',
  attempts: 'Attempts',
}

function text(value: string): Text {
  return { type: 'text', value: printable(value) }
}

export function paragraph(...phrases: Phrase[]): Paragraph {
  return { type: 'paragraph', children: phrases.map((phrase) => (typeof phrase === 'string' ? text(phrase) : phrase)) }
}

/** In HTML a heading gets the id that GitHub and GitLab give it in Markdown, so that one link serves both. */
export function heading(depth: Heading['depth'], title: string): Heading {
  return { type: 'heading', depth, children: [text(title)], data: { hProperties: { id: slug(printable(title)) } } }
}

export function linkTo(title: string, label: string): Link {
  return { type: 'link', url: `#${slug(printable(title))}`, children: [text(label)] }
}

export function code(lang: string, value: string): Code {
  return { type: 'code', lang, value: printable(value).trimEnd() }
}

export function table(head: string[], rows: string[][]): Table {
  const cell = (value: string): TableCell => ({ type: 'tableCell', children: [text(value.replaceAll('\n', ' ⏎ '))] })
  return { type: 'table', children: [head, ...rows].map((row) => ({ type: 'tableRow', children: row.map(cell) })) }
}

export function section(title: string, head: string[], rows: string[][]): RootContent[] {
  return rows.length ? [heading(2, title), table(head, rows)] : []
}

export function titleOfAttempt({ attempt, step, purpose, title, outcome }: AttemptRecord): string {
  return `${attempt}. ${step}: ${title ?? purpose}, ${outcome}`
}

export function describeTime(time: string): string {
  return `${time.slice(0, 19).replace('T', ' ')} UTC`
}
