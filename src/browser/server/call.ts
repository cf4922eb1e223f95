import { errorMessage } from '../../plan/wording.ts'
import type { ReportFormat } from '../../report/record.ts'
import { API_PREFIX, TOKEN_HEADER, WATCH_MS, type Api, type Route } from '../../site/contract/routes.ts'

export const TOKEN_KEY = 'stepgate-token'
export const FORBIDDEN = 403
const STALE_TOKEN =
  'The server has been started again, with a new token. Open the whole address that it printed, in any tab of ' +
  'this browser. This tab then carries on by itself.'

/** @throws an Error whose message is for the operator. */
export async function call<Name extends Route>(
  name: Name,
  body: Api[Name]['body'],
  signal?: AbortSignal,
): Promise<Api[Name]['reply']> {
  const headers = { 'content-type': 'application/json', [TOKEN_HEADER]: storedToken() }
  const response = await fetch(API_PREFIX + name, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Error('The server is gone. Start `stepgate serve` again and open the address that it prints.')
  })
  if (response.status === FORBIDDEN && storedToken()) throw new Error(STALE_TOKEN)
  if (!response.ok) throw new Error(await response.text())
  return (await response.json()) as Api[Name]['reply']
}

export function reportOf(run: string, team?: boolean): (format: ReportFormat) => Promise<string> {
  return async (format) => (await call('report', { run, format, team })).text
}

export function storedToken(): string {
  return localStorage.getItem(TOKEN_KEY) ?? ''
}

/** Reports the version of the page's file for as long as the page is open, or why the server did not give it. */
export async function watchFile(
  page: string,
  report: (version?: string, problem?: string, runs?: number) => unknown,
): Promise<void> {
  let known: string | undefined
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, WATCH_MS))
    const isFirst = known === undefined
    // A browser has six connections for all its tabs, so only a visible tab asks the server to hold its reply.
    await call('version', { page, unless: document.hidden ? undefined : known }).then(
      ({ version, runs }) => (known = version) && report(version, undefined, runs),
      (error: unknown) => report(undefined, errorMessage(error)),
    )
    if (!isFirst || known === undefined) await pause
  }
}
