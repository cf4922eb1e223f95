/** These variables describe this machine or this shell, and the host has its own, so they are never sent. */
const STAYS_HERE =
  /^(PATH|HOME|PWD|OLDPWD|IFS|TMPDIR|TERM|SSH_AUTH_SOCK|SSH_AGENT_PID|(STEPGATE|BASH)_(?!RUN_ID$).*|_|__.*)$/

/**
 * The values that a cell on another host may be sent: those that it expands, counts with, or spells in upper case,
 * as in `printenv TOKEN`. A mere word such as "password" names nothing, since its value would leave this machine.
 */
export function namesToSend(code: string): string[] {
  const expanded = code.match(/(?<=\$(?:\{[#!]?)?)[A-Za-z_]\w*/g) ?? []
  const counted = (code.match(/\(\(.*?\)\)/gs) ?? []).flatMap((sum) => sum.match(/\b[A-Za-z_]\w*/g) ?? [])
  const spelt = code.match(/\b[A-Z][A-Z\d_]*\b/g) ?? []
  return [...new Set([...expanded, ...counted, ...spelt])].filter((name) => !STAYS_HERE.test(name))
}
