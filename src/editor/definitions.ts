// Finds where each variable of a runbook gets its value.
import type { Nodes } from 'mdast'
import { codesOf, type LintedFile, ownersOfCells, positionAt } from '../lint/code/linted-file.ts'
import { changesOf } from '../lint/code/variables.ts'
import { planNodesIn, type SourcePosition } from '../plan/plan.ts'
import { isCase } from '../runbook/elements/choose.ts'
import { readYaml } from '../runbook/front-matter/yaml-field.ts'
import { Source } from '../runbook/source/source.ts'
import { childrenOf, isElement } from '../runbook/syntax/tree.ts'

export interface Definition {
  name: string
  place: SourcePosition
  /** One sentence that says what the variable is. */
  about: string
  /** The cases that a run does not take if it takes the one that this stands in. */
  otherCases?: Nodes[]
}

function spans({ position }: Nodes, line: number): boolean {
  return position !== undefined && position.start.line <= line && line <= position.end.line
}

export function definitionsIn(linted: LintedFile): Definition[] {
  const { file, plan, nodes, host } = linted
  const yaml = nodes.find((node) => node.type === 'yaml')
  const front = yaml && readYaml(new Source('', file), 'front matter', yaml.value, 2).fields()
  const fields = front?.get('inputs')?.fields()
  const env = [...((plan.env && front?.get('env')?.fields()) ?? [])].map(([name, { place }]) => ({
    name,
    place,
    about: 'Set for every cell, by `env`.',
  }))
  const inputs = plan.inputs.flatMap(({ name, type, secret, description = '' }) => {
    const place = fields?.get(name)?.place
    return place
      ? { name, place, about: `${secret ? 'A secret' : 'An'} input of type ${type}. ${description}`.trim() }
      : []
  })
  const items = planNodesIn(plan.body).flatMap((node) =>
    node.kind === 'loop' ? { name: node.item, place: node.place, about: `The current item of ${node.of}.` } : [],
  )
  const choices = nodes.flatMap((node) =>
    isElement(node) && node.name === 'Choose' ? [childrenOf(node).filter(isCase)] : [],
  )
  const casesBeside = ({ line }: SourcePosition): Nodes[] =>
    choices.flatMap((cases) =>
      cases.some((each) => spans(each, line)) ? cases.filter((each) => !spans(each, line)) : [],
    )
  const set = ownersOfCells(planNodesIn(plan.body), plan)
    .flatMap(codesOf)
    .flatMap((code) => {
      const { cell, owner } = code
      const { sets, exports } = changesOf(code, host)
      const where =
        owner.kind === 'step' ? `step ${owner.id}` : `a ${owner.kind === 'trouble' ? 'symptom' : owner.kind}`
      return [...new Set([...sets, ...exports])].map((name) => {
        const offset =
          name === cell.capture || cell.place.file !== file
            ? -1
            : cell.code.search(new RegExp(`(?<![$\\w{])${name.replace(/\W/g, '')}\\b`))
        return {
          name,
          place: offset < 0 ? cell.place : positionAt(linted, cell, offset),
          about: `${name === cell.capture ? 'Captured' : 'Set'} in ${where}.`,
          otherCases: cell.place.file === file ? casesBeside(cell.place) : [],
        }
      })
    })
  return [...inputs, ...env, ...items, ...set]
}

/** The definition that a use on this line most likely reads: the last one on its way, or else the first. */
export function definitionAt(
  all: Definition[],
  name: string,
  { file, line }: Pick<SourcePosition, 'file' | 'line'>,
): Definition | undefined {
  const named = all.filter((each) => each.name === name)
  const reaching = named.filter(({ otherCases = [] }) => !otherCases.some((each) => spans(each, line)))
  return reaching.findLast(({ place }) => place.file === file && place.line <= line) ?? reaching[0] ?? named[0]
}
