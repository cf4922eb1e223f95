// Keeps track of the headings, notes and sentences above a block, and says whether they leave it certain.
import type { Nodes, RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'
import { childrenOf } from '../syntax/tree.ts'
import { TAB, TABS } from './dialects.ts'
import { seemsToOnlyLook } from './likeness.ts'
import { type Heading, LOWEST, mentionsRollback } from './sections.ts'
import { commandsIn } from './transcript.ts'
import {
  asksToEdit,
  doubtOfAfterword,
  doubtOfComments,
  doubtOfHeading,
  doubtOfRest,
  governingIn,
  lastingDoubtOf,
  nearDoubtOf,
} from './wording.ts'

/** The part of the text under a heading, or inside a list item or a note. */
interface Scope {
  depth: number
  /** Nothing outside an offered section counts in it. */
  isOffered?: boolean
  /** The doubt that its heading or its kind raises. */
  heading?: string
  /** The doubt that a sentence in it has raised, for all that follows. */
  doubt?: string
}

/** Notes of these kinds hold steps like any others. */
const PLAIN_NOTE =
  /^(note|info|important|warning|caution|abstract|summary|primary|secondary|success|aside|admonition|callout|alert|notice|div|container|card|steps?)$/i
const KIND_OF_QUOTE = /^\W*(danger|tip|hint|example)\b/i
const SWITCHES_OFF =
  /^<!--.{0,40}\b(skip\w*|ignore\w*|no.?(run|test|exec)\w*|disable|false)\b(?<!(stepgate|prettier|lint|vale|spell)\S*.*)/i
const INCLUDE = /^(--8<--|!\[\[(?!.*\.(png|jpe?g|svg|gif))|\{[{%][<%#-]?\s*(include|readfile|snippet)).*/i
/** A lead as short as "Run:" leaves the saying to the paragraph before it. */
const SHORTEST_LEAD = 40

/** Code in a sentence is a name, whose words mean nothing. */
export function wordsOf(node: Nodes): string {
  if (node.type === 'inlineCode') return 'X'
  return 'children' in node ? childrenOf(node).map(wordsOf).join('') : toString(node)
}

export class Surroundings {
  #scopes: Scope[] = [{ depth: 0 }]
  /** The paragraphs since the last block or heading. */
  #lead: string[] = []
  /** What markup above the next block says against it. */
  #mark?: string
  /** What leaves the whole rest of the sequence doubtful. */
  #rest?: string
  #isIntroduction = true
  /** Whether the present section is meant to be about rolling back. */
  #isAboutRollback = false
  #titleDepth = 0
  #isWithin = false
  /** Whether no block has come yet in an offered section, whose first words say when it is for. */
  #isExpected = false

  get #scope(): Scope {
    return this.#scopes.at(-1) as Scope
  }

  /** With `isExplained`, a mention of rolling back in this heading is accounted for. */
  enterHeading(
    { text, depth }: Heading,
    standing: 'title' | 'offered' | undefined,
    isExplained: boolean,
    amongOthers?: string,
  ): void {
    // The introduction says when the page as a whole applies.
    if (depth < LOWEST && !this.#isWithin)
      for (const scope of this.#scopes) if (scope.depth <= this.#titleDepth) scope.doubt = undefined
    const kept = this.#scopes.filter((scope) => scope.depth < depth)
    const rollback =
      !isExplained && mentionsRollback(text) && `"${text}" may be a rollback, and not a part of the procedure.`
    const heading = rollback || (standing ? undefined : (doubtOfHeading(text) ?? amongOthers))
    this.#scopes = [...kept, { depth, heading, isOffered: standing === 'offered' }]
    if (standing === 'title') this.#titleDepth = depth
    else if (depth < LOWEST) this.#isIntroduction = false
    if (depth < LOWEST || standing) this.#isAboutRollback = isExplained
    else this.#rest ??= doubtOfRest(text, this.#isIntroduction)
    this.#isExpected = standing === 'offered' || (this.#isExpected && depth >= LOWEST)
    this.#lead = []
  }

  read(node: RootContent): void {
    if (node.type === 'html' && SWITCHES_OFF.test(node.value.slice(0, 200)))
      this.#mark = `The comment above it may switch it off (${node.value.slice(0, 60)}).`
    if (node.type !== 'paragraph') return
    const text = wordsOf(node)
    const [include] = INCLUDE.exec(toString(node)) ?? []
    if (include) this.#mark = `Something is included above it (${include.slice(0, 60)}), which is not read or run.`
    if (node.children[0]?.type === 'delete') this.#mark = 'The text that leads to it is struck out.'
    if (!this.#scopes.some(({ isOffered }) => isOffered) && !this.#isAboutRollback) {
      this.#rest ??= doubtOfRest(text, this.#isIntroduction)
      if (text.endsWith(':') && mentionsRollback(text.split(/[.!?] /).at(-1) ?? ''))
        this.#scope.doubt ??= 'The text that leads to it speaks of rolling back.'
    }
    this.#lead = [...this.#lead.slice(-1), text]
    this.#scope.doubt ??= lastingDoubtOf(governingIn(text), this.#isExpected)
  }

  /** Reads what a list, a note or a quote holds. What is said in there ends with it. */
  within<T>(node: Nodes, read: () => T): T {
    const [scopes, lead, isWithin] = [this.#scopes, this.#lead, this.#isWithin]
    const last = node.type === 'list' && lead.at(-1)?.trim().endsWith(':') ? (lead.at(-1) ?? '') : ''
    const introduction = lastingDoubtOf(last, this.#isExpected) ?? nearDoubtOf(last, this.#isExpected)
    // A heading in here ends no section that is outside.
    this.#scopes = [{ depth: 0, heading: doubtOfNote(node) ?? this.#standing() ?? introduction }]
    // A tab's block has the lead of its set.
    if (node.type === 'listItem' || node.type === 'list') this.#lead = []
    const isTab = node.type === 'containerDirective' && node.name === TAB
    this.#isWithin = true
    const result = read()
    if (isTab) this.#lead = lead
    // A note with nothing in it was meant to hold what follows.
    if (
      node.type === 'containerDirective' &&
      node.children.every((child) => child.type === 'paragraph' && child.data?.directiveLabel)
    )
      this.#lead = [wordsOf(node)]
    if (node.type === 'containerDirective' && node.name === TABS) this.#lead = []
    this.#scopes = scopes
    this.#isWithin = isWithin
    return result
  }

  /** Call this for each block of commands. `comments` are its own, and `next` is what follows it. */
  doubtOfBlock(code: string, comments: string[], next: RootContent | undefined): string | undefined {
    const [last = '', before = ''] = this.#lead.toReversed()
    const mark = this.#mark
    const rest = this.#scopes.some(({ isOffered }) => isOffered) || this.#isAboutRollback ? undefined : this.#rest
    this.#isIntroduction = false
    // "If so, run this. Then run that." makes both conditional.
    this.#scope.doubt ??= lastingDoubtOf(last.length < SHORTEST_LEAD ? `${before}. ${last}` : last, this.#isExpected)
    const near = nearDoubtOf(last, this.#isExpected, code !== '' && commandsIn(code.split('\n')).every(seemsToOnlyLook))
    const afterword =
      next && next.type !== 'heading' && next.type !== 'code' ? doubtOfAfterword(wordsOf(next)) : undefined
    const isToBeEdited = [last, ...comments].some(asksToEdit) && !/<\w[^<>]*>|\$\{?[A-Z]/.test(code)
    const edit = isToBeEdited ? 'The text asks for a value in it to be replaced.' : undefined
    this.passBlock()
    this.#isExpected = false
    return this.#standing() ?? near ?? mark ?? doubtOfComments(comments) ?? afterword ?? edit ?? rest
  }

  /** Call this for a block that is only shown. */
  passBlock(): void {
    this.#lead = []
    this.#mark = undefined
  }

  #standing(): string | undefined {
    const from = Math.max(
      this.#scopes.findLastIndex(({ isOffered }) => isOffered),
      0,
    )
    return this.#scopes
      .slice(from)
      .map(({ heading, doubt }) => heading ?? doubt)
      .findLast(Boolean)
  }
}

function doubtOfNote(node: Nodes): string | undefined {
  const isNote = node.type === 'containerDirective' && ![TAB, TABS].includes(node.name)
  const quoted = node.type === 'blockquote' ? KIND_OF_QUOTE.exec(toString(node.children[0]))?.[1] : undefined
  const kind = isNote ? (PLAIN_NOTE.test(node.name) ? undefined : node.name) : quoted
  return kind && `It stands in a "${kind.toLowerCase()}" box, which may be no part of the procedure.`
}
