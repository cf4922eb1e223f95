// Proposes an `expect` block for what a cell of a stored run has printed.
import path from 'node:path'
import { parse } from 'unbash'
import { callsIn } from '../../src/bash/calls.ts'
import { walk } from '../../src/bash/tree.ts'
import { infoOf, propose, proposeNames } from '../../src/expect/propose.ts'
import type { Cell } from '../../src/plan/plan.ts'
import { splitTries } from '../../src/report/tries.ts'
import { lookupIn } from '../../src/run/state/lookup.ts'
import type { Attempt, RunState } from '../../src/run/state/state.ts'
import { withChanges } from '../../src/run/state/values.ts'
import { fence } from '../../src/runbook/fences/write.ts'
import type { Api } from '../../src/site/contract/routes.ts'
import type { Channel } from '../cells/terminal/terminal.ts'
import { filesFolder } from '../store/home.ts'
import { readFrames, type Frame } from '../store/recording.ts'
import { Refusal } from '../system/refusal.ts'

// eslint-disable-next-line no-control-regex -- Stepgate dims the lines that it adds to a recording.
const SHOWN_COMMAND = /\x1b\[2m\$ [^\x1b]*\x1b\[22m\r\n/g

/** Where a block can look, best first, and the option with which it does. */
function placesIn({ tty, expectations, capture }: Cell): [channel: Channel, option: string][] {
  if (tty) return [['terminal', '']]
  // A cell that nothing judges has the terminal. Without `tty`, a first block would give it pipes, and other output.
  if (!expectations.length && capture === undefined) return [['terminal', 'tty']]
  return [
    ['stdout', ''],
    ['stderr', 'stream=stderr'],
  ]
}

/** What the last try printed on this channel, with `...` for the run's own id and folders. */
function printedOn(channel: Channel, frames: Frame[], { created }: RunState): string {
  const start = frames.findLastIndex(({ text }) => splitTries(text).later.length)
  const texts = frames.slice(Math.max(0, start)).flatMap((frame) => (frame.channel === channel ? frame.text : []))
  const own = [filesFolder(created.run), created.run, path.dirname(created.source.path)].filter((name) => name !== '/')
  const { first, later } = splitTries(texts.join(''))
  const printed = (later.at(-1)?.text ?? first).replace(SHOWN_COMMAND, '')
  return own.reduce((text, name) => text.replaceAll(name, '...'), printed)
}

/** At a terminal, `ls` puts its names in as many columns as fit, and in copy and paste in one. */
function listsInColumns({ lang, code }: Cell): boolean {
  const last = lang === 'sh' ? callsIn(walk(parse(code))).at(-1) : undefined
  return last?.program === 'ls' && !last.args.some((arg) => /^-[a-zA-Z]*[1lgno]/.test(arg))
}

function knownValues({ cell, values, inputs, result }: Attempt): Record<string, string> {
  const lookup = lookupIn(withChanges(values, result?.changes), inputs)
  const names = [...inputs.keys(), ...values.variables.keys()].filter(
    (name) => /^\w+$/.test(name) && name !== cell.capture,
  )
  return Object.fromEntries(names.map((name) => [name, lookup(name) ?? '']))
}

/** @throws Refusal */
export function proposalFor(state: RunState, id: number): Api['proposal']['reply'] {
  const attempt = state.attempts[id - 1]
  if (!attempt?.result) throw new Refusal(`This run has no attempt ${id} that has ended.`)
  if (attempt.result.isWithheld) throw new Refusal('This cell’s output was withheld, since it may hold a secret.')
  const { frames, isWhole } = readFrames(state.created.run, id)
  if (!isWhole) throw new Refusal('This cell printed too much to propose a block from.')
  const [values, isListing] = [knownValues(attempt), listsInColumns(attempt.cell)]
  for (const [channel, option] of placesIn(attempt.cell)) {
    const printed = printedOn(channel, frames, state)
    const proposal = channel === 'terminal' && isListing ? proposeNames(printed, values) : propose(printed, values)
    if (!proposal) continue
    return {
      block: fence(`${infoOf(proposal)} ${option}`.trim(), proposal.body),
      evidence: 'It passes on this output, and fails on no output. Keep only what proves the step.',
    }
  }
  throw new Refusal(
    'This cell printed nothing that will be the same next time. Follow it with a verify cell that does.',
  )
}
