// Judges by its looks whether a line is a shell command. Nothing here is certain, so its callers ask where it matters.
import { PROGRAM_NAME, PROGRAMS, WORDS_AND_PROGRAMS } from './programs.ts'

export type Likeness = 'yes' | 'maybe' | 'no'

/** Only the start of a line is looked at, which keeps the patterns below quick on any file. */
const MOST_READ = 300
const QUOTED = /"[^"]*"|'[^']*'|<[^<>]*>|\s#.*/g
const SMALL_WORDS =
  /(?<=\s)(a|an|and|are|as|be|been|by|can|for|from|has|have|if|is|it|its|must|not|of|or|our|should|that|the|then|these|this|to|was|we|when|will|with|you|your)(?=[\s,.:]|$)/g
/** Matches an option, a path, a variable, a pipe, a redirection, a placeholder, or a backslash that continues the line. */
const SHELL_SIGN = /\s(--?[a-zA-Z]|[.~]{0,2}\/[\w.]|["']?\$[\w{(]|\|\|? |&& |>>? ?[\w/]|<<|<\p{L}[^<>]*>|\\$)/u
const COMPOUND =
  /^(for \w+ in |for \(\(|(if|while|until) (\[|.*; *(then|do)\b)|case .* in$|\w+ ?\(\) *\{|\[\[? |\. [\w/.~$])/
const ASSIGNMENTS = /^(?:[A-Za-z_]\w*=(?:"[^"]*"|'[^']*'|\$\(.*|`.*|\S*)(?:\s+|$))+/
const FIRST_WORD = /^(?:[a-z][\w.+-]*|["']?[.~$]?[\w${}.]*\/[\w${}./+-]*\w["']?)(?=[\s;]|$)/
const PATH_OF_PROGRAM = /^["']?(\.\/|\$)|\bs?bin\//
/** Matches a setting, the opening of a block, or a statement of another language. */
const NOT_SHELL = /^\S+\s+(:?=|=>|:)\s|\s\{$|[^\\];$/
const COLUMNS = /\S(?: {2,}|\t)\S.*\S(?: {2,}|\t)\S/

/** Matches the lines that programs print, and that no shell could run. */
const OUTPUT = [
  /^(\.\.\.|…)$|^[\w.-]+\s+= |^(INFO|WARN(ING)?|ERROR|DEBUG|FATAL)[\s[:]/,
  /^[A-Z][A-Z\d_()/-]+( [A-Z()]+)?(\s+[A-Z][A-Z\d_()/.%-]+){2,}\s*$|^[A-Z][\w-]*( [\w()]+)*( {2,}|\t)[A-Z]\w/,
  /^[A-Za-z][\w ./()-]{0,40}:(\s|$)(?<=^[A-Z].*|^\S+\s?)/,
  /^(\{\s*"|\[\s*[{"]|\[[\w .:+-]+\](\s*$|\s+[A-Za-z]{3})(?<!\s\]\s*\w*)|[|+][-=+ /]|[-=]{3}|<\?xml)/,
  /^(\d{4}[-/]\d\d[-/]\d\d|[IWE]\d{4} \d\d:|[-dl][-r][-w][-xs][-rwxst]{6}|[─-╿●✓✔])/,
  /^[a-z][\w.]*\/[\w.:-]+ (created|configured|unchanged|deleted|patched|labeled|annotated|scaled|restarted|cordoned|drained|uncordoned)$/,
]

export function isComment(line: string): boolean {
  return line.trimStart().startsWith('#')
}

export function looksLikeOutput(line: string): boolean {
  const text = line.trim().slice(0, MOST_READ)
  return OUTPUT.some((pattern) => pattern.test(text))
}

export function hasShellSigns(line: string): boolean {
  return SHELL_SIGN.test(line.slice(0, MOST_READ))
}

export function countSmallWords(line: string): number {
  return line.slice(0, MOST_READ).replace(QUOTED, '').match(SMALL_WORDS)?.length ?? 0
}

export function programOf(line: string): string | undefined {
  return FIRST_WORD.exec(
    line
      .trim()
      .slice(0, MOST_READ)
      .replace(/^sudo +/, ''),
  )?.[0]
}

/** @param known The programs that the document calls elsewhere. */
export function likenessOf(line: string, known: ReadonlySet<string> = new Set()): Likeness {
  const whole = line.trim().slice(0, MOST_READ)
  if (COMPOUND.test(whole)) return 'yes'
  const text = whole.replace(ASSIGNMENTS, '')
  if (!text) return !whole ? 'no' : /=["']?(\$\(|`|<)/.test(whole) ? 'yes' : 'maybe'
  const [program] = FIRST_WORD.exec(text) ?? []
  if (!program || looksLikeOutput(text)) return 'no'
  if (/^(echo|printf|sudo)\s/.test(text) || /^export \w+=/.test(text)) return 'yes'

  const bare = text.replace(QUOTED, '').trimEnd()
  const hasSigns = hasShellSigns(text)
  const isProgram =
    PROGRAMS.has(program) || PROGRAM_NAME.test(program) || PATH_OF_PROGRAM.test(program) || known.has(program)
  // A command has a small word now and then, as in `ip route add to`, but a sentence has several.
  if (countSmallWords(text) > Number(isProgram) + Number(hasSigns) || /\w{2}[.:?]$|\w, /.test(hasSigns ? '' : bare))
    return 'no'
  if (!hasSigns && (COLUMNS.test(bare) || NOT_SHELL.test(bare))) return isProgram && bare.endsWith(';') ? 'maybe' : 'no'
  if (WORDS_AND_PROGRAMS.has(program))
    return hasSigns || /^(reboot|sleep \d+|service \S+ (re)?st\w+)$/.test(bare) ? 'yes' : 'maybe'
  if (isProgram) return 'yes'
  if (NOT_SHELL.test(bare) || COLUMNS.test(bare)) return 'no'
  if (/\s(--[a-z]|-[a-zA-Z]\b)|\s\| /.test(bare)) return 'yes'
  return program.includes('/') && !hasSigns ? 'no' : 'maybe'
}

/** Whether a line among a program's output may as well be a command whose prompt was forgotten. */
export function looksLikeCommand(line: string, known: ReadonlySet<string>): boolean {
  const likeness = likenessOf(line, known)
  return (
    likeness === 'yes' || (likeness === 'maybe' && /\S \S/.test(line) && WORDS_AND_PROGRAMS.has(programOf(line) ?? ''))
  )
}

const LOOKER = /^(sudo )?(cat|df|dig|du|echo|free|grep|head|journalctl|ls\w*|ps|ss|stat|tail|uptime)(\s|$)/
const LOOKING_VERB = /\s(describe|get|info|inspect|list|logs|ls|show|status|top|version)(\s|$)/
const MAY_CHANGE =
  /[>;&`]|\$\(|\|(?! *(grep|head|jq|sort|tail|wc)\b)|\s(delete|exec|remove|rm|run|set|--vacuum\S*)(\s|$)/

export function seemsToOnlyLook(command: string): boolean {
  const text = command.trim().replace(/<[^<>]*>/g, '')
  return (LOOKER.test(text) || LOOKING_VERB.test(text)) && !MAY_CHANGE.test(text)
}
