import vm from 'node:vm'
import { judgeCelCondition } from '../../src/expect/cel/condition.ts'
import { CEL_TOO_SLOW, type CelJudge } from '../../src/plan/condition.ts'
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

export const judgeCel: CelJudge = (question) =>
  withinTime(PATTERN_LIMIT_MS, () => judgeCelCondition(question)) ?? CEL_TOO_SLOW

/** Puts the patterns of inputs under a time limit. Each entry point calls this once, since any file may check an input. */
export function limitPatterns(): void {
  let limitMs = PATTERN_LIMIT_MS
  limitPatternsWith((pattern, items) => {
    const match = withinTime(limitMs, () => firstMismatch(pattern, items))
    if (match !== undefined) return match
    limitMs = LIMIT_AFTER_REFUSAL_MS
    queueMicrotask(() => (limitMs = PATTERN_LIMIT_MS))
    return 'slow'
  })
}
