// Records the calls that cells make to real programs. An answer stays in memory until it has been masked.
import fs from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { preview } from '../../src/plan/template.ts'
import type { Created, ProgramCall } from '../../src/run/state/events.ts'
import { Masker } from '../../src/secrets/masker.ts'
import { partsOf } from '../../src/secrets/parts.ts'
import { quote } from '../../src/shell/quote.ts'
import type { Runbook } from '../documents/load.ts'
import { nodeCommand } from '../startup/node-command.ts'
import { findBash } from '../system/find-bash.ts'
import { Refusal } from '../system/refusal.ts'
import { scriptPathOf } from './script-path.ts'
import { FILTERS, HARMLESS } from './tools.ts'

/** A relay passes a call straight on unless this variable is set. Its value says which cell is calling. */
export const RECORDING = 'STEPGATE_RECORDING'

export class Recorder {
  /** The folder that has to stand first on PATH. It is short, because it also holds a socket. */
  readonly folder = fs.mkdtempSync('/tmp/stepgate-')
  readonly #server: net.Server
  #calls: (ProgramCall & { label: string })[] = []

  constructor(programs: string[]) {
    const socket = path.join(this.folder, '.socket')
    const relay = [...nodeCommand(), fileURLToPath(new URL('relay.js', import.meta.url)), socket].map(quote).join(' ')
    for (const program of programs) {
      const script = `#!${findBash()}
real=$(PATH=\${PATH//${quote(this.folder)}/\\/nowhere} type -P ${quote(program)}) || { echo ${quote(`${program}: command not found`)} >&2; exit 127; }
[[ \${${RECORDING}-} ]] || exec "$real" "$@"
exec ${relay} ${quote(program)} "$real" "$@"
`
      fs.writeFileSync(path.join(this.folder, program), script, { mode: 0o700 })
    }
    // The relay waits for this side to close, so a call is here by the time that its cell has ended.
    this.#server = net.createServer({ allowHalfOpen: true }, (connection) => {
      text(connection.iterator({ destroyOnReturn: false }))
        .then((json) => this.#calls.push(JSON.parse(json)))
        .catch(() => undefined)
        .finally(() => connection.end())
    })
    this.#server.listen(socket).unref()
  }

  /** Gives the calls that were made under this label, masked, and forgets all others that begin as it does. */
  take(prefix: string, label: string, masker: Masker): ProgramCall[] {
    const own = this.#calls.filter((call) => call.label === label)
    this.#calls = this.#calls.filter((call) => !call.label.startsWith(prefix))
    // A field such as "token" may be given a secret's name only after a pause, in which the call would lie on the disk.
    const fields = new Masker((text) => masker.isPublic(text))
    for (const { text, isCredential } of own.flatMap(({ stdout }) => partsOf(stdout)))
      if (isCredential) fields.learn(text)
    return own.map((call) => maskCall(maskCall(call, masker), fields))
  }

  close(): void {
    this.#server.close()
    fs.rmSync(this.folder, { recursive: true, force: true })
  }
}

export function maskCall({ program, args, stdout, stderr, exit }: ProgramCall, masker: Masker): ProgramCall {
  return {
    program,
    args: args.map((arg) => masker.mask(arg)),
    stdout: masker.mask(stdout),
    stderr: masker.mask(stderr),
    exit,
  }
}

/** Records the calls with which a run's requirements are checked. @throws Refusal if there is nothing to record. */
export function recorderOfStart(
  { plan, source }: Runbook,
  env: NodeJS.ProcessEnv,
): { env: NodeJS.ProcessEnv; end(masker: Masker): Created['recording'] } {
  const file = scriptPathOf(source.path)
  if (fs.existsSync(file)) throw new Refusal(`${file} exists, and is never overwritten. Move it away first.`)
  const named = plan.requires.map(({ program }) => preview(program, (name) => env[name]))
  const programs = [...new Set(named)].filter(
    (name) => /^[\w+][\w.+-]*$/.test(name) && ![...HARMLESS, ...FILTERS, 'node'].includes(name),
  )
  if (!programs.length)
    throw new Refusal(
      '--record-rehearsal records the calls to the programs under "requires", but this runbook names none that needs a stand-in.',
    )
  // A program that is missing must not seem to be there because its relay is.
  const recorder = new Recorder(
    programs.filter((name) => (env.PATH ?? '').split(':').some((folder) => fs.existsSync(path.join(folder, name)))),
  )
  return {
    env: { PATH: `${recorder.folder}:${env.PATH}`, [RECORDING]: 'start' },
    end(masker) {
      recorder.close()
      return { programs, calls: recorder.take('start', 'start', masker) }
    },
  }
}
