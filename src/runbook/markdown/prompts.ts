import { ShellLines } from '../syntax/shell-lines.ts'
import { isComment, likenessOf } from './likeness.ts'
import { PROGRAMS } from './programs.ts'

export interface Line {
  /** The line without its prompt. */
  text: string
  isSample: boolean
  /** The host that the line's prompt names, with its user. */
  host?: string
  /** Why the line must not run as it stands. */
  flaw?: string
}

/** Gives the prompt that a line starts with. One block has one style, since output has lines that start with any sign. */
export type PromptStyle = (line: string) => string | undefined

const NAME = String.raw`\w[\w.-]*`
const ENVIRONMENT = String.raw`^[ \t]*(?:\([\w.@/-]+\) ?)?`
const GAP = String.raw`(?:[ \t\u00A0]+|$)`
/** Each form captures the host, if it has one. */
const FORMS = [
  String.raw`\$|(?:ba|z)?sh-[\d.]+[$#]|shell>|~\S*[$#]|[~/] [$#%]`,
  // root@db-1:~#, root@db-1 #, me@laptop ~ %
  String.raw`(${NAME}@${NAME})(?:[: ][^\s$#%]*)? ?[$#%]`,
  // [root@db-1 ~]#, [db-1]$
  String.raw`\[((?:${NAME}@)?${NAME})(?:[ :][^\]]*)?\](?:[$#]|(?<=@.*) [$#])`,
  // db-1#, db-1:~ #
  String.raw`(?=[a-z])(${NAME})(?::[~/][^\s$#]* ?)?[$#]`,
]
const USUAL = new RegExp(`${ENVIRONMENT}(?:${FORMS.join('|')})${GAP}`)
/** A prompt with one of these names says nothing about another machine. */
const NO_HOST = /^(root|user|admin|shell|bash|sh|local)$|(^|@)(localhost|host|hostname)$/
/** Oh My Zsh follows its arrow with the folder and the git branch. */
const ARROW = /^[ \t]*[➜❯→λ]( +)(?:(\S+) +(git:\(\S+\) +(?:✗ +)?)?(?=(\S+)))?/
/** What a shell prints before each further line of a command. Zsh names all that is still open. */
const SECOND_PROMPT =
  /^(?:(?:[bd]?quote|(?:err)?pipe|heredocd?|cmd(?:and|or|subst)|for(?:each)?|while|until|if|then|el(?:se|if)(?:-then)?|case|function|subsh|cursh|array|math|braceparam) ?)*>(?: |$)/
const UNENDED = 'A command has no end, so its sample output cannot be told from it.'

export const usualPrompt: PromptStyle = (line) => USUAL.exec(line)?.[0]

function arrowPrompt(line: string): string | undefined {
  const [whole, gap = '', word = '', branch, next = ''] = ARROW.exec(line) ?? []
  if (whole === undefined) return undefined
  const isCommand = PROGRAMS.has(word) || likenessOf(word) === 'yes'
  const isFolder = branch || word === '~' || (!isCommand && (gap.length > 1 || likenessOf(next) === 'yes'))
  return isFolder ? whole : whole.slice(0, whole.indexOf(gap, whole.search(/\S/)) + gap.length)
}

/** A prompt that is one fixed text, at one depth of indentation. */
export function literalPrompt(sign: string): PromptStyle {
  return (line) =>
    line.startsWith(`${sign} `) ? line.slice(0, -line.slice(sign.length).trimStart().length || undefined) : undefined
}

/** The style of prompt that this line has, if it has one that cannot be a comment. */
export function styleOf(line: string, known?: ReadonlySet<string>): PromptStyle | undefined {
  if (usualPrompt(line) !== undefined) return usualPrompt
  if (arrowPrompt(line) !== undefined) return arrowPrompt
  const [, sign, rest = ''] = /^(\s*(?:\([\w.-]+\) ?)?[%>]) +(\S.*)/.exec(line) ?? []
  if (sign === undefined) return undefined
  // `> app.log` empties a file, and has to go on doing so.
  const isRedirection = sign.endsWith('>') && !/^\S+\s+[^\s#;&|]/.test(rest) && likenessOf(rest, known) !== 'yes'
  return isRedirection || (sign.endsWith('>') && /^["']?[/$~]\S*\s*(#|$)/.test(rest)) ? undefined : literalPrompt(sign)
}

function hostIn(prompt: string): string | undefined {
  const host = USUAL.exec(prompt)?.slice(1).find(Boolean)
  return host && !NO_HOST.test(host) ? host : undefined
}

/** Tells the commands of a block from its sample output, by their prompts. */
export function readPrompts(lines: string[], promptOf: PromptStyle): Line[] {
  let shell = new ShellLines()
  let firstPlace: string | undefined
  let hasSecondPrompts: boolean | undefined
  return lines.map((line, index) => {
    const isInCommand = shell.goesOn && (shell.isInText || SECOND_PROMPT.test(line) || isComment(line))
    const prompt = isInCommand ? undefined : promptOf(line)
    if (prompt === undefined && !shell.goesOn) return { text: line, isSample: true }
    let text = line
    let flaw, host
    if (prompt === undefined) {
      hasSecondPrompts ??= startsSecondPrompts(lines, index, shell.documentEnd)
      if (hasSecondPrompts) text = line.replace(SECOND_PROMPT, '')
    } else {
      text = line.slice(prompt.length)
      host = hostIn(prompt)
      const place = host ?? '$'
      if (place !== (firstPlace ??= place))
        flaw = `The prompt changes from ${firstPlace} to ${place}, but every line would run in one place.`
      if (shell.goesOn) flaw = UNENDED
      shell = new ShellLines()
      hasSecondPrompts = undefined
    }
    shell.read(text)
    return { text, isSample: false, host, flaw: index === lines.length - 1 && shell.goesOn ? UNENDED : flaw }
  })
}

/** In a here-document a leading `> ` may be its text, so there it is a prompt only if the last line has one too. */
function startsSecondPrompts(lines: string[], index: number, documentEnd: string | undefined): boolean {
  if (!SECOND_PROMPT.test(lines[index] ?? '')) return false
  if (documentEnd === undefined) return true
  return lines.slice(index).find((line) => line.replace(SECOND_PROMPT, '') === documentEnd) !== documentEnd
}
