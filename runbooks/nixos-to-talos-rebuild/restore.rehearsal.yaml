inputs:
  CLUSTER: practice
  RECORD_DIR: ${WORK}/earlier
  CA_PIN: pki/talos-ca.pem
env:
  ALREADY: velero-backup control-plane kubeconfig
files: rehearsal/checkout
programs:
  kubectl: rehearsal/kubectl.sh
  flux: rehearsal/addons.sh
  velero: rehearsal/addons.sh

faults:
  context-is-the-old-cluster:
    description: The kubeconfig leads to a cluster with another CA, whose volumes must not be deleted.
    env: { ALREADY: velero-backup }
    stops: record
    says: 'Not true: The cluster has the pinned CA'
  record-of-another-cluster:
    description: RECORD_DIR is the neighbour's.
    inputs: { RECORD_DIR: '${WORK}/other' }
    stops: record
    says: 'Not true: The record is of this cluster'
  database-created-empty:
    description: A database is healthy, but was initialised and not recovered.
    env: { ALREADY: velero-backup kubeconfig }
    stops: databases
    says: created empty
  volume-skipped:
    description: The new Velero sees the backup, but not the copy of a claim.
    stops: make-room
    says: data of every claim.*wiki/uploads
  claim-will-not-go:
    description: kubectl exits 0, and the claim is still there.
    stops: make-room
    says: claims are gone.*uploads
    programs:
      kubectl: [{ args: ... delete pvc ... }]
  volume-not-restored:
    description: The restore is Completed, and wrote to no volume.
    stops: volumes
    says: restored to every claim.*wiki/uploads
  flux-stays-suspended:
    description: flux exits 0 and resumes nothing.
    stops: resume
    says: and not suspended
    programs:
      flux: [{ args: ... resume ... }]
  chart-has-moved:
    description: A chart with a version range has moved on during the outage.
    stops: releases
    says: version in the record.*wiki/web
  base-backup-fails:
    description: The first backup under the new name fails.
    stops: base-backup[wiki/db]
    says: failed
    programs:
      kubectl: [{ args: ... get backups.postgresql.cnpg.io ..., stdout: failed }]
