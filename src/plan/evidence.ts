// Compares two texts of a step by what it proves, and not by how it reads.
import type { Cell, Part, PlanNode } from './plan.ts'

type Compared = PlanNode | Part | undefined

/** These keys say where a step is written, or how it reads. */
const WORDING = ['place', 'lines', 'prose', 'title', 'headings']
/** The others say what may run beside it, or what may be done after it. `body` is compared apart. */
const NOT_EVIDENCE = [...WORDING, 'troubles', 'rollback', 'guards', 'irreversible', 'override', 'body']
/** A doubt decides whether a step is taken, and not what it proves. */
const DOUBT = ['doubt', 'doubtIsIn']
/** These follow from the cells, and a plan that an earlier release stored lacks them. */
const DERIVED = ['isForHost', 'written', 'variables', 'guarded']

/** Gives the same text for two things that run the same. */
export function evidenceOf(node: Compared): string {
  // A loop's id is only its position in the text, so it is left out.
  return JSON.stringify(
    node?.kind === 'loop' ? { ...node, id: '' } : node,
    function (this: Partial<Cell>, key, value: unknown) {
      // A login's host is in the code of the step that logs in.
      const isOfLogin = key === 'promptHost' && this.doubtIsIn?.startsWith('login')
      return NOT_EVIDENCE.includes(key) || DOUBT.includes(key) || DERIVED.includes(key) || isOfLogin ? undefined : value
    },
  )
}

function expectedIn(node: Compared): string[] {
  if (node?.kind === 'step') return node.parts.flatMap(expectedIn)
  return node?.kind === 'cell' ? node.expectations.map(({ body }) => body) : []
}

/** Like `provesTheSame`, but leaves out the text of `expect` blocks. */
export function runsTheSame(one: Compared, other: Compared): boolean {
  return one === other || evidenceOf(one) === evidenceOf(other)
}

/** The steps inside a loop or an include are not compared. */
export function provesTheSame(one: Compared, other: Compared): boolean {
  return (
    one === other || (runsTheSame(one, other) && JSON.stringify(expectedIn(one)) === JSON.stringify(expectedIn(other)))
  )
}

/** The keys in which two texts of one piece of a plan differ by more than their wording. */
export function differingKeys<Piece extends object>(one: Piece, other: Piece): (keyof Piece & string)[] {
  const keys = Object.keys({ ...one, ...other }) as (keyof Piece & string)[]
  return keys.filter(
    (key) =>
      !WORDING.includes(key) && !DERIVED.includes(key) && JSON.stringify(one[key]) !== JSON.stringify(other[key]),
  )
}
