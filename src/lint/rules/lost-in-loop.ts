import { namesInCell, namesUsedBy } from '../../plan/names.ts'
import type { Loop, SourcePosition, PlanNode } from '../../plan/plan.ts'
import { codesOf, positionAt, type LintedFile } from '../code/linted-file.ts'
import { namesSetBy, usesOf } from '../code/variables.ts'
import { action, blocks, check, fence, front, nextStep, step, tag, type Finding, type Rule } from './rule.ts'

/** Maps each variable whose latest value ended with a loop's pass to the loop that set it. */
type Lost = Map<string, Loop>

/** Yields each read of a lost value, and returns the names that the body sets. */
function* follow(linted: LintedFile, body: PlanNode[], lost: Lost): Generator<Finding, string[]> {
  const set: string[] = []
  function* read(name: string, place: SourcePosition): Generator<Finding> {
    const loop = lost.get(name)
    // An included runbook is linted by itself.
    if (!loop || place.file !== linted.file) return
    lost.delete(name)
    const reason = `${name} is set in the loop on line ${loop.place.line}, and what a pass sets ends with it.`
    const remedy = `Add collect="${name}" to that <Each>. After the loop, ${name} is then a JSON object from each item to its value.`
    yield { place, reason, remedy }
  }
  for (const node of body) {
    const ownNames = namesUsedBy(
      node.kind === 'step' ? { ...node, parts: node.parts.filter(({ kind }) => kind !== 'cell') } : node,
    )
    for (const name of ownNames) yield* read(name, node.place)
    if (node.kind === 'include') set.push(...(yield* follow(linted, node.body, lost)))
    if (node.kind === 'loop') {
      const inside = new Map(lost)
      inside.delete(node.item)
      for (const name of yield* follow(linted, node.body, inside)) lost.set(name, node)
      for (const [name, loop] of inside) if (!lost.has(name)) lost.set(name, loop)
      for (const name of [node.item, ...(node.collect ?? [])]) lost.delete(name)
      set.push(...(node.collect ?? []))
    }
    for (const code of node.kind === 'step' ? codesOf(node) : []) {
      const names = namesSetBy(code, linted)
      for (const name of names) lost.delete(name)
      for (const { name, offset } of usesOf(code, true)) yield* read(name, positionAt(linted, code.cell, offset))
      for (const name of namesInCell({ ...code.cell, code: '' })) yield* read(name, code.cell.place)
      set.push(...names)
    }
  }
  return set
}

const loop = (attributes: string, code: string): string =>
  front('inputs:\n  ALL:', tag('Each', `item="ONE" of="ALL" ${attributes}`, step(check(code))))

export const lostInLoop: Rule = {
  name: 'lost-in-loop',
  check: (linted) => follow(linted, linted.plan.body, new Map()),
  examples: [
    blocks(loop('', 'test -f "$ONE" || BAD=1'), nextStep(check('test "▸${BAD:-0}" = 0'))),
    blocks(loop('', 'test -f "$ONE" || ((BAD += 1))'), nextStep(check('((▸BAD == 0))'))),
    blocks(loop('', 'export LAST=$ONE'), nextStep(fence('zx', 'echo(▸process.env.LAST ?? "none")'))),
    blocks(loop('', 'READY=true'), `▸${tag('Step', 'title="Two" when="READY"', action('true'))}`),
    blocks(loop('collect="BAD"', 'test -f "$ONE" || BAD=1'), nextStep(check('echo "$BAD"'))),
    blocks(loop('', 'file=$ONE'), nextStep(check('for file in *; do echo "$file"; done'))),
  ],
}
