// A runbook as an agent is told of it.
import { describeCondition } from '../../src/plan/condition.ts'
import { doubtOf } from '../../src/plan/plain.ts'
import { type Input, isHidden, type Part, type Plan, type PlanNode, writtenCode } from '../../src/plan/plan.ts'
import { listedInputs } from '../../src/plan/variables.ts'
import { whyNotForAgents } from '../../src/run/engine/agent-inputs.ts'
import { bounded } from './bounded.ts'

export function describeRunbook(file: string, plan: Plan): object {
  const { title, description, lock, requires, presets = {} } = plan
  const inputs = listedInputs(plan).map((input) => describeInput(plan, input))
  const steps = describeSteps(plan.body, [])
  return bounded(() => ({ file, title, description, lock, requires, inputs, presets: Object.keys(presets), steps }))
}

function describeInput(plan: Plan, input: Input): object {
  const { name, type, description, options, pattern, optional, askLater } = input
  const shown = isHidden(input) ? undefined : input.default
  const notForAgents = whyNotForAgents(plan, input)
  return { name, type, description, options, pattern, default: shown, optional, askLater, notForAgents }
}

/** @param within The loops and includes around these nodes, in words. */
function describeSteps(body: PlanNode[], within: string[]): object[] {
  return body.flatMap((node) => {
    const when = node.when && describeCondition(node.when)
    const guards = (node.guards ?? []).map(({ id, title, parts }) => ({
      ...{ id, title, isGuard: true },
      parts: parts.map(describePart),
    }))
    if (node.kind !== 'step') {
      const group = node.kind === 'loop' ? `for each ${node.item} of ${node.of}` : node.title
      return [...guards, ...describeSteps(node.body, [...within, when ? `${group}, when ${when}` : group])]
    }
    const { id, title, confirm, irreversible, owes, prose, parts } = node
    const step = {
      ...{ id, title, when, confirm, irreversible, owes, doubt: doubtOf(node) },
      within: within.length ? within : undefined,
      prose: prose.filter(Boolean).join('\n\n') || undefined,
      parts: parts.map(describePart),
    }
    return [...guards, step]
  })
}

function describePart(part: Part): object {
  switch (part.kind) {
    case 'cell': {
      const kind = part.evidence ? 'evidence' : part.verify ? 'check' : 'action'
      return { kind, lang: part.lang, host: part.host, code: writtenCode(part) }
    }
    case 'confirmation':
      return { kind: part.approval ? 'approval' : 'confirmation', text: part.text }
    case 'decision':
      return { kind: 'decision', on: part.on, cases: part.cases.map(({ id, title }) => ({ id, title })) }
    case 'ending':
      return { kind: 'ending', outcome: part.outcome, text: part.text }
  }
}
