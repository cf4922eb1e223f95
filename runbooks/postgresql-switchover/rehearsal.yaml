inputs:
  CLUSTER: practice
  PRIMARY: host=db-1.invalid user=postgres
  STANDBY: host=db-2.invalid user=postgres
  REPLICATION: host=db-2.invalid user=replicator dbname=postgres
  PRIMARY_HOST: postgres@db-1.invalid
  DATA_DIRECTORY: ${WORK}/data
  # The stand-ins are in this folder.
  BIN_DIRECTORY: ${WORK}/../bin
files: rehearsal/files
programs:
  psql: rehearsal/servers.sh
  postgres: rehearsal/servers.sh
  pg_ctl: rehearsal/servers.sh
  pg_controldata: rehearsal/servers.sh
  sudo: rehearsal/servers.sh
  systemctl: rehearsal/servers.sh
  ssh: []

variants:
  approved:
    description: The switchover needs an approval, which a rehearsal passes without a signature.
    inputs: { NEEDS_APPROVAL: true }
  systemd:
    description: A unit stops and starts the old primary.
    inputs: { SERVICE: postgresql-17 }
  failover-slot:
    description: A subscriber's slot moves with the primary role.
    env: { REHEARSED_SLOTS: reports }

faults:
  password-in-an-input:
    description: A password would be kept in the record.
    inputs: { PRIMARY: host=db-1.invalid password=hunter2 }
    stops: before-start
    says: PRIMARY
  servers-swapped:
    description: PRIMARY names the standby.
    stops: survey
    says: in_recovery
  logical-slot:
    description: A subscriber would lose its place.
    stops: survey
    says: other_slots
  standby-of-another-cluster:
    description: The standby streams, but from another primary.
    stops: survey
    says: 'Not true: The standby is a copy'
  standby-has-a-target:
    description: The standby would stop replaying at a recovery target.
    stops: survey
    says: recovery_targets.* but
  archiving-fails:
    description: The primary owes its archive some of the log.
    stops: survey
    says: failing_archivers.* but
  broken-hba:
    description: The primary runs on its old rules, and would not start with the new.
    stops: survey
    says: bad_hba_lines.* but
  upstream-on-the-command-line:
    description: The old primary would follow the server that its options name.
    stops: survey
    says: upstream_options.* but
  trigger-file:
    description: A trigger file is left over from an earlier promotion.
    stops: survey
    says: has_trigger_file.* but
  slots-cannot-be-listed:
    description: The connection breaks while the failover slots are listed.
    programs:
      psql: [{ args: ... -At -d host=db-1..., stderr: server closed the connection unexpectedly, exit: 2 }]
    stops: survey
    says: server closed the connection
  settings-differ:
    description: Only the primary archives, and waits for its standby.
    stops: settings
    says: archive_mode, synchronous_standby_names
  change-is-pending:
    description: The primary's next start would load a library that has never been tried.
    stops: settings
    says: shared_preload_libraries
  commits-would-hang:
    description: The standby has the primary's synchronous_standby_names, so it would wait for itself.
    stops: settings
    says: can_commit.* but
  unlogged-table:
    description: A table in another database would end up empty on both servers.
    stops: unlogged
    says: shop.public.carts
  wrong-host:
    description: The SSH login leads to another cluster's primary.
    stops: host
    says: 'Not true: The data directory is'
  restored-copy:
    description: The SSH login leads to a copy of the primary, which was restored from its backup.
    stops: host
    says: 'Not true: The server that runs in it'
  wrong-unit:
    description: The unit stands for every cluster on the host.
    inputs: { SERVICE: postgresql }
    stops: host
    says: 'Not true: SERVICE is the unit'
  leftover-recovery-target:
    description: As a standby, the old primary would promote itself.
    stops: host
    says: 'Not true: The next start has no recovery target'
  would-keep-its-timeline:
    description: The old primary would not follow the new one's timeline.
    stops: host
    says: 'Not true: The next start follows'
  port-from-the-environment:
    description: pg_ctl would start the old primary on another port.
    stops: host
    says: 'Not true: The next start has the same port'
  lower-limit-is-pending:
    description: After a restart, the old primary would allow too few connections to follow.
    stops: host
    says: 'Not true: The next start has the same limits'
  replication-names-the-primary:
    description: The old primary would try to stream from itself.
    inputs: { REPLICATION: host=db-1.invalid user=replicator }
    stops: host
    says: 'Not true: REPLICATION leads to a standby'
  no-way-back-in:
    description: The standby would not let the old primary stream from it.
    stops: host
    says: no pg_hba.conf entry
    programs:
      psql:
        [{ args: ... IDENTIFY_SYSTEM ..., stderr: 'FATAL:  no pg_hba.conf entry for replication connection', exit: 2 }]
  slot-is-not-copied:
    description: The standby has no copy of a failover slot.
    env: { REHEARSED_SLOTS: reports }
    stops: slots
    says: is_copied.* but
  would-not-copy-slots:
    description: The old primary would not copy the failover slots in its turn.
    env: { REHEARSED_SLOTS: reports }
    stops: slots
    says: sync_replication_slots.* but
  no-way-to-copy-slots:
    description: The standby lets the old primary stream, but not into a database.
    env: { REHEARSED_SLOTS: reports }
    programs:
      psql: [{ args: ... -c SELECT pg_is_in_recovery(), stderr: 'FATAL:  no pg_hba.conf entry for host', exit: 2 }]
    stops: slots
    says: no pg_hba.conf entry
  slot-is-in-use:
    description: Another server streams through a slot of that name.
    stops: prepare
    says: active
  another-standby:
    description: REPLICATION leads to a standby of the standby.
    stops: prepare
    says: '42710'
  may-not-stop:
    description: sudo does not let the login stop the unit.
    inputs: { SERVICE: postgresql-17 }
    programs:
      sudo: [{ args: -n -l ..., exit: 1 }]
    stops: prepare
    says: sudo does not allow
  may-not-start:
    description: The login could stop the unit, and not start it again.
    inputs: { SERVICE: postgresql-17 }
    programs:
      sudo: [{ args: -n systemctl start ..., stderr: 'sudo: a password is required', exit: 1 }]
    stops: prepare
    says: a password is required
  new-logical-slot:
    description: A subscriber was added while the approval was awaited.
    stops: stop
    says: new_slots.* but
  slot-was-given-up:
    description: The slot for the old primary has outgrown max_slot_wal_keep_size.
    stops: stop
    says: slot_is_valid.* but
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
  new-unlogged-table:
    description: An unlogged table was made just before the shutdown.
    from: promote
    stops: promote
    says: shop.public.carts
  slot-copy-is-lost:
    description: The standby's copy of a failover slot was invalidated.
    env: { REHEARSED_SLOTS: reports }
    stops: promote
    says: has_the_slots.* but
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
  failover-slot-left-over:
    description: The old primary still has its own slot for a subscriber.
    env: { REHEARSED_SLOTS: reports }
    stops: subscribers
    says: own_slots.* but
  slot-left-over:
    description: A slot that nobody reads is still on the old primary.
    stops: tidy
    says: == 0
  new-primary-cannot-archive:
    description: The same archive_command fails on the other host.
    stops: backups
    says: not_archived.* but
