import os from 'node:os'
import { mayBePath, startsAtHome, withHome } from '../../src/plan/home.ts'
import type { Plan } from '../../src/plan/plan.ts'

/** The value as a program gets it. `env` is the one that cells start from, which in a rehearsal has a home of its own. */
export function expandedInput({ inputs }: Plan, name: string, value: string, env: NodeJS.ProcessEnv): string {
  const isPath = startsAtHome(value) && inputs.some((input) => input.name === name && mayBePath(input))
  return isPath ? withHome(value, env.HOME || os.userInfo().homedir) : value
}

export function expandedInputs(plan: Plan, values: NodeJS.ProcessEnv, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, value && expandedInput(plan, name, value, env)]),
  )
}
