import { h } from 'hastscript'
import { spawn } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { toHtml } from '../../../src/site/article/render.ts'
import { Documents } from '../../documents/documents.ts'
import { addressOf, Folder } from '../../documents/folder.ts'
import { plansIn } from '../../http/filling.ts'
import { ServerMode } from '../../http/mode.ts'
import { startServer } from '../../http/server.ts'
import { Refusal } from '../../system/refusal.ts'
import { type FileFlags, inputsInFiles } from '../session/flags.ts'

/** This code runs from `dist/cli`, beside the other compiled parts. */
const COMPILED = fileURLToPath(new URL('..', import.meta.url))

export interface ServeFlags extends FileFlags {
  port?: number
  open: boolean
  rehearse?: boolean
  unconfined?: boolean
  orRehearse?: string
  preset?: string
}

/** Resolves once the server listens. It then serves until a signal ends it; runs go on in their own processes. */
export async function serve(given: string | undefined, options: ServeFlags): Promise<void> {
  const { orRehearse } = options
  const path = given ?? orRehearse ?? '.'
  const rehearses = options.rehearse === true || (given === undefined && orRehearse !== undefined)
  // npm runs a script in the project's folder, but a path is meant from where the command was typed.
  if (given !== undefined && orRehearse !== undefined) process.chdir(process.env.INIT_CWD ?? '.')
  const folder = new Folder(path)
  if (rehearses && (options.inputs ?? options.preset))
    throw new Refusal('A rehearsal takes its values from its own file. Leave out --inputs and --preset.')
  if (options.unconfined && !rehearses)
    throw new Refusal('--unconfined goes with --rehearse. Without that, the runs would be real.')
  const known = (): string[] => plansIn(new Documents(folder)).flatMap(({ inputs }) => inputs.map(({ name }) => name))
  const filling = { values: inputsInFiles(options, known), preset: options.preset }
  const { host, token } = await startServer(
    folder,
    new ServerMode(rehearses, options.unconfined),
    COMPILED,
    options.port,
    filling,
  )
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(0))

  const address = `http://${host}${addressOf(folder.entrance)}#token=${token}`
  console.error(
    `Serving ${path}${rehearses ? ` in rehearsal: ${options.unconfined ? 'stand-ins, but unconfined' : 'stand-ins only'}` : ''}. Whoever has this address can run commands as you. Ctrl-C ends the server.`,
  )
  console.log(address)
  if (options.open) openBrowser(address)
}

/**
 * Opens the address through a private file that leads on to it, because every user of this machine can read
 * a program's arguments, and the address holds the token.
 */
export function openBrowser(address: string): void {
  const isMac = process.platform === 'darwin'
  if (!isMac && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-'))
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }))
  const file = path.join(folder, 'open.html')
  const page = [h('meta', { httpEquiv: 'refresh', content: `0;url=${address}` }), h('a', { href: address }, 'Stepgate')]
  fs.writeFileSync(file, toHtml([{ type: 'doctype' }, ...page]), { mode: 0o600 })
  spawn(isMac ? 'open' : 'xdg-open', [file], { stdio: 'ignore', detached: true })
    .on('error', () => console.error('No browser could be opened. Open the address yourself.'))
    .unref()
}
