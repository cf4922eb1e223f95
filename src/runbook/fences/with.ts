import type { Code } from 'mdast'
import type { Cell } from '../../plan/plan.ts'

/** A command with one of these may be several, or end in a comment, so it is put in braces to be given its input. */
const NEEDS_BRACES = /[;&|#<\\]/

/** A quoted here-document, whose text bash leaves as it is. */
export function hereDocument(text: string, word = 'EOF'): string {
  let end = word
  for (let count = 2; text.includes(end); count++) end = `${word}_${count}`
  return `<<'${end}'\n${text}\n${end}`
}

/** Turns a fence with `with=` into plain bash, so that every way of running or showing a cell can take it. */
export function codeWith(command: string, fence: Code, line: number): Pick<Cell, 'code' | 'with' | 'lines'> {
  const head = NEEDS_BRACES.test(command) ? `{ ${command}\n}` : command
  const textLines = [...fence.value.split('\n'), ''].map((_, index) => line + 1 + index)
  return {
    code: `${head} ${hereDocument(fence.value)}`,
    with: { command, label: fence.lang ?? '', text: fence.value },
    lines: [...head.split('\n').map(() => line), ...textLines],
  }
}
