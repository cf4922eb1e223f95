import { ShellLines } from '../syntax/shell-lines.ts'

/** `$ `, `root@host:~# `, `[root@host ~]# `, `me@host ~ % ` and `bash-5.2$ `, each perhaps after a `(venv)`. */
const PROMPT =
  /^[ \t]*(?:\([\w.-]+\) )?(?:\$|[\w.-]+@[\w.-]+(?:[: ][^\s$#%]*)? ?[$#%]|\[[\w.-]+@[^\]]*\] ?[$#]|(?:ba)?sh-[\d.]+[$#])(?:[ \t\u00A0]|$)/
/** What a shell prints before each further line of a command. */
const SECOND_PROMPT = /^>(?: |$)/
const UNENDED = 'A command has no end, so its sample output cannot be told from it.'

export interface Line {
  /** The line without its prompt. */
  text: string
  isSample: boolean
  /** Why the line may not be meant to run on this machine as it stands. */
  doubt?: string
}

/** Tells the commands in a fence from its sample output. With no prompt at its start, all of it is commands. */
export function readPrompts(fence: string): Line[] {
  const lines = fence.split('\n')
  if (!PROMPT.test(lines.find((line) => /^\s*[^\s#]/.test(line)) ?? '')) {
    return lines.map((text) => ({ text, isSample: false }))
  }
  let shell = new ShellLines()
  let firstPlace: string | undefined
  let hasSecondPrompts: boolean | undefined
  return lines.map((line, index) => {
    const prompt = shell.goesOn && shell.isInText ? undefined : PROMPT.exec(line)?.[0]
    if (prompt === undefined && !shell.goesOn) return { text: line, isSample: true }
    let text = line
    let doubt
    if (prompt === undefined) {
      hasSecondPrompts ??= startsSecondPrompts(lines, index, shell.documentEnd)
      if (hasSecondPrompts) text = line.replace(SECOND_PROMPT, '')
    } else {
      text = line.slice(prompt.length)
      const place = /[\w.-]+@[\w.-]+/.exec(prompt)?.[0] ?? '$'
      if (place !== (firstPlace ??= place))
        doubt = `The prompt changes from ${firstPlace} to ${place}, but every line would run here.`
      if (shell.goesOn) doubt = UNENDED
      shell = new ShellLines()
      hasSecondPrompts = undefined
    }
    shell.read(text)
    return { text, isSample: false, doubt: index === lines.length - 1 && shell.goesOn ? UNENDED : doubt }
  })
}

/** In a here-document a leading `> ` may be its text, so there it is a prompt only if the last line has one too. */
function startsSecondPrompts(lines: string[], index: number, documentEnd: string | undefined): boolean {
  if (!SECOND_PROMPT.test(lines[index] ?? '')) return false
  if (documentEnd === undefined) return true
  return lines.slice(index).find((line) => line.replace(SECOND_PROMPT, '') === documentEnd) !== documentEnd
}
