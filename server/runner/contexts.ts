// Keeps a run's cells on the contexts that it began with, or that its own cells have chosen.
import { cellsOf, type Cell, type Contexts } from '../../src/plan/plan.ts'
import { shellDifferences, type ShellDifference } from '../../src/plan/shell.ts'
import { ANY_NAME, codeRunBy, namesReadBy } from '../../src/run/actions/dependencies.ts'
import { isDone } from '../../src/run/progress/parts.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import { valuesOf } from '../../src/run/state/lookup.ts'
import type { RunState, StepRun } from '../../src/run/state/state.ts'
import { contextName, readContexts, TOOLS, type Tool } from './live/context-files.ts'
import type { LiveValues } from './live/live-values.ts'

const NAMES_ITS_CONTEXT = /--(kube-)?context\b/
const COMMENT = /^\s*(#|\/\/)/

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
    const tools = new Set(cellsOf(this.#state.created.plan).flatMap((cell) => this.#toolsFollowed(stepRun, [cell])))
    const present = Object.entries(this.#read([...tools], stepRun) ?? {})
    const unseen = present.filter(([name]) => !Object.hasOwn(this.#state.contexts, name))
    return unseen.length ? Object.fromEntries(unseen) : undefined
  }

  /** The contexts that these cells would follow if they started now. */
  followed(stepRun: StepRun, cells: Cell[]): Contexts | undefined {
    return this.#read(this.#toolsFollowed(stepRun, cells), stepRun)
  }

  /** The contexts that this cell, which has just ended, may have switched itself. */
  chosen(stepRun: StepRun, cell: Cell): Contexts | undefined {
    const lines = this.#linesOf(stepRun, [cell])
    const tools = TOOLS.filter(({ switches }) => lines.some((line) => switches.test(line)))
    return this.#read(tools, stepRun)
  }

  /** How what these cells would follow differs from the run's contexts, or from those of the act that they undo. */
  switchedFor(stepRun: StepRun, cells: Cell[], act = stepRun.scope.debt?.act): ShellDifference[] {
    const { contexts } = act ?? this.#state
    return Object.keys(contexts).length ? shellDifferences(contexts, this.followed(stepRun, cells) ?? {}) : []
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

  #linesOf(stepRun: StepRun, cells: Cell[]): string[] {
    const local = cells.filter(({ host }) => host === undefined)
    return codeRunBy(local, valuesOf(this.#state, stepRun))
      .flatMap(({ code }) => code.replaceAll('\\\n', ' ').split('\n'))
      .filter((line) => !COMMENT.test(line))
  }

  /** A script may call any tool. A tool that the cells switch before they use it is left out. */
  #toolsFollowed(stepRun: StepRun, cells: Cell[]): Tool[] {
    const lines = this.#linesOf(stepRun, cells).filter((line) => !NAMES_ITS_CONTEXT.test(line))
    const runsAScript = namesReadBy(cells, valuesOf(this.#state, stepRun)).has(ANY_NAME)
    return TOOLS.filter(({ programs, switches }) => {
      const first = lines.find((line) => programs.test(line) || switches.test(line))
      return first === undefined ? runsAScript : !switches.test(first)
    })
  }

  #read(tools: Tool[], stepRun: StepRun): Contexts | undefined {
    if (!tools.length || this.#state.created.rehearsal) return undefined
    const [lookup, { cwd }] = [this.#live.lookup(stepRun), valuesOf(this.#state, stepRun)]
    const contexts = readContexts(tools.map((tool) => contextName(tool, lookup, cwd)))
    const open = Object.entries(contexts).filter(([name, context]) => !this.#live.isSecret(`${name} ${context}`))
    return open.length ? Object.fromEntries(open) : undefined
  }
}
