import type { Actor } from '../run/state/events.ts'

const VIA: Record<Actor['via'], string> = {
  page: 'in the browser',
  terminal: 'in the terminal',
  api: 'by a program, through the API',
  agent: 'by an agent',
  flag: 'by a flag, not in person',
  paste: 'by copy and paste',
}

export function describeActor({ user, account, host, via, client }: Actor): string {
  return `${user}${account ? ` as ${account}` : ''} on ${host}, ${VIA[via]}${client ? ` (${client})` : ''}`
}

/** A short name, under which an agent's words are not taken for those of the person whose login it has. */
export function nameOfActor({ user, via, client = 'unnamed' }: Actor): string {
  return via === 'agent' ? `the agent ${client}` : user
}
