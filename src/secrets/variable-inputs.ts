// Makes inputs of the variables that plain Markdown reads. It stands here because a name decides whether one is a secret.
import { SET_BY_LOGIN } from '../bash/given.ts'
import { chainOf } from '../plan/condition.ts'
import { soundsSecret } from '../plan/names.ts'
import { offeredSections } from '../plan/plain.ts'
import { type Cell, type Input, type InPage, type Plan, type Step, stepsOf } from '../plan/plan.ts'
import { literal } from '../plan/template.ts'
import { seesTo } from '../plan/variables.ts'
import { isSecretName } from './names.ts'

/** A tab's input, and the label that it has to have. */
type Tab = [name: string, label: string]

/** Where cells differ about a variable, the earliest of these holds. */
const WORST_FIRST: InPage[] = ['unset', 'loaded', 'optional', 'set']

/** The plan with those inputs, for a run of all its steps or of `only` these. */
export function withVariableInputs(plan: Plan, only?: string[]): Plan {
  const sequence = stepsOf(plan.body).filter(({ id }) => only?.includes(id) ?? true)
  const found = new Map<string, InPage>()
  const note = (name: string, inPage: InPage): void => {
    if (WORST_FIRST.indexOf(inPage) <= WORST_FIRST.indexOf(found.get(name) ?? 'set')) found.set(name, inPage)
  }
  const numbers = new Set<string>()
  const follow = (steps: Step[], before: Step[]): void => {
    const above = [...before]
    for (const step of steps) {
      const { reads = [], readsLoaded = [], tests = [], numbers: own = [] } = cellOf(step).variables ?? {}
      const isSure = (test: (cell: Cell) => boolean): boolean => isSureBefore(plan, step, above, test)
      const isSet = (name: string): boolean => isSure((cell) => seesTo(cell, name))
      const mayBeSet = (name: string): boolean => isSure((cell) => seesTo(cell, name) || cell.variables?.loads === true)
      for (const name of reads) note(name, isSet(name) ? 'set' : mayBeSet(name) ? 'loaded' : 'unset')
      for (const name of readsLoaded) if (!isSet(name)) note(name, 'loaded')
      for (const name of tests) if (!isSet(name)) note(name, 'optional')
      for (const name of own) numbers.add(name)
      above.push(step)
    }
  }
  follow(sequence, [])
  for (const { steps = [] } of offeredSections(plan)) follow(steps, sequence)

  const inputs = [...found].flatMap(([name, inPage]): Input | [] => {
    const secret = isSecretName(plan, name) || (soundsSecret(name) && !plan.notSecret?.includes(name))
    // A secret that a cell makes is asked for again on a resume, by rules that do not hold for an input.
    if (SET_BY_LOGIN.test(name) || (secret && inPage !== 'unset')) return []
    const type = numbers.has(name) ? 'number' : 'string'
    const description = `What $${name} stands for`
    // Even one that the page tests is asked for only if that test was skipped, and must then not be left empty.
    return { name, type, description, secret, optional: false, askLater: true, inPage }
  })
  return { ...plan, inputs: [...plan.inputs.filter(({ inPage }) => !inPage), ...inputs] }
}

function cellOf({ parts: [cell] }: Step): Cell {
  return cell as Cell
}

function tabsOf({ when }: Step): Tab[] {
  return chainOf(when).flatMap((each): Tab[] => ('text' in each ? [[each.name, each.text]] : []))
}

/** Whether such a cell will have run here by the time of this step, whichever tabs are chosen. */
function isSureBefore(plan: Plan, step: Step, above: Step[], test: (cell: Cell) => boolean): boolean {
  const isCertain = (cell: Cell): boolean => (cell.doubt ?? cell.promptHost) === undefined
  const chosen = tabsOf(step).map(String)
  const conditions = above
    .filter((each) => test(cellOf(each)) && isCertain(cellOf(each)))
    .map((each) => tabsOf(each).filter((tab) => !chosen.includes(String(tab))))
  return coverEveryChoice(plan, conditions)
}

function coverEveryChoice(plan: Plan, conditions: Tab[][]): boolean {
  if (conditions.some((tabs) => !tabs.length)) return true
  const within = (name: string, option: string): Tab[][] =>
    conditions.flatMap(([first, ...rest]) => (first?.[0] === name && first[1] === literal(option) ? [rest] : []))
  return (
    conditions.length > 0 &&
    plan.inputs.some(({ name, options }) => options?.every((option) => coverEveryChoice(plan, within(name, option))))
  )
}
