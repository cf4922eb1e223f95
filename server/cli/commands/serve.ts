import { fileURLToPath } from 'node:url'
import { addressOf, Folder } from '../../documents/folder.ts'
import { openBrowser } from '../../http/open-browser.ts'
import { startServer } from '../../http/server.ts'
import { ServerMode } from '../../http/mode.ts'

/** This code runs from `dist/cli`, beside the other compiled parts. */
const COMPILED = fileURLToPath(new URL('..', import.meta.url))

export interface ServeFlags {
  port?: number
  open: boolean
  rehearse?: boolean
  orRehearse?: string
}

/** Resolves once the server listens. It then serves until a signal ends it; runs go on in their own processes. */
export async function serve(given: string | undefined, options: ServeFlags): Promise<void> {
  const { orRehearse } = options
  const path = given ?? orRehearse ?? '.'
  const rehearses = options.rehearse === true || (given === undefined && orRehearse !== undefined)
  // npm runs a script in the project's folder, but a path is meant from where the command was typed.
  if (given !== undefined && orRehearse !== undefined) process.chdir(process.env.INIT_CWD ?? '.')
  const folder = new Folder(path)
  const { host, token } = await startServer(folder, new ServerMode(rehearses), COMPILED, options.port)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(0))

  const address = `http://${host}${addressOf(folder.entrance)}#token=${token}`
  console.error(
    `Serving ${path}${rehearses ? ' in rehearsal: stand-ins only' : ''}. Whoever has this address can run commands as you. Ctrl-C ends the server.`,
  )
  console.log(address)
  if (options.open) openBrowser(address)
}
