inputs:
  CLUSTER: practice
  RECORD_DIR: ${HOME}/record
  WRITERS: [wiki/deployment/web]
programs:
  kubectl: rehearsal/kubectl.sh
  flux: rehearsal/addons.sh
  velero: rehearsal/addons.sh

variants:
  no-data:
    description: A cluster with no volumes and no databases.
    inputs: { WRITERS: '' }
    programs:
      kubectl:
        - args: ... get crd ...
        - args: ... get persistentvolumeclaims ...
          stdout: '{ "items": [] }'

faults:
  writers-not-listed:
    description: The cluster has data, and WRITERS is empty.
    inputs: { WRITERS: '' }
    stops: record
    says: WRITERS is empty
  flux-still-runs:
    description: flux exits 0 and suspends nothing.
    stops: suspend
    says: SUSPENDED
    programs:
      flux:
        - args: ... suspend ...
  volume-skipped:
    description: No running pod mounts a claim, so Velero leaves it out of a Completed backup.
    stops: volumes
    says: data of every claim.*wiki/uploads
  pod-still-writes:
    description: A workload wants no replicas, and its pod will not end.
    stops: writers
    says: has 1 pods
  no-object-store:
    description: A database has nowhere to back up to.
    stops: database[wiki/db]
    says: has an object store
  database-backup-failed:
    description: The last backup of a database fails.
    stops: database[wiki/db]
    says: failed
    programs:
      kubectl:
        - args: ... get backups.postgresql.cnpg.io ...
          stdout: failed
  archiving-broken:
    description: The base backup is complete, and the log is not being archived.
    stops: database[wiki/db]
    says: timed out
    programs:
      kubectl: [{ args: ... wait ..., stderr: timed out waiting for the condition, exit: 1 }]
