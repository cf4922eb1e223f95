# Three members, of which node002 leads. TROUBLE and the fault's name tell the stand-in what is wrong with them.
inputs:
  ENDPOINTS: https://node001.invalid:2379,https://node002.invalid:2379,https://node003.invalid:2379
  BACKUP_DIR: ${WORK}/backups
  STABLE_FOR: 1ms
env: { TROUBLE: full }
programs:
  etcdctl: rehearsal/etcdctl.sh
  systemctl: rehearsal/systemctl.sh
  journalctl: [{ stdout: 'etcd.service: Main process exited, code=killed, status=9/KILL' }]
takes: { cause: quota }
outcome: space-freed

variants:
  compacted-already:
    description: The quota is full, and something else has compacted to the same revision.
    takes: { cause: quota }
    outcome: space-freed
  member-down:
    description: One member's process has been killed.
    env: { TROUBLE: down }
    takes: { cause: member-down }
    outcome: member-started
  healthy:
    description: Nothing is wrong.
    env: { TROUBLE: '' }
    takes: { cause: none }
    outcome: false-alarm

faults:
  quorum-lost:
    description: Two of the three members are down.
    env: { TROUBLE: no-quorum }
    takes: { cause: quorum-lost }
    outcome: escalated
    unresolved: true
  corrupt: &escalates
    description: A CORRUPT alarm is raised.
    env: { TROUBLE: '' }
    takes: { cause: otherwise }
    outcome: escalated
    unresolved: true
    says: CAUSE is "corrupt"
  full-and-down:
    <<: *escalates
    description: The quota is full, and a member is down too.
    env: { TROUBLE: full down }
    says: CAUSE is "several"
  bad-certificate:
    <<: *escalates
    description: The members refuse the operator's certificate.
    says: CAUSE is "unreachable"
  mistyped-endpoint:
    <<: *escalates
    description: One URL is mistyped, so a healthy member seems to be down.
    inputs: { ENDPOINTS: 'https://node001.invalid:2379,https://node002.invalid:2379,https://node03.invalid:2379' }
    says: CAUSE is "wrong-endpoints"
  endpoint-left-out:
    <<: *escalates
    description: The member that is down is not among the endpoints.
    env: { TROUBLE: down }
    inputs: { ENDPOINTS: 'https://node001.invalid:2379,https://node002.invalid:2379' }
    says: CAUSE is "wrong-endpoints"
  other-cluster:
    <<: *escalates
    description: One URL leads to a member of another cluster.
    says: CAUSE is "wrong-endpoints"
  frozen:
    <<: *escalates
    description: A member holds its port open, and does not answer.
    says: CAUSE is "member-silent"
  learner:
    <<: *escalates
    description: Somebody has added a learner, which never started.
    says: CAUSE is "membership"
  no-reads:
    <<: *escalates
    description: The members name a leader, and serve no read.
    says: CAUSE is "unsettled"
  not-json:
    description: A wrapper around etcdctl prints something else, and exits 0.
    stops: classify
    says: 'JSON'
    programs:
      etcdctl: [{ args: endpoint status ..., stdout: Please log in }]
  members-change:
    description: The members change after the cause was named.
    stops: snapshot
    says: 'Not true: ENDPOINTS reach each member'
    from: snapshot
    programs:
      etcdctl: [{ args: member list ..., stdout: '{"members":[{"ID":4}]}' }]
  leader-vanishes:
    description: No member leads when the snapshot is due.
    stops: snapshot
    says: 'No member leads'
    from: snapshot
  snapshot-cut-short:
    description: The snapshot lacks its end.
    stops: snapshot
    says: 'Not true: The snapshot ends in its own checksum'
  swapped:
    description: An endpoint leads to another cluster by the time that the history is to be dropped.
    stops: compact
    says: 'Not true: This is the cluster'
    from: compact
  compaction-does-nothing:
    description: Compacting exits 0, and drops nothing.
    stops: compact
    says: 'Not true: Every member has compacted'
  down:
    description: A member goes down between two defragmentations.
    stops: defragment[https://node002.invalid:2379]
    says: 'connection refused'
    from: defragment[https://node002.invalid:2379]
  defragmenting-does-nothing:
    description: Defragmenting exits 0, and the file keeps its size.
    stops: defragment
    says: 'Not true: No more of the member'
  live-keys-fill-it:
    description: The keys themselves fill the quota, and not their history.
    stops: disarm
    says: 'Not true: Each database is below'
  corrupt-later:
    description: A CORRUPT alarm is raised just before the alarms are disarmed.
    stops: disarm
    says: 'NOSPACE is its only error'
    from: disarm
  disarm-does-nothing:
    description: Disarming exits 0, and the alarm stays.
    stops: disarm
    says: 'NOSPACE'
  write-is-lost:
    description: The write is acknowledged, and no member has it.
    stops: write
  alarm-returns:
    description: The alarm is raised again after the write.
    stops: write
    says: 'NOSPACE'
  no-quorum:
    description: A second member goes down after the cause was named.
    stops: find
    says: 'deadline exceeded'
    env: { TROUBLE: down }
    from: find
  started-by-another:
    description: Somebody else starts the member first.
    stops: start
    env: { TROUBLE: down }
    from: start
    programs:
      etcdctl: [{ args: endpoint status, stdout: 'https://node003.invalid:2379, fffffffffffffff3, 3.5.16' }]
  start-does-nothing:
    description: The start command exits 0, and the member stays down.
    stops: start
    says: 'connection refused'
    env: { TROUBLE: down }
  never-catches-up:
    description: The member answers, and stays behind.
    stops: start
    says: 'Not true: The member has caught up'
    env: { TROUBLE: down }
  comes-back-alone:
    description: The member comes back as a cluster of its own.
    stops: start
    says: 'Not true: ENDPOINTS reach each member'
    env: { TROUBLE: down }
  election:
    description: The cluster looks healthy, but holds an election while it is watched.
    stops: watch
    says: 'Not true: There has been no election'
    env: { TROUBLE: '' }
    from: watch
