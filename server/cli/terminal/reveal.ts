// Lets a person see output that is held back or withheld. It goes to their screen, and is never recorded.
import type { StepRun } from '../../../src/run/state/state.ts'
import type { Link } from '../../runner/connection/link.ts'
import type { Option } from './prompts.ts'

type Reveal = Option<() => Promise<undefined>>

function forWholeRun(link: Link): Reveal[] {
  return link.reveals()
    ? []
    : [[async () => void link.reveal(), 'Reveal held output for the whole run, on this screen only']]
}

/** The choices while cells run. */
export function heldOptions(link: Link): Reveal[] {
  const held = [...link.watches.values()].filter(({ attempt, heldBecause }) => heldBecause && !link.reveals(attempt))
  const reveal = async (): Promise<undefined> => void held.forEach(({ attempt }) => link.reveal(attempt))
  return held.length ? [[reveal, 'Reveal its held output, on this screen only'], ...forWholeRun(link)] : []
}

/** The choices after the latest cell of this step, or of the run, has had its output withheld. */
export function withheldOptions(link: Link, stepRun: StepRun): Reveal[] {
  const { attempts } = link.state
  const latest = attempts.findLast(({ key }) => key === stepRun.key) ?? attempts.at(-1)
  if (!latest?.result?.isWithheld) return []
  const reveal = async (): Promise<undefined> => {
    link.revealed.delete(latest.id)
    link.reveal(latest.id)
    await link.until(() => link.revealed.has(latest.id))
  }
  return [[reveal, 'Reveal the withheld output, on this screen only'], ...forWholeRun(link)]
}
