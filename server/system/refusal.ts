import { ValueError } from '../../src/plan/template.ts'

/** Bad usage, a bad runbook or a refused request: nothing ran. The message is for the user, and the exit code is 2. */
export class Refusal extends Error {}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined
}

/** Does the work, and turns a value that it cannot use into a refusal. */
export function refusingBadValues<T>(work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw error instanceof ValueError ? new Refusal(error.message) : error
  }
}
