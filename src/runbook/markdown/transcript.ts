// Finds which lines of a block are commands, with the help of how the rest of the document is written.
import { ShellLines } from '../syntax/shell-lines.ts'
import {
  countSmallWords,
  hasShellSigns,
  isComment,
  likenessOf,
  looksLikeCommand,
  looksLikeOutput,
  programOf,
} from './likeness.ts'
import { type Line, literalPrompt, type PromptStyle, readPrompts, styleOf, usualPrompt } from './prompts.ts'

/** What the document's code blocks have in common. */
export interface Habits {
  /** The programs that the document is known to call. */
  programs: ReadonlySet<string>
  /** Whether several blocks, and more than have comments, have their commands after a `#`. */
  hasRootPrompts: boolean
}

export interface Transcript {
  lines: Line[]
  hasPrompts: boolean
  /** Why the lines may have been told apart wrongly. */
  doubt?: string
}

/** What a block's first line says about its prompts. */
interface Declared {
  /** Whether its label is one for a session, such as `console`, and not for a script. */
  isSession?: boolean
  prompt?: string
}

const HASH = /^\s*#[ \t\u00A0]+(?=\S)/
const PRINTS_A_FILE = /^(sudo )?(cat|less|more|head|tail|vim?|nano|crontab)\s[^<>|]*$/
const UNCLEAR_HASH = 'Its "#" may be a root prompt or a comment.'

const isBlank = (line: string): boolean => line.trim() === ''
const afterHash = (line: string): string => (HASH.test(line) ? line.replace(HASH, '') : '')

export function habitsOf(blocks: string[]): Habits {
  const programs = new Set<string>()
  const split = blocks.map((block) => block.split('\n'))
  for (const line of split.flat()) {
    const prompt = usualPrompt(line)
    const program = (prompt !== undefined || likenessOf(line) === 'yes') && programOf(line.slice(prompt?.length))
    if (program) programs.add(program)
  }
  const hashed = split.filter((lines) => HASH.test(lines.find((line) => !isBlank(line)) ?? ''))
  const { length: roots } = hashed.filter((lines) => {
    const transcript = asRoot(lines, programs)
    const likenesses = (isSample: boolean): string[] =>
      transcript.flatMap((line) => (line.isSample === isSample ? likenessOf(line.text, programs) : []))
    return likenesses(false).includes('yes') && !likenesses(true).includes('yes') && !lines.some(usualPrompt)
  })
  return { programs, hasRootPrompts: roots > 1 && roots > hashed.length - roots }
}

export function transcriptOf(lines: string[], habits: Habits, { isSession, prompt }: Declared = {}): Transcript {
  const first = lines.find((line) => !isBlank(line) && !isComment(line)) ?? ''
  if (prompt && usualPrompt(`${prompt} `) === undefined && lines.some(literalPrompt(prompt)))
    return { lines: readPrompts(lines, literalPrompt(prompt)), hasPrompts: true }
  // A caption or a piece of earlier output may stand above the first prompt.
  const isBelow = likenessOf(first, habits.programs) === 'no' && /^\s*[A-Z.…(]\S*(\s|$)(?<!=.*)/.test(first)
  const style =
    styleOf(first, habits.programs) ?? (isBelow && startsOf(lines).some(usualPrompt) ? usualPrompt : undefined)
  if (style) return withPrompts(lines, style, habits)
  return withHashes(lines, habits, isSession) ?? withoutPrompts(lines, habits)
}

/** Among other prompts a `#` is mostly a comment, so only a whole command after one raises a doubt. */
function withPrompts(lines: string[], style: PromptStyle, { programs }: Habits): Transcript {
  const read = readPrompts(lines, style)
  const isRootCommand = (line: string): boolean => {
    const text = afterHash(line)
    const isWhole = hasShellSigns(text) || text.split(' ').length > 2
    return isWhole && likenessOf(text, programs) === 'yes' && !countSmallWords(text)
  }
  const showsFile = read.some(({ text, isSample }) => !isSample && PRINTS_A_FILE.test(text))
  if (showsFile) return { lines: read, hasPrompts: true }
  if (!read.some(({ text, isSample }) => isSample && isRootCommand(text))) {
    const stray = read
      .find(({ text, isSample }) => isSample && looksLikeCommand(text.replace(/^\$(?=[a-z])/, ''), programs))
      ?.text.slice(0, 60)
    return {
      lines: read,
      hasPrompts: true,
      doubt: stray && `"${stray.trim()}" has no prompt, but looks like a command.`,
    }
  }
  const either: PromptStyle = (line) => style(line) ?? (isRootCommand(line) ? HASH.exec(line)?.[0] : undefined)
  return { lines: readPrompts(lines, either), hasPrompts: true, doubt: UNCLEAR_HASH }
}

function asRoot(lines: string[], programs: ReadonlySet<string>): Line[] {
  return readPrompts(lines, (line) =>
    likenessOf(afterHash(line), programs) === 'no' ? undefined : HASH.exec(line)?.[0],
  )
}

/** Returns undefined where every `#` starts a comment. */
function withHashes(lines: string[], { programs, hasRootPrompts }: Habits, isSession = false): Transcript | undefined {
  const root = asRoot(lines, programs)
  const start = root.findIndex(({ isSample }) => !isSample)
  if (start < 0 || !lines.slice(0, start).every((line) => isBlank(line) || HASH.test(line))) return undefined
  const commands = startsOf(root.flatMap(({ text, isSample }) => (isSample ? [] : text)))
  const rest = root.flatMap(({ text, isSample }) => (isSample && !isBlank(text) && !isComment(text) ? text : []))
  const [next] = rest
  const sure = commands.filter((line) => likenessOf(line, programs) === 'yes')
  const asPrompts = (isCertain: boolean): Transcript => ({
    lines: root,
    hasPrompts: true,
    doubt: isCertain && sure.length === commands.length ? undefined : UNCLEAR_HASH,
  })
  if (next === undefined)
    return sure.length || isSession || hasRootPrompts ? asPrompts(isSession || hasRootPrompts) : undefined
  if (!sure.length)
    return (isSession || hasRootPrompts) && rest.every((line) => isNoCommand(line, programs))
      ? asPrompts(false)
      : undefined

  const hasCommands = rest.some((line) => likenessOf(line, programs) === 'yes')
  if (sure.some((line) => PRINTS_A_FILE.test(line))) return asPrompts(!hasCommands || hasRootPrompts)
  if (hasCommands) return hasRootPrompts ? { ...withoutPrompts(lines, { programs }), doubt: UNCLEAR_HASH } : undefined
  if (hasRootPrompts || isNoCommand(next, programs)) return asPrompts(true)
  return isSession ? asPrompts(false) : { ...withoutPrompts(lines, { programs }), doubt: UNCLEAR_HASH }
}

/** A line that is no command by its looks may still be one of a program with a capital letter, such as `Rscript`. */
function isNoCommand(line: string, programs: ReadonlySet<string>): boolean {
  return (
    looksLikeOutput(line) ||
    (likenessOf(line, programs) === 'no' && !hasShellSigns(line) && !/^\s*[({"'$<!]/.test(line))
  )
}

/** All is commands, unless what a program prints follows them. */
function withoutPrompts(lines: string[], { programs }: Pick<Habits, 'programs'>): Transcript {
  const shell = new ShellLines()
  let isInOutput = false
  let hasCommands = false
  let doubt: string | undefined
  const read = lines.map((text): Line => {
    if (!shell.goesOn && !isBlank(text) && !isComment(text)) {
      const likeness = likenessOf(text, programs)
      if (isInOutput && likeness !== 'no') doubt = 'It has no prompts to tell its commands from their output.'
      isInOutput = isInOutput ? likeness !== 'yes' : hasCommands && looksLikeOutput(text)
      hasCommands ||= likeness !== 'no'
    }
    if (!isInOutput) shell.read(text)
    return { text, isSample: isInOutput }
  })
  return { lines: read, hasPrompts: false, doubt }
}

/** The commands, each joined into one line, without the text of their here-documents. */
export function commandsIn(lines: string[]): string[] {
  return startsOf(
    lines
      .join('\n')
      .replace(/\s*\\\n\s*/g, ' ')
      .split('\n'),
  )
}

/** The lines at which a command starts: neither comments, nor continuations, nor the text of a here-document. */
export function startsOf(lines: string[]): string[] {
  const shell = new ShellLines()
  return lines.filter((line) => {
    const isStart = !shell.goesOn && !isBlank(line) && !isComment(line)
    shell.read(line)
    return isStart
  })
}
