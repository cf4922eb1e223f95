// Takes a run's file as it is now, from a flag or from the menu.
import { differenceOf } from '../../../src/report/difference.ts'
import { printable } from '../../../src/report/printable.ts'
import { refusalOf } from '../../../src/run/engine/permit.ts'
import { describeKeptValue, ONLY_IN_A_NEW_RUN, writtenValue } from '../../../src/run/engine/kept-values.ts'
import { type Offer, type Refused, type ReloadRequest, tryReload } from '../../../src/run/engine/reloading.ts'
import type { Created, RunEvent } from '../../../src/run/state/events.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { quoteIfNeeded } from '../../../src/shell/quote.ts'
import { type Latest, readLatest } from '../../documents/changed.ts'
import type { Link } from '../../runner/connection/link.ts'
import { actor } from '../../system/actor.ts'
import { Refusal } from '../../system/refusal.ts'
import { askEach } from '../terminal/input-questions.ts'
import type { Prompts } from '../terminal/prompts.ts'
import type { Screen } from '../terminal/screen.ts'

type Wanted = Pick<ReloadRequest, 'from' | 'inputs' | 'reason'>

/** Gives the request, and the run as it would be afterwards. Nothing is recorded. */
export function planReload(
  state: RunState,
  events: RunEvent[],
  latest: Latest,
  wanted: Wanted,
): { request: ReloadRequest; state: RunState; offers: Offer[] } | Refused {
  const request: ReloadRequest = { type: 'reload', version: latest.version, seen: events.length, ...wanted }
  const refusal = refusalOf(state, request, false)
  const tried = refusal ? { refusal } : tryReload(events, latest, wanted, actor('terminal'))
  return 'refusal' in tried ? tried : { request, state: tried.state, offers: tried.offers }
}

export function printableDifference(created: Created, { text }: Latest): string {
  return printable(differenceOf(created, text))
}

export function showDifference(screen: Screen, created: Created, latest: Latest): void {
  const lines = printableDifference(created, latest).split('\n')
  screen.line(
    lines
      .map((line) => screen.style(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', line))
      .join('\n'),
  )
}

/** Says which values the run keeps, each with the command that takes the new one. */
export function showOffers(screen: Screen, { run }: Created, offers: Offer[]): void {
  for (const offer of offers) {
    const back = offer.from ? ` --from ${quoteIfNeeded(offer.from.after)}` : ''
    const command = `stepgate resume ${run}${back} --input ${quoteIfNeeded(`${offer.name}=${offer.offered}`)}`
    const remedy = offer.isFixed ? ONLY_IN_A_NEW_RUN : `To take the new value: ${command}`
    screen.warn(`${describeKeptValue(offer)} ${remedy}`)
  }
}

/** Returns what to ask for, with each new value that the person takes. */
async function askAboutOffers(prompts: Prompts, created: Created, offers: Offer[], wanted: Wanted): Promise<Wanted> {
  const taken: Offer[] = []
  for (const offer of offers) {
    const question = offer.from ? `Go back to step "${offer.from.after}", and take` : 'Take'
    if (offer.isFixed) showOffers(prompts.screen, created, [offer])
    else if (await prompts.agrees(printable(`${describeKeptValue(offer)} ${question} the new value?`)))
      taken.push(offer)
  }
  const inputs = { ...wanted.inputs, ...Object.fromEntries(taken.map(({ name, offered }) => [name, offered])) }
  const key = taken[0]?.from?.before
  return { inputs, from: key === undefined ? wanted.from : { key } }
}

/** Returns undefined where there is nothing to take, or the person thinks better of it. */
export async function askToReload(prompts: Prompts, { state, events }: Link): Promise<ReloadRequest | undefined> {
  const { screen } = prompts
  try {
    const latest = readLatest(state.created)
    if (!latest.hasChanged) throw new Refusal(`${state.created.source.path} has not changed.`)
    const journal = [...events]
    showDifference(screen, state.created, latest)
    const added = latest.plan.inputs.filter(
      (input) =>
        !state.inputs.has(input.name) &&
        !input.askLater &&
        writtenValue(latest.plan, state.created.preset?.name, input) === undefined,
    )
    const inputs = await askEach(prompts, added)
    let wanted: Wanted = { inputs }
    const planWith = (more: Wanted): ReturnType<typeof planReload> =>
      planReload(state, journal, latest, (wanted = { ...wanted, ...more }))
    let planned = planWith({})
    if ('refusal' in planned && planned.from) {
      if (!(await prompts.agrees(`${planned.refusal} Go back, and take the new text?`))) return undefined
      planned = planWith({ from: { key: planned.from } })
    }
    if ('refusal' in planned && planned.needsReason) {
      if (!(await prompts.agrees(printable(`${planned.refusal} Take the new text?`)))) return undefined
      planned = planWith({ reason: await prompts.reason() })
    }
    if ('offers' in planned && planned.offers.length)
      planned = planWith(await askAboutOffers(prompts, state.created, planned.offers, wanted))
    if ('refusal' in planned) throw new Refusal(planned.refusal)
    return planned.request
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return void screen.line(screen.style('yellow', printable(error.message)))
  }
}
