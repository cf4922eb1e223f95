// Compares two texts of a step by what it proves, and not by how it reads.
import type { Part, PlanNode } from './plan.ts'

/** These keys say where a step is written, how it reads, or what may run beside it. */
const NOT_EVIDENCE = ['place', 'lines', 'prose', 'title', 'troubles', 'rollback', 'irreversible', 'headings', 'body']
/** This follows from the cells, and a plan that an earlier release stored lacks it. */
const DERIVED = 'isForHost'

function evidenceOf(node: PlanNode | Part | undefined): string {
  // A loop's id is only its position in the text, so it is left out.
  return JSON.stringify(node?.kind === 'loop' ? { ...node, id: '' } : node, (key, value: unknown) =>
    NOT_EVIDENCE.includes(key) || key === DERIVED ? undefined : value,
  )
}

/** The steps inside a loop or an include are not compared. */
export function provesTheSame(one: PlanNode | Part | undefined, other: PlanNode | Part | undefined): boolean {
  return one === other || evidenceOf(one) === evidenceOf(other)
}
