// Applies CEL's operators and functions: Stepgate's own where it has one, and otherwise the library's.
import { Environment, type Optional, type ParseResult } from '@marcbachmann/cel-js'
import { order } from './ordering.ts'
import { divisorOf, OVERLOADS } from './overloads.ts'
import { Quantity } from './quantity.ts'
import { finite, magnitudeOf, show, typeOf } from './values.ts'

type Form = 'prefix' | 'infix' | 'call' | 'method'

/** The library reads empty text as 0, and takes words such as "NaN" for numbers. */
const CONVERSIONS = new Map([
  ['int', /^[-+]?\d+$/],
  ['uint', /^\d+$/],
  ['double', /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i],
])
const SEARCHES = ['contains', 'startsWith', 'endsWith', 'matches', 'indexOf', 'lastIndexOf', 'replace']
/** For each operator, the results of `order` that satisfy it. */
export const ORDERINGS = new Map([
  ['<', [-1]],
  ['<=', [-1, 0]],
  ['>', [1]],
  ['>=', [0, 1]],
])

const own = new Map(Object.entries(OVERLOADS).map(([signature, run]) => [callIn(signature), run]))
const compiled = new Map<string, ParseResult>()
let shared: Environment | undefined

/** A signature without its result, and with the types' names as `typeOf` gives them. */
function callIn(signature: string): string {
  return signature.replace(/:.*/, '').replace('google.protobuf.Timestamp', 'timestamp')
}

/** Setting the library up takes some milliseconds, which a runbook with no CEL does not pay. */
export function environment(): Environment {
  return (shared ??= new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerType('Quantity', Quantity)
    .registerVariable('operands', 'list'))
}

/** Spells a call, of values or of their types. */
function spell(form: Form, name: string, [first, ...rest]: string[]): string {
  if (form === 'prefix') return `${name}${first}`
  if (form === 'infix') return `${first} ${name} ${rest.join()}`
  return form === 'call' ? `${name}(${[first, ...rest].join(', ')})` : `${first}.${name}(${rest.join(', ')})`
}

function refuseMisleading(name: string, [first, second]: unknown[]): void {
  if (name === '/' && typeOf(first) === 'uint' && typeOf(second) === 'uint')
    divisorOf(magnitudeOf(first) as bigint, magnitudeOf(second) as bigint)
  if (typeof first !== 'string') return
  if (CONVERSIONS.get(name)?.test(first) === false)
    throw new Error(`${show(first)} is not a number that ${name}() reads`)
  if (SEARCHES.includes(name) && second === '') throw new Error(`${name}() is given empty text, which any text holds`)
}

/** Applies an operator, a function or a method to values that have been worked out already. */
export function apply(form: Form, name: string, operands: unknown[]): unknown {
  const wanted = ORDERINGS.get(name)
  if (wanted) return wanted.includes(order(operands[0], operands[1]))
  refuseMisleading(name, operands)
  const types = operands.map(typeOf)
  const overload = own.get(spell(form, name, types))
  if (overload) return finite(overload(...(operands as never[])))
  if (name === 'dyn') return operands[0]
  if (name === 'orValue' && types[0] === 'optional') return (operands[0] as Optional).orValue(operands[1])
  if (form === 'infix' && types.includes('int') && types.includes('double'))
    throw new Error(
      `${spell(form, name, operands.map(show))} mixes an integer and a fraction. Put double() around each`,
    )
  if (types.includes('timestamp') || types.includes('duration'))
    throw new Error(`there is no ${spell(form, name, types)}`)
  const text = spell(
    form,
    name,
    operands.map((_, index) => `operands[${index}]`),
  )
  const run = compiled.get(text) ?? environment().parse(text)
  compiled.set(text, run)
  return finite<unknown>(run({ operands }))
}
