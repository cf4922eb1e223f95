import { soundsSecret } from '../../plan/names.ts'
import { variableOf, type Input } from '../../plan/plan.ts'
import { piecesOf, type Piece, type Quoting } from '../syntax/shell-lines.ts'

/** Programs print `<none>` and the like for a missing value, so in quotes these are search terms, not placeholders. */
const PRINTED = /^(none|nil|pending|unknown)$/
const ADDRESS = /:\/\/|@[\w-]+\.\w/
/** These two match the text around a value that bash evaluates as arithmetic, which can run a command. */
const BEFORE_NUMBER =
  /\[\[.*-(eq|ne|lt|le|gt|ge)\s+["']?$|\w\["?$|\$\{[\w@*[\]]+:([^-=?+}][^}]*)?$|\b(let|declare -i|local -i)\s[^;&|]*$/
const AFTER_NUMBER = /^["']?\s+-(eq|ne|lt|le|gt|ge)\s.*\]\]/

/** How a variable is read in each kind of quoting, so that its value stays one piece of data. */
const READINGS: Record<Quoting, (reference: string) => string> = {
  bare: (reference) => `"${reference}"`,
  single: (reference) => `'"${reference}"'`,
  ansi: (reference) => `'"${reference}"$'`,
  double: (reference) => reference,
  document: (reference) => reference,
  inert: (reference) => reference,
}

/** Turns each `<placeholder>` into a read of a variable, and adds an input for each new one to `inputs`. */
export function fillPlaceholders(code: string, inputs: Input[]): string {
  if (!code.includes('<')) return code
  const lines = piecesOf(code)
  const isMarkup = lines.flat().some(({ quoting, text }) => quoting === 'document' && /<\/\w+>|\/>/.test(text))
  const fill = ({ text, quoting, placeholder: name }: Piece, index: number, pieces: Piece[]): string => {
    const before = pieces[index - 1]?.text ?? ''
    if (!name || code.includes(`</${name.split(' ')[0]}>`) || (quoting === 'document' && isMarkup)) return text
    // After `(?`, `(?P` or a backslash, the angle brackets are a pattern's named group or its word boundaries.
    if (quoting !== 'bare' && (PRINTED.test(name) || ADDRESS.test(name) || /(\(\?P?|\\)$/.test(before))) return text
    // `$<NAME>` stands for the name of a variable, and a value can never be that.
    if (before.endsWith('$') && pieces[index - 1]?.quoting === quoting && quoting !== 'single') return text
    const input = inputFor(name, inputs)
    const textOf = (some: Piece[]): string => some.map((piece) => piece.text).join('')
    const isNumber =
      BEFORE_NUMBER.test(textOf(pieces.slice(0, index))) || AFTER_NUMBER.test(textOf(pieces.slice(index + 1)))
    if (isNumber && input.type === 'string') input.type = 'number'
    return READINGS[quoting](`\${${variableOf(input)}}`)
  }
  return lines.map((pieces) => pieces.map(fill).join('')).join('\n')
}

function inputFor(name: string, inputs: Input[]): Input {
  const known = inputs.find((input) => input.name === name)
  if (known) return known
  // The prefix keeps `<PATH>` and `<USER>` from changing the environment.
  const stem = `SG_${name.replace(/\W/g, '_')}`
  let variable = stem
  for (let count = 2; inputs.some((input) => variableOf(input) === variable); count++) {
    variable = `${stem}_${count}`
  }
  const secret = soundsSecret(name)
  const description = `What <${name}> stands for`
  const input: Input = { name, variable, type: 'string', description, secret, optional: false, askLater: true }
  inputs.push(input)
  return input
}
