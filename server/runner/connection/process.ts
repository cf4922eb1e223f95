// The detached runner: it outlives whoever started it, and leaves once it has nothing to do or to hold.
import { errorMessage } from '../../../src/plan/wording.ts'
import { viaNamed } from '../../../src/run/state/events.ts'
import { ownRun } from './own-run.ts'
import { limitPatterns } from '../../system/time-limit.ts'

limitPatterns()

/** This is long enough for a page to reload, or for the first viewer to arrive. */
const IDLE_SECONDS = 5

const [id = '', via] = process.argv.slice(2)

function tellStarter(refusal?: string): Promise<void> {
  return new Promise((resolve) => process.send?.({ refusal }, () => resolve()) ?? resolve())
}

async function main(): Promise<void> {
  const host = await ownRun(id, viaNamed(via), false).catch(async (error: unknown) => {
    await tellStarter(errorMessage(error))
    process.exit(2)
  })
  await tellStarter()
  if (!host) process.exit(0)

  await new Promise<unknown>((leave) => {
    let idleSeconds = 0
    setInterval(() => {
      idleSeconds = host.runner.isIdle ? idleSeconds + 1 : 0
      if (idleSeconds >= IDLE_SECONDS) leave(undefined)
    }, 1000)
    process
      .on('SIGINT', leave)
      .on('SIGTERM', leave)
      .on('SIGHUP', () => undefined)
    void host.runner.failure.then(leave)
  })
  await host.close()
  process.exit(0)
}

void main()
