# Three members at 3.5.22, of which node002 leads. A pretend package is one line: its name and version.
inputs:
  SITUATION: live-cluster
  PACKAGE_URL: https://vendor.invalid/cm-etcd-3.5.30.deb
  PACKAGE_CHECKSUM: 9f50517975b67621ceda1a39cc20dce0
  IMAGES: ${WORK}/images/k8s
  BACKUP_DIR: ${WORK}/backups
  FAILED_CLUSTER: half-made
  EARLIER_PACKAGE: ${WORK}/downloads/cm-etcd-3.5.22.deb
env:
  ETCDCTL_ENDPOINTS: https://node001.invalid:2379,https://node002.invalid:2379,https://node003.invalid:2379
files: rehearsal/files
programs:
  module: [{ args: load etcd }]
  etcdctl: rehearsal/etcdctl.sh
  ssh: rehearsal/node.sh
  apt-get: rehearsal/node.sh
  systemctl: rehearsal/node.sh
  curl:
    - { args: --version, stdout: curl 8.5.0 }
    - script: rehearsal/head-node.sh
  cm-chroot: rehearsal/head-node.sh
  cm-kubernetes-setup: rehearsal/head-node.sh
  cmsh: rehearsal/head-node.sh
  dpkg-deb: rehearsal/head-node.sh
  dpkg-query:
    - { args: --admindir=..., script: rehearsal/head-node.sh }
    - script: rehearsal/node.sh

variants:
  install-aborted:
    description: A new install failed, and its half-made cluster has to go first.
    inputs: { SITUATION: install-aborted }
  bsd-tools:
    description: The rehearsal is on a Mac, whose head takes no negative count and which may have no checksum programs.
    programs:
      head: [{ stderr: 'head: illegal byte count -- -32', exit: 1 }]
      md5sum: [{ exit: 127 }]
      sha256sum: [{ exit: 127 }]

faults:
  wrong-checksum:
    description: The download is not the file that the vendor vouches for.
    stops: package
    says: "Not true: The download has the vendor's checksum"
    inputs: { PACKAGE_CHECKSUM: 0123456789abcdef0123456789abcdef }
  package-too-old:
    description: The file's name says 3.5.30, and it holds 3.5.22.
    stops: package
    says: at FLOOR or later
    programs:
      dpkg-deb: [{ stdout: cm-etcd 3.5.22-1 }]
  unknown-label:
    description: The label of the failed cluster is mistyped.
    stops: remove
    says: 'Not true: BCM lists the cluster'
    inputs: { SITUATION: install-aborted, FAILED_CLUSTER: half }
  removal-does-nothing:
    description: Removing the failed cluster exits 0, and leaves it there.
    stops: remove
    says: 'Not true: The cluster is gone'
    inputs: { SITUATION: install-aborted }
    programs:
      cm-kubernetes-setup: [{ args: --remove ... }]
  wrong-etcdctl:
    description: The etcdctl on the path is from etcd 2.
    stops: connect
    says: No help topic
    programs:
      etcdctl: [{ args: version, stderr: "No help topic for 'version'", exit: 3 }]
  member-down:
    description: node003 is down, and `member list` still calls it started.
    stops: baseline
    says: node003.* context deadline exceeded
  learner-running:
    description: A fourth member has no vote yet.
    stops: baseline
    says: IS LEARNER.*true
  learner-never-started:
    description: A learner was added and never started. Status and health both exit 0, and do not show it.
    stops: baseline
    says: unstarted
  two-members:
    description: With two members, a restart loses quorum.
    stops: baseline
    says: or ACCEPT_OUTAGE is set
  two-on-one-host:
    description: One install would restart two members.
    stops: baseline
    says: a host of its own
  database-full:
    description: A NOSPACE alarm is up.
    stops: baseline
    says: NOSPACE
  quorum-lost:
    description: Two members are down, so etcdctl prints nothing to judge.
    stops: baseline
    says: context deadline exceeded
  no-leader:
    description: An election is under way, so there is nobody to take the snapshot from.
    from: snapshot
    stops: snapshot
    says: LEADER_URL
  snapshot-cut-short:
    description: etcdctl says that the snapshot is saved, but its end is missing.
    stops: snapshot
    says: 'Not true: The snapshot ends in its own checksum'
  snapshot-is-stale:
    description: The snapshot is whole, and lacks the latest writes.
    stops: snapshot
    says: 'Not true: The snapshot holds every write'
    programs:
      etcdctl: [{ args: snapshot status ..., stdout: '{"hash":1,"revision":40000,"totalKey":900}' }]
  image-is-the-head-node:
    description: A slip in the path names the head node's own root.
    stops: image
    says: is not a software image
    inputs: { IMAGES: / }
  image-not-patched:
    description: cm-chroot exits 0 without having installed anything.
    stops: image
    says: 3\.5\.22-1 installed
    programs:
      cm-chroot: [{}]
  member-down-after-the-images:
    description: node003 goes down while the images are patched.
    from: order
    stops: order
    says: Failed to get the status of endpoint
  copy-cut-short:
    description: The node's disk fills up during the copy.
    stops: copy[node001]
    says: differ|EOF
    programs:
      ssh: [{ args: -n ... cat ..., stdout: cm-et }]
  force-new-cluster-left:
    description: A recovery left force-new-cluster in node003's config, so its restart would split the cluster.
    stops: copy[node003]
    says: 'Not true: Nothing sets force-new-cluster'
  unit-edited:
    description: Somebody has edited the unit, and the install would load that edit.
    stops: copy[node001]
    says: has not been edited since
  learner-added-during-the-roll:
    description: Somebody adds a member while the first is waiting for its turn.
    from: install
    stops: install[node001]
    says: node004
  restored-from-a-backup:
    description: The cluster has the same members, and has lost writes since the baseline.
    from: install
    stops: install[node001]
    says: has not gone back
  handover-does-nothing:
    description: move-leader exits 0, and the leader stays.
    stops: install[node002]
    says: 'Not true: Another member leads'
    programs:
      etcdctl: [{ args: move-leader ... }]
  node-not-patched:
    description: apt-get exits 0 without having installed anything.
    stops: install[node001]
    says: 3\.5\.22-1 installed
    programs:
      apt-get: [{}]
  member-replaced-before-the-restart:
    description: node003 is removed and added again between the install and the restart.
    from: restart
    stops: restart[node001]
    says: e000000000000005
  leadership-comes-back:
    description: The member is elected between its install and its restart.
    from: restart
    stops: restart[node001]
    says: or another member leads
  old-version-still-runs:
    description: The restart exits 0 and every health command is content, but the old process is still there.
    stops: restart[node001]
    says: 'Not true: The member runs the new version'
  member-does-not-return:
    description: The first member is restarted and stays down. Abort the run to practise the rollback.
    stops: restart[node001]
    says: node001.* context deadline exceeded
  member-replaced-at-the-end:
    description: The cluster is healthy, but one member is not the one that it began with.
    from: compare
    stops: compare
    says: e000000000000005
  old-image-comes-back:
    description: node001 is provisioned again from an image that was not patched.
    from: compare
    stops: compare
    says: 'Not true: Every member runs the new version'
