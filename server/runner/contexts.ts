// Keeps a run's cells on the contexts that it began with, or that its own cells have chosen.
import {
  describeSharedSwitch,
  endAfterSwitch,
  firstOf,
  isWatched,
  refusalOfUnclear,
  reliedOn,
  reliedOnToUndo,
  SWITCH_BACK,
  type NamedUse,
} from '../../src/contexts/rules.ts'
import { usesOf } from '../../src/run/actions/context-uses.ts'
import { cellsOf, isAction, type Cell, type Contexts } from '../../src/plan/plan.ts'
import { describeShellDifference, shellDifferences, type ShellDifference } from '../../src/plan/shell.ts'
import { fillIfKnown, type Lookup } from '../../src/plan/template.ts'
import { isDone } from '../../src/run/progress/parts.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import type { CellResult } from '../../src/run/state/events.ts'
import { valuesOf, valuesOfAct } from '../../src/run/state/lookup.ts'
import type { Act, Attempt, RunState, StepRun } from '../../src/run/state/state.ts'
import type { Values } from '../../src/run/state/values.ts'
import { contextName, everyContext, isInFilesOf, namedContext, readContexts, toolOf } from './live/context-files.ts'
import type { LiveValues } from './live/live-values.ts'

export class RunContexts {
  readonly #state: RunState
  readonly #live: LiveValues

  constructor(state: RunState, live: LiveValues) {
    this.#state = state
    this.#live = live
  }

  /** The contexts that later cells may follow, and that the run does not remember yet. */
  unseen(): Contexts | undefined {
    const [stepRun] = currentSteps(this.#state)
    if (!stepRun) return undefined
    const uses = cellsOf(this.#state.created.plan).flatMap((cell) => reliedOn(this.#uses(stepRun, [cell])))
    return this.#read(uses.filter(({ name }) => !Object.hasOwn(this.#state.contexts, name)))
  }

  /** The contexts that this cell would use as they are, if it started now. */
  followed(stepRun: StepRun, cell: Cell, values: Values): Contexts | undefined {
    return this.#read(firstOf(this.#uses(stepRun, [cell], values)).filter(({ kind }) => kind === 'follow'))
  }

  /** The items of a batch run at once, so one would act under the context that another has chosen. */
  refusalInBatch(stepRun: StepRun, cell: Cell): string | undefined {
    const other = currentSteps(this.#state).find((each) => each !== stepRun)
    const selected = (each: StepRun): string[] =>
      this.#uses(each, [cell]).flatMap(({ kind, name }) => (kind === 'select' ? name : []))
    const shared = other && selected(stepRun).find((name) => selected(other).includes(name))
    return shared && describeSharedSwitch(shared)
  }

  /** What the cell's end has on record: the contexts that it may have switched, and a failure if another has. */
  atEnd(
    stepRun: StepRun,
    { cell, values }: Attempt,
    followed: Contexts = {},
    result: CellResult,
  ): CellResult & { contexts?: Contexts } {
    const uses = this.#uses(stepRun, [cell], values)
    const changing = uses.filter(({ kind }) => kind !== 'follow')
    const named = Object.keys(this.#state.contexts).flatMap((name) =>
      changing.some((use) => use.kind === 'write' && isInFilesOf(use.name, name)) ? { name } : [],
    )
    const contexts = this.#read([...changing, ...named])
    const watched = uses.filter((use) => !contexts?.[use.name] && isWatched(use, cell))
    const [switched] = shellDifferences(followed, this.#read(watched) ?? {})
    if (!switched || result.outcome !== 'passed') return { ...result, contexts }
    return { ...result, contexts, ...endAfterSwitch(cell, switched), keptOutput: undefined }
  }

  /** How what these cells rely on differs from the run's contexts. */
  switchedFor(stepRun: StepRun, cells: Cell[]): ShellDifference[] {
    const { contexts } = this.#state
    if (!Object.keys(contexts).length) return []
    return shellDifferences(contexts, this.#read(reliedOn(this.#uses(stepRun, cells))) ?? {})
  }

  /** What keeps the current step from going on. A repayment is left out, since no acceptance can change its target. */
  switchedAhead(): ShellDifference[] {
    const [stepRun] = currentSteps(this.#state)
    if (!stepRun || stepRun.scope.debt || this.#state.isAborting) return []
    const { step, parts, phase } = stepRun
    const left = step.parts.filter((_, index) => phase !== 'waiting' || !isDone(parts[index]))
    return this.switchedFor(
      stepRun,
      left.filter((part) => part.kind === 'cell'),
    )
  }

  /** Why these cells, which undo the act or pay for it, would not reach the target that it had. */
  refusalForAct(act: Act, stepRun: StepRun, cells: Cell[], values = valuesOfAct(this.#state, act)): string | undefined {
    const uses = this.#uses(stepRun, cells, values)
    const relied = reliedOnToUndo(uses)
    const actions = relied.length ? act.stepRun.step.parts.filter((part): part is Cell => isAction(part)) : []
    const unclear = refusalOfUnclear(act.stepRun.key, relied, this.#uses(act.stepRun, actions))
    if (unclear) return unclear
    // A cell that failed has left no variables, so what undoes it may look at another file of the same tool.
    const ofSameTool = (name: string): string | undefined =>
      Object.entries(act.contexts).find(([other]) => toolOf(name) && toolOf(other) === toolOf(name))?.[1]
    const differences = Object.entries(this.#read(relied) ?? {}).flatMap(([name, is]) => {
      const was = act.contexts[name] ?? ofSameTool(name) ?? this.#state.contexts[name] ?? is
      return was === is ? [] : describeShellDifference({ name, was, is })
    })
    if (!differences.length) return undefined
    return `Step "${act.stepRun.key}" acted on another target: ${differences.join('; ')}. ${SWITCH_BACK}`
  }

  #uses(stepRun: StepRun, cells: Cell[], values = valuesOf(this.#state, stepRun)): NamedUse[] {
    if (this.#state.created.rehearsal) return []
    let lookup: Lookup | undefined
    const lazily: Lookup = (name) => (lookup ??= this.#live.lookup(stepRun, values))(name)
    return usesOf(cells, values).flatMap((use) => {
      const [current, own] = [contextName(use, lazily, values.cwd), fillIfKnown(use.unless ?? '', lazily)]
      const isKubectl = use.tool === 'kubectl'
      if (own) return isKubectl ? { ...use, name: namedContext(current, own) } : []
      const possible = isKubectl && own === undefined ? everyContext(current) : []
      return [current, ...possible].map((name) => ({ ...use, name }))
    })
  }

  #read(uses: { name: string }[]): Contexts | undefined {
    const contexts = readContexts([...new Set(uses.map(({ name }) => name))])
    const open = Object.entries(contexts).filter(([name, context]) => !this.#live.isSecret(`${name} ${context}`))
    return open.length ? Object.fromEntries(open) : undefined
  }
}
