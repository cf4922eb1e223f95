/** An included runbook's inputs: bound on entry as the runner binds them, and gone again afterwards. */
import { bindInputs } from '../run/bindings.ts'
import type { Include, Input, Plan, Template } from '../runbook/plan.ts'
import { inputTarget } from '../runbook/targets.ts'
import { fill, namesIn } from '../runbook/template.ts'
import { checksum } from './checksum.ts'
import { type Context, lookupIn, withValues } from './context.ts'
import { secretNames } from './data.ts'
import { quote } from './sections.ts'

/** What the page has to know before it enters. */
export function namesToBind(plan: Plan, include: Include, context: Context): string[] {
  const named = include.inputs.flatMap((input) => namesIn(templateOf(plan, include, input, context) ?? ''))
  return named.filter((name) => !hiddenNames(plan, context).includes(name))
}

/** @throws ValueError where a value is missing or unsound. */
export function enter(plan: Plan, include: Include, context: Context): Context {
  const secrets = hiddenNames(plan, context)
  const hidden: Record<string, string> = {}
  for (const input of include.inputs) {
    const template = templateOf(plan, include, input, context) ?? ''
    const isHidden = input.secret || namesIn(template).some((name) => secrets.includes(name))
    if (isHidden) hidden[input.name] = shellWord(template, secrets, context)
  }
  const open = { ...include, inputs: include.inputs.filter(({ name }) => !Object.hasOwn(hidden, name)) }
  const bound = bindInputs(
    open,
    lookupIn(context),
    (name) => isSet(plan, name, context),
    () => false,
  )
  const values = Object.entries(bound).flatMap(([name, value]) =>
    typeof value === 'string' ? [[name, value] as const] : [],
  )
  const locals = include.inputs.map(({ name }) => name)
  const inner = withValues(withNamesFrom(context, locals), Object.fromEntries(values))
  const targets = open.inputs.flatMap((input) => inputTarget(plan, input, inner.values[input.name]) ?? [])
  return {
    ...inner,
    targets: [...context.targets, ...targets],
    frames: [...context.frames, { id: checksum(include.id), locals, hidden }],
  }
}

export function leave(include: Include, inner: Context, outer: Context): Context {
  const locals = include.inputs.map(({ name }) => name)
  return { ...withNamesFrom(inner, locals, outer), targets: outer.targets, frames: outer.frames }
}

/** The lines of a copied text that bring the shell into the same runbooks as the page. */
export function frameLines({ frames }: Context): string[][] {
  return frames.map(({ id, locals, hidden }) => {
    const words = Object.entries(hidden).map(([name, word]) => quote(`${name}=${word}`))
    return ['included', id, quote(locals.join(' ')), ...words]
  })
}

/** The names whose values the page never learns. */
export function hiddenNames(plan: Plan, { frames }: Context): string[] {
  return [...secretNames(plan), ...frames.flatMap(({ hidden }) => Object.keys(hidden))]
}

/** A stray variable in the reader's shell must not win over a default. */
function isSet(plan: Plan, name: string, context: Context): boolean {
  if (Object.hasOwn(context.values, name) || plan.inputs.some((input) => input.name === name)) return true
  if (hiddenNames(plan, context).includes(name)) return true
  return Object.hasOwn(context.learned, name) && !context.inherited.includes(name)
}

function templateOf(plan: Plan, { bindings }: Include, { name }: Input, context: Context): Template | undefined {
  return bindings[name] ?? (isSet(plan, name, context) ? `\${${name}}` : undefined)
}

function shellWord(template: Template, secrets: string[], context: Context): string {
  // No value can hold a NUL, so it marks off the secrets' names.
  const marked = fill(template, (name) => (secrets.includes(name) ? `\0${name}\0` : lookupIn(context)(name)))
  const pieces = marked.split('\0').map((piece, at) => (at % 2 ? `"\${${piece}?is not set}"` : piece && quote(piece)))
  return pieces.join('')
}

/** Replaces all that is known of these names by what `source` knows, if anything. */
function withNamesFrom(context: Context, names: string[], source?: Context): Context {
  const mix = <T>(own: Record<string, T>, other: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries([
      ...Object.entries(own).filter(([name]) => !names.includes(name)),
      ...Object.entries(other).filter(([name]) => names.includes(name)),
    ])
  return {
    ...context,
    values: mix(context.values, source?.values),
    learned: mix(context.learned, source?.learned),
    sent: { ...context.sent, values: mix(context.sent.values, source?.sent.values) },
    inherited: [
      ...context.inherited.filter((name) => !names.includes(name)),
      ...(source?.inherited.filter((name) => names.includes(name)) ?? []),
    ],
  }
}
