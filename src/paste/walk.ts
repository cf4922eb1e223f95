/** Follows the plan through what is done, to the one place where the reader stands. */
import { chainOf, describeCondition, evaluate, namesInCondition } from '../runbook/condition.ts'
import { resolveInputs } from '../runbook/inputs.ts'
import { collectedText, itemsOf, requireDistinct } from '../runbook/items.ts'
import { namesUsedBy } from '../runbook/names.ts'
import { type Include, type Input, isAction, type Loop, type PlanNode, type Step, variableOf } from '../runbook/plan.ts'
import { inputTarget, itemTarget } from '../runbook/targets.ts'
import { fill, namesIn, ValueError } from '../runbook/template.ts'
import { type Context, isLocal, lookupIn, startingContext, withResult, withValues } from './context.ts'
import type { PasteData } from './data.ts'
import { enter, hiddenNames, leave, namesToBind } from './include.ts'
import { namesReadBy } from './names.ts'
import type { Progress, Result } from './progress.ts'

export type Need =
  | { kind: 'values'; inputs: Input[] }
  | { kind: 'remedy'; message: string }
  | { kind: 'typing'; text: string; part: number }
  | { kind: 'part'; part: number }

/** One pass through a step, or one entry into a loop or an included runbook. */
export interface Visit {
  node: PlanNode
  key: string
  /** As its last finished part left it. */
  context: Context
  /** Of a step: the parts that were reached, each with what it began from. */
  parts: { context: Context; result?: Result }[]
  /** Of a loop: all its items, and the passes that were reached. */
  items: string[]
  passes: Visit[][]
  /** Of an included runbook, which has one pass: the latest that is known inside it. */
  inner?: Context
  /** Why it was skipped. */
  skipped?: string
  /** Only where the reader stands. */
  need?: Need
}

export const partKey = (visit: Visit, part: number | 'typing' | 'skip'): string => `${visit.key}:${part}`

export class Walk {
  readonly visits: Visit[] = []
  /** The keys of all that was reached, in order. */
  readonly trail: string[] = []
  /** Names that finished work rests on. */
  readonly used = new Set<string>()
  /** Missing once the run is complete. */
  current: Visit | undefined
  /** What is known before the first step, and where the reader stands. */
  readonly start: Context
  readonly context: Context

  readonly #data: PasteData
  readonly #progress: Progress
  readonly #read: string[] = []

  constructor(data: PasteData, progress: Progress) {
    this.#data = data
    this.#progress = progress
    const open = data.plan.inputs.filter(({ secret }) => !secret)
    const { values } = resolveInputs(open, progress.inputs)
    const given = open.filter(({ name }) => Object.hasOwn(values, name))
    this.start = startingContext(
      Object.fromEntries(given.map((input) => [variableOf(input), values[input.name] ?? ''])),
      given.flatMap((input) => inputTarget(data.plan, input, values[input.name]) ?? []),
    )
    this.context = this.#body(data.plan.body, this.start, '', this.visits)
  }

  #body(body: PlanNode[], context: Context, suffix: string, visits: Visit[]): Context {
    for (const node of body) {
      const key = node.id + suffix
      context = withValues(context, this.#progress.answers[key] ?? {})
      const visit: Visit = { node, key, context, parts: [], items: [], passes: [] }
      visits.push(visit)
      this.trail.push(key)
      try {
        visit.need = this.#enter(visit, suffix)
      } catch (error) {
        if (!(error instanceof ValueError)) throw error
        visit.need = { kind: 'remedy', message: error.message }
      }
      if (visit.need) this.current = visit
      if (this.current) return this.current.context
      context = visit.context
    }
    return context
  }

  #enter(visit: Visit, suffix: string): Need | undefined {
    const { node, context } = visit
    if (this.#data.plan.isPlain && this.#resultAt(partKey(visit, 'skip'))) {
      visit.skipped = 'You chose not to run it.'
      return undefined
    }
    for (const when of chainOf(node.when)) {
      const need = this.#require(visit, namesInCondition(when))
      if (need) return need
      if (!evaluate(when, lookupIn(context))) {
        visit.skipped = `It is only for when ${describeCondition(when)}.`
        if (node.kind === 'loop') visit.context = withCollected(visit, node, [])
        return undefined
      }
    }
    switch (node.kind) {
      case 'step':
        return this.#step(visit, node)
      case 'loop':
        return this.#loop(visit, node, suffix)
      case 'include':
        return this.#include(visit, node, suffix)
    }
  }

  #include(visit: Visit, include: Include, suffix: string): Need | undefined {
    const { plan } = this.#data
    const need = this.#require(visit, namesToBind(plan, include, visit.context))
    if (need) return need
    const entry = enter(plan, include, visit.context)
    const pass: Visit[] = []
    visit.passes.push(pass)
    visit.inner = this.#body(include.body, entry, suffix, pass)
    visit.context = leave(include, visit.inner, visit.context)
    return undefined
  }

  #loop(visit: Visit, loop: Loop, suffix: string): Need | undefined {
    const need = this.#require(visit, [loop.of])
    if (need) return need
    visit.items = itemsOf(loop.of, lookupIn(visit.context)(loop.of) ?? '')
    if (!visit.items.length && !loop.allowEmpty) throw new ValueError(`Expected items in ${loop.of}, but it is empty.`)
    if (!visit.items.length) visit.skipped = `${loop.of} is empty.`
    requireDistinct(loop, visit.items)
    const left: Context[] = []
    for (const [index, item] of visit.items.entries()) {
      const pass: Visit[] = []
      visit.passes.push(pass)
      const targets = [...visit.context.targets, itemTarget(loop.item, item, visit.items)]
      const entry = { ...withValues(visit.context, { [loop.item]: item }), targets }
      left.push(this.#body(loop.body, entry, `${suffix}[${index}]`, pass))
      if (this.current) return undefined
    }
    visit.context = withCollected(visit, loop, left)
    return undefined
  }

  #step(visit: Visit, step: Step): Need | undefined {
    const named = namesUsedBy(step)
    const isUnasked = (name: string): boolean =>
      named.has(name) && !Object.hasOwn(visit.context.values, name) && !isLocal(visit.context, name)
    const later = this.#data.plan.inputs.filter(({ askLater, secret }) => askLater && !secret)
    const unasked = later.filter((input) => isUnasked(variableOf(input)))
    if (unasked.length) return { kind: 'values', inputs: unasked }

    // With no action, the typing comes first.
    const typingAt = step.confirm === undefined ? -1 : Math.max(step.parts.findIndex(isAction), 0)
    for (const [part, content] of step.parts.entries()) {
      if (part === typingAt) {
        const need = this.#require(visit, namesIn(step.confirm ?? ''))
        if (need) return need
        const text = fill(step.confirm ?? '', lookupIn(visit.context), 'refuse')
        if (!this.#resultAt(partKey(visit, 'typing'))) return { kind: 'typing', text, part }
      }
      const key = partKey(visit, part)
      const name = content.kind === 'cell' && content.keep ? content.capture : undefined
      const baseline = this.#progress.kept[key]
      this.#read.push(...(content.kind === 'cell' ? namesReadBy(this.#data, content) : []))
      const result = this.#resultAt(key) ?? (baseline === undefined ? undefined : { status: 'passed', at: Infinity })
      visit.parts.push({ context: visit.context, result })
      if (!result) return { kind: 'part', part }
      visit.context = withResult(visit.context, result)
      if (name === undefined || baseline === undefined) continue
      // After going back, the shell no longer has it from its cell.
      if (!result.id) visit.context = withValues(visit.context, { [name]: baseline })
      visit.context = { ...visit.context, kept: [...visit.context.kept, name] }
    }
    return undefined
  }

  #resultAt(key: string): Result | undefined {
    this.trail.push(key)
    const result = this.#progress.results[key]
    if (result) for (const name of this.#read.splice(0)) this.used.add(name)
    return result
  }

  /** The page has to know these to go on. */
  #require({ context }: Visit, names: string[]): Need | undefined {
    const { plan } = this.#data
    this.#read.push(...names)
    const unknown = [...new Set(names)].filter((name) => lookupIn(context)(name) === undefined)
    const inputs = unknown.map((name): Input => {
      if (hiddenNames(plan, context).includes(name))
        throw new ValueError(`${name} is a secret, which this page never learns.`)
      const input = Object.hasOwn(context.learned, name) ? undefined : plan.inputs.find((each) => each.name === name)
      if (input && !input.askLater) throw new ValueError(`Fill in ${name}, under “Before you start”.`)
      const description = `No receipt has given its value. See it in your shell with: echo "$${name}"`
      return input ?? { name, type: 'list', description, secret: false, optional: true, askLater: false }
    })
    return inputs.length ? { kind: 'values', inputs } : undefined
  }
}

/** `left` is what each item's pass ended with. A value that no receipt has given counts as none. */
function withCollected({ context, items }: Visit, { collect = [] }: Loop, left: Context[]): Context {
  const collected = (name: string): string =>
    collectedText(left.map((each, index) => [items[index] ?? '', lookupIn(each)(name)]))
  return withValues(context, Object.fromEntries(collect.map((name) => [name, collected(name)])))
}
