// Runs the commands of `from` and `options-from`.
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { cleanOutput } from '../../src/expect/output/text.ts'
import { environmentOf } from '../../src/plan/environment.ts'
import { checkInput } from '../../src/plan/inputs.ts'
import { MAX_EXPORTED_BYTES } from '../../src/plan/limits.ts'
import type { Input, Plan } from '../../src/plan/plan.ts'
import type { Actor } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { MaskedStream, type Masker } from '../../src/secrets/masker.ts'
import { isSecretName } from '../../src/secrets/names.ts'
import { type Confinement, UNCONFINED } from '../confinement/confinement.ts'
import { BlockedFinder } from '../rehearsal/blocked.ts'
import { whileConfined } from '../rehearsal/confine.ts'
import { findBash } from '../system/find-bash.ts'
import { expandedInputs } from '../system/home-paths.ts'
import { inheritable } from '../system/inheritable.ts'
import { Refusal } from '../system/refusal.ts'
import { maskerFor, sortInputs } from './live/secret-inputs.ts'
import { withShell } from './live/shell.ts'
import { isFolder } from '../system/folders.ts'

/** Nobody can press Ctrl-C for a command that the page has started, but there has to be time to unlock a vault. */
const PAGE_LIMIT_MS = 120_000
const KEPT_ERROR_CHARACTERS = 500

/** For work that nobody watches, even if it was started in a terminal. */
export interface Alone {
  /** The longest that a command may take. */
  limitMs: number
  signal: AbortSignal
}

interface Place {
  /** The runbook's file. */
  file: string
  cwd: string
  env: NodeJS.ProcessEnv
  via: Actor['via']
  alone?: Alone
  confinement?: Confinement
}

/** Each command sees the values that are known by then, and the runbook's `env`. Every method throws Refusal. */
export class ValueCommands {
  readonly values: Record<string, string>
  readonly #plan: Plan
  readonly #place: Place

  constructor(plan: Plan, values: Record<string, string>, place: Place) {
    this.values = { ...values }
    this.#plan = plan
    this.#place = place
  }

  /** Runs the input's `from`, if it has one and no value yet. */
  async fetch(input: Input): Promise<void> {
    const { name, from } = input
    if (from === undefined || Object.hasOwn(this.values, name)) return
    const value = (await this.#run(from, `the value of ${name}`, isSecretName(this.#plan, name))).replace(
      /(\r?\n)+$/,
      '',
    )
    this.values[name] = value
    const problem = checkInput({ ...input, secret: this.#masker().isIn(value) }, value)
    if (problem) throw new Refusal(`${problem} It came from \`${from}\`.`)
  }

  async fetchAgain(input: Input): Promise<void> {
    Reflect.deleteProperty(this.values, input.name)
    await this.fetch(input)
  }

  async optionsOf({ name, optionsFrom = '' }: Input): Promise<string[]> {
    const lines = cleanOutput(await this.#run(optionsFrom, `the choices of ${name}`)).split('\n')
    const masker = this.#masker()
    if (lines.some((line) => masker.isIn(line))) throw new Refusal(`The choices of ${name} hold a secret.`)
    return [...new Set(lines.map((line) => line.trim()).filter(Boolean))]
  }

  #masker(): Masker {
    const masker = maskerFor(this.#plan, this.#place.env)
    sortInputs(this.#plan, this.values, masker)
    return masker
  }

  /** With `isSecret`, stderr is held back until the value is known, unless it goes to a person's own terminal. */
  async #run(command: string, purpose: string, isSecret = false): Promise<string> {
    const { file, cwd, via, alone, confinement = UNCONFINED } = this.#place
    const values = expandedInputs(this.#plan, this.values, this.#place.env)
    const env: NodeJS.ProcessEnv = { ...this.#place.env, ...values, STEPGATE_RUNBOOK_DIR: path.dirname(file) }
    // An agent's server has no terminal either, and its stdin carries the protocol.
    const [hasNoTerminal, masker] = [via === 'page' || via === 'agent' || alone !== undefined, this.#masker()]
    const flags = ['--noprofile', '--norc', '-euo', 'pipefail', '-O', 'inherit_errexit']
    const [program, ...args] = confinement.wrap([findBash(), ...flags, '-c', command], cwd)
    const child = spawn(program, args, {
      cwd,
      env: { ...inheritable(env), ...environmentOf(this.#plan, (name) => env[name]) },
      // A program prompts only where it finds a terminal.
      stdio: [
        hasNoTerminal ? 'ignore' : 'inherit',
        'pipe',
        process.stderr.isTTY && !hasNoTerminal ? 'inherit' : 'pipe',
      ],
      timeout: hasNoTerminal && !alone ? PAGE_LIMIT_MS : undefined,
      // In a session of its own, it cannot open /dev/tty either.
      detached: alone !== undefined,
    })
    const limit = alone && limitGroup(child, alone)
    let [output, errors] = ['', '']
    const isHeld = isSecret && !process.stderr.isTTY
    const stream = new MaskedStream(masker)
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      if (errors.length < MAX_EXPORTED_BYTES) errors += text
      if (!isHeld) process.stderr.write(stream.write(text) + stream.relax())
    })
    const stdout = child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text
      if (output.length > MAX_EXPORTED_BYTES) stdout?.destroy()
    })
    // An agent that the command leaves behind may hold stderr open for hours, so only stdout is waited for.
    const closed = stdout && once(stdout, 'close')
    const [code, signal] = (await once(child, 'exit')) as [number | null, string | null]
    if (code === 0) await closed
    const isTooLate = limit?.end()
    child.stderr?.destroy()
    if (isSecret) masker.learn(output)
    // Only whole lines are shown of what was cut short, since half a secret is not masked.
    if (errors.length >= MAX_EXPORTED_BYTES) errors = errors.slice(0, errors.lastIndexOf('\n') + 1)
    process.stderr.write(isHeld ? masker.mask(errors) : stream.end())
    const refuse = (what: string): Refusal => {
      const said = cleanOutput(masker.mask(hasNoTerminal ? errors : ''))
        .trim()
        .slice(-KEPT_ERROR_CHARACTERS)
      const remedies = new BlockedFinder(confinement !== UNCONFINED).read(errors).remedies
      return new Refusal(
        [`\`${command}\`, which gives ${purpose}, ${what}.${said && `\n${said}`}`, ...remedies].join('\n'),
      )
    }
    if (isTooLate) throw refuse('did not end in time')
    if (output.length > MAX_EXPORTED_BYTES) throw refuse('printed more than a variable can hold')
    if (code !== 0) throw refuse(signal ? `was ended by ${signal}` : `failed with exit code ${code}`)
    if (!cleanOutput(output).trim()) throw refuse('printed nothing')
    return output
  }
}

/** Kills a detached command, with its process group, at its limit or an interruption. `end` says whether it did. */
function limitGroup(child: ChildProcess, { limitMs, signal }: Alone): { end(): boolean } {
  let isKilled = false
  const kill = (): void => {
    isKilled = true
    child.stdout?.destroy()
    try {
      if (child.pid !== undefined && child.pid > 1) process.kill(-child.pid, 'SIGKILL')
    } catch {
      // The whole group has ended already.
    }
  }
  const timer = setTimeout(kill, signal.aborted ? 0 : limitMs)
  signal.addEventListener('abort', kill)
  return {
    end() {
      clearTimeout(timer)
      signal.removeEventListener('abort', kill)
      return isKilled
    },
  }
}

/** Fetches the secrets that a run's runner lacks, and those that came from their commands and may have expired. */
export async function fetchSecretsAgain(
  { created, inputs, cwd, shell, fetched }: RunState,
  lost: string[],
  given: Record<string, string>,
  via: Actor['via'],
): Promise<Record<string, string>> {
  const { plan, source, rehearsal } = created
  const isWanted = ({ name, from }: Input): boolean =>
    from !== undefined &&
    inputs.get(name) === null &&
    [...lost, ...fetched].includes(name) &&
    !Object.hasOwn(given, name)
  const wanted = plan.inputs.filter(isWanted)
  const known = Object.fromEntries([...inputs].flatMap(([name, value]) => (value === null ? [] : [[name, value]])))
  const place = {
    file: source.path,
    cwd: isFolder(cwd) ? cwd : process.cwd(),
    env: rehearsal?.env ?? withShell(process.env, shell),
    via,
  }
  if (!wanted.length) return {}
  return whileConfined(created, async (confinement) => {
    const commands = new ValueCommands(plan, { ...known, ...given }, { ...place, confinement })
    for (const input of wanted) await commands.fetch(input)
    return Object.fromEntries(wanted.map(({ name }) => [name, commands.values[name] ?? '']))
  })
}
