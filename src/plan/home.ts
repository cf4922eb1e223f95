// A leading `~` means the home folder. A run stores it as it was given, and it is expanded on the way to a shell.
import { type Input, isHidden, type Template } from './plan.ts'

const TILDE = /^~(?=\/|$)/
const OF_ANOTHER_USER = /^~[A-Za-z_][\w.-]*(\/|$)/

export function startsAtHome(text: string): boolean {
  return TILDE.test(text)
}

export function startsAtOthersHome(text: string): boolean {
  return OF_ANOTHER_USER.test(text)
}

/** A placeholder or a page's variable may stand for anything, so one that is a secret is left as it is. */
export function mayBePath(input: Input): boolean {
  return input.type === 'path' || ((input.variable ?? input.inPage) !== undefined && !isHidden(input))
}

export function withHome(text: string, home: string): string {
  return text.replace(TILDE, () => home)
}

export function templateWithHome(template: Template): Template {
  return withHome(template, '${HOME}')
}

/** The bash that expands a value which only the reader's shell has. For a cell on another host, it drops the value. */
export function homeCommand(name: string, isForHost = false): string {
  const remedy = `echo '${name} goes to another host, so give it without ~.' >&2; unset ${name}`
  return `[[ \${${name}-}/ != '~/'* ]] || ${isForHost ? `{ ${remedy}; }` : `export ${name}=$HOME\${${name}:1}`}`
}
