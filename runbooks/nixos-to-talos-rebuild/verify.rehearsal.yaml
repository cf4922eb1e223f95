inputs:
  CLUSTER: practice
  CONTROL_PLANE: 192.0.2.11
  WORKERS: [192.0.2.21]
  TALOS_VERSION: 1.12.6
  KUBERNETES_VERSION: 1.34.3
  RECORD_DIR: ${WORK}/earlier
  CA_PIN: pki/talos-ca.pem
  PROBE_URLS: [https://wiki.example]
env:
  ALREADY: control-plane workers kubeconfig cilium
files: rehearsal/checkout
programs:
  kubectl: rehearsal/kubectl.sh
  talosctl: rehearsal/machines.sh
  cilium: rehearsal/addons.sh
  curl:
    - args: ... https://wiki.example
      stdout: 200 https://wiki.example

faults:
  record-of-another-cluster:
    description: RECORD_DIR is the neighbour's.
    inputs: { RECORD_DIR: '${WORK}/other' }
    stops: record
    says: 'Not true: The record is of this cluster'
  node-cordoned:
    description: A node has the right versions and is Ready, but takes no pods.
    stops: nodes
    says: CORDONED
  health-interrupted:
    description: talosctl health gets a signal, and exits 0 with no check finished.
    stops: nodes
    says: 'schedulable: OK'
    programs:
      talosctl:
        - args: ... health ...
          stderr: |
            waiting for etcd to be healthy: ...
            Signal received, aborting, press Ctrl+C once again to abort immediately...
  cilium-unhealthy:
    description: An agent is not ready.
    stops: network
    says: errors
    programs:
      cilium: [{ stdout: 'Cilium: 1 errors', exit: 1 }]
  site-unreachable:
    description: The cluster is healthy, and cannot be reached from outside.
    stops: network
    says: Failed to connect
    programs:
      curl: [{ stderr: 'curl: (7) Failed to connect', exit: 7 }]
  issuer-changed:
    description: The cluster works, but nobody outside trusts its tokens.
    stops: identity
    says: 'Not true: The issuer is the old one'
    programs:
      kubectl:
        - args: ... /.well-known/openid-configuration
          stdout: '{ "issuer": "https://192.0.2.11:6443" }'
  old-ca:
    description: The pin is not the CA of this cluster.
    inputs: { CA_PIN: pki/nixos-ca.pem }
    stops: identity
    says: 'Not true: The cluster has the pinned CA'
  archiving-broken:
    description: A database is Ready, and cannot archive.
    stops: backups
    says: ARCHIVING is "False"
  no-base-backup:
    description: A database archives, and has nothing to restore the archive onto.
    stops: backups
    says: has a base backup
  store-unavailable:
    description: Velero cannot reach its store.
    stops: velero
    says: Unavailable
  flux-not-ready:
    description: A Kustomization fails to reconcile.
    stops: workloads
    says: r.READY is "False"
  pod-crash-loops:
    description: A pod is Running, and never ready.
    stops: workloads
    says: for "web-1"
