// Bash keeps the statuses of a cell's last pipeline only. In any other, a command's error message is the one sign that it failed.
import type { Cell } from '../../plan/plan.ts'

const SAYS_FAILURE =
  /no such|denied|cannot|can't|could not|couldn't|error|fail|fatal|refused|timed out|unable|not found|is a directory|^curl: \(\d+\)/i
/** The errors of kubectl and docker, which do not start with their program's name. */
const UNSIGNED_ERROR =
  /^(?:Error from server|Unable to connect to the server|The connection to the server|Error response from daemon|Cannot connect to the Docker)/
/** This is too common in logs to count where a cell's streams are read as one. */
const ANY_ERROR = /^(?:error|fatal)\b/i
const BEFORE_PIPE = /^(.*[^|])\|(?!\|)/
/** The author has allowed the command to fail, or has sent its errors down the pipe. */
const IS_MEANT = /\|\| *(?:true|:) *;? *[})]|2>&1|\|&/
/** A loop that sleeps is trying again by itself, and expects its first tries to fail. */
const TRIES_AGAIN = /\bdo\s(?:(?!\bdone\b)[^])*\bsleep\s/
const GOES_ON = /\|\||(?:^|[\s;(])(?:if|while|until|!)\s/

function linesOf(code: string): string[] {
  return code
    .replace(/^\s*#.*/gm, '')
    .replace(/\\\n|(?<=\|)[ \t]*\n/g, ' ')
    .split('\n')
}

export function hasPipeline({ lang, code }: Cell): boolean {
  return lang === 'sh' && linesOf(code).some((line) => BEFORE_PIPE.test(line))
}

/** Finds the error of a command whose output the cell has sent down a pipe. */
export function pipedErrorIn(errors: string, cell: Cell, isMerged: boolean): string | undefined {
  const lines = linesOf(cell.code)
  if (!errors || !hasPipeline(cell) || TRIES_AGAIN.test(lines.join('\n'))) return undefined
  const piped = lines.map((line) => BEFORE_PIPE.exec(line)?.[1]).map((text) => (IS_MEANT.test(text ?? '') ? '' : text))
  const programs = new Set(piped.flatMap((text) => text?.match(/[\w.-]+/g) ?? []))
  const mayOtherFail = lines.some((line, index) => !piped[index] && GOES_ON.test(line))
  return errors.split('\n').find((line) => {
    const [, program = ''] = /^(?:\/\S*\/)?([\w.-]+): (?!warning)/i.exec(line) ?? []
    if (programs.has(program) && SAYS_FAILURE.test(line)) return true
    return programs.size > 0 && !mayOtherFail && (UNSIGNED_ERROR.test(line) || (!isMerged && ANY_ERROR.test(line)))
  })
}
