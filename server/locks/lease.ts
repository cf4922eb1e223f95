// A shared lock as a Kubernetes Lease, wherever that is kept: what is written into one, and how one reads.
import { createHash } from 'node:crypto'
import type { Claimant, Holder, Unlocking } from './lock.ts'

const PREFIX = 'stepgate/'
/** A holder that has not renewed for this long is shown as quiet. Nothing else follows from it. */
export const QUIET_AFTER_SECONDS = 60
/** The history is bounded, because all of an object's annotations share 256 KiB. */
const [MOST_UNLOCKINGS, LONGEST_TEXT] = [20, 2000]

export interface Lease {
  apiVersion: string
  kind: string
  metadata: { name: string; resourceVersion?: string; labels?: object; annotations?: Record<string, string> }
  spec?: { holderIdentity?: string; acquireTime?: string; renewTime?: string; leaseDurationSeconds?: number }
}

/** A store could not be read or written. With `isRace`, somebody else may only have written first. */
export class StoreFailure extends Error {
  readonly isRace: boolean

  constructor(message: string, isRace = false) {
    super(message)
    this.isRace = isRace
  }
}

/** Where Leases are kept. Both methods throw `StoreFailure`. */
export interface LeaseStore {
  read(name: string): Promise<Lease | undefined>
  /** Writes only if the Lease is still of the version that was read. */
  write(lease: Lease): Promise<void>
}

/** The hash keeps apart the names that read the same once they are fit for Kubernetes. */
export function blankLease(lock: string): Lease {
  const words = (lock.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-').slice(0, 40)
  const hash = createHash('sha256').update(lock).digest('hex').slice(0, 12)
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: {
      name: `stepgate-${words}-${hash}`,
      labels: { 'app.kubernetes.io/managed-by': 'stepgate' },
      annotations: { [`${PREFIX}lock`]: lock },
    },
  }
}

export function heldBy(lease: Lease, { run, ...about }: Claimant): Lease {
  // The API insists on microseconds.
  const now = new Date().toISOString().replace('Z', '000Z')
  const acquireTime = (lease.spec?.holderIdentity === run && lease.spec.acquireTime) || now
  const texts = Object.entries(about).map(([key, text]) => [key, text.slice(0, LONGEST_TEXT)])
  return {
    ...annotated(lease, Object.fromEntries(texts)),
    spec: { holderIdentity: run, acquireTime, renewTime: now, leaseDurationSeconds: QUIET_AFTER_SECONDS },
  }
}

/** The Lease stays, as the record of its unlockings, and because kubectl cannot make a deletion conditional. */
export function freed(lease: Lease, unlocking: Unlocking | undefined): Lease {
  const added = unlocking ? [{ ...unlocking, reason: unlocking.reason.slice(0, LONGEST_TEXT) }] : []
  const unlockings = JSON.stringify([...unlockingsIn(lease), ...added].slice(-MOST_UNLOCKINGS))
  const nobody = { user: undefined, host: undefined, runbook: undefined, step: undefined, status: undefined }
  return { ...annotated(lease, { ...nobody, unlockings }), spec: {} }
}

export function holderOf({ metadata, spec }: Lease): Holder | undefined {
  const run = spec?.holderIdentity
  if (!run) return undefined
  const said = (key: keyof Claimant): string => metadata.annotations?.[PREFIX + key] ?? '?'
  const renewed = new Date(spec.renewTime ?? 0)
  const silence =
    Date.now() - renewed.getTime() > QUIET_AFTER_SECONDS * 1000
      ? ` It has been quiet since ${renewed.toISOString()}, and may have left its work half done.`
      : ''
  const who = `"${said('runbook')}", started by ${said('user')} on ${said('host')}`
  return { run, text: `run ${run} (${who}). Its step "${said('step')}" is ${said('status')}.${silence}` }
}

/** Anybody may have edited the annotation, and that must not keep the lock from working. */
export function unlockingsIn({ metadata }: Lease): Unlocking[] {
  try {
    return (JSON.parse(metadata.annotations?.[`${PREFIX}unlockings`] ?? '[]') as Unlocking[]).filter(
      ({ run, at, by, reason }) =>
        [run, at, by.user, by.host, by.via, reason].every((text) => typeof text === 'string'),
    )
  } catch {
    return []
  }
}

function annotated(lease: Lease, changes: Record<string, string | undefined>): Lease {
  const annotations = new Map(Object.entries(lease.metadata.annotations ?? {}))
  for (const [key, text] of Object.entries(changes)) {
    if (text === undefined) annotations.delete(PREFIX + key)
    else annotations.set(PREFIX + key, text)
  }
  return { ...lease, metadata: { ...lease.metadata, annotations: Object.fromEntries(annotations) } }
}
