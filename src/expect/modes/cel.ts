import { checksum } from '../../plan/checksum.ts'
import { ValueError } from '../../plan/template.ts'
import { errorMessage } from '../../plan/wording.ts'
import { scopeFor, type Scope } from '../cel/evaluate.ts'
import { problemWith } from '../cel/explain.ts'
import type { OutputName } from '../cel/origins.ts'
import { entriesOf, readExpression } from '../cel/read.ts'
import { textOf } from '../cel/syntax.ts'
import { fromJson, fromLines, fromTable } from '../cel/values.ts'
import { endOfValue, skipBlanks } from '../json/syntax.ts'
import { clip, describeOutput, Marks, showChecks } from '../output/shown.ts'
import { isBlank, withoutFinalNewlines } from '../output/text.ts'
import type { Mode } from '../output/verdict.ts'

/** The verdict shows the whole expression, so its message needs only enough to tell which one is meant. */
const WIDEST_EXPRESSION = 160
const WIDEST_PROBLEM = 600

function documentsIn(output: string): unknown[] {
  const documents: unknown[] = []
  for (let at = skipBlanks(output, 0), end; at < output.length; at = end) {
    end = endOfValue(output, at)
    documents.push(fromJson(output.slice(at, end)))
  }
  return documents
}

/** Reads the output in each form only when an expression asks for that form, and only once. */
function formsOf(output: string, columns: string[]): Scope['valueOf'] {
  const readers: Record<OutputName, () => unknown> = {
    text: () => withoutFinalNewlines(output),
    lines: () => fromLines(output),
    json: () => fromJson(output),
    documents: () => documentsIn(output),
    rows: () => fromTable(output, columns),
  }
  const known = new Map<string, unknown>()
  return (name) => {
    try {
      if (!known.has(name) && Object.hasOwn(readers, name)) known.set(name, readers[name as OutputName]())
      return known.get(name)
    } catch (error) {
      const reason = clip(errorMessage(error), WIDEST_EXPRESSION)
      if (name === 'rows') throw new Error(`the output is not one table: ${reason}`, { cause: error })
      throw new Error(`the output is not JSON (${reason}): ${describeOutput(output)}`, { cause: error })
    }
  }
}

export const cel: Mode = ({ body, allowEmpty }, lookup) => {
  const checks = entriesOf(body).map(({ text, comment }) => ({ comment, ...readExpression(text, true) }))
  if (!checks.length) throw new ValueError('Expected an expression, but the block has none.')
  const shown = checks.map(({ tree, comment }) => (comment ? `${comment} (${textOf(tree)})` : textOf(tree)))
  const columns = checks.flatMap((check) => check.columns)
  return (output, now) => {
    const surroundings = { valueOf: formsOf(output, columns), lookup, columns, now }
    const problems = checks.map((check) =>
      isBlank(output) ? 'there was no output' : problemWith(check.tree, scopeFor(check, surroundings), allowEmpty),
    )
    const first = problems.findIndex(Boolean)
    const failed = checks[first]
    const claim = failed?.comment ? `Not true: ${failed.comment} ` : ''
    return {
      ok: !failed,
      message: failed
        ? `${claim}Expected ${clip(textOf(failed.tree), WIDEST_EXPRESSION)}, but ${clip(problems[first] ?? '', WIDEST_PROBLEM)}.`
        : 'Every expression is true.',
      expected: showChecks(shown, (index) => problems[index] === undefined),
      seen: new Marks().show(output),
      checklist: { checksum: checksum(body), held: isBlank(output) ? [] : problems.map((each) => each === undefined) },
    }
  }
}
