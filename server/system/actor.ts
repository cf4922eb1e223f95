import os from 'node:os'
import { type Actor, viaNamed } from '../../src/run/state/events.ts'

function accountName(): string {
  try {
    return os.userInfo().username
  } catch {
    // A container's user may have no name.
    return process.env.USER ?? `uid ${process.getuid?.()}`
  }
}

const [account, host] = [accountName(), os.hostname()]

type Agent = Pick<Actor, 'client' | 'mayAct'>

const agent: Agent = {}

/** Names the agent's program that this process serves. */
export function nameClient(name: string): void {
  agent.client = name
}

/** Lets the agent that this process serves start actions. */
export function allowActions(): void {
  agent.mayAct = true
}

function named(user: string | null | undefined, via: Actor['via'], { client, mayAct }: Agent): Actor {
  const person = user && user !== account ? { user, account } : { user: account }
  return { ...person, host, via, ...(via === 'agent' && { client, mayAct }) }
}

export function actor(via: Actor['via']): Actor {
  const { STEPGATE_OPERATOR, SUDO_USER } = process.env
  return named(STEPGATE_OPERATOR?.trim() || SUDO_USER, via, agent)
}

/** What a viewer asks a runner for. Under a shared login, the runner may have been started by another person. */
export function viewerPath(via: Actor['via']): string {
  const { user, client = '', mayAct = false } = actor(via)
  return `/${via}?${new URLSearchParams({ user, client, mayAct: String(mayAct) }).toString()}`
}

export function viewerAt(path = '/'): Actor {
  const { pathname, searchParams } = new URL(path, 'ws://runner')
  return named(searchParams.get('user'), viaNamed(pathname.slice(1)), {
    client: searchParams.get('client') || undefined,
    mayAct: searchParams.get('mayAct') === 'true' || undefined,
  })
}
