// Proposes an `expect` block for what a cell of a stored run has printed.
import { infoOf, propose } from '../../src/expect/propose.ts'
import { lookupIn } from '../../src/run/state/lookup.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { withChanges } from '../../src/run/state/values.ts'
import { fence } from '../../src/runbook/fences/write.ts'
import type { Api } from '../../src/site/contract/routes.ts'
import { readRecording } from '../store/recording.ts'
import { Refusal } from '../system/refusal.ts'

/* eslint-disable no-control-regex -- Stepgate dims the lines that it adds to a recording. */
const EARLIER_TRIES = /^[^]*\x1b\[0;2m── try \d+ ──\x1b\[0m\r\n/
const SHOWN_COMMAND = /\x1b\[2m\$ [^\x1b]*\x1b\[22m\r\n/g

/** @throws Refusal */
export function proposalFor(state: RunState, id: number): Api['proposal']['reply'] {
  const attempt = state.attempts[id - 1]
  if (!attempt?.result) throw new Refusal(`This run has no attempt ${id} that has ended.`)
  if (attempt.result.isWithheld) throw new Refusal('This cell’s output was withheld, since it may hold a secret.')
  const recorded = readRecording(state.created.run, id)
  if (recorded.startsWith('[stepgate: earlier'))
    throw new Refusal('This cell printed too much to propose a block from.')
  const values = withChanges(attempt.values, attempt.result.changes)
  const lookup = lookupIn(values, attempt.inputs)
  const names = [...attempt.inputs.keys(), ...attempt.values.variables.keys()].filter(
    (name) => /^\w+$/.test(name) && name !== attempt.cell.capture,
  )
  const known = Object.fromEntries(names.map((name) => [name, lookup(name) ?? '']))
  const proposal = propose(recorded.replace(EARLIER_TRIES, '').replace(SHOWN_COMMAND, ''), known)
  if (!proposal)
    throw new Refusal(
      'This cell printed nothing that will be the same next time. Follow it with a verify cell that does.',
    )
  return {
    // The recording does not say which stream a line came from.
    block: fence(`${infoOf(proposal)} stream=both`, proposal.body),
    evidence: 'It passes on this output, and fails on no output. Keep only what proves the step.',
  }
}
