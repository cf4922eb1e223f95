// Compares parts that run one after another: those of all the steps, or those of one guard, rollback or symptom.
import { isEvidence } from '../plan/evidence-cells.ts'
import { evidenceOf } from '../plan/evidence.ts'
import { cellsOf, type Contingency, isAction, type Part, planNodesIn, type Step, stepsOf } from '../plan/plan.ts'
import { capitalise } from '../plan/wording.ts'
import { type Change, harmless, located, weaker } from './change.ts'
import { bareCode } from './comments.ts'
import { inSameOrder, pairUp } from './pairing.ts'
import { comparePart, kindOf, nameOf } from './parts.ts'
import type { Version, Versions } from './version.ts'

export type Owner = Step | Contingency

interface Placed {
  part: Part
  owner: Owner
}

const idOf = (owner: Owner): string | undefined => (owner.kind === 'step' ? owner.id : undefined)
const placedIn = (owner: Owner): Placed[] => owner.parts.map((part) => ({ part, owner }))
const codeOf = (part: Part): string | undefined => (part.kind === 'cell' ? bareCode(part.lang, part.code) : undefined)

/** `owners` maps each old owner that is still there to its new text. The parts of the others are not reported. */
export function compareSequence(owners: Map<Owner, Owner>, now: Owner[], versions: Versions): Change[] {
  const kept = new Map<Part, Part>()
  const changes = [...owners].flatMap(([was, is]) => {
    // Evidence gates nothing, so a check that has become evidence is a check that has gone.
    const [before, after] = [was.parts as Part[], is.parts as Part[]]
    const { pairs, gone } = pairUp(
      before,
      after,
      evidenceOf,
      (part) =>
        part.kind === 'cell'
          ? `${part.evidence} ${codeOf(part)}`
          : 'text' in part
            ? `${part.kind} ${part.text}`
            : undefined,
      kindOf,
    )
    for (const [old, next] of pairs) kept.set(next, old)
    const lost = gone.map((part) => ({
      what: `${capitalise(nameOf(part))} is gone.`,
      weakens: kindOf(part) !== 'evidence',
    }))
    return located([...lost, ...[...pairs].flatMap((pair) => comparePart(...pair, versions))], is.place, idOf(is))
  })
  const all = now.flatMap(placedIn)
  const lastGate = all.findLastIndex((placed) => kept.has(placed.part) && isGate(placed))
  const lastKept = all.findLastIndex(({ part }) => kept.has(part))
  const added = all.flatMap((placed, at) => {
    if (kept.has(placed.part)) return []
    const risk = riskOfNew(placed, { isAboveGate: at < lastGate, isLast: at > lastKept }, versions)
    const name = capitalise(nameOf(placed.part))
    return located(
      [risk ? weaker(`${name} is new, and ${risk}.`) : harmless(`${name} is new.`)],
      placed.part.place,
      idOf(placed.owner),
    )
  })
  const oldOrder = [...owners.keys()].flatMap(({ parts }): Part[] => parts)
  return [...changes, ...added, ...movesIn(all, kept, oldOrder, versions.now)]
}

function isGate({ part, owner }: Placed): boolean {
  if (part.kind !== 'cell' || part.expectations.length) return true
  return part.verify ? !part.evidence : owner.kind === 'step' && (owner.confirm ?? owner.guards) !== undefined
}

/** Why a new part may weaken what was there, in words that follow "and". */
function riskOfNew(
  { part, owner }: Placed,
  { isAboveGate, isLast }: { isAboveGate: boolean; isLast: boolean },
  { old, now }: Versions,
): string | undefined {
  if (part.kind === 'ending') {
    const isInLoop = planNodesIn(now.plan.body).some(
      (node) => node.kind === 'loop' && stepsOf(node.body).includes(owner as Step),
    )
    return isLast && !isInLoop ? undefined : 'may end the run before other steps'
  }
  if (part.kind === 'confirmation' || part.kind === 'decision') return undefined
  const effect = part.verify && now.effectOf(part)
  if (effect) return `"${effect}" in it changes things`
  if (isAction(part) && isAboveGate) return 'acts before gates that stand below it'
  const code = codeOf(part)
  const isCopy = (): boolean => cellsOf(old.plan).some((cell) => isAction(cell) && codeOf(cell) === code)
  if (isAction(part) && owner.kind === 'step' && isCopy())
    return 'does what another action does, without the gates of that one'
  // What the last step leaves reaches only its rollback. The next pass of a loop begins without it.
  const influence = (!isLast || (owner.kind === 'step' && owner.rollback)) && now.influenceOn(old, part)
  return influence ? `${influence}, which what follows may depend on` : undefined
}

/** Whether this is a check that proves the same before or after another such check. */
function onlyLooks(part: Part, version: Version): boolean {
  const isInstant = part.kind === 'cell' && part.verify && part.within === undefined
  return isInstant && !version.influenceOn(version, part)
}

function movesIn(all: Placed[], kept: Map<Part, Part>, oldOrder: Part[], version: Version): Change[] {
  const oldIndexes = new Map(oldOrder.map((part, at) => [part, at]))
  const now = all.filter(({ part }) => kept.has(part) && !isEvidence(part))
  const ranks = now.map(({ part }) => oldIndexes.get(kept.get(part) as Part) ?? 0)
  const stayed = inSameOrder(
    ranks,
    ranks.toSorted((a, b) => a - b),
  )
  return now.flatMap(({ part, owner }, at) => {
    if (stayed.has(at)) return []
    const passed = now.filter((_, other) => other < at !== (ranks[other] ?? 0) < (ranks[at] ?? 0))
    const crossed = onlyLooks(part, version) ? passed.find((other) => !onlyLooks(other.part, version)) : passed[0]
    const other = crossed ?? (passed[0] as Placed)
    const what = `${capitalise(nameOf(part))} now stands ${now.indexOf(other) < at ? 'after' : 'before'} ${nameOf(other.part)}.`
    return located([{ what, weakens: crossed !== undefined }], part.place, idOf(owner))
  })
}
