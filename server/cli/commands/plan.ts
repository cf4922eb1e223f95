import { plural } from '../../../src/expect/output/text.ts'
import { casesAround, decisionOf, describeCase, endingOf, withoutCases } from '../../../src/plan/branches.ts'
import { describeCondition } from '../../../src/plan/condition.ts'
import { isEvidence } from '../../../src/plan/evidence-cells.ts'
import { doubtOf, offeredSteps, cautionOf } from '../../../src/plan/plain.ts'
import {
  approvalOf,
  guardsIn,
  isAction,
  isHidden,
  stepsOf,
  writtenCode,
  type Input,
  type PlanNode,
  type Step,
} from '../../../src/plan/plan.ts'
import { listedInputs } from '../../../src/plan/variables.ts'
import { listShown, whyNoSteps } from '../../../src/report/plain.ts'
import { printable } from '../../../src/report/printable.ts'
import { describeValues } from '../../../src/run/actions/acts.ts'
import { describeRequirement } from '../../../src/site/article/wording.ts'
import { parse } from '../../api/parse.ts'
import { refuseMistakes } from '../../documents/load.ts'
import { EXIT } from '../terminal/exit.ts'

export function plan(file: string, flags: { json?: boolean }): number {
  const { plan, diagnostics } = parse(file)
  refuseMistakes(file, diagnostics)
  const { title, description, requires, env, presets, body, shown } = plan
  const inputs = listedInputs(plan)
  if (flags.json) {
    const [steps, offered] = [stepsOf(body).map(stepAsJson), shown && offeredSteps(plan).map(stepAsJson)]
    const guards = guardsIn(body).map(({ id, title, parts, place }) =>
      stepAsJson({ kind: 'step', id, title, parts, place, prose: [] }),
    )
    console.log(
      JSON.stringify(
        { title, description, inputs, requires, env, presets, steps, guards, offered, shown },
        undefined,
        2,
      ),
    )
    return EXIT.done
  }
  const section = (heading: string, lines: string[]): string[] =>
    lines.length ? ['', heading, ...lines.map((line) => `  ${line}`)] : []
  const lines = [
    title,
    ...section('Inputs', inputs.map(describeInput)),
    ...section(
      'Presets',
      Object.entries(presets ?? {}).map(([name, values]) => `${name}: ${describeValues(values)}`),
    ),
    ...section(
      'Every cell gets',
      Object.entries(env ?? {}).map(([name, template]) => `${name}=${template}`),
    ),
    ...section(
      'Needs',
      requires.map((each) => describeRequirement(each, inputs)),
    ),
    ...section('Steps', outline(body, new Map(stepsOf(body).map((step, index) => [step, index + 1])))),
    ...section(
      'Offered if a step fails or the run is aborted',
      offeredSteps(plan).map((step) => `${step.title} [${step.id}]: ${contents(step).filter(Boolean).join(', ')}`),
    ),
    ...(body.length
      ? section(`Only shown: ${plural(shown?.length ?? 0, 'code block')} will not run`, listShown(plan))
      : ['', `There are no steps. ${whyNoSteps(plan)}`]),
  ]
  console.log(printable(lines.join('\n')))
  return EXIT.done
}

function stepAsJson(step: Step): object {
  const { id, title, when, confirm, irreversible, headings, parts } = step
  const cells = parts.flatMap((part) =>
    part.kind === 'cell'
      ? [
          {
            lang: part.lang,
            code: writtenCode(part),
            verify: part.verify,
            evidence: part.evidence,
            host: part.host,
            promptHost: part.promptHost,
            with: part.with,
            line: part.place.line,
          },
        ]
      : [],
  )
  const doubt = doubtOf(step)
  return {
    id,
    title,
    when,
    confirm,
    irreversible,
    override: step.override,
    headings,
    doubtful: doubt === undefined ? undefined : true,
    doubt,
    cells,
    on: decisionOf(step)?.on,
    cases: decisionOf(step)?.cases.map(({ id, title, when }) => ({ id, title, when })),
    outcome: endingOf(step)?.outcome,
    unresolved: endingOf(step)?.isUnresolved,
  }
}

function describeInput(input: Input): string {
  const facts = [
    input.options?.join(' | ') ?? input.type,
    input.default !== undefined && `default ${input.default.replaceAll('\n', ', ')}`,
    input.optional && 'optional',
    isHidden(input) && 'secret',
    input.askLater && (input.inPage ? 'from the environment, or asked later' : 'asked later'),
    input.from && `from \`${input.from}\``,
    input.optionsFrom && `choices from \`${input.optionsFrom}\``,
  ]
  return `${input.name} (${facts.filter(Boolean).join(', ')})${input.description ? `: ${input.description}` : ''}`
}

/** @param depth How many cases stand around the nodes that are listed here. The others go under their case. */
function outline(body: PlanNode[], numbers: Map<Step, number>, depth = 0): string[] {
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`)
  const listed = body.filter((node) => casesAround(node).length === depth)
  return listed.flatMap((node) => {
    const own = withoutCases(node)
    const when = own && `only when ${describeCondition(own)}`
    const guards = (node.guards ?? []).map(({ id, title }) => `Before each action from here on: ${title} [${id}]`)
    if (node.kind !== 'step')
      return [
        ...guards,
        `${node.kind === 'loop' ? `For each ${node.item} of ${node.of}${node.parallel ? `, ${node.parallel} at a time` : ''}${node.tolerate ? `, dropping up to ${node.tolerate}` : ''}${node.collect ? `, collecting ${node.collect.join(', ')}` : ''}` : `${node.title} (${node.src})`}${when ? `, ${when}` : ''}:`,
        ...indented(outline(node.body, numbers)),
      ]
    const decision = decisionOf(node)
    const cases = decision?.cases.flatMap((each) => {
      const steps = body.filter((inner) =>
        casesAround(inner).some(({ choose, id }) => choose === node.id && id === each.id),
      )
      return [
        `${each.title} [${each.id}]: ${describeCase(decision, each)}`,
        ...indented(outline(steps, numbers, depth + 1)),
      ]
    })
    const line = `${numbers.get(node)}. ${node.title} [${node.id}]: ${[...contents(node), when].filter(Boolean).join(', ')}`
    return [...guards, line, ...indented(cases ?? [])]
  })
}

function contents(step: Step): (string | false)[] {
  const { parts, confirm, irreversible } = step
  const [doubt, { flaw }] = [doubtOf(step), cautionOf(step)]
  const count = (noun: string, { length }: unknown[]): string | false => length > 0 && plural(length, noun)
  return [
    count('action', parts.filter(isAction)),
    count(
      'check',
      parts.filter((part) => part.kind === 'cell' && part.verify && !part.evidence),
    ),
    count('evidence cell', parts.filter(isEvidence)),
    count('case', decisionOf(step)?.cases ?? []),
    endingOf(step) !== undefined && `ends the run${endingOf(step)?.isUnresolved ? ', unresolved' : ''}`,
    count(
      'confirmation',
      parts.filter((part) => part.kind === 'confirmation' && !part.approval),
    ),
    count('approval', parts.filter(approvalOf)),
    confirm !== undefined && `type "${confirm}" first`,
    irreversible === true && 'irreversible',
    step.override !== undefined && 'no override',
    flaw !== undefined && 'cannot run as it is written',
    doubt !== undefined && `doubtful (line ${step.place.line}: ${doubt})`,
  ]
}
