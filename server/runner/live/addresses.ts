// The address in a secret is not stored either. Its digest is, by which a later value can be told to be for another target.
import { createHash } from 'node:crypto'
import type { AddressDigests } from '../../../src/run/state/events.ts'
import type { MadeSecret, RunState } from '../../../src/run/state/state.ts'
import { addressIn } from '../../../src/secrets/address.ts'

/** This is enough to tell a run's few targets apart. */
const DIGEST_CHARACTERS = 8

export function addressDigest(name: string, secret: string): string | undefined {
  const address = addressIn(name, secret)
  return address && createHash('sha256').update(address).digest('hex').slice(0, DIGEST_CHARACTERS)
}

export function addressDigests(secrets: Record<string, string>): AddressDigests | undefined {
  const digests = Object.entries(secrets).flatMap(([name, secret]) => {
    const digest = addressDigest(name, secret)
    return digest ? [[name, digest] as const] : []
  })
  return digests.length ? Object.fromEntries(digests) : undefined
}

/** Whether the secret is for another target than the one with this digest. */
export function hasOtherAddress(digest: string | undefined, name: string, secret: string): boolean {
  return digest !== undefined && digest !== addressDigest(name, secret)
}

/** While a run is rolled back, an earlier pass's secret can be given again, since its address tells which one it is. */
export function madeWithAddress(
  { isAborting, secrets }: RunState,
  name: string,
  secret: string,
): MadeSecret | undefined {
  const digest = isAborting && addressDigest(name, secret)
  return secrets.findLast((made) => made.name === name && made.digest === digest)
}
