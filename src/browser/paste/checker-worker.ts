import { assess, assessOverdue } from '../../paste/assess.ts'
import type { Order } from '../../paste/order.ts'
import { firstMismatch, type Match } from '../../runbook/input-pattern.ts'
import type { Plan } from '../../runbook/plan.ts'

export interface OutputQuestion {
  plan: Plan
  order: Order
  pasted: string
  failedAt?: number
}

export type Question = OutputQuestion | { pattern: string; items: string[] }

/** The first answer holds only if the final one does not come in time. */
export interface Answer<T> {
  result: T
  isFinal: boolean
}

function answer<T>(overdue: T, work: () => T): void {
  postMessage({ result: overdue, isFinal: false } satisfies Answer<T>)
  postMessage({ result: work(), isFinal: true } satisfies Answer<T>)
}

addEventListener('message', ({ data }: MessageEvent<Question>) => {
  if ('pattern' in data) answer<Match>('slow', () => firstMismatch(data.pattern, data.items))
  else answer(assessOverdue(data.order, data.pasted), () => assess(data.plan, data.order, data.pasted, data.failedAt))
})
