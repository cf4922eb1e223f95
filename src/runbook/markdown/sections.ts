// Tells the sections that are for when things have gone wrong from those of the procedure, by their headings.
import type { RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'
import type { SectionKind } from '../../plan/plan.ts'

export interface Heading {
  text: string
  depth: number
}

/** A line in bold, or the summary of a `<details>`, stands for a heading below all real ones. */
export const LOWEST = 7
const NUMBERING =
  /^[^\p{L}]*(?:(?:step|phase|part|appendix) +\w{1,3}\b[^\p{L}]*)?(?:optional(?:ly)?\W+)?(?:how (?:to|do i) |to )?/u
const ROLL_BACK = String.raw`roll(?:ing)?[ -]?backs?|back(?:ing)?[ -]?out`
/** A procedure may do each of these as one of its own steps, so what follows the word decides. */
const UNDO = String.raw`undo(?:ing)?|revert(?:ing)?|downgrad(?:e|ing)|uninstall(?:ing|ation)?`
const TROUBLE = String.raw`trouble[ -]?shoot(?:ing)?|debugging|faqs?|frequently asked|(?:known|common|possible) (?:issues|problems|errors)`
const THE_WORK = String.raw`(?:(?:the|this|these|an?|your|all|failed) )*(?:changes?|upgrade|update|migration|deploy(?:ment)?|release|install(?:ation)?|procedure|process|steps|plan|instructions|everything|it)\b`
const SECTIONS: [SectionKind, RegExp][] = [
  [
    'rollback',
    new RegExp(
      `^(?:${ROLL_BACK})\\b|^(?:${UNDO})(?:\\W*$|\\W+(?:${THE_WORK}|(?:to|back|if|in case|optional|${ROLL_BACK})\\b))`,
    ),
  ],
  ['rollback', /^(?:\S+ ){1,3}roll-?back(?: plan| procedure| steps| instructions)?\W*$/],
  ['rollback', new RegExp(`^(?:steps|instructions|procedure|commands) (?:to|for) (?:${ROLL_BACK}|undo|revert)\\b`)],
  ['troubleshooting', /^(?:if|when) you (?:still )?(?:see|get|encounter|receive|hit|notice|run into)\b/],
  ['troubleshooting', new RegExp(`^(?:${TROUBLE})\\b|^(?:(?!and )\\S+ ){1,2}troubleshooting\\W*$`)],
  [
    'troubleshooting',
    /^(?:(?:what|actions?|steps) (?:\w+ ){0,3})?(?:if|when|in the event of) .*\b(?:fails?|failed|wrong|stuck|breaks?)\b|^(?:in case of|on|handling|recover\w* from) (?:an? )?(?:fail|error|problem)|^(?:(?:disaster |failure )?recovery|failed \w+)\W*$/,
  ],
]
/** Getting ready for a rollback is a part of the procedure. */
const PREPARATION =
  /\b(prepar\w+|prerequisites?|point|snapshot|readiness|enabl\w+|disabl\w+|configur\w+|before|for|and|create|test|verify)\b.*roll-?back|roll-?back (prep|prereq|point|snapshot|readiness)/
const MENTIONS: Record<SectionKind, RegExp> = {
  rollback: new RegExp(`\\b(?:${ROLL_BACK}|${UNDO})\\b`, 'i'),
  troubleshooting: new RegExp(`\\b(?:${TROUBLE}|recover\\w*)\\b`, 'i'),
}

export function headingOf(node: RootContent): Heading | undefined {
  if (node.type === 'heading') return { text: toString(node).trim(), depth: node.depth }
  const [only, rest] = node.type === 'paragraph' ? node.children : []
  const isBold = only?.type === 'strong' && toString(rest ?? '').length < 2
  const isLabel = node.type === 'paragraph' && node.data?.directiveLabel
  if (isBold || isLabel) return { text: toString(node).trim(), depth: LOWEST }
  if (node.type !== 'html' || !/<summary|<\/details>/.test(node.value)) return undefined
  const [, summary = ''] = /<summary[^>]*>([^]*?)<\/summary>/.exec(node.value) ?? []
  return { text: summary.replace(/<[^<>]*>/g, '').trim(), depth: LOWEST }
}

function subjectOf(heading: string): string {
  return heading
    .slice(0, 200)
    .toLowerCase()
    .replace(/\s*\{#.*/, '')
    .replace(NUMBERING, '')
}

export function sectionKindOf(heading: string): SectionKind | undefined {
  const subject = subjectOf(heading)
  return PREPARATION.test(subject) ? undefined : SECTIONS.find(([, pattern]) => pattern.test(subject))?.[0]
}

/** "Revert the DNS change" may be a rollback, or the last thing that the procedure has to do. */
export function mentionsRollback(heading: string): boolean {
  const subject = subjectOf(heading)
  const isOfSomethingOld = /\b(old|existing|legacy|conflicting|temporary)\b/.test(subject)
  return new RegExp(
    `\\b(?:${ROLL_BACK}|roll \\w+ back|go back to|put \\w+ back|revers(?:e|ing) the|previous (?:version|release)${isOfSomethingOld ? '' : `|${UNDO}`})\\b`,
  ).test(subject)
}

/** "Roll back the canary" may be a step, unlike "Roll back the upgrade". */
export function rollsBackOneThing(heading: string): boolean {
  return new RegExp(`^roll(?:ing)? back (?!${THE_WORK}|if|to|in case)\\w`).test(subjectOf(heading))
}

/**
 * An "Uninstall" that an "Install" follows, and none precedes, is a step of the procedure. Between two it may be either.
 * @param others The document's headings before this one, and after it.
 */
export function placeOfUninstall(
  heading: string,
  before: Heading[],
  after: Heading[],
): 'needed' | 'unclear' | undefined {
  const installs = ({ text }: Heading): boolean => /^(?:re-?)?install/.test(subjectOf(text))
  if (!subjectOf(heading).startsWith('uninstall') || !after.some(installs)) return undefined
  return before.some(installs) ? 'unclear' : 'needed'
}

/** Whether a document with this title is wholly about that subject. "Upgrade and rollback" is not. */
export function isAbout(title: string, kind: SectionKind): boolean {
  return title.split(/ (?:and|or|with|&) |[/,]/i).every((part) => MENTIONS[kind].test(part))
}

/** Where the offered section that starts at this node ends. With `resumes`, a step of the procedure ends it. */
export function endOfSection(
  nodes: RootContent[],
  start: number,
  heading: Heading,
  kind: SectionKind,
): { end: number; resumes?: boolean } {
  // Each remedy under "Troubleshooting" is offered by itself, whereas a rollback is one whole.
  const deepest = kind === 'rollback' ? heading.depth : Math.max(heading.depth, LOWEST - 1)
  let hasOwnSteps = kind === 'rollback'
  for (let end = start; end < nodes.length; end++) {
    const { depth = Infinity, text = '' } = headingOf(nodes[end] as RootContent) ?? {}
    const number = Number(/^step (\d+)/i.exec(text)?.[1] ?? 0)
    if (depth <= deepest) return { end }
    if (number > 1 && !hasOwnSteps) return { end, resumes: true }
    hasOwnSteps ||= number > 0
  }
  return { end: nodes.length }
}
