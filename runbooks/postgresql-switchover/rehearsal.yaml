inputs:
  CLUSTER: practice
  PRIMARY: host=db-1.invalid user=postgres
  STANDBY: host=db-2.invalid user=postgres
  REPLICATION: host=db-2.invalid user=replicator
  PRIMARY_HOST: postgres@db-1.invalid
  DATA_DIRECTORY: ${WORK}/data
  # The stand-ins are in this folder.
  BIN_DIRECTORY: ${WORK}/../bin
files: rehearsal/files
programs:
  psql: rehearsal/servers.sh
  pg_ctl: rehearsal/servers.sh
  pg_controldata: rehearsal/servers.sh
  sudo: rehearsal/servers.sh
  ssh: []

variants:
  approved:
    description: The switchover needs an approval, which a rehearsal passes without a signature.
    inputs: { NEEDS_APPROVAL: true }
  systemd:
    description: A unit stops and starts the old primary.
    inputs: { SERVICE: postgresql-17 }

faults:
  password-in-an-input:
    description: A password would be kept in the record.
    inputs: { PRIMARY: host=db-1.invalid password=hunter2 }
    stops: before-start
    says: PRIMARY
  logical-slot:
    description: A subscriber would lose its place.
    stops: survey
    says: other_slots
  standby-of-another-cluster:
    description: The standby streams, but from another primary.
    stops: survey
    says: 'Not true: The standby is a copy'
  wrong-host:
    description: The SSH login leads to another cluster's primary.
    stops: host
    says: 'Not true: The data directory is'
  no-way-back-in:
    description: The standby would not let the old primary stream from it.
    stops: host
    says: no pg_hba.conf entry
    programs:
      psql: [{ args: ... IDENTIFY_SYSTEM, stderr: 'FATAL:  no pg_hba.conf entry for replication connection', exit: 2 }]
  slot-is-in-use:
    description: Another server streams through a slot of that name.
    stops: prepare
    says: active
  standby-lags:
    description: The standby streams, and is 700 MB behind.
    stops: stop
    says: 734003200
  shutdown-is-killed:
    description: systemd runs out of patience, kills the server and exits 0. Abort the run to practise the rollback.
    stops: stop
    says: in production
  started-again:
    description: Something has started the old primary since it was stopped.
    from: promote
    stops: promote
    says: in archive recovery
  last-writes-missing:
    description: The connection broke during the shutdown, so the standby lacks the end of the log.
    stops: promote
    says: has_everything
  promotion-times-out:
    description: pg_promote gives up waiting, and psql exits 0.
    stops: promote
    says: in_recovery
  cannot-follow:
    description: The old primary starts, and never streams.
    stops: rejoin
    says: startup
  write-never-arrives:
    description: The old primary streams, and does not replay.
    stops: write
    says: has_the_write
  slot-left-over:
    description: A slot that nobody reads is still on the old primary.
    stops: tidy
    says: == 0
