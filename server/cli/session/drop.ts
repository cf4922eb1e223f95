// Carries out `resume --drop` and `resume --rollback`.
import { itemsToDrop } from '../../../src/run/engine/dropping.ts'
import { subjectsOf } from '../../../src/run/engine/permit.ts'
import { openRollbacks } from '../../../src/run/progress/undoing.ts'
import type { Request } from '../../../src/run/protocol/messages.ts'
import { dropsOf, nameOfItems } from '../../../src/run/state/drops.ts'
import type { Item } from '../../../src/run/state/events.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import type { OpenRun } from '../../api/open-run.ts'
import { Refusal } from '../../system/refusal.ts'
import type { PastIrreversible } from './flags.ts'
import type { Session } from './session.ts'

export interface DropFlags extends PastIrreversible {
  drop?: string
  loop?: string
  /** The step at which an item was dropped, or `true` for the items that `--drop` is about. */
  rollback?: string | true
}

/** The items that `--rollback` names. @throws Refusal */
export function itemsToRollBack(state: RunState, flags: DropFlags, way: Request | undefined): Item[][] {
  const { rollback, loop, pastIrreversible } = flags
  if (loop !== undefined && flags.drop === undefined) throw new Refusal('--loop goes with --drop.')
  if (rollback === undefined) return []
  const drops = dropsOf(state)
  const named = drops.filter(({ stepRun }) => stepRun.key === rollback).map(({ items }) => items)
  const all =
    way?.type === 'drop' && rollback === true
      ? subjectsOf(state, way).map((each) => itemsToDrop(each, loop) ?? [])
      : named
  if (!all.length) {
    const keys = drops.map(({ stepRun }) => stepRun.key).join(', ') || 'none'
    throw new Refusal(
      `--rollback goes with --drop, or names the step at which an item was dropped. This run has: ${keys}.`,
    )
  }
  const open = all.flatMap((items) => openRollbacks(state, items))
  if (named.length && !open.length) throw new Refusal(`Nothing is left to roll back for "${rollback}".`)
  const barrier = !pastIrreversible?.trim() && open.find(({ pointOfNoReturn }) => pointOfNoReturn)?.pointOfNoReturn
  if (barrier)
    throw new Refusal(
      `Step "${barrier.stepRun.key}" is irreversible and has acted since. To roll back all the same, add --past-irreversible REASON.`,
    )
  return all
}

/** Resolves to whether all their rollbacks have passed. */
export async function rollBackItems(
  session: Session,
  link: OpenRun,
  all: Item[][],
  { pastIrreversible }: DropFlags,
): Promise<boolean> {
  const { state } = link
  for (const items of all) {
    if (!openRollbacks(state, items).length) continue
    await session.askForValues(link, [])
    await link.requestOrRefuse({ type: 'roll-back-all', items, pastIrreversible, seen: state.seen })
    await session.watch(link)
    if (!openRollbacks(state, items).length) continue
    session.screen.warn(
      `${link.obstacle ?? ''} ${nameOfItems(items)} is not rolled back, so nothing more was done.`.trim(),
    )
    return false
  }
  return true
}
