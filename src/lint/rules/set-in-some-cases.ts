import { casesAround, decisionOf, endingOf, withoutCases } from '../../plan/branches.ts'
import { namesInCell, namesUsedBy } from '../../plan/names.ts'
import { type PlanNode, type SourcePosition, variableOf } from '../../plan/plan.ts'
import { codesOf, type LintedFile, positionAt } from '../code/linted-file.ts'
import { namesSetBy, usesOf } from '../code/variables.ts'
import { action, blocks, type Finding, front, type Rule, tag } from './rule.ts'

/** The top of the runbook, or one case, with what has happened in it so far. */
interface Way {
  name: string
  set: Set<string>
  /** The cases of each `<Choose>` that stands directly in it. */
  chooses: Map<string, Map<string, Way>>
  hasEnded: boolean
}

const newWay = (name: string): Way => ({ name, set: new Set(), chooses: new Map(), hasEnded: false })

function isSureToSet(way: Way, name: string): boolean {
  const doesEach = (cases: Map<string, Way>): boolean => [...cases.values()].every((each) => isSureToSet(each, name))
  return way.hasEnded || way.set.has(name) || [...way.chooses.values()].some(doesEach)
}

function setterIn(way: Way, name: string): Way | undefined {
  const cases = [...way.chooses.values()].flatMap((each) => [...each.values()])
  return way.set.has(name) ? way : cases.map((each) => setterIn(each, name)).find(Boolean)
}

/** @param around The ways that the body stands in, outermost first. */
function* follow(linted: LintedFile, body: PlanNode[], top: Way, around: Way[]): Generator<Finding> {
  for (const node of body) {
    const ways = [...around]
    let way = ways.at(-1) ?? top
    for (const { choose, id } of casesAround(node)) ways.push((way = way.chooses.get(choose)?.get(id) ?? way))
    function* read(name: string, place: SourcePosition): Generator<Finding> {
      const setter = setterIn(top, name)
      if (!setter || place.file !== linted.file || ways.some((each) => isSureToSet(each, name))) return
      way.set.add(name)
      const reason = `${name} is set in the case "${setter.name}", but a run can come here without taking that.`
      yield { place, reason, remedy: 'Set it in every case or before the <Choose>, or move this into that case.' }
    }
    const beforeCells =
      node.kind === 'step' ? { ...node, parts: node.parts.filter(({ kind }) => kind === 'decision') } : node
    for (const name of namesUsedBy(beforeCells)) yield* read(name, node.place)
    if (node.kind !== 'step') {
      if (node.kind === 'loop') way.set.add(node.item)
      yield* follow(linted, node.body, top, ways)
      continue
    }
    for (const code of codesOf(node)) {
      for (const name of namesSetBy(code, linted)) way.set.add(name)
      for (const { name, offset } of usesOf(code)) yield* read(name, positionAt(linted, code.cell, offset))
      for (const name of namesInCell({ ...code.cell, code: '' })) yield* read(name, code.cell.place)
    }
    const cases = decisionOf(node)?.cases
    if (cases) way.chooses.set(node.id, new Map(cases.map(({ id }) => [id, newWay(id)])))
    way.hasEnded ||= endingOf(node) !== undefined && !withoutCases(node)
  }
}

const step = (id: string, code: string): string => tag('Step', `title="${id}"`, action(code))
const choose = (a: string, b: string, id = 'c'): string =>
  tag('Choose', `id="${id}"`, tag('Case', 'id="a"', a), tag('Case', 'id="b"', b))

export const setInSomeCases: Rule = {
  name: 'set-in-some-cases',
  check(linted) {
    const { inputs, env = {}, body } = linted.plan
    const top = { ...newWay(''), set: new Set([...inputs.map(variableOf), ...Object.keys(env)]) }
    return follow(linted, body, top, [top])
  },
  examples: [
    blocks(choose(step('a', 'HOST=a'), step('b', 'true')), step('after', 'ping "▸$HOST" "$HOST"')),
    choose(step('a', 'HOST=a'), step('b', 'ping "▸$HOST"')),
    blocks(choose(step('a', 'HOST=a'), step('b', 'HOST=b')), step('after', 'ping "$HOST"')),
    blocks(choose(step('a', 'HOST=a'), '<End outcome="none" />'), step('after', 'ping "$HOST"')),
    blocks(choose(step('a', 'HOST=a'), step('b', 'true')), step('after', 'ping "${HOST:-localhost}"')),
    front('inputs:\n  HOST:', choose(step('a', 'HOST=a'), step('b', 'true')), step('after', 'ping "$HOST"')),
    blocks(
      choose(step('a', 'ONE=a TWO=a'), choose(step('b', 'ONE=b TWO=b'), step('d', 'ONE=d'), 'inner')),
      step('after', 'echo "$ONE ▸$TWO"'),
    ),
  ],
}
