// Which values a cell depends on. It may name one, reach it through a function or another variable, or leave it to a
// program that reads its environment.
import { namesInEnvironment } from '../../plan/environment.ts'
import { namesInCell, namesInCode, namesUsedBy } from '../../plan/names.ts'
import {
  guardsIn,
  includesIn,
  planNodesIn,
  stepsOf,
  variableOf,
  type Cell,
  type Plan,
  type PlanNode,
} from '../../plan/plan.ts'
import { runsAScript } from '../../plan/scripts.ts'
import { choosesATarget } from '../../plan/shell.ts'
import { namesIn } from '../../plan/template.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { includesAround } from '../state/tree.ts'
import type { Values } from '../state/values.ts'

/** Variables that tell common programs what to act on. They count even where a cell also names them. */
const POINTS_A_PROGRAM = /^(KUBECONFIG|TALOSCONFIG|DOCKER_HOST|PG[A-Z]+|(AWS|CLOUDSDK|ETCDCTL|TF|VAULT)_\w+)$/
const READ_BY_OTHER_PROGRAMS = /^(ARGOCD|AZURE|CILIUM|CONSUL|GH|GIT|HELM|MYSQL|NOMAD|OP|RCLONE|RESTIC|SOPS)_/

export function pointsAProgram({ version }: Pick<RunState, 'version'>, name: string): boolean {
  const isInDoubt = version >= FIRST_VERSION_WITH_GIVEN
  return POINTS_A_PROGRAM.test(name) || (isInDoubt && (READ_BY_OTHER_PROGRAMS.test(name) || choosesATarget(name)))
}

/** Stands among the names that a cell reads if it runs a script, which may read any. No variable has this name. */
export const ANY_NAME = '*'
/** Earlier versions told acts and baselines apart by fewer values. What they decided has to fold as it did. */
export const FIRST_VERSION_WITH_GIVEN = 3

interface Mentions {
  /** For each name, the steps, loops and includes that may read it. */
  readers: Map<string, Set<PlanNode>>
  inContingencies: Set<string>
}

const mentions = new WeakMap<Plan, Mentions>()

function mentionsIn(plan: Plan): Mentions {
  const known = mentions.get(plan)
  if (known) return known
  const readers: Mentions['readers'] = new Map()
  for (const node of planNodesIn(plan.body)) {
    for (const name of namesUsedBy(node)) readers.set(name, (readers.get(name) ?? new Set<PlanNode>()).add(node))
  }
  const contingencies = stepsOf(plan.body).flatMap(({ troubles: symptoms = [], rollback }) => [...symptoms, rollback])
  const cells = [...contingencies, ...guardsIn(plan.body), ...(plan.troubles ?? [])].flatMap(
    (contingency) => contingency?.parts ?? [],
  )
  const found = { readers, inContingencies: new Set(cells.flatMap(namesInCell)) }
  mentions.set(plan, found)
  return found
}

/** Whether this input is asked for only when a symptom or a rollback needs it, and no step uses it. */
export function isOnlyForContingencies(plan: Plan, name: string): boolean {
  const { readers, inContingencies } = mentionsIn(plan)
  if (readers.has(name) || !inContingencies.has(name)) return false
  return plan.inputs.some((input) => input.name === name && input.askLater)
}

/** An input that no step names, or that `env` does, is meant for the programs that cells call, as KUBECONFIG is. */
export function isImplicitInput(plan: Plan, name: string): boolean {
  if ([plan, ...includesIn(plan.body)].flatMap(namesInEnvironment).includes(name)) return true
  return !mentionsIn(plan).readers.has(name) && !isOnlyForContingencies(plan, name)
}

function definitionsIn({ functions, settings }: Values): [name: string, text: string][] {
  const aliases = [...settings].flatMap(([key, alias]) =>
    key.startsWith('alias ') ? [[key.slice(6), alias] as const] : [],
  )
  return [...functions, ...aliases].flatMap(([name, thing]) => (thing && 'text' in thing ? [[name, thing.text]] : []))
}

export type Code = Pick<Cell, 'code' | 'lang' | 'host'>

/** These cells' code, and that of the functions and aliases which they call. */
export function codeRunBy(cells: Cell[], values: Values): Code[] {
  const uncalled = new Set(definitionsIn(values))
  const run: Code[] = [...cells]
  for (const { code, host } of run) {
    const words = uncalled.size ? namesInCode(code) : []
    for (const definition of uncalled) {
      const [name, text] = definition
      // A function's name may contain punctuation that a variable's may not, so each word of it is looked for.
      if (!code.includes(name) || !namesInCode(name).every((word) => words.includes(word))) continue
      uncalled.delete(definition)
      run.push({ code: text, lang: 'sh', host })
    }
  }
  return run
}

/** The names in these cells' code and `host=`, and in the functions and aliases that they call. */
export function namesReadBy(cells: Cell[], values: Values): Set<string> {
  const defined = definitionsIn(values).map(([name]) => name)
  const run = codeRunBy(cells, values)
  const names = run.flatMap(({ code, host = '' }) => namesInCode(`${code} ${host}`))
  // A cell on another host is sent only the values that it names.
  const mayReadAny = run.some(({ code, lang, host }) => host === undefined && runsAScript(code, lang, defined))
  return new Set(mayReadAny ? [ANY_NAME, ...names] : names)
}

/** Returns these names, plus the names that earlier cells read in order to set them. */
export function namesBehind(state: RunState, names: Iterable<string>, beforeAttempt: number): Set<string> {
  const behind = new Set(names)
  for (const attempt of state.attempts.slice(0, beforeAttempt - 1).reverse()) {
    if (attempt.contingency || !hasSetAny(state, attempt, behind)) continue
    for (const name of namesReadBy([attempt.cell], attempt.values)) behind.add(name)
  }
  return behind
}

function hasSetAny(state: RunState, { result, cell, step }: Attempt, names: Set<string>): boolean {
  const { plan } = state.created
  const { variables = {}, settings = {}, cwd } = result?.changes ?? {}
  const isForPrograms = (name: string): boolean =>
    pointsAProgram(state, name) ||
    (name !== cell.capture && [...(mentionsIn(plan).readers.get(name) ?? [])].every((reader) => reader === step))
  const counts = ([name, variable]: [string, { exported: boolean } | null]): boolean =>
    names.has(name) || (variable?.exported === true && isForPrograms(name))
  // An alias holds the values that its cell read, as in `alias k="kubectl --context $CLUSTER"`.
  const isCalled = (key: string): boolean =>
    key.startsWith('alias ') && namesInCode(key.slice(6)).every((word) => names.has(word))
  return cwd !== undefined || Object.entries(variables).some(counts) || Object.keys(settings).some(isCalled)
}

/** Returns the variables of the inputs that these names depended on at the time of this attempt. */
export function inputsBehind(state: RunState, stepRun: StepRun, names: Iterable<string>, attempt: number): string[] {
  const { plan } = state.created
  let behind = namesBehind(state, names, attempt)
  for (const { bindings } of includesAround(stepRun).reverse()) {
    const bound = Object.entries(bindings).flatMap(([name, template]) => (behind.has(name) ? namesIn(template) : []))
    behind = namesBehind(state, [...behind, ...bound], attempt)
  }
  const isInDoubt = state.version >= FIRST_VERSION_WITH_GIVEN
  // A secret's value cannot be compared, so what its command reads stands for it.
  for (const [name, from] of isInDoubt ? [...state.given.secretCommands].reverse() : [])
    if (behind.has(name) || pointsAProgram(state, name))
      for (const each of [...namesInCode(from), ...(runsAScript(from) ? [ANY_NAME] : [])]) behind.add(each)
  return plan.inputs
    .map(variableOf)
    .filter(
      (name) =>
        (isInDoubt && behind.has(ANY_NAME)) ||
        behind.has(name) ||
        pointsAProgram(state, name) ||
        isImplicitInput(plan, name),
    )
}
