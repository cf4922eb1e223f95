// Makes bash itself stop at a variable that has no value, so that this holds in every shell that a cell may be given to.
import type { VariableRead } from '../../bash/variable-flow.ts'

export interface Guard extends VariableRead {
  /** A step that assigns the variable may mean it to be empty. */
  mayBeEmpty: boolean
}

interface Edit {
  start: number
  end: number
  text: string
}

/** A command that is put in front of one of these would change what it gives. */
const READS_STATUS = /\$\{?(\?|_\b|PIPESTATUS)/

function expansionOf({ name, isArray, mayBeEmpty }: Guard): string {
  return `\${${name}${isArray ? '[*]' : ''}${mayBeEmpty ? '' : ':'}?has no value}`
}

/** A guard stands at the cell's start, or else as soon as can be after the `source` or `eval` that may set its variable. */
function editFor(code: string, guard: Guard, mayFail: boolean): Edit | [] {
  // A cell that allows the status 1 would pass at its guard, whereas 127 says that its command never ran.
  const check = mayFail ? `{ (: "${expansionOf(guard)}") || exit 127; }` : `: "${expansionOf(guard)}"`
  const before = (start: number): Edit => ({ start, end: start, text: `${check}; ` })
  const { loadedAt, path, name } = guard
  if (loadedAt === undefined) return before(0)
  const statement = path.find(({ type, pos }) => type === 'Statement' && pos >= loadedAt)
  const { pos: start = 0, end = 0 } = path.at(-1) ?? {}
  const isBare = [`$${name}`, `\${${name}}`].includes(code.slice(start, end))
  if (statement && !(isBare && READS_STATUS.test(code.slice(statement.pos, statement.end))))
    return before(statement.pos)
  if (isBare) return { start, end, text: expansionOf(guard) }
  // The two may be joined, as in `. ./env && rm -r "${DIR%/}"`. If not, the read is in a function, which has its own guard.
  const joined = path.find(({ pos }) => pos >= loadedAt && /&&[\s\\]*$/.test(code.slice(loadedAt, pos)))
  return joined ? { start: joined.pos, end: joined.pos, text: `${check} && ` } : []
}

/** The code with its guards. No line is added, so bash's messages keep the cell's line numbers. */
export function withGuards(code: string, guards: Guard[], mayFail: boolean): string {
  // Between backticks with escapes, the parser's positions are not those of the code.
  const placed = guards.flatMap((guard) => {
    const escaped = guard.path.findIndex((node) => node.type === 'Script' && node.source !== undefined)
    return editFor(code, escaped < 0 ? guard : { ...guard, path: guard.path.slice(0, escaped) }, mayFail)
  })
  const edits = new Map(placed.map((edit) => [`${edit.start} ${edit.text}`, edit]))
  return [...edits.values()]
    .sort((a, b) => a.start - b.start || a.end - b.end)
    .reduceRight((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), code)
}
