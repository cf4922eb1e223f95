import fs from 'node:fs'
import { isOwnValue, noChanges } from '../../src/run/state/values.ts'
import { loadScript } from '../../src/shell/snapshot.ts'
import { namesToSend } from '../../src/shell/ssh/names.ts'
import { quoteOnOneLine } from '../cells/execution/declarations.ts'
import type { Task } from '../cells/execution/execution.ts'

/** The line from which `__sg_begin` in `far.bash` learns of a cell. It starts with a blank, for `sg_is_fit`. */
export function orderOf({ code, snapshot, reading, watched = '', jobsFile }: Task): string {
  const names = namesToSend(code).filter((name) => isOwnValue(snapshot.variables.get(name)))
  const variables = new Map([...snapshot.variables].filter(([name]) => names.includes(name)))
  const load = [loadScript({ ...noChanges(), variables }), ...names.map((name) => `builtin export ${name}`)].join('\n')
  // No job of an earlier cell is on the host to be waited for.
  const earlier = fs.readFileSync(jobsFile, 'utf8').trim() ? { earlier: 'lost' } : {}
  return Object.entries({ reading, code, load, watched, ...earlier })
    .map(([name, text]) => ` __sg_${name}=${quoteOnOneLine(text)}`)
    .join('')
}
