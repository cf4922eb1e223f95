import type { OpenChanges } from '../run/state/values.ts'
import { quote } from './quote.ts'

/** Matches the variables that bash keeps itself, or that mirror shell options. Bash and JavaScript both use it. */
export const NOT_CARRIED =
  '^(__sg_.*|BASH(_([^E].*|E[^N].*)|PID|OPTS)?|_|S?RANDOM|SECONDS|EPOCH(SECONDS|REALTIME)|LINENO|PIPESTATUS|FUNCNAME|PWD|SHLVL|DIRSTACK|GROUPS|HISTCMD|SHELLOPTS|OPTIND|POSIXLY_CORRECT|LINES|COLUMNS)$'

/** The commands that give a fresh bash this state. */
export function loadScript({ variables, functions, settings = new Map(), cwd, umask }: OpenChanges): string {
  const lines = [cwd ? `__sg_enter ${quote(cwd)}` : '', umask ? `builtin umask ${quote(umask)}` : '']
  for (const [name, variable] of variables) {
    if (!variable) lines.push(`builtin unset -v ${name}`)
    else if ('declaration' in variable) lines.push(`builtin unset -v ${name}`, `builtin ${variable.declaration}`)
    else lines.push(`builtin declare ${variable.exported ? '-x' : '+x'} ${name}=${quote(variable.value)}`)
  }
  for (const [name, definition] of functions) {
    lines.push(definition ? definition.text : `builtin unset -f ${quote(name)}`)
    if (definition?.exported) lines.push(`builtin export -f ${quote(name)}`)
  }
  for (const setting of settings.values()) lines.push(setting ? `__sg_carried+=${quote(`\n${setting.text}`)}` : '')
  return lines.filter(Boolean).join('\n')
}
