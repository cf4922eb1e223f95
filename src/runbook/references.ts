// Finds the mistakes that show only once the whole plan has been read.
import { isEvidence } from '../plan/evidence-cells.ts'
import { declaredSecrets } from '../secrets/names.ts'
import { isAction, type Plan, stepsOf } from '../plan/plan.ts'
import type { Source } from './source/source.ts'
import { suggest } from '../plan/suggest.ts'

export function checkReferences(source: Source, plan: Plan): void {
  const steps = stepsOf(plan.body)
  const secrets = declaredSecrets(plan)
  steps.forEach(({ owes, rollback, irreversible, parts, place }, index) => {
    const later = owes === undefined ? [] : steps.slice(index + 1).map(({ id }) => id)
    if (owes !== undefined && !later.includes(owes)) {
      const remedy = later.length ? suggest(owes, later) : 'Add that step below this one.'
      source.error(place, 'owes', `Expected owes= to name a later step, but found "${owes}".`, remedy)
    }
    const owed = steps.find(({ id }) => id === owes)
    if (owed?.parts.every((part) => isEvidence(part) || part.kind === 'decision' || part.kind === 'ending')) {
      const reason = `Expected owes= to name a step that does or proves something, but "${owes}" does neither.`
      source.error(place, 'owes', reason, 'Name a step with an action, a check or a <Confirm>.')
    }
    for (const cell of rollback?.parts.filter(isEvidence) ?? []) {
      const reason = 'Each cell of a rollback has to pass, and evidence never does.'
      source.error(cell.place, 'fence-option', reason, 'Make it a check with "verify", or move it to a <Trouble>.')
    }
    if ((owes !== undefined || rollback || irreversible) && !parts.some(isAction)) {
      const what = rollback ? '<Rollback>' : irreversible ? 'irreversible' : 'owes='
      const reason = `${what} counts once the step has started an action, but it has none.`
      source.error(place, 'needs-action', reason, 'Move it to the step that acts.')
    }
    for (const part of parts) {
      if (part.kind !== 'cell' || !part.tty || !secrets.includes(part.capture ?? '')) continue
      const reason = `The output of a cell that captures the secret ${part.capture} is withheld, so with "tty" no prompt would show.`
      source.error(part.place, 'fence-option', reason, 'Remove "tty": the cell can prompt without it.')
    }
  })
}
