import { casesAround, decisionOf, endingOf, ruleOf, withoutCases } from '../../plan/branches.ts'
import { type Cell, cellsOf, type Condition, type Decision, type PlanNode } from '../../plan/plan.ts'
import { helpersOf, type LintedFile } from '../code/linted-file.ts'
import { action, blocks, fence, type Finding, nextStep, type Rule, step, tag } from './rule.ts'

const OPPOSITES: Record<string, string> = { true: 'false', false: 'true', equals: 'differs', differs: 'equals' }

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other)

function leavesNothing(rules: Condition[]): boolean {
  return rules.some((one) => rules.some((other) => isSame({ ...one, test: OPPOSITES[one.test] }, other)))
}

/** A cell that spells out some of the cases is taken to spell out all that it can print. */
function mayPrint(linted: LintedFile, cell: Cell, id: string, ids: string[]): boolean {
  const words = [cell.code, ...helpersOf(cell, linted.host), ...cell.expectations.map(({ body }) => body)]
    .join('\n')
    .split(/[^\p{L}\p{N}_.-]+/u)
  const printed = new RegExp(String.raw`\b(?:echo|printf|print|log)[ (]+['"]?([\p{L}\p{N}_.-]+)`, 'gu')
  const isSpeltOut = [...cell.code.matchAll(printed)].some(([, word = '']) => ids.includes(word))
  return !isSpeltOut || words.includes(id)
}

function* unreachableCases(linted: LintedFile, decision: Decision): Generator<Finding> {
  const { on, cases } = decision
  const sources = cellsOf(linted.plan).filter(({ capture }) => on !== undefined && capture === on)
  const ids = cases.map(({ id }) => id)
  const earlier: Condition[] = []
  for (const each of cases) {
    const { id, when, place } = each
    const rule = ruleOf(decision, each)
    if (leavesNothing(earlier) || earlier.some((other) => isSame(other, rule))) {
      const reason = `The case "${id}" is never taken, since one above it always is first.`
      yield { place, reason, remedy: 'Change its condition, move it up, or remove it.' }
    } else if (rule && !when && sources.length && !sources.some((cell) => mayPrint(linted, cell, id, ids))) {
      const reason = `The case "${id}" is never taken, since the cell that captures ${on} does not have that word.`
      yield { place, reason, remedy: 'Spell it the same in both places.' }
    }
    if (rule) earlier.push(rule)
  }
}

function* follow(linted: LintedFile, body: PlanNode[]): Generator<Finding> {
  for (const [index, node] of body.entries()) {
    if (node.kind === 'loop') yield* follow(linted, node.body)
    if (node.kind !== 'step') continue
    const [decision, next] = [decisionOf(node), body[index + 1]]
    if (decision) yield* unreachableCases(linted, decision)
    if (next && endingOf(node) && !withoutCases(node) && isSame(casesAround(node), casesAround(next))) {
      const remedy = 'Move it above the <End>, or give the <End> a when="…".'
      yield { place: next.place, reason: 'This is never reached, since the <End> above it ends the run.', remedy }
    }
  }
}

const choose = (attributes: string, ...cases: string[]): string => tag('Choose', `id="c" ${attributes}`, ...cases)
const way = (attributes: string): string => tag('Case', attributes, 'Wait.')
const classify = (code: string): string => step(fence('sh verify capture=CAUSE', code))

export const unreachable: Rule = {
  name: 'unreachable',
  check: (linted) => follow(linted, linted.plan.body),
  examples: [
    choose('', way('id="a" when="X == 1"'), `▸${way('id="b" when="X == 1"')}`, way('id="d" when="X == 2"')),
    choose('', way('id="a" when="FULL"'), way('id="b" when="!FULL"'), `▸${tag('Otherwise', '', 'Wait.')}`),
    choose('on="X"', way('id="a" when="X == b"'), `▸${way('id="b"')}`),
    blocks(
      classify('if full; then echo disk; else echo conections; fi'),
      choose('on="CAUSE"', way('id="disk"'), `▸${way('id="connections"')}`),
    ),
    blocks(classify('./classify'), choose('on="CAUSE"', way('id="disk"'), way('id="connections"'))),
    blocks(step(action('true')), '<End outcome="done" />', `▸${nextStep(action('true'))}`),
    blocks('<End outcome="done" when="CALM" />', nextStep(action('true'))),
    blocks(choose('', tag('Case', 'id="a"', '<End outcome="done" />'), way('id="b"')), nextStep(action('true'))),
  ],
}
