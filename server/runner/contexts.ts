// Keeps a run's cells on the contexts that it began with, or that its own cells have chosen.
import { cellsOf, isAction, type Cell, type Contexts } from '../../src/plan/plan.ts'
import { describeShellDifference, shellDifferences, type ShellDifference } from '../../src/plan/shell.ts'
import type { Lookup } from '../../src/plan/template.ts'
import { ANY_NAME, codeRunBy, namesReadBy } from '../../src/run/actions/dependencies.ts'
import { isDone } from '../../src/run/progress/parts.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import type { CellResult } from '../../src/run/state/events.ts'
import { valuesOf } from '../../src/run/state/lookup.ts'
import type { Act, RunState, StepRun } from '../../src/run/state/state.ts'
import { contextName, readContexts, toolOf, TOOLS } from './live/context-files.ts'
import { usesIn, type Use } from './live/context-uses.ts'
import type { LiveValues } from './live/live-values.ts'

/** The first use of each context. */
function firstOf(uses: Use[]): Use[] {
  return uses.filter(({ name }, index) => uses.findIndex((use) => use.name === name) === index)
}

/** Cells that begin by choosing a context do not care what it was. One that may or may not choose it does. */
function reliedOn(uses: Use[]): Use[] {
  return firstOf(uses).filter(({ kind, isCertain }) => kind !== 'select' || !isCertain)
}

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
  followed(stepRun: StepRun, cell: Cell): Contexts | undefined {
    return this.#read(firstOf(this.#uses(stepRun, [cell])).filter(({ kind }) => kind === 'follow'))
  }

  /** The items of a batch run at once, so one would act under the context that another has chosen. */
  refusalInBatch(stepRun: StepRun, cell: Cell): string | undefined {
    const other = currentSteps(this.#state).find((each) => each !== stepRun)
    const selected = (each: StepRun): string[] =>
      this.#uses(each, [cell]).flatMap(({ kind, name }) => (kind === 'select' ? name : []))
    const shared = other && selected(stepRun).find((name) => selected(other).includes(name))
    return (
      shared &&
      `The items of this batch would all switch ${shared}. Use --context, a file for each item, or no "parallel".`
    )
  }

  /** What the cell's end has on record: the contexts that it may have switched, and a failure if another has. */
  atEnd(
    stepRun: StepRun,
    cell: Cell,
    followed: Contexts = {},
    result: CellResult,
  ): CellResult & { contexts?: Contexts } {
    const uses = this.#uses(stepRun, [cell])
    const contexts = this.#read(uses.filter(({ kind }) => kind !== 'follow'))
    // A script may have made the switch itself, so after an action only the next cell is stopped.
    const watched = uses.filter(({ name, isOfScript }) => !contexts?.[name] && (cell.verify || !isOfScript))
    const [switched] = shellDifferences(followed, this.#read(watched) ?? {})
    if (!switched || result.outcome !== 'passed') return { ...result, contexts }
    const message = `A context was switched while this cell ran: ${describeShellDifference(switched)}.`
    return { ...result, contexts, outcome: cell.verify ? 'failed' : 'unknown', message, keptOutput: undefined }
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
  refusalForAct(act: Act, stepRun: StepRun, cells: Cell[]): string | undefined {
    const uses = this.#uses(stepRun, cells)
    const relied = reliedOn(uses).filter(({ name }) => uses.some((use) => use.name === name && use.kind === 'follow'))
    const actions = act.stepRun.step.parts.filter((part): part is Cell => isAction(part))
    const selected = relied.length ? this.#uses(act.stepRun, actions).filter(({ kind }) => kind === 'select') : []
    const unclear = relied.find(({ name }) => selected.filter((use) => use.name === name).length > 1)
    if (unclear)
      return `Step "${act.stepRun.key}" switched ${unclear.name} more than once, so it is not known where it acted. Have what undoes it choose its context first, and reload.`
    // A cell that failed has left no variables, so what undoes it may look at another file of the same tool.
    const ofSameTool = (name: string): string | undefined =>
      Object.entries(act.contexts).find(([other]) => toolOf(other) === toolOf(name))?.[1]
    const differences = Object.entries(this.#read(relied) ?? {}).flatMap(([name, is]) => {
      const was = act.contexts[name] ?? ofSameTool(name) ?? this.#state.contexts[name] ?? is
      return was === is ? [] : describeShellDifference({ name, was, is })
    })
    if (!differences.length) return undefined
    return `Step "${act.stepRun.key}" acted on another target: ${differences.join('; ')}. Switch that back first.`
  }

  #uses(stepRun: StepRun, cells: Cell[]): (Use & { isOfScript?: boolean })[] {
    if (this.#state.created.rehearsal) return []
    const values = valuesOf(this.#state, stepRun)
    const local = cells.filter(({ host }) => host === undefined)
    let lookup: Lookup | undefined
    const lazily: Lookup = (name) => (lookup ??= this.#live.lookup(stepRun))(name)
    const code = codeRunBy(local, values).map((each) => each.code)
    // The functions that the cells call come after them, each behind a sign that it may not be reached.
    const uses = usesIn(
      [code.slice(0, local.length).join('\n'), ...code.slice(local.length)].join('\n&&\n'),
      lazily,
      values.cwd,
    )
    const ofScript = (namesReadBy(local, values).has(ANY_NAME) ? TOOLS : []).map((tool) => ({
      name: contextName(tool, lazily, values.cwd),
      kind: 'follow' as const,
      isCertain: false,
      isOfScript: true,
    }))
    return [...uses, ...ofScript]
  }

  #read(uses: Use[]): Contexts | undefined {
    const contexts = readContexts([...new Set(uses.map(({ name }) => name))])
    const open = Object.entries(contexts).filter(([name, context]) => !this.#live.isSecret(`${name} ${context}`))
    return open.length ? Object.fromEntries(open) : undefined
  }
}
