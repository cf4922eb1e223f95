// Calls the Kubernetes API through the operator's own kubectl, so that their way of signing in applies.
import { execFile } from 'node:child_process'
import path from 'node:path'
import type { LeaseLocation } from '../../src/run/state/events.ts'
import { errorCode, Refusal } from '../system/refusal.ts'
import { type Lease, type LeaseStore, StoreFailure } from './lease.ts'

const SETTING = 'STEPGATE_SHARED_LOCK'
/** A call takes a tenth of a second, or a few with a sign-in plugin. Stop has to wait for one. */
const CALL_LIMIT_MS = 10_000

const LEASES = '/apis/coordination.k8s.io/v1/namespaces'

class ApiFailure extends StoreFailure {
  constructor(message: string) {
    super(message, /^Error from server \((Conflict|AlreadyExists)\)/.test(message))
  }
}

/** Where this command is told to keep locks. A misspelt setting must not quietly leave them local. */
export function leaseLocation(): LeaseLocation | undefined {
  const { [SETTING]: setting, KUBECONFIG } = process.env
  if (!setting) return undefined
  // A context's name may itself hold slashes.
  const [, context, namespace] = /^(.+)\/([a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)$/.exec(setting) ?? []
  if (!context || !namespace) throw new Refusal(`Expected CONTEXT/NAMESPACE in ${SETTING}, but found "${setting}".`)
  const files = KUBECONFIG?.split(path.delimiter).filter(Boolean) ?? []
  return { context, namespace, kubeconfig: files.map((file) => path.resolve(file)).join(path.delimiter) || undefined }
}

export function leasesIn(place: LeaseLocation): LeaseStore {
  const leases = `${LEASES}/${place.namespace}/leases`
  return {
    read: (name) =>
      callApi(place, 'get', `${leases}/${name}`).then(asLease, (error: unknown) => {
        // A proxy in front of an API that is down may say 404 too, but it does not know the Lease's name.
        if (error instanceof ApiFailure && /^Error from server \(NotFound\): (leases|namespaces)\b/.test(error.message))
          return undefined
        throw error
      }),
    async write(lease) {
      const { name, resourceVersion } = lease.metadata
      asLease(
        await (resourceVersion
          ? callApi(place, 'replace', `${leases}/${name}`, lease)
          : callApi(place, 'create', leases, lease)),
      )
    },
  }
}

function asLease(answer: unknown): Lease {
  const lease = answer as Lease | null
  if (lease?.kind === 'Lease' && lease.metadata?.resourceVersion) return lease
  throw new ApiFailure('The answer is not a Lease.')
}

/** `--raw` spares kubectl its discovery, which is slow, and fails whenever any part of a cluster is down. */
function callApi(
  { context, kubeconfig }: LeaseLocation,
  verb: 'get' | 'create' | 'replace',
  address: string,
  body?: object,
): Promise<unknown> {
  const args = [`--context=${context}`, verb, `--raw=${address}`, ...(body ? ['--filename=-'] : [])]
  const env = { ...process.env, KUBECONFIG: kubeconfig }
  return new Promise((resolve, reject) => {
    const child = execFile(
      'kubectl',
      args,
      { env, timeout: CALL_LIMIT_MS, killSignal: 'SIGKILL' },
      (error, out, err) => {
        if (errorCode(error) === 'ENOENT') return reject(new ApiFailure('kubectl is not on PATH.'))
        if (error?.killed) return reject(new ApiFailure(`kubectl got no answer in ${CALL_LIMIT_MS / 1000}s.`))
        if (error) return reject(new ApiFailure(err.trim().split('\n').at(-1) || error.message))
        try {
          resolve(JSON.parse(out))
        } catch {
          reject(new ApiFailure('The answer is not JSON.'))
        }
      },
    )
    child.stdin?.on('error', () => undefined).end(body && JSON.stringify(body))
  })
}
