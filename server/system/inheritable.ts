import { NOT_INHERITED } from '../../src/shell/script.ts'

/** The environment for a bash that Stepgate starts, which has another terminal or none, and so another size. */
export function inheritable(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const left = [...NOT_INHERITED, 'COLUMNS', 'LINES']
  return Object.fromEntries(Object.entries(env).filter(([name]) => !left.includes(name)))
}
