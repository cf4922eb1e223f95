// What the terminal says of a cell that is still running.
import type { Polling } from '../../../src/run/protocol/messages.ts'
import { describeHold, type Watch } from '../../../src/run/protocol/watch.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { describeProcess, formatSeconds } from './screen.ts'

/** A polled check says this often how it stands, and whenever it begins or ceases to pass. */
const POLL_REMINDER_MS = 30_000

export interface Remark {
  /** Of an attempt's remarks with the same occasion, only the first is printed. */
  occasion: string
  style: 'dim' | 'yellow'
  text: string
}

export function remarkOnPolling({ tries, deadline, stableAt, last }: Polling): Remark | undefined {
  if (!last) return undefined
  const until = (time: number): string => formatSeconds((time - Date.now()) / 1000)
  const finding = stableAt
    ? `passing, and has to for ${until(stableAt)} more`
    : `not yet: ${last.message?.split('\n')[0]}`
  const occasion = `poll ${last.ok} ${Math.floor((deadline - Date.now()) / POLL_REMINDER_MS)}`
  return { occasion, style: 'dim', text: `  try ${tries}, ${until(deadline)} left: ${finding}` }
}

export function remarkOnHold({ created }: RunState, watch: Watch, isInteractive: boolean): Remark {
  const remedy = isInteractive ? 'Ctrl-] lets you reveal it.' : created.check ? '' : '--reveal would show it.'
  return {
    occasion: `held ${watch.prompt && watch.silentSince}`,
    style: 'yellow',
    text: `  ${describeHold(watch)} ${remedy}`,
  }
}

function describeTimes({ attempts }: RunState, { attempt, silentSince }: Watch): string {
  const since = (time: number): string => formatSeconds((Date.now() - time) / 1000)
  return `Running for ${since(attempts[attempt - 1]?.startedAt ?? 0)}, silent for ${since(silentSince)}`
}

export function remarkOnHang(state: RunState, watch: Watch, isInteractive: boolean): Remark {
  const remedy = isInteractive
    ? 'Ctrl-] lets you signal one process.'
    : `To end one: stepgate signal ${state.created.run} PID`
  const finding = `${describeTimes(state, watch)}, and using no CPU: it may be hung, or waiting for input.`
  const text = [finding, ...watch.processes.map(describeProcess), remedy].join('\n')
  return { occasion: `hang ${watch.silentSince}`, style: 'yellow', text }
}

export function remarkOnSilence(state: RunState, watch: Watch): Remark | undefined {
  const minutes = Math.floor((Date.now() - watch.silentSince) / 60_000)
  if (!minutes) return undefined
  return {
    occasion: `silence ${watch.silentSince} ${minutes}`,
    style: 'dim',
    text: `  ${describeTimes(state, watch)}.`,
  }
}
