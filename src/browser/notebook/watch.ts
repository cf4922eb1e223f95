import { errorMessage } from '../../runbook/wording.ts'
import { WATCH_MS } from '../../site/api.ts'
import { call } from './client.ts'

/** Reports the version of the page's file for as long as the page is open, or why the server did not give it. */
export async function watchFile(
  page: string,
  report: (version?: string, problem?: string, runs?: number) => unknown,
): Promise<void> {
  let known: string | undefined
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, WATCH_MS))
    const isFirst = known === undefined
    // A browser has six connections for all its tabs, so only one that is in sight keeps the server waiting.
    await call('version', { page, unless: document.hidden ? undefined : known }).then(
      ({ version, runs }) => (known = version) && report(version, undefined, runs),
      (error: unknown) => report(undefined, errorMessage(error)),
    )
    if (!isFirst || known === undefined) await pause
  }
}
