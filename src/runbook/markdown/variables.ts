// Notes what each cell of plain Markdown does with variables, and guards it against those that have no value.
import { ALWAYS_SET } from '../../bash/given.ts'
import { type Functions, type VariableFlow, variableFlowOf, type VariableRead } from '../../bash/variable-flow.ts'
import { offeredSections } from '../../plan/plain.ts'
import { type Cell, cellsOf, type Plan, variableOf } from '../../plan/plan.ts'
import { withVariableInputs } from '../../secrets/variable-inputs.ts'
import { withGuards } from './guards.ts'

/** What the cells above have done with each variable. */
interface Above {
  /** Maps each variable to whether it has to be set by now. One that a cell tests, or sets in a branch, need not be. */
  known: Map<string, boolean>
  functions: Functions
}

/** Plain cells do not run under `set -u`, since pages that are written for a person's shell do not expect it. */
export function readVariables(plan: Plan): void {
  const sequence = cellsOf({ body: plan.body })
  const sections = offeredSections(plan).map(({ parts }) => parts)
  if (![sequence, ...sections].flat().some(({ code }) => /\$|\(\(/.test(code))) return
  const declared = new Set([...plan.inputs.map(variableOf), ...Object.keys(plan.env ?? {})])
  const above: Above = { known: new Map(), functions: new Map() }
  for (const cell of sequence) readCell(cell, above, declared)
  for (const cells of sections) {
    const own = { known: new Map(above.known), functions: new Map(above.functions) }
    for (const cell of cells) readCell(cell, own, declared)
  }
  plan.inputs = withVariableInputs(plan).inputs
}

function flowOf(cell: Cell, functions: Functions): VariableFlow | undefined {
  const { lang, code, host } = cell
  if (lang === 'zx')
    return { reads: [], sets: new Map(), tests: new Set(), loads: /\b(env|dotenv|loadEnvFile|import)\b/.test(code) }
  try {
    return variableFlowOf(code, host === undefined ? functions : new Map())
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    cell.flaw = 'This cell is nested too deeply to tell which variables it reads. Split it into simpler cells.'
    return undefined
  }
}

function readCell(cell: Cell, { known, functions }: Above, declared: Set<string>): void {
  const flow = cell.flaw ? undefined : flowOf(cell, functions)
  if (!flow) return
  const isOpen = (name: string): boolean => !declared.has(name) && !ALWAYS_SET.test(name) && /^[A-Za-z_]/.test(name)
  const reads = flow.reads.filter(({ name }) => isOpen(name) && !flow.tests.has(name))
  // In a path, an empty value names the folder above, whatever the page has allowed for.
  const isInPath = ({ path }: VariableRead): boolean => {
    const { pos = 0, end = 0 } = path.at(-1) ?? {}
    return /\/["']?$/.test(cell.code.slice(Math.max(pos - 2, 0), pos)) || /^["']?\//.test(cell.code.slice(end, end + 2))
  }
  const guards = reads.flatMap((read) =>
    known.get(read.name) === false && !isInPath(read)
      ? []
      : { ...read, mayBeEmpty: known.has(read.name) && !isInPath(read) },
  )
  // A cell on another host passes on only its capture.
  const sets = new Map(cell.host === undefined ? flow.sets : [])
  if (cell.capture) sets.set(cell.capture, true)
  const namesOf = (some: typeof reads): string[] => [...new Set(some.map(({ name }) => name))]
  cell.variables = {
    reads: namesOf(reads.filter(({ loadedAt }) => loadedAt === undefined)),
    readsLoaded: namesOf(reads.filter(({ loadedAt }) => loadedAt !== undefined)),
    numbers: namesOf(reads.filter(({ isNumber }) => isNumber)),
    sets: [...sets.keys()],
    tests: [...flow.tests].filter(isOpen),
    loads: flow.loads && cell.host === undefined,
  }
  if (guards.length) cell.guarded = withGuards(cell.code, guards, cell.exit !== undefined)
  for (const name of flow.tests) if (!known.has(name)) known.set(name, false)
  for (const [name, isSure] of sets)
    if (isSure || !known.has(name)) known.set(name, isSure && (known.get(name) ?? true))
}
