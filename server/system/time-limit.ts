import vm from 'node:vm'
import { judgeCelCondition } from '../../src/expect/cel/condition.ts'
import { CEL_TOO_SLOW, judgeCelWith } from '../../src/plan/condition.ts'
import { firstMismatch, limitPatternsWith, PATTERN_LIMIT_MS } from '../../src/plan/inputs.ts'

/** Once one value is refused, the others of the same file or request must not each take the whole limit again. */
const LIMIT_AFTER_REFUSAL_MS = 50

const script = new vm.Script('work()')
let context: vm.Context | undefined

/** Returns undefined if the work took too long. Only `vm` can interrupt a pattern that backtracks without end. */
export function withinTime<T>(limitMs: number, work: () => T): T | undefined {
  context ??= vm.createContext()
  context.work = work
  try {
    return script.runInContext(context, { timeout: limitMs }) as T
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined
    throw error
  } finally {
    context.work = undefined
  }
}

let patternLimitMs = PATTERN_LIMIT_MS

// Importing this file is what puts the patterns of inputs, and conditions in CEL, under a limit in Node.
limitPatternsWith((pattern, items) => {
  const match = withinTime(patternLimitMs, () => firstMismatch(pattern, items))
  if (match !== undefined) return match
  patternLimitMs = LIMIT_AFTER_REFUSAL_MS
  queueMicrotask(() => (patternLimitMs = PATTERN_LIMIT_MS))
  return 'slow'
})
judgeCelWith((question) => withinTime(PATTERN_LIMIT_MS, () => judgeCelCondition(question)) ?? CEL_TOO_SLOW)
