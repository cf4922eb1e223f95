import { mostUrgentSteps } from '../../run/progress/status.ts'
import type { Group, RunState, Scope, StepRun } from '../../run/state/state.ts'
import { isInBatch, scopesAround } from '../../run/state/tree.ts'

/** The article has each step once, so it shows one pass of each loop: the current one, unless another is chosen. */
export class PassChoice {
  readonly #chosen = new Map<string, number>()
  #aroundCurrent: Scope[] = []

  show(stepRun: StepRun): void {
    if (stepRun.scope.debt) return
    for (const scope of scopesAround(stepRun)) {
      if (scope.group) this.#chosen.set(scope.group.key, scope.group.passes.indexOf(scope))
    }
  }

  /** Shows the current passes again. In a batch, the chosen item stays on show if it is the current one. */
  reset(current: StepRun | undefined): void {
    this.#chosen.clear()
    if (current && isInBatch(current)) this.show(current)
  }

  /** Returns one of the steps that most need a person, preferring the one in the chosen pass. */
  current(state: RunState): StepRun | undefined {
    const stepRuns = mostUrgentSteps(state)
    const isChosen = (scope: Scope): boolean => {
      const chosen = this.#chosen.get(scope.group?.key ?? '')
      return chosen === undefined || scope.group?.passes[chosen] === scope
    }
    return stepRuns.find((stepRun) => scopesAround(stepRun).every(isChosen)) ?? stepRuns[0]
  }

  passOf({ key, passes, cursor }: Group): Scope | undefined {
    const chosen = this.#chosen.get(key)
    const current = chosen === undefined ? passes.find((pass) => this.#aroundCurrent.includes(pass)) : undefined
    return current ?? passes[Math.min(chosen ?? cursor, passes.length - 1)]
  }

  /** Returns what is on show, by the id of its step or loop. The contents of a loop with no items are left out. */
  shown(state: RunState, current: StepRun | undefined): Map<string, StepRun | Group> {
    this.#aroundCurrent = current ? scopesAround(current) : []
    const entriesOf = (scope: Scope | undefined): [string, StepRun | Group][] =>
      (scope?.children ?? []).flatMap((child): [string, StepRun | Group][] =>
        child.kind === 'step-run'
          ? [[child.step.id, child]]
          : [[child.node.id, child], ...entriesOf(this.passOf(child))],
      )
    return new Map([...entriesOf(state.root), ...(current?.scope.debt ? entriesOf(current.scope) : [])])
  }
}
