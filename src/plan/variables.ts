// Which variables a cell of plain Markdown reads that the cells before it have not seen to.
import type { Cell, Input, Plan } from './plan.ts'

/** Whether this cell, once it has run, has set the variable or shown that it may be missing. */
export function seesTo({ variables }: Cell, name: string): boolean {
  return variables !== undefined && (variables.sets.includes(name) || variables.tests.includes(name))
}

/** The variables that these cells would read with no value, if they ran in this order after the `earlier` ones. */
export function namesUnsetIn(cells: Cell[], earlier: Cell[], trustsLoading: boolean): string[] {
  const before = [...earlier]
  const names = cells.flatMap((cell) => {
    const isSeenTo = (name: string): boolean =>
      before.some((each) => seesTo(each, name) || (trustsLoading && each.variables?.loads))
    const unset = cell.variables?.reads.filter((name) => !isSeenTo(name)) ?? []
    before.push(cell)
    return unset
  })
  return [...new Set(names)]
}

/** The inputs that a reader is told of. The others stand by for a step that is skipped, or a file that lacks them. */
export function listedInputs({ inputs }: Pick<Plan, 'inputs'>): Input[] {
  return inputs.filter(({ inPage }) => inPage === undefined || inPage === 'unset')
}

/** The values that this environment has for the variables which no step is sure to set. An empty one is no value. */
export function variablesInEnvironment(
  { inputs }: Plan,
  env: Record<string, string | undefined>,
): Record<string, string> {
  const names = inputs.flatMap(({ name, inPage }) => (inPage === 'unset' || inPage === 'loaded' ? name : []))
  return Object.fromEntries(
    names.flatMap((name) => (Object.hasOwn(env, name) && env[name]?.trim() ? [[name, env[name]]] : [])),
  )
}
