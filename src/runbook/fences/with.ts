import type { Code } from 'mdast'
import { parse } from 'unbash'
import { callsIn, possibleCallsIn, withInnerCalls, wrapped, type Call } from '../../bash/calls.ts'
import { droppedInput, hasOwnInput, opensShell, readsScript } from '../../bash/stdin.ts'
import { walk, type Visit } from '../../bash/tree.ts'
import type { Cell } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'

/** A command with one of these may be several, or end in a comment, so it is put in braces to be given its input. */
const NEEDS_BRACES = /[;&|#<\\]/
const SHELL_LABEL = /^((ba|z|da|a|k)?sh|shell(script)?)$/i
/** These programs store or read a script, and run none of it. */
const TAKES_TEXT = /^(cat|tee|dd|install|shellcheck|shfmt)$/

/** A quoted here-document, whose text bash leaves as it is. */
export function hereDocument(text: string, word = 'EOF'): string {
  let end = word
  for (let count = 2; text.includes(end); count++) end = `${word}_${count}`
  return `<<'${end}'\n${text}\n${end}`
}

function callsOfCommand(visit: Visit): Call[] {
  return callsIn([visit]).flatMap(withInnerCalls)
}

/** Whether the command is a shell that runs the text. It is undefined for a script whose reader cannot be told. */
function runsAsScript(command: string, calls: Call[], label: string): boolean | undefined {
  const isPiped = /(?<!\|)\|(?!\|)/.test(command)
  // After a pipe, a shell may get what another program has made of the text.
  if (!SHELL_LABEL.test(label)) return !isPiped && calls.some(readsScript)
  const isLogin = (call: Call): boolean => opensShell(call) || (call.program === 'ssh' && wrapped(call)?.length === 0)
  if (calls.some((call) => readsScript(call) || isLogin(call))) return true
  if (!isPiped && calls.some(({ program }) => TAKES_TEXT.test(program))) return false
  return calls.flatMap(possibleCallsIn).some(readsScript) || undefined
}

/** A shell that the script opens would get no input, and the lines that are meant for it would run outside it. */
function checkInnerShells(source: Source, fence: Code): void {
  const commands = walk(parse(fence.value)).filter(({ node }) => node.type === 'Command')
  for (const visit of commands.slice(0, -1)) {
    const calls = callsOfCommand(visit)
    const isFed = hasOwnInput(visit) || visit.parents.some(({ type }) => type === 'Function')
    if (isFed || !calls.some((call) => opensShell(call) || readsScript(call))) continue
    const reason = `In this script, ${calls[0]?.program} opens a shell, and the lines after it would not run in that shell.`
    source.error(fence, 'fence-option', reason, 'Hand them to it in a here-document, or make it a part of with=.')
  }
}

/**
 * Turns a fence with `with=` into plain bash, so that every way of running or showing a cell can take it.
 * A shell gets its script as one group, so that it has read all of it before a command in it can read from stdin.
 */
export function codeWith(source: Source, command: string, fence: Code): Pick<Cell, 'code' | 'with' | 'lines'> {
  const [{ line }, label] = [source.place(fence), fence.lang ?? '']
  const commands = walk(parse(command)).filter(({ node }) => node.type === 'Command')
  const calls = commands.flatMap(callsOfCommand)
  const isScript = runsAsScript(command, calls, label)
  // Among several commands, another may be the one that takes the text.
  const [dropped] = commands.length === 1 ? calls.flatMap((call) => droppedInput(call) ?? []) : []
  if (dropped) source.error(fence, 'fence-option', dropped.reason, dropped.remedy)
  if (isScript) checkInnerShells(source, fence)
  if (isScript === undefined && parse(fence.value).commands.length > 1) {
    const reason =
      'The command names no shell. If it starts one, a line that reads stdin would swallow the rest of the script.'
    const remedy =
      'Name the shell in with=, or put the script between "{" and "} </dev/null". If it is not to run, label the fence "text".'
    source.error(fence, 'fence-option', reason, remedy)
  }
  const head = NEEDS_BRACES.test(command) ? `{ ${command}\n}` : command
  const text = isScript ? `{ ${fence.value}\n} </dev/null` : fence.value
  const closingLine = line + fence.value.split('\n').length + 1
  const textLines = [...text.split('\n'), ''].map((_, index) => Math.min(line + 1 + index, closingLine))
  return {
    code: `${head} ${hereDocument(text)}`,
    with: { command, label, text: fence.value },
    lines: [...head.split('\n').map(() => line), ...textLines],
  }
}
