import path from 'node:path'
import { toolPath } from '../../support/tools.ts'
import type { Lab } from './lab.ts'

export const INCIDENT_RUNBOOK = path.resolve(import.meta.dirname, '../../../runbooks/etcd-unhealthy/index.mdx')
export const QUOTA_BYTES = 4_000_000

/** The shell of an operator who has etcdctl and its certificates. */
export function operatorEnv({ env, cluster: { certificate, key } }: Lab) {
  const PATH = [path.dirname(toolPath('etcd-old')), env.PATH].join(path.delimiter)
  return { ...env, PATH, ETCDCTL_CACERT: certificate, ETCDCTL_CERT: certificate, ETCDCTL_KEY: key }
}

/** Overwrites one key until its history fills the quota, and etcd itself raises the alarm. */
export async function fillQuota({ cluster }: Lab) {
  const put = { key: btoa('history'), value: btoa('x'.repeat(QUOTA_BYTES / 20)) }
  try {
    for (;;) await cluster.call(cluster.members[0]!, 'kv/put', put)
  } catch (error) {
    if (!String(error).includes('database space exceeded')) throw error
  }
}
