import { once } from 'node:events'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { errorMessage } from '../../../src/plan/wording.ts'
import { Calls } from '../../mcp/calls.ts'
import { ServedRunbooks } from '../../mcp/served.ts'
import { createServer } from '../../mcp/server.ts'
import { allowActions } from '../../system/actor.ts'
import { EXIT } from '../terminal/exit.ts'

export async function mcp(path: string, flags: { allowActions?: boolean }): Promise<number> {
  const [served, calls] = [new ServedRunbooks(path), new Calls()]
  if (flags.allowActions) allowActions()
  const connection = serveStdio(() => createServer(served, calls), {
    onerror: (error) => console.error(`stepgate: ${errorMessage(error)}`),
  })
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal))
  await Promise.race([once(process.stdin, 'end'), once(process.stdin, 'close'), ...signals])
  await connection.close()
  await calls.ended()
  return EXIT.done
}
