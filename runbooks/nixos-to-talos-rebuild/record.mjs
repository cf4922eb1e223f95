/**
 * @typedef {{ namespace: string, workload: string, replicas: number }} Writer
 * @typedef {{ backup: string, flux: string[], claims: string[], databases: string[], writers: Writer[] }} FreezeRecord
 */

/**
 * The freeze's record as variables, for shell cells.
 * @param {FreezeRecord} record
 */
export function variablesOf({ backup, flux, claims, databases, writers }) {
  return {
    BACKUP: backup,
    FLUX_ACTIVE: flux.join('\n'),
    CLAIMS: claims.join('\n'),
    CLAIM_NAMESPACES: [...new Set(claims.map((claim) => claim.split('/')[0]))].join(','),
    DATABASES: databases.join('\n'),
    WRITER_SIZES: writers.map((each) => `${each.namespace} ${each.workload} ${each.replicas}`).join('\n'),
  }
}
