import path from 'node:path'
import { environmentOf, lackOfEnvironment } from '../../../src/plan/environment.ts'
import { checkInput } from '../../../src/plan/inputs.ts'
import { variableOf, type Plan } from '../../../src/plan/plan.ts'
import { fill, namesIn, type Lookup } from '../../../src/plan/template.ts'
import type { ValueSource } from '../../../src/run/engine/moves.ts'
import { latestSecrets } from '../../../src/run/progress/lost-secrets.ts'
import type { Created, EventOf } from '../../../src/run/state/events.ts'
import { BEFORE_ENV } from '../../../src/run/state/given.ts'
import { collectedVariable, valuesOf } from '../../../src/run/state/lookup.ts'
import type { Group, RunState, SecretValue, StepRun } from '../../../src/run/state/state.ts'
import { includesAround } from '../../../src/run/state/tree.ts'
import type {
  Changes,
  Given,
  OpenChanges,
  OpenVariable,
  Snapshot,
  Values,
  Variable,
} from '../../../src/run/state/values.ts'
import { Masker } from '../../../src/secrets/masker.ts'
import { declaredSecrets, isSpeltIn } from '../../../src/secrets/names.ts'
import { textOf } from '../../cells/shell/snapshot.ts'
import { filesFolder, makePrivateFolder } from '../../store/home.ts'
import { folderOf } from '../../system/folders.ts'
import { expandedInput } from '../../system/home-paths.ts'
import { inheritable } from '../../system/inheritable.ts'
import { addressDigests, hasOtherAddress, madeWithAddress } from './addresses.ts'
import { judgeCel } from '../../system/time-limit.ts'
import { CellSecrets } from './cell-secrets.ts'
import { EarlierSecrets } from './earlier-secrets.ts'
import { learnEnvironment, learnValue, sortInputs } from './secret-inputs.ts'
import { RunnerShell } from './shell.ts'

/** Joins the journal's values with what only this process has: the starting environment, and the secrets. */
export class LiveValues implements ValueSource {
  readonly env: NodeJS.ProcessEnv
  readonly judgeCel = judgeCel
  readonly masker = new Masker((text) => isSpeltIn(this.plan, text))
  readonly shell: RunnerShell
  readonly earlier: EarlierSecrets
  readonly #state: RunState
  /** The secret inputs that earlier acts had, where their commands give others now. */
  readonly #earlierSecrets = new WeakMap<Given, Record<string, string>>()
  readonly #inputs = new Map<string, string>()
  /** Every name that this runner has seen declared a secret. */
  #declared: string[] = []
  #plan: Plan
  /** The variable that holds each input. */
  #variables = new Map<string, string>()
  readonly #cells = new CellSecrets(this.masker)

  constructor(state: RunState, env: NodeJS.ProcessEnv, onReplaced: (secretInput: string) => void) {
    this.#state = state
    this.env = env
    this.shell = new RunnerShell(state, env)
    this.earlier = new EarlierSecrets(state, this.masker, onReplaced)
    this.#plan = state.created.plan
    this.readPlan()
  }

  /** Call this again after a reload. */
  readPlan(): void {
    const [state, env] = [this.#state, this.env]
    const { inputs, secrets = [] } = state.created.plan
    this.#variables = new Map(inputs.map((input) => [input.name, variableOf(input)]))
    const dropped = this.#declared.filter((name) => !declaredSecrets(state.created.plan).includes(name))
    this.#plan = { ...state.created.plan, secrets: [...secrets, ...dropped] }
    this.#declared = declaredSecrets(this.#plan)
    learnEnvironment(this.masker, this.#plan, env)
    for (const input of inputs) {
      const [value, recorded] = [env[input.name], state.inputs.get(input.name)]
      if (recorded && input.secret) this.masker.learn(recorded)
      else if (recorded) this.masker.disclose(recorded)
      // Only a declared secret is taken from the environment, where another input's name may stand for another account.
      const isWanted = input.secret && !recorded
      const isUsable =
        value && !checkInput(input, value) && !hasOtherAddress(state.digests[input.name], input.name, value)
      if (isWanted && isUsable && !this.#inputs.has(input.name)) this.#inputs.set(input.name, value)
    }
  }

  /** The run's plan, in which a name that a reload has taken out of the secrets is still one. */
  get plan(): Plan {
    return this.#plan
  }

  takeShell(
    values: Record<string, string | null>,
    isForRollback: boolean,
  ): Pick<EventOf<'shell-taken'>, 'shell' | 'contexts'> {
    const taken = this.shell.accept(values, isForRollback)
    learnEnvironment(this.masker, this.#plan, this.shell.environment())
    return taken
  }

  /** What the inputs' commands need beside the journal's values. */
  forCommands(values: Record<string, string | null> = {}): { env: NodeJS.ProcessEnv; secrets: Record<string, string> } {
    return { env: this.shell.environment(values), secrets: Object.fromEntries(this.#inputs) }
  }

  keepEarlierSecrets(given: Given, secrets: Record<string, string>): void {
    for (const secret of Object.values(secrets)) this.masker.learn(secret)
    this.#earlierSecrets.set(given, secrets)
  }

  get holdsSecrets(): boolean {
    return this.#inputs.size > 0 || !this.#cells.isEmpty || this.earlier.holdsValues
  }

  /** Keeps the secret inputs in memory, and returns the inputs as the journal is to have them. */
  takeInputs(all: Record<string, string>): Pick<EventOf<'inputs-given'>, 'inputs' | 'digests'> {
    const earlier = this.earlier.take(all, this.#inputs)
    const given = Object.fromEntries(Object.entries(all).filter(([name]) => !Object.hasOwn(earlier, name)))
    const made = latestSecrets(this.#state).filter(({ name }) => Object.hasOwn(given, name))
    const again = made.map(({ name, attempt }): [string, '' | null] => {
      const secret = given[name] ?? ''
      this.masker.learn(secret)
      const earlier = madeWithAddress(this.#state, name, secret)
      if (earlier && earlier.attempt !== attempt) {
        this.#cells.keepMade(earlier.attempt, name, secret)
        return [name, '']
      }
      // A secret that this runner saw a cell make is not replaced by one that a person gives.
      if (secret && !this.remembers(attempt, name)) this.#cells.keepMade(attempt, name, secret)
      return [name, secret ? null : '']
    })
    const inputs = Object.entries(given).filter(([name]) => !made.some((secret) => secret.name === name))
    const { recorded, secrets } = sortInputs(this.#plan, Object.fromEntries(inputs), this.masker)
    for (const [name] of inputs) this.#inputs.delete(name)
    for (const [name, value] of Object.entries(secrets)) this.#inputs.set(name, value)
    return { inputs: { ...recorded, ...Object.fromEntries(again), ...earlier }, digests: addressDigests(secrets) }
  }

  /** Whether a later runner will have to ask for this secret. It will not for an input's value, or one already noted. */
  takeMade(attempt: number, name: string, secret: string): boolean {
    if ([...this.#inputs.values()].includes(secret)) return false
    const isNew = this.#cells.made(attempt, name) !== secret
    this.#cells.keepMade(attempt, name, secret)
    return isNew
  }

  hasInput(name: string): boolean {
    return this.#inputs.has(name) || typeof this.#state.inputs.get(name) === 'string'
  }

  isSecret(text: string, name?: string): boolean {
    if (name !== undefined) this.#learn(name, text)
    return this.masker.isIn(text)
  }

  #learn(name: string, value: string): void {
    learnValue(this.masker, this.#plan, name, value)
  }

  remembers(attempt: number, name: string): boolean {
    return this.#cells.remembers(attempt, name)
  }

  lacks(secret: SecretValue): boolean {
    return this.earlier.lacks(secret)
  }

  lookup(node: StepRun | Group, values = valuesOf(this.#state, node)): Lookup {
    return this.lookupIn(this.snapshotAt(node, values).variables)
  }

  /** The file that a step stands in, which may be an included one. */
  fileOf(node: StepRun | Group): string {
    const file = this.#state.created.source.path
    const include = includesAround(node).at(-1)
    return include ? path.resolve(path.dirname(file), include.src) : file
  }

  snapshotAt(node: StepRun | Group, values: Values): Snapshot {
    const snapshot = this.#snapshot(values)
    const folder = path.dirname(this.fileOf(node))
    if (folder !== this.env.STEPGATE_RUNBOOK_DIR)
      snapshot.variables.set('STEPGATE_RUNBOOK_DIR', { value: folder, exported: true })
    return snapshot
  }

  /** Merges layers of variables, of which later ones win. */
  lookupIn(...layers: Snapshot['variables'][]): Lookup {
    return (name) => {
      const layer = layers.findLast((variables) => variables.has(name))
      if (layer) return layer.get(name)?.value
      return Object.hasOwn(this.env, name) ? this.env[name] : undefined
    }
  }

  /** Why the runbook's `env` cannot be filled in, as in a run that is resumed from another shell. */
  lackOfEnvironment({ given }: Values): string | undefined {
    return lackOfEnvironment(given ?? this.#state.created.plan, this.lookupIn(this.#given(given)))
  }

  /** The shell and the inputs: as they are now, or as an earlier act had them. */
  #given(earlier?: Given): Snapshot['variables'] {
    const { inputs, created, shell = {} } = this.#state
    const given: Snapshot['variables'] = new Map()
    for (const [name, remembered] of Object.entries({ ...shell, ...earlier?.shell })) {
      const value = remembered && typeof remembered === 'object' ? this.shell.variable(name) : (remembered ?? undefined)
      if (value !== this.env[name])
        given.set(name, value === undefined ? null : { value, exported: true, isInherited: true })
    }
    given.set('STEPGATE_RUN_ID', { value: created.run, exported: true })
    const secrets = Object.entries((earlier && this.#earlierSecrets.get(earlier)) ?? {})
    for (const [name, value] of [...inputs, ...this.#inputs, ...(earlier?.written ?? []), ...secrets]) {
      if (value === null) continue
      const expanded = expandedInput(created.plan, name, value, { HOME: given.get('HOME')?.value ?? this.env.HOME })
      if (expanded !== value && this.#inputs.has(name)) this.masker.learn(expanded)
      given.set(this.#variables.get(name) ?? name, { value: expanded, exported: true })
    }
    return given
  }

  /** A secret that was lost with an earlier runner is unset here; see `lostSecret`. */
  #snapshot(values: Values): Snapshot {
    const snapshot: Snapshot = {
      variables: this.#given(values.given),
      functions: new Map(),
      cwd: folderOf(values),
      umask: values.umask,
    }
    const plan = values.given ?? this.#state.created.plan
    const env = environmentOf(plan, this.lookupIn(snapshot.variables))
    for (const name of Object.keys(plan.env ?? {})) {
      const value = env[name]
      if (value) this.#learn(name, value)
      snapshot.variables.set(name, value === undefined ? null : { value, exported: true })
    }
    for (const [name, variable] of values.variables)
      snapshot.variables.set(name, variable && this.#open(name, variable, values.given))
    for (const [name, definition] of values.functions) {
      const isWithheld = definition && 'withheld' in definition
      snapshot.functions.set(
        name,
        isWithheld ? (this.#cells.changesOf(definition.withheld)?.functions.get(name) ?? null) : definition,
      )
    }
    const settings = [...values.settings].map(([name, setting]) => {
      const isWithheld = setting && 'withheld' in setting
      return [
        name,
        isWithheld ? (this.#cells.changesOf(setting.withheld)?.settings?.get(name) ?? null) : setting,
      ] as const
    })
    return { ...snapshot, settings: new Map(settings) }
  }

  #open(name: string, variable: Variable, given?: Given): OpenVariable | null {
    if ('withheld' in variable) {
      const { withheld, exported } = variable
      const value = this.#cells.made(withheld, name)
      return this.#cells.changesOf(withheld)?.variables.get(name) ?? (value === undefined ? null : { value, exported })
    }
    if ('collected' in variable) {
      return collectedVariable(
        variable.collected.map(([item, each]) => [item, (each && this.#open(name, each, given))?.value]),
      )
    }
    if (!('template' in variable)) {
      if (this.#plan.notSecret?.includes(name)) this.masker.disclose(textOf(variable))
      return variable
    }
    const { from } = variable
    const lookup = this.lookupIn(
      from === BEFORE_ENV ? this.#given(given) : this.#snapshot({ ...from, given }).variables,
    )
    if (namesIn(variable.template).some((source) => lookup(source) === undefined)) return null
    const value = fill(variable.template, lookup)
    this.#learn(name, value)
    return { value, exported: true, isInherited: variable.template === `\${${name}}` && from === BEFORE_ENV }
  }

  store(attempt: number, changes: OpenChanges): Changes {
    return this.#cells.store(attempt, changes)
  }
}

/** A pager would wait for a key that nobody is going to press. */
const NO_PAGERS = { PAGER: 'cat', GIT_PAGER: 'cat', MANPAGER: 'cat', SYSTEMD_PAGER: 'cat', AWS_PAGER: '' }

/** What every cell of this run starts from. */
export function startingEnvironment({ run, source, rehearsal }: Created): NodeJS.ProcessEnv {
  return {
    ...inheritable(rehearsal?.env ?? process.env),
    ...NO_PAGERS,
    TERM: 'xterm-256color',
    STEPGATE_RUNBOOK_DIR: path.dirname(source.path),
    STEPGATE_RUN_DIR: makePrivateFolder(filesFolder(run)),
  }
}
