/** These describe this machine or this shell, even where a cell has changed them, and the host has its own. */
const STAYS_HERE = /^(PATH|HOME|PWD|OLDPWD|IFS|TMPDIR|TERM|SSH_AUTH_SOCK|SSH_AGENT_PID|(STEPGATE|BASH)_.*|_|__.*)$/

function staysHere(name: string): boolean {
  return STAYS_HERE.test(name)
}

/**
 * The values that a cell on another host may be sent: those that it expands, counts with, or spells in upper case,
 * as in `printenv TOKEN`. A mere word such as "password" names nothing, since its value would leave this machine.
 */
export function namesToSend(code: string): string[] {
  const expanded = code.match(/(?<=\$(?:\{[#!]?)?)[A-Za-z_]\w*/g) ?? []
  const counted = (code.match(/\(\(.*?\)\)/gs) ?? []).flatMap((sum) => sum.match(/\b[A-Za-z_]\w*/g) ?? [])
  const spelt = code.match(/\b[A-Z][A-Z\d_]*\b/g) ?? []
  return [...new Set([...expanded, ...counted, ...spelt])].filter((name) => !staysHere(name))
}
