inputs:
  CLUSTER: practice
  CONTROL_PLANE: 192.0.2.11
  WORKERS: [192.0.2.21]
  RECORD_DIR: ${WORK}/earlier
  CA_PIN: pki/talos-ca.pem
  CRD_MANIFESTS: crds
  CILIUM_CHART: cilium/cilium
  CILIUM_VERSION: 1.18.4
  CILIUM_VALUES: cilium.yaml
  BGP_MANIFESTS: bgp
  OP_ACCOUNT: team.example
  FLUX_AGE_KEY_REF: op://clusters/flux/age-key
  BOOTSTRAP_ROOT: bootstrap
env:
  ALREADY: control-plane workers
files: rehearsal/checkout
programs:
  kubectl: rehearsal/kubectl.sh
  talosctl: rehearsal/machines.sh
  tofu: rehearsal/tofu.sh
  helm: rehearsal/addons.sh
  op: rehearsal/secrets.sh

variants:
  multi-pool:
    description: Cilium takes its addresses from pools.
    inputs: { POOL_MANIFESTS: pools }
    env: { IPAM: multi-pool }
  wiki-comes-from-a-console:
    description: A release of the old cluster is not in Git, so it is not waited for.
    inputs: { CONSOLE_NAMESPACES: wiki }

faults:
  old-ca:
    description: talosctl exits 0, and the context still leads to the old cluster.
    stops: kubeconfig
    says: 'Not true: The cluster has the pinned CA'
    programs:
      talosctl: [{ args: ... kubeconfig ... }]
  worker-never-registers:
    description: The control plane is the only node.
    env: { ALREADY: control-plane }
    stops: kubeconfig
    says: for "192.0.2.21"
  crds-not-established:
    description: The API server does not take up a CRD.
    stops: crds
    says: timed out
    programs:
      kubectl: [{ args: ... wait ..., stderr: timed out waiting for the condition, exit: 1 }]
  no-pool:
    description: Cilium is in multi-pool mode, and nothing makes a pool.
    env: { IPAM: multi-pool }
    stops: cilium
    says: 'Not true: There is a pool'
  nodes-stay-not-ready:
    description: Helm exits 0, but no node gets a network.
    stops: cilium
    says: NotReady
    programs:
      helm:
        - stdout: 'STATUS: deployed'
  bgp-session-down:
    description: One of two sessions never comes up.
    stops: bgp
    says: state is "active"
  age-key-is-empty:
    description: The item in 1Password holds no key.
    stops: sops-age
    says: 'age keys: 0'
    programs:
      op: [{ args: read ..., stdout: to do }]
  check-block-failed:
    description: The plan exits 0 with a failed check block.
    stops: plan
    says: No check block has failed.*check\.cluster_reachable
    programs:
      tofu:
        - args: ... show -json ...
          stdout: >-
            { "planned_values": {},
              "checks": [{ "address": { "to_display": "check.cluster_reachable" }, "status": "fail" }] }
  flux-lists-nothing:
    description: No row is False, because there are no rows.
    stops: flux
    says: 'Not true: All that Flux ran'
  record-of-another-cluster:
    description: RECORD_DIR is the neighbour's.
    inputs: { RECORD_DIR: '${WORK}/other' }
    stops: flux
    says: 'Not true: The record is of this cluster'
