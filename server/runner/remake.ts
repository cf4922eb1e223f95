// Runs the inputs' commands again when something that they may have read has changed.
import { namesInCode } from '../../src/plan/names.ts'
import { variableOf, type Contexts, type Input, type Plan, type Shell } from '../../src/plan/plan.ts'
import { callsOnlyPlainTools } from '../../src/plan/scripts.ts'
import type { Remade } from '../../src/run/protocol/messages.ts'
import { changedBetween, gainedOrLost, makeGiven } from '../../src/run/state/given.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { Given } from '../../src/run/state/values.ts'
import { whileConfined } from '../rehearsal/confine.ts'
import { addressDigests } from './live/addresses.ts'
import { withShell } from './live/shell.ts'
import { isFolder } from '../system/folders.ts'
import { ValueCommands } from './value-commands.ts'

function mayRead(command: string, changed: string[]): boolean {
  return (
    changed.length > 0 && (!callsOnlyPlainTools(command) || namesInCode(command).some((name) => changed.includes(name)))
  )
}

/** What the runner has that the journal does not. */
export interface Live {
  env: NodeJS.ProcessEnv
  secrets: Record<string, string>
}

/** Gives `use` the inputs' commands, which in a rehearsal are confined as its cells are. */
function withCommands<T>(
  { created, cwd }: RunState,
  [plan, values, env]: [Plan, Record<string, string>, NodeJS.ProcessEnv],
  use: (commands: ValueCommands) => Promise<T>,
): Promise<T> {
  const place = { file: created.source.path, cwd: isFolder(cwd) ? cwd : '/', env: created.rehearsal?.env ?? env }
  // No terminal is at hand in a runner, as none is for the page.
  return whileConfined(created, (confinement) =>
    use(new ValueCommands(plan, values, { ...place, via: 'page', confinement })),
  )
}

interface Change {
  inputs?: Record<string, string>
  plan?: Plan
  shell?: Shell
  /** The contexts whose switch is being accepted. */
  contexts?: Contexts
}

/** Works out what a change makes of the values and the choices that came from commands. @throws Refusal */
export async function remake(state: RunState, live: Live, change: Change): Promise<Remade> {
  const { inputs: given = {}, plan = state.created.plan } = change
  const shell = { ...state.shell, ...change.shell }
  const open = Object.entries(given).filter(([name]) => state.inputs.get(name) !== null)
  const secrets = Object.entries(given).filter(([name]) => state.inputs.get(name) === null)
  const inputs = new Map([...state.inputs, ...open])
  const digests = { ...state.digests, ...addressDigests(Object.fromEntries(secrets)) }
  const [was, now] = [makeGiven(state.created.plan, state), makeGiven(plan, { ...state, inputs, shell, digests })]
  const changed = [...changedBetween(was, now), ...gainedOrLost(was, now), ...Object.keys(change.contexts ?? {})]
  const known = Object.fromEntries([...inputs].filter((entry): entry is [string, string] => entry[1] !== null))
  return withCommands(
    state,
    [plan, { ...known, ...live.secrets, ...given }, withShell(live.env, shell)],
    async (commands) => {
      const remade: Required<Remade> = { inputs: {}, options: {} }
      // A secret that this runner lacks is fetched here only if another command needs it. The caller fetches the rest.
      const lacking: Input[] = []
      const supply = async (command: string): Promise<void> => {
        for (const secret of lacking) if (mayRead(command, [secret.name])) await commands.fetch(secret)
      }
      for (const input of plan.inputs) {
        const { name, from, optionsFrom } = input
        const before = commands.values[name]
        const isRewritten = state.created.plan.inputs.some((old) => old.name === name && old.from !== from)
        const isStale =
          from && state.fetched.has(name) && !Object.hasOwn(given, name) && (isRewritten || mayRead(from, changed))
        if (from && before === undefined) {
          lacking.push(input)
          if (isStale) changed.push(name)
        } else if (isStale) {
          await supply(from)
          await commands.fetchAgain({ ...input, options: optionsFrom ? undefined : input.options })
          const value = commands.values[name] ?? ''
          if (value !== before) changed.push(name)
          if (value !== before) remade.inputs[name] = value
        }
        const others = changed.filter((each) => each !== variableOf(input))
        if (!optionsFrom || !input.options || !mayRead(optionsFrom, others)) continue
        await supply(optionsFrom)
        remade.options[name] = await commands.optionsOf(input)
      }
      return remade
    },
  )
}

/** The secrets that came from commands, as those commands give them for the values that an earlier act had. @throws Refusal */
export async function secretsUnder(state: RunState, live: Live, given: Given): Promise<Record<string, string>> {
  const inputs = state.created.plan.inputs.map((input) => ({
    ...input,
    from: given.secretCommands.get(variableOf(input)),
  }))
  const plan = { ...state.created.plan, inputs, env: given.env }
  const changed = changedBetween(given, state.given)
  const isStale = ({ name, from }: Input): boolean =>
    from !== undefined && state.fetched.has(name) && (changed.includes(name) || mayRead(from, changed))
  const earlier = plan.inputs.flatMap((input) => {
    const value = given.written.get(input.name) ?? state.inputs.get(input.name)
    return typeof value === 'string' ? [[input.name, value] as const] : []
  })
  const values = { ...Object.fromEntries(earlier), ...live.secrets }
  return withCommands(state, [plan, values, withShell(live.env, given.shell)], async (commands) => {
    const secrets: Record<string, string> = {}
    for (const input of plan.inputs) {
      if (!isStale(input)) continue
      await commands.fetchAgain(input)
      secrets[input.name] = commands.values[input.name] ?? ''
      changed.push(input.name)
    }
    return secrets
  })
}
