import type { WebSocket } from 'ws'
import { errorMessage } from '../../src/plan/wording.ts'
import { SOCKET_REFUSED } from '../../src/site/contract/routes.ts'
import { connectRunner } from '../runner/connection/connect.ts'
import { sweepAfter } from '../startup/small-heap.ts'
import type { ServerMode } from './mode.ts'

/** The runner holds output back from a page that does not acknowledge it, so only a stuck peer comes near this. */
const MAX_BUFFERED_BYTES = 64 * 1024 * 1024
/** WebSocket allows a closing reason 123 bytes. */
const MAX_REASON_BYTES = 120

/** Passes messages between a page and a run's runner, unread: it is the runner that validates and decides. */
export async function relay(page: WebSocket, run: string, mode: ServerMode): Promise<void> {
  page.pause()
  page.on('error', () => page.terminate())
  let runner: WebSocket
  try {
    runner = await connectRunner(mode.admit(run), 'page')
  } catch (error) {
    page.resume()
    const reason = Buffer.from(errorMessage(error))
    return page.close(SOCKET_REFUSED, reason.subarray(0, MAX_REASON_BYTES).toString())
  }
  runner.on('error', () => runner.terminate())
  if (page.readyState !== page.OPEN) return runner.terminate()
  forward(page, runner)
  forward(runner, page)
}

function forward(from: WebSocket, to: WebSocket): void {
  from.on('message', (data: Buffer, binary) => {
    sweepAfter(data.length)
    if (to.bufferedAmount > MAX_BUFFERED_BYTES) to.terminate()
    else to.send(data, { binary })
  })
  from.on('close', () => to.close())
  from.resume()
}
