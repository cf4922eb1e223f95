import type { ReportFormat } from '../../report/record.ts'
import { API_PREFIX, TOKEN_HEADER, type Api, type Route } from '../../site/api.ts'
import { storedToken } from './token.ts'

const FORBIDDEN = 403
const STALE_TOKEN =
  'The server has been started again, with a new token. Open the whole address that it printed, in any tab of ' +
  'this browser. This tab then carries on by itself.'

/** @throws an Error whose message is for the operator. */
export async function call<Name extends Route>(name: Name, body: Api[Name]['body']): Promise<Api[Name]['reply']> {
  const headers = { 'content-type': 'application/json', [TOKEN_HEADER]: storedToken() }
  const response = await fetch(API_PREFIX + name, { method: 'POST', headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error('The server is gone. Start `stepgate serve` again and open the address that it prints.')
  })
  if (response.status === FORBIDDEN && storedToken()) throw new Error(STALE_TOKEN)
  if (!response.ok) throw new Error(await response.text())
  return (await response.json()) as Api[Name]['reply']
}

export function reportOf(run: string): (format: ReportFormat) => Promise<string> {
  return async (format) => (await call('report', { run, format })).text
}
