// Makes a sandbox's commands see a system that confines in one way, or in none.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { NODE, type Sandbox, STEPGATE } from '../support/sandbox.ts'
import { pathOf } from '../support/tools.ts'

export type Way = 'bwrap' | 'unshare' | 'nothing'

/** The other programs fail as they do where namespaces are forbidden. */
export function confineWith(box: Sandbox, way: Way) {
  const folder = path.join(box.root, 'forbidden')
  fs.rmSync(folder, { recursive: true, force: true })
  fs.mkdirSync(folder)
  for (const name of ['bwrap', 'unshare', 'sandbox-exec'].filter((each) => each !== way)) {
    const script = `#!/bin/sh\necho '${name}: Operation not permitted' >&2\nexit 1\n`
    fs.writeFileSync(path.join(folder, name), script, { mode: 0o755 })
  }
  box.env.PATH = [folder, ...(way === 'bwrap' ? [pathOf('bubblewrap')] : []), process.env.PATH].join(path.delimiter)
}

/** Runs the command with this user id and no privilege over the machine. The files that it sees as its own are ours. */
export async function runAs(box: Sandbox, uid: number, args: string[]) {
  const child = spawn('/usr/bin/unshare', [`--map-user=${uid}`, `--map-group=${uid}`, NODE, ...STEPGATE, ...args], {
    cwd: box.work,
    env: box.env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  let text = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (piece) => (text += piece))
  const [exit] = await once(child, 'close')
  return { exit, text }
}
