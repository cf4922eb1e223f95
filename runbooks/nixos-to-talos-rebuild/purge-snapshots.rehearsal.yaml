inputs:
  CLUSTER: practice
  SNAPSHOT_ROOT: store:etcd
  OLD_HOSTNAME: nixos-1
  NEW_SNAPSHOT_FOLDER: practice
programs:
  rclone: rehearsal/rclone.sh

faults:
  empty-name:
    description: With no name, rclone would delete every cluster's snapshots and exit 0.
    inputs: { OLD_HOSTNAME: '' }
    stops: before-start
    says: OLD_HOSTNAME
  name-of-a-live-cluster:
    description: The name is that of a neighbour, which still takes snapshots.
    inputs: { OLD_HOSTNAME: neighbour }
    stops: first-snapshot
    says: 'Not true: Talos has taken a snapshot since'
  folder-cannot-be-read:
    description: The key may list the bucket, but not this folder.
    stops: first-snapshot
    says: AccessDenied
    programs:
      rclone: [{ args: lsl ..., stderr: AccessDenied, exit: 1 }]
  purge-took-everything:
    description: rclone exits 0, and the other clusters' snapshots are gone too.
    stops: purge
    says: there was no output
  purge-took-a-neighbour:
    description: rclone exits 0, and one other cluster's snapshots are gone too.
    stops: purge
    says: for "neighbour/"
