// Bash keeps the statuses of a cell's last pipeline only. In any other, a command's error message is the one sign that it failed.
import type { Cell } from '../../plan/plan.ts'

const SAYS_FAILURE =
  /no such|denied|cannot|can't|could not|couldn't|error|fail|fatal|refused|timed out|unable|not found|is a directory|^curl: \(\d+\)/i
const IS_WARNING = /^(?:[\w.-]+: )?\W*(?:warn|note|notice|info|debug|[WI]\d{4} )/i
/** Where a cell's streams are read as one, a line may be its output, so it has to start as an error does. */
const STARTS_AS_ERROR =
  /^(?:(?:error|fatal): |Error (?:from server|response from)|Unable to |Cannot connect|The connection to the server|Traceback \()/i
const BEFORE_PIPE = /^(.*[^|])\|(?!\|)/
/** The author has allowed the command to fail, or has sent its errors down the pipe. */
const IS_MEANT = /\|\| *(?:true|:) *;? *[})]|2>&1|\|&/
/** A loop that sleeps is trying again by itself, and expects its first tries to fail. */
const TRIES_AGAIN = /\bdo\s(?:(?!\bdone\b)[^])*\bsleep\s/
/** A pipeline's status is lost in a substitution or another shell, unless the substitution is all of a variable's value. */
const LOSES_STATUS = /(?<!^\s*\w+="?)\$\(|`|<\(|\b\w{0,2}sh\s/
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
  if (!errors || !hasPipeline(cell)) return undefined
  const lines = linesOf(cell.code)
  if (TRIES_AGAIN.test(lines.join('\n'))) return undefined
  const piped = lines.map((line) => BEFORE_PIPE.exec(line)?.[1]).map((text) => (IS_MEANT.test(text ?? '') ? '' : text))
  // Another command that may fail could be the one that has printed the error.
  const others = lines.filter((line, index) => !piped[index] && GOES_ON.test(line))
  const losesAll = cell.with !== undefined || (cell.exit ?? '0') !== '0'
  const isStatusLost = lines.some(
    (line, index) => piped[index] && (losesAll || GOES_ON.test(line) || LOSES_STATUS.test(line)),
  )
  // A cell that sends output to stderr, such as a table for the reader, may have any word there.
  const hasOnlyErrors = !isMerged && !cell.code.includes('>&2')
  const wordsIn = (texts: (string | undefined)[]): string[] => texts.flatMap((text) => text?.match(/[\w.-]+/g) ?? [])
  const [programs, otherPrograms] = [wordsIn(piped), wordsIn(others)]
  return errors.split('\n').find((line) => {
    const [, program = ''] = /^(?:\/\S*\/)?([\w.-]+): /.exec(line) ?? []
    const saysFailure = SAYS_FAILURE.test(line) && !IS_WARNING.test(line)
    if (programs.includes(program) && !otherPrograms.includes(program) && saysFailure) return true
    return isStatusLost && !others.length && (STARTS_AS_ERROR.test(line) || (saysFailure && hasOnlyErrors))
  })
}
