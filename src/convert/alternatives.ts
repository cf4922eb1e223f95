// Finds the sections of which a reader takes just one. Any sign that they follow one another leaves them a sequence.
import type { Nodes } from 'mdast'
import { namesInCode } from '../plan/names.ts'
import type { Cell } from '../plan/plan.ts'
import { headingOf } from '../runbook/markdown/sections.ts'
import { childrenOf, nodesOf, plannedOf } from '../runbook/syntax/tree.ts'
import { type Section, stepsIn } from './outline.ts'

export interface Alternatives {
  /** The heading above them. */
  title: string
  cases: Alternative[]
  /** Whether each is for a situation, so that none may fit. */
  isConditional: boolean
}

export interface Alternative extends Section {
  /** The words of its heading that make it one, such as "Option 2" or "If". */
  label: string
}

/** These words offer a choice wherever they stand. */
const WAYS = 'option|method|alternative|approach'
/** A diagnosis or a test goes through all of its causes or cases, so these count only among remedies. */
const SITUATIONS = 'scenario|case|cause'
const NUMBERED = new RegExp(String.raw`^(${WAYS}|${SITUATIONS}) +#?([1-9]|[A-I])(?![\w']|\.\d)`, 'i')
/** Numbered conditions are mostly steps, unless each names what has been seen. */
const CONDITION = /^(?:\d\. +(?=if (?:you see|the \w+ shows)\b))?if\b/i
/** Matches a condition that follows from an earlier try, one that can hold beside any other, and a step that has one. */
const NO_SITUATION =
  /\b(still|persists?|continues?|remains?|again|also|above|previous|that|this|these|none|nothing|so|helps?|helped|work(s|ed)|fail(s|ed)|succe\w+|needed|necessary|required|applicable|possible|desired|using|enabled|then|you(?! (see|get)\b))\b|^if (not|it)\b|[,:;]/i
const SETTINGS = /\b(options|methods|tests?|testing|config\w*|settings?|examples?)\b/i
const SEQUENCE = new RegExp(
  [
    String.raw`\bin (this |that |the \w+ )?(order(?! (to|for))|turn|sequence)\b|\bsequentially\b|\bone (by one|at a time|after|or more)\b`,
    String.raw`\b(all|each|every|both)( one)?( of)?( the| these)? (following|below|above|(${WAYS}|${SITUATIONS}|step|section)s?)\b`,
    String.raw`\b(all|each|both) of (these|them)\b|\b(do|try|apply|need|use) both\b|\b(that|which) apply\b|\bmore than one\b|\bcombin`,
    String.raw`\b(previous|preceding|next|above|earlier|other) (${WAYS}|${SITUATIONS}|section)s?\b`,
    String.raw`\b(proceed|continue|go on|move on)( (to|with))? (the next|below)\b`,
  ].join('|'),
  'i',
)
const GOES_ON =
  /^\W*(then|next|now|after|once|afterwards|finally|also|in addition|additionally)\b|^[^.]*\b(still|persists|(not|n't) (help|work|enough))/i
/** The last section also holds whatever the page says to all readers before its next heading. */
const FOR_ALL = /\b(either|whichever|whatever|regardless|no matter|in (all|any|both) cases?|any of the)\b/i
const CLOSING = /^[^a-z]*(verif|validat|confirm|clean|next steps|final|after)/i

/** The text for the reader, without code. */
function wordsIn(nodes: Nodes[]): string {
  const wordsOf = (node: Nodes): string => (node.type === 'text' ? node.value : wordsIn(childrenOf(node)))
  return nodes.map(wordsOf).join(' ').replace(/\s+/g, ' ').replaceAll('’', "'")
}

function labelOf({ title }: Section): { label: string; kind: string; position?: number } | undefined {
  const [label, word, mark] = NUMBERED.exec(title) ?? []
  if (label && word && mark)
    return { label, kind: word.toLowerCase(), position: Number(mark) || parseInt(mark, 36) - 9 }
  const [condition] = CONDITION.exec(title) ?? []
  return condition ? { label: condition, kind: 'if' } : undefined
}

export function alternativesIn(parent: Section): Alternatives | undefined {
  const { sections, purpose, title } = parent
  const labelled = sections.flatMap((section, at) => {
    const label = labelOf(section)
    return label ? { ...section, ...label, at } : []
  })
  const [first, second] = labelled
  if (!first?.heading || !second || first.heading.depth === 1) return undefined
  const isOneSet = labelled.every(
    ({ kind, position, at, heading }, index) =>
      kind === first.kind &&
      at === first.at + index &&
      heading?.depth === first.heading?.depth &&
      (position ?? index + 1) === index + 1,
  )
  const isConditional = !WAYS.split('|').includes(first.kind)
  const isInPlace = purpose === 'remedy' || (!isConditional && purpose === undefined && !SETTINGS.test(title))
  const hasOddCondition = first.kind === 'if' && labelled.some((each) => NO_SITUATION.test(each.title))
  if (!isOneSet || !isInPlace || hasOddCondition) return undefined
  const lead = [parent.opening, sections[first.at - 1]?.nodes.slice(-1) ?? []].flat()
  if (SEQUENCE.test(`${title} ${wordsIn(lead)}`) || !standAlone(labelled) || endsForAll(labelled)) return undefined
  return { title, cases: labelled, isConditional }
}

function standAlone(cases: Alternative[]): boolean {
  const cellsIn = ({ nodes }: Section): Cell[] => stepsIn(nodes).flatMap(({ parts }) => parts as Cell[])
  const setBy = (section: Section): string[] => cellsIn(section).flatMap(({ variables }) => variables?.sets ?? [])
  return cases.every((each, index) => {
    const [words, rest] = [wordsIn(each.nodes), each.title.slice(each.label.length)]
    const others = cases.filter((other) => other !== each && NUMBERED.test(other.label))
    const namesAnother = others.some(({ label }) => new RegExp(`\\b${label}\\b`, 'i').test(`${rest} ${words}`))
    const earlier = cases.slice(0, index).flatMap(setBy)
    const inherits = cellsIn(each)
      .flatMap(({ code }) => namesInCode(code))
      .some((name) => earlier.includes(name) && !setBy(each).includes(name))
    const goesOn = index > 0 && (GOES_ON.test(words) || GOES_ON.test(rest))
    // A section that is only offered has been taken out of the sequence, and cannot stand in a case.
    const isOffered = each.nodes.some((node) =>
      [...nodesOf(node)].map(plannedOf).some((planned) => planned && 'kind' in planned && planned.kind === 'trouble'),
    )
    return (
      each.nodes.length > 0 &&
      !(namesAnother || inherits || goesOn || isOffered || SEQUENCE.test(words) || /\boptional\b/i.test(rest))
    )
  })
}

/** Whether the last case seems to end in steps that the others need too. */
function endsForAll(cases: Alternative[]): boolean {
  const closes = ({ nodes }: Section): boolean => nodes.some((node) => CLOSING.test(headingOf(node)?.text ?? ''))
  const { nodes = [] } = cases.at(-1) ?? {}
  const rule = nodes.findIndex(({ type }) => type === 'thematicBreak')
  return (
    FOR_ALL.test(wordsIn(nodes)) ||
    (rule >= 0 && stepsIn(nodes.slice(rule)).length > 0) ||
    (cases.slice(-1).some(closes) && !cases.slice(0, -1).some(closes))
  )
}
