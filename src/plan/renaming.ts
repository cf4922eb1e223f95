// A step with no `id` is named after its title, so mending the title gives it another id. This finds such steps again.
import { distance } from 'fastest-levenshtein'
import { provesTheSame } from './evidence.ts'
import { isAction, stepsOf, type Plan, type Step, type Renamed } from './plan.ts'

/** A title in which more than this share of the characters differs is another title, and not a mended one. */
const MOST_MENDED = 1 / 3

/** Pairs the steps whose ids have gone with those whose ids are new. The surest signs are tried first. */
export function renamedSteps(before: Plan, after: Plan): Renamed {
  const [old, now] = [stepsOf(before.body), stepsOf(after.body)]
  const [oldIds, newIds] = [new Set(old.map(({ id }) => id)), new Set(now.map(({ id }) => id))]
  const gone = new Set(old.filter((step) => !newIds.has(step.id) && (before.isPlain || isNamedAfterTitle(step))))
  const come = new Set(now.filter(({ id }) => !oldIds.has(id)))
  const keptAbove = (steps: Step[], step: Step): string | undefined =>
    steps.slice(0, steps.indexOf(step)).findLast(({ id }) => oldIds.has(id) && newIds.has(id))?.id
  const renamed: [string, string][] = []
  for (const isSame of [hasSameParts, hasSameActions, hasLikeTitle]) {
    for (const step of gone) {
      const match = [...come].find(
        (other) =>
          includeOf(other) === includeOf(step) && keptAbove(now, other) === keptAbove(old, step) && isSame(step, other),
      )
      if (!match) continue
      renamed.push([step.id, match.id])
      gone.delete(step)
      come.delete(match)
    }
  }
  return Object.fromEntries(renamed)
}

function includeOf({ id }: Step): string {
  return id.slice(0, id.lastIndexOf('/') + 1)
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
}

/** A stored plan does not say whether an id was written, so the id is compared with the title. */
function isNamedAfterTitle(step: Step): boolean {
  return lettersOf(step.id.slice(includeOf(step).length)) === lettersOf(step.title)
}

function hasSameParts({ parts }: Step, other: Step): boolean {
  return parts.length === other.parts.length && parts.every((part, index) => provesTheSame(part, other.parts[index]))
}

function hasSameActions(step: Step, other: Step): boolean {
  const actionsOf = ({ parts }: Step): string[] =>
    parts.flatMap((part) => (part.kind === 'cell' && isAction(part) ? `${part.host ?? ''}\0${part.code}` : []))
  return actionsOf(step).length > 0 && actionsOf(step).join('\0') === actionsOf(other).join('\0')
}

/**
 * "Drain a" and "Drain b" are alike too, and yet may be two steps. So a title decides only for a step that has no rollback
 * and owes nothing, or that keeps both as they were. The undoing of one step then never stands for that of another.
 */
function hasLikeTitle(step: Step, other: Step): boolean {
  const undoingOf = ({ owes, rollback }: Step): string =>
    JSON.stringify([owes, rollback?.parts.map(({ code }) => code)])
  const [one, two] = [lettersOf(step.title), lettersOf(other.title)]
  return distance(one, two) <= MOST_MENDED * Math.max(one.length, two.length) && undoingOf(step) === undoingOf(other)
}
