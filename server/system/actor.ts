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

let client: string | undefined

/** Names the agent's program that this process serves. */
export function nameClient(name: string): void {
  client = name
}

function named(user: string | null | undefined, via: Actor['via'], client: string | null | undefined): Actor {
  const person = user && user !== account ? { user, account } : { user: account }
  return { ...person, host, via, ...(via === 'agent' && client && { client }) }
}

export function actor(via: Actor['via']): Actor {
  const { STEPGATE_OPERATOR, SUDO_USER } = process.env
  return named(STEPGATE_OPERATOR?.trim() || SUDO_USER, via, client)
}

/** What a viewer asks a runner for. Under a shared login, the runner may have been started by another person. */
export function viewerPath(via: Actor['via']): string {
  const { user, client = '' } = actor(via)
  return `/${via}?${new URLSearchParams({ user, client }).toString()}`
}

export function viewerAt(path = '/'): Actor {
  const { pathname, searchParams } = new URL(path, 'ws://runner')
  return named(searchParams.get('user'), viaNamed(pathname.slice(1)), searchParams.get('client'))
}
