// Reads what it can from a zx cell's text, without running it. Every result keeps the offsets of the code.
import { parse } from 'es-module-lexer'
import jsTokens from 'js-tokens'
import { memoise } from './memoise.ts'

const COMMAND_TAG = /\$(?:\.sync)?(?:\([^()`]*\))?$/
/** Only this many characters before a template are searched for its tag. No tag with its options is nearly so long. */
const LONGEST_TAG = 500

export function withoutComments(code: string): string {
  return Array.from(jsTokens(code), ({ type, value }) =>
    type.endsWith('Comment') ? value.replace(/./g, ' ') : value,
  ).join('')
}

/** The bash in each $`…`, padded with blanks to keep its offset. `${…}` becomes a variable of the same length. */
export function commandsInZx(code: string): string[] {
  const commands: string[] = []
  const open: { text: string; isCommand: boolean }[] = []
  let offset = 0
  for (const { type, value } of jsTokens(code)) {
    const [opens, closes] = [/Head|NoSubst/.test(type), /Tail|NoSubst/.test(type)]
    if (opens) {
      const isCommand = COMMAND_TAG.test(code.slice(Math.max(0, offset - LONGEST_TAG), offset))
      open.push({ text: ' '.repeat(offset + 1), isCommand })
    }
    const template = open.at(-1)
    if (template && type.includes('Template')) {
      const expression = code.slice(template.text.length, offset + 1)
      const name = /^\$\{(?:process\.env\.)?(\w+)\}$/.exec(expression)?.[1] ?? '_'
      template.text += (opens ? '' : `$${name}`.padEnd(expression.length, '%')) + value.slice(1, closes ? -1 : -2)
      if (closes && open.pop()?.isCommand) commands.push(template.text)
    }
    offset += value.length
  }
  return commands
}

export function isRelative(path: string): boolean {
  return /^\.\.?\/[^*]*$/.test(path)
}

export function relativeImports(code: string): { path: string; offset: number }[] {
  return importsIn(code).filter(({ path }) => isRelative(path))
}

export const importsIn = memoise((code): { path: string; offset: number }[] => {
  try {
    return parse(code)[0].flatMap((entry) => {
      const path = ('specifier' in entry && entry.specifier) || ''
      return path ? [{ path, offset: entry.start }] : []
    })
  } catch {
    // The rule `cell-syntax` reports syntax errors.
    return []
  }
})
