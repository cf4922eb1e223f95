inputs:
  CLUSTER: practice
  CONTEXT: practice
  TALOS_CONTEXT: practice
  TALOS_VERSION: 1.12.6
  KUBERNETES_VERSION: 1.34.3
  INSTALLER: factory.example/installer
  BACKUP_DIR: ${WORK}
programs:
  talosctl: ../lib/rehearsal/talosctl.sh
  kubectl: ../lib/rehearsal/kubectl.sh

variants:
  kubernetes-only:
    description: The nodes keep their Talos, so none reboots.
    inputs: { TALOS_VERSION: 1.11.6 }
  talos-only:
    description: Kubernetes stays as it is.
    inputs: { KUBERNETES_VERSION: 1.33.5 }
  plain-nodes-and-a-slow-node-to-1-14:
    description: Nodes with no schematic get the Image Factory's empty one, and etcd's table comes in two parts.
    inputs: { TALOS_VERSION: 1.14.0, KUBERNETES_VERSION: 1.33.5, INSTALLER: factory.example/metal-installer }

faults:
  node-not-ready:
    description: A worker is NotReady.
    stops: baseline
    says: NotReady
  minor-skipped:
    description: The target is two Talos minors away.
    inputs: { TALOS_VERSION: 1.13.4 }
    stops: baseline
    says: takes 2 runs
  two-control-planes:
    description: Either reboot would stop etcd, and from 1.13 Talos does not refuse it.
    stops: baseline
    says: Add a third first
  old-client:
    description: talosctl is older than the Talos that it would install.
    inputs: { TALOS_VERSION: 1.12.7 }
    stops: baseline
    says: 1\.12\.6
  etcd-member-down:
    description: One control plane does not answer. talosctl prints six rows for nine, and exits 0.
    stops: etcd
    says: for "192.0.2.13"
  etcd-learner-and-a-slow-node:
    description: etcd's table comes in two parts, as from talosctl 1.14, and is still judged.
    stops: etcd
    says: none is a learner
  own-kubelet:
    description: A worker runs a kubelet image of its own, which upgrade-k8s would replace.
    stops: registries
    says: stock one.*registry\.example/kubelet
  snapshot-is-empty:
    description: The snapshot is whole, and has no keys.
    stops: snapshot
    says: total keys 0
  snapshot-cut-short:
    description: Only part of the snapshot reaches the disk.
    stops: snapshot
    says: 'Not true: The snapshot ends in its own checksum'
  schematic-given-twice:
    description: INSTALLER ends in a schematic, and the node's own would be added to it.
    inputs: { INSTALLER: factory.example/installer/5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c0 }
    stops: image[control-1]
    says: Leave the schematic out
  plain-installer-to-1-14:
    description: The plain installer has no release 1.14.
    inputs: { TALOS_VERSION: 1.14.0, INSTALLER: registry.example/siderolabs/installer }
    stops: image[control-1]
    says: no longer published
  secure-boot:
    description: The nodes boot only signed images, and the installer's are not.
    stops: image[control-1]
    says: metal-installer-secureboot
  other-platform:
    description: The nodes get their addresses from nocloud, and the installer is for metal.
    stops: image[control-1]
    says: HOST/nocloud-installer
  config-staged:
    description: Somebody has staged a config on the worker, which its reboot would bring in.
    stops: image[worker-1]
    says: has a staged config
  drain-blocked-to-1-14:
    description: A disruption budget holds a pod on the worker. Left to itself, talosctl would have installed by then.
    inputs: { TALOS_VERSION: 1.14.0 }
    stops: upgrade[worker-1]
    says: unable to drain node[^]*worker-1 uncordoned
  etcd-learner-between-two-nodes:
    description: A member has no vote when the second control plane is due.
    from: upgrade[control-2]
    stops: upgrade[control-2]
    says: etcd members of the baseline
  health-interrupted:
    description: talosctl health gets a signal before any check is done, and exits 0.
    stops: upgrade[control-1]
    says: Signal received
  node-falls-back:
    description: The upgrade says that its check has passed, but the worker has booted its old Talos again.
    stops: upgrade[worker-1]
    says: 'Tag: +v1\.11\.6'
  extensions-lost:
    description: The node runs the new Talos, without its extensions.
    stops: upgrade[control-1]
    says: every extension that it had.*iscsi-tools
  unhealthy-after-the-reboot:
    description: The first control plane runs the new Talos, and its etcd does not come back. Abort to practise the rollback.
    stops: upgrade[control-1]
    says: healthcheck error
  node-falls-back-later:
    description: A worker boots its old Talos again before Kubernetes moves.
    from: kubernetes
    stops: kubernetes
    says: Talos \(v1\.11\.6\)
  removed-api-in-use:
    description: The dry run finds a resource that the new Kubernetes has removed.
    inputs: { TALOS_VERSION: 1.11.6 }
    stops: kubernetes
    says: removed Kubernetes API resource
    programs:
      talosctl: [{ args: ... --dry-run ..., stderr: removed Kubernetes API resource is in use, exit: 1 }]
  api-server-left-behind:
    description: upgrade-k8s exits 0, and one API server has not moved.
    inputs: { TALOS_VERSION: 1.11.6 }
    stops: kubernetes
    says: v1\.32\.9
  kubelet-left-behind:
    description: upgrade-k8s exits 0, and one kubelet has not moved.
    inputs: { TALOS_VERSION: 1.11.6 }
    stops: verify
    says: v1\.33\.5
  etcd-member-replaced:
    description: A control plane lost its etcd data, and joined again under a new ID.
    inputs: { TALOS_VERSION: 1.11.6 }
    from: verify
    stops: verify
    says: etcd members of the baseline
