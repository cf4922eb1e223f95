// What every tool call has in common: who makes it, its progress, and the form of its answer.
import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server'
import { titleOf } from '../../src/run/progress/status.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { LinkObserver } from '../runner/connection/link.ts'
import { nameClient } from '../system/actor.ts'

const LONGEST_CLIENT_NAME = 80

export interface Call {
  /** Aborts when the client cancels the call, or goes away. */
  signal: AbortSignal
  /** Tells the client how a run gets on. */
  observer: LinkObserver
}

/** The calls that are under way. A check has to be stopped and cleared away before the process leaves. */
export class Calls {
  readonly #open = new Set<Promise<unknown>>()

  /** The SDK turns what `work` throws into an answer that is marked as an error. */
  async answer(
    client: string | undefined,
    context: ServerContext,
    work: (call: Call) => object | Promise<object>,
  ): Promise<CallToolResult> {
    // The name goes into terminals and reports.
    const name = client?.replace(/[^\p{L}\p{N} _.@/-]/gu, '').trim()
    nameClient(name?.slice(0, LONGEST_CLIENT_NAME).toWellFormed() || 'unnamed')
    const working = Promise.resolve(work({ signal: context.mcpReq.signal, observer: progressObserver(context) }))
    this.#open.add(working)
    const result = await working.finally(() => this.#open.delete(working))
    const text = JSON.stringify(result)
    const structuredContent = JSON.parse(text) as Record<string, unknown>
    return { content: [{ type: 'text', text }], structuredContent, isError: 'refused' in structuredContent }
  }

  async ended(): Promise<void> {
    await Promise.allSettled(this.#open)
  }
}

/** Reports each cell's start, and again once a second, so that a client knows that a long one is alive. */
function progressObserver({ mcpReq: { _meta, notify, signal } }: ServerContext): LinkObserver {
  const progressToken = _meta?.progressToken
  let progress = 0
  const report = (state: RunState, attempt: number): void => {
    const stepRun = state.stepRuns.get(state.attempts[attempt - 1]?.key ?? '')
    if (progressToken === undefined || !stepRun || signal.aborted) return
    const params = { progressToken, progress: ++progress, message: titleOf(state, stepRun) }
    // A client that has gone needs no progress.
    notify({ method: 'notifications/progress', params }).catch(() => undefined)
  }
  return {
    event(event, state) {
      if (event.type === 'cell-started' || event.type === 'aside-started') report(state, event.attempt)
    },
    message(message, state) {
      if (message.type === 'watch' && [...state.running][0]?.id === message.watch.attempt)
        report(state, message.watch.attempt)
    },
  }
}
