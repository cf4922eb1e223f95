import { offeredSteps } from '../../src/plan/plain.ts'
import { type Cell, stepsOf } from '../../src/plan/plan.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'

export function read(text: string, file = 'a.md') {
  const { plan, diagnostics } = parseRunbook(text, file)
  const steps = stepsOf(plan.body)
  const cells = steps.map(({ parts }) => parts[0] as Cell)
  return {
    plan,
    steps,
    cells,
    codes: cells.map(({ code }) => code),
    /** The code of each step, after a question mark if the step is doubtful. */
    found: cells.map(({ code, doubt }) => (doubt ? `? ${code}` : code)),
    offered: offeredSteps(plan).map(({ parts }) => (parts[0] as Cell).code),
    diagnostics,
    rules: diagnostics.map(({ severity, rule }) => `${severity} ${rule}`),
  }
}

export const indent = (text: string) => text.replace(/^(?=.)/gm, '    ')
