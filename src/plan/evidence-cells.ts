import type { Cell, Step, Symptom } from './plan.ts'

/** The id under which a step's evidence is collected again ends in this. No symptom's id has a colon. */
export const RECOLLECTION = ':evidence'

const collections = new WeakMap<Step, Symptom>()

export function isEvidence(part: Step['parts'][number] | undefined): part is Cell {
  return part?.kind === 'cell' && part.evidence === true
}

/** A step's evidence is collected again as the cells of a symptom are run: on request, and beside whatever else runs. */
export function recollectionOf(step: Step): Symptom | undefined {
  const parts = step.parts.filter(isEvidence)
  if (parts.length && !collections.has(step)) {
    const [id, prose] = [step.id + RECOLLECTION, [...parts.map(() => ''), '']]
    const title = 'Collect the evidence again'
    collections.set(step, { kind: 'trouble', id, title, isEvidence: true, parts, prose, place: step.place })
  }
  return collections.get(step)
}
