import type { Condition, Input } from '../../plan/plan.ts'
import type { At, Source } from '../source/source.ts'
import { suggest } from '../../plan/suggest.ts'
import { namesIn } from '../../plan/template.ts'
import { checkExpression } from '../fences/cel.ts'

const FORMS = 'NAME, !NAME, NAME == text, NAME != text or cel: EXPRESSION'
const COMPARED_INPUT = /\bvars\.(\w+) *[=!]= *(["'])([^"'\\]*)\2(?! *[.+])/g
const BOOLEAN = ['true', 'false']

function parseCondition(text: string): Exclude<Condition, { test: 'cel' | 'case' }> | undefined {
  const [, not, flag] = /^(!?)\s*([A-Za-z_]\w*)$/.exec(text) ?? []
  if (flag) return { test: not ? 'false' : 'true', name: flag }
  const [, name, operator, other = ''] = /^([A-Za-z_]\w*)\s*(==|!=)(?!=)(.*)$/.exec(text) ?? []
  if (!name || /&&|\|\||[=!]=/.test(other)) return undefined
  return { test: operator === '==' ? 'equals' : 'differs', name, text: other.trim() }
}

/** Reads `when="…"`, and refuses a comparison that would always be true or always be false. */
export function readWhen(source: Source, at: At, text: string, inputs: Input[]): Condition | undefined {
  const refuse = (reason: string, remedy: string): void => source.error(at, 'condition', reason, remedy)
  const [prefix] = /^\s*cel:\s*/.exec(text) ?? []
  if (prefix) {
    const [expression, place] = [text.slice(prefix.length).trim(), source.place(at)]
    const start = { ...place, column: place.column + 'when="'.length + prefix.length }
    for (const [, name, , value = ''] of expression.matchAll(COMPARED_INPUT)) {
      const { type, options } = inputs.find((input) => input.name === name) ?? {}
      if (type === 'choice' && options && value && !options.includes(value))
        refuse(
          `Expected one of ${name}'s options (${options.join(', ')}), but found "${value}".`,
          suggest(value, options),
        )
    }
    return { test: 'cel', expression, names: checkExpression(source, start, expression, 'when') }
  }
  const condition = parseCondition(text.trim())
  if (!condition) {
    refuse(
      `Expected ${FORMS}, but found "${text}".`,
      'Write the name with no "$". For anything more, start with "cel:".',
    )
    return undefined
  }
  const { name } = condition
  const input = inputs.find((candidate) => candidate.name === name)
  const options = input?.type === 'boolean' ? BOOLEAN : input?.type === 'choice' ? input.options : undefined
  if (!('text' in condition)) {
    const other = options?.find((option) => !BOOLEAN.includes(option))
    if (other) refuse(`${name} alone must be true or false, but it is a choice.`, `Write "${name} == ${other}".`)
  } else if (/^(["']).*\1$/.test(condition.text)) {
    const remedy = 'Remove the quotes. To compare with empty text, write nothing after the operator.'
    refuse(`Expected text with no quotes, but found ${condition.text}.`, remedy)
  } else if (/^\$[A-Za-z_]\w*$/.test(condition.text)) {
    refuse(`"${condition.text}" would be compared as plain text.`, `Write \${${condition.text.slice(1)}}.`)
  } else if (options && namesIn(condition.text).length === 0 && !options.includes(condition.text)) {
    if (condition.text !== '' || !input?.optional) {
      const reason = `Expected one of ${name}'s options (${options.join(', ')}), but found "${condition.text}".`
      refuse(reason, suggest(condition.text, options))
    }
  }
  return condition
}
