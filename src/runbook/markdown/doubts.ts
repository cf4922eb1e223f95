// A block is certain only if nothing in it or around it is unexplained. This gathers the reasons why one is not.
import type { Code, InlineCode, Nodes, Root, RootContent } from 'mdast'
import { type Source, startOf } from '../source/source.ts'
import { ShellLines } from '../syntax/shell-lines.ts'
import { nodesOf } from '../syntax/tree.ts'
import type { Commands } from './block.ts'
import type { PlainBlock } from './cell.ts'
import type { Info } from './info.ts'
import { isMereName } from './instructions.ts'
import { isComment } from './likeness.ts'
import { Logins } from './logins.ts'
import { Markup } from './markup.ts'
import {
  type Heading,
  headingOf,
  isAbout,
  LOWEST,
  mentionsRollback,
  placeOfUninstall,
  rollsBackOneThing,
  sectionKindOf,
} from './sections.ts'
import { Surroundings, wordsOf } from './surroundings.ts'
import { commandsIn } from './transcript.ts'
import { NAMES_A_PLATFORM } from './wording.ts'

const MEANS = /\b(with|without|using|via|locally|remotely|online|offline)\b/i
const PAIRS: [own: RegExp, other: RegExp][] = [
  [MEANS, MEANS],
  [NAMES_A_PLATFORM, NAMES_A_PLATFORM],
  [/^\W*restor/i, /\bback(ing)? ?up/i],
  [/^\W*disabl/i, /^\W*enabl/i],
]
/** Matches the values that authors write where the reader is to put their own. */
const SAMPLE_VALUE =
  /\bexample\.(com|org|net)\b|\/path\/to\/|(?<=[\s=/"'@])(your[\w-]+|x{3,}|\w+[-_.](host)?name|\{[a-z]\w+\})(?=[\s./"':]|$)(?<!\$\S*)/im

function doubtOfSampleValue(lines: string[]): string | undefined {
  const [value] =
    SAMPLE_VALUE.exec(
      commandsIn(lines)
        .join('\n')
        .replace(/<[^<>]*>|'[^']*'|\s#.*|\bconfig .*/g, ''),
    ) ?? []
  return value && `"${value}" looks like a stand-in for a value of yours.`
}

export class Doubts {
  readonly #source: Source
  readonly #markup: Markup
  readonly #surroundings = new Surroundings()
  readonly #logins = new Logins()
  #isBesideTitled = false
  /** Every real heading, in the order of the text. */
  readonly #headings: (Heading & { node: Nodes })[]

  constructor(source: Source, tree: Root) {
    this.#source = source
    this.#markup = new Markup(source, tree)
    this.#headings = [...nodesOf(tree)].flatMap((node) =>
      node.type === 'heading' ? { ...(headingOf(node) as Heading), node } : [],
    )
  }

  isInComment(node: Nodes): boolean {
    return node.position !== undefined && this.#markup.isInComment(startOf(node))
  }

  /** Whether a section with a rollback's heading stands where it may be a step of the procedure. */
  mayBeInSequence(node: Nodes): boolean {
    const { text = '', depth } = headingOf(node as RootContent) ?? {}
    if (!rollsBackOneThing(text)) return this.#placeOfUninstall(node) !== undefined
    const after = this.#headings.slice(this.#headings.findIndex((heading) => heading.node === node) + 1)
    return node.type === 'heading' && after.some((heading) => heading.depth === depth && !sectionKindOf(heading.text))
  }

  #placeOfUninstall(node: Nodes): ReturnType<typeof placeOfUninstall> {
    const { text = '' } = headingOf(node as RootContent) ?? {}
    if (!/uninstall/i.test(text)) return undefined
    const at = this.#headings.findIndex((heading) => heading.node === node)
    // The first heading is mostly the page's title.
    return at < 0 ? undefined : placeOfUninstall(text, this.#headings.slice(1, at), this.#headings.slice(at + 1))
  }

  /** Call this for all that is no block. `subject` is what the document is about. */
  read(
    node: RootContent,
    heading: Heading | undefined,
    offer: 'offered' | 'in offered' | undefined,
    subject: string,
  ): void {
    if (this.isInComment(node)) return
    const isTitle = node === this.#headings[0]?.node && this.#isTitle(subject)
    if (!isTitle && (node.type === 'paragraph' || node.type === 'heading'))
      this.#logins.readProse(wordsOf(node), this.#source.place(node).line)
    if (node.type === 'paragraph')
      for (const child of node.children) if (child.type === 'inlineCode') this.#readShown(child)
    if (!heading) return this.#surroundings.read(node)
    const isExplained =
      offer !== undefined ||
      isAbout(subject, 'rollback') ||
      this.#placeOfUninstall(node) === 'needed' ||
      this.#holdsOfferedRollback(node)
    const standing = offer === 'offered' ? offer : isTitle ? 'title' : undefined
    this.#surroundings.enterHeading(heading, standing, isExplained, this.#doubtAmongHeadings(node))
  }

  within<T>(node: Nodes, read: () => T): T {
    return this.#surroundings.within(node, read)
  }

  /** Call this for a block that is only shown. */
  passOver(fence: Code, info: Info): void {
    this.#surroundings.passBlock()
    if (!info.isExcluded && !this.isInComment(fence) && !fence.value.includes('\n')) this.#readShown(fence)
  }

  /** A reader types a login that is only shown, too. */
  #readShown(node: Code | InlineCode): void {
    const command = node.value.replace(/^\$ /, '')
    if (/^(ssh|sudo|su) /.test(command)) this.#logins.readBlock([command], this.#source.place(node).line)
  }

  of(
    fence: Code,
    info: Info,
    { transcript, doubt: ofLooks, interpreter }: Commands,
    next: RootContent | undefined,
  ): Pick<PlainBlock, 'doubt' | 'doubtIsIn' | 'loginHost'> {
    const isShell = info.lang !== 'zx' && !interpreter && !info.options.some(({ name }) => name === 'with')
    const lines = isShell ? transcript.flatMap(({ text, isSample }) => (isSample ? [] : text)) : []
    const comments = isShell ? commentsIn(transcript.map(({ text }) => text)) : []
    const hasHost = info.options.some(({ name }) => name === 'host')
    const around = this.#surroundings.doubtOfBlock(lines.join('\n'), comments, next)
    const login = hasHost ? undefined : this.#logins.readBlock(commandsIn(lines), this.#source.place(fence).line)
    if (info.isMeant) return { doubt: undefined }
    const option = info.unknown && `It has the option "${info.unknown}", whose meaning is not known.`
    const context =
      option ??
      this.#doubtOfTitle(info, next) ??
      this.#markup.doubtAt(startOf(fence)) ??
      around ??
      doubtOfSampleValue(lines)
    const doubt = [ofLooks, context, login?.doubt].filter(Boolean).join(' ') || undefined
    const namesHost = transcript.some(({ host }) => host)
    if (ofLooks) return { doubt }
    if (!login || namesHost) return { doubt, doubtIsIn: 'surroundings' }
    return { doubt, doubtIsIn: context ? 'login and surroundings' : 'login', loginHost: login.host }
  }

  /** Fences that stand side by side, each under its own title, are tabs on many sites. */
  #doubtOfTitle({ options }: Info, next: RootContent | undefined): string | undefined {
    const title = options.find(({ name }) => name === 'title')?.value
    const isBeside =
      next?.type === 'code' && /^(sh|bash|shell|console)$/.test(next.lang ?? '') && /\btitle=/.test(next.meta ?? '')
    const wasBeside = this.#isBesideTitled
    this.#isBesideTitled = title !== undefined && isBeside
    if (title && mentionsRollback(title)) return `Its title "${title}" speaks of rolling back.`
    return title && (isBeside || wasBeside)
      ? 'It stands beside another block with a title, and may be its alternative.'
      : undefined
  }

  /** A first heading is the title if no other stands at its level, or if it says what the page is about. */
  #isTitle(subject: string): boolean {
    const [first, ...rest] = this.#headings
    return rest.every(({ depth }) => depth > (first?.depth ?? 0))
      ? first?.text === subject || first?.depth === 1
      : false
  }

  /** Some headings are plain alone, and alternatives beside another. */
  #doubtAmongHeadings(node: Nodes): string | undefined {
    if (node.type === 'heading' && node.children[0]?.type === 'delete') return 'A heading above it is struck out.'
    const label = headingOf(node as RootContent)
    if (label?.depth === LOWEST && node.type === 'paragraph' && !node.data?.directiveLabel && isMereName(label.text))
      return `"${label.text}" above it may name one of several ways.`
    const text = node.type === 'heading' ? wordsOf(node) : ''
    const other = PAIRS.flatMap(([own, pair]) => {
      const [word] = own.exec(text) ?? []
      // Two headings that name one platform are parts of one procedure.
      const isOther = (found?: string): boolean => found !== undefined && (own === MEANS || found !== word)
      const others = word ? this.#headings.slice(this.#headings[0]?.depth === 1 ? 1 : 0) : []
      return others.find((heading) => heading.node !== node && isOther(pair.exec(heading.text)?.[0])) ?? []
    })[0]
    return other && `Its heading "${text.trim()}" may be an alternative to "${other.text}".`
  }

  /** "Upgrade and rollback" is explained by a "Rollback" under it. */
  #holdsOfferedRollback(node: Nodes): boolean {
    if (node.type !== 'heading' || !/roll|back|un|revert|down/i.test(wordsOf(node))) return false
    const after = this.#headings.slice(this.#headings.findIndex((heading) => heading.node === node) + 1)
    const end = after.findIndex(({ depth }) => depth <= node.depth)
    const under = end < 0 ? after : after.slice(0, end)
    return sectionKindOf(wordsOf(node)) === undefined && under.some(({ text }) => sectionKindOf(text) === 'rollback')
  }
}

/** The comments between a block's commands. One inside a script or a here-document explains code, and not the block. */
function commentsIn(lines: string[]): string[] {
  const shell = new ShellLines()
  return lines.flatMap((line) => {
    const isOutside = !shell.goesOn
    const comment = shell.read(line).findLast(({ quoting, text }) => quoting === 'inert' && isComment(text))
    return isOutside && comment ? comment.text.replace(/^#+\s*/, '') : []
  })
}
