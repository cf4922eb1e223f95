# Each included runbook has a rehearsal of its own, with the faults of its steps.
inputs:
  CLUSTER: practice
  CONTROL_PLANE: 192.0.2.11
  WORKERS: [192.0.2.21]
  PROVISIONED_WORKERS: [192.0.2.22]
  SSH_USER: operator
  TALOS_VERSION: 1.12.6
  TALOS_CONTRACT: 1.12
  KUBERNETES_VERSION: 1.34.3
  FACTORY_URL: https://factory.example
  PULL_REQUEST: 41
  CLEANUP_PULL_REQUEST: 42
  TALOS_ROOT: talos
  BOOTSTRAP_ROOT: bootstrap
  CA_PIN: kubernetes-ca.pem
  OLD_CA_DIR: pki
  CA_READERS: [hooks/current.txt]
  CA_BUNDLES: [hooks/bundle.pem]
  SECRETS_ITEM_FILE: talos/terraform.tfvars
  OP_ACCOUNT: team.example
  OP_VAULT: clusters
  SOPS_AGE_KEY_FILE: operator.txt
  SIGNING_KEY_FILE: control-plane.sops.yaml
  SIGNING_KEY_NAME: signing-key
  MEMORY_DIR: ${WORK}/memory
  RECORD_DIR: ${HOME}/record
  WRITERS: [wiki/deployment/web]
  CRD_MANIFESTS: crds
  CILIUM_CHART: cilium/cilium
  CILIUM_VERSION: 1.18.4
  CILIUM_VALUES: cilium.yaml
  BGP_MANIFESTS: bgp
  FLUX_AGE_KEY_REF: op://clusters/flux/age-key
  PROBE_URLS: [https://wiki.example]
  SNAPSHOT_ROOT: store:etcd
  OLD_HOSTNAME: nixos-1
  NEW_SNAPSHOT_FOLDER: practice
  NEEDED_KUSTOMIZATION: crds
  NODE_IS_JUMP_HOST: true
  TAILSCALE_ROUTED: [192.0.2.11]
env:
  ALREADY: provisioned
files: rehearsal/checkout
programs:
  kubectl: rehearsal/kubectl.sh
  ssh: rehearsal/machines.sh
  sudo: rehearsal/machines.sh
  talosctl: rehearsal/machines.sh
  tofu: rehearsal/tofu.sh
  flux: rehearsal/addons.sh
  velero: rehearsal/addons.sh
  helm: rehearsal/addons.sh
  cilium: rehearsal/addons.sh
  git: rehearsal/repository.sh
  gh: rehearsal/repository.sh
  sops: rehearsal/secrets.sh
  op: rehearsal/secrets.sh
  rclone: rehearsal/rclone.sh
  findmnt:
    - stdout: tmpfs
  ip:
    - args: route get ...
      stdout: 192.0.2.11 dev eth0 src 192.0.2.100
  curl:
    - args: ... https://wiki.example
      stdout: 200 https://wiki.example

faults:
  kubernetes-beyond-the-contract:
    description: The contract does not support this Kubernetes.
    inputs: { TALOS_CONTRACT: 1.11, KUBERNETES_VERSION: 1.35.0 }
    stops: versions
    says: 1\.29 to 1\.34, not 1\.35
  not-signed-in:
    description: 1Password is locked.
    stops: access
    says: not signed in
    programs:
      op: [{ args: vault get ..., stderr: account is not signed in, exit: 1 }]
  sudo-wants-a-password:
    description: One machine would ask for a password in the middle of the outage.
    stops: access
    says: password is required
    programs:
      ssh: [{ args: ... operator@192.0.2.21 ..., stderr: 'sudo: a password is required', exit: 1 }]
  root-is-invalid:
    description: The cutover has a mistake in a root.
    stops: access
    says: Unsupported argument
    programs:
      tofu: [{ args: ... validate, stderr: 'Error: Unsupported argument', exit: 1 }]
  checkout-has-edits:
    description: The checkout is not what the pull request proposes.
    stops: pull-request
    says: 1 file changed
    programs:
      git: [{ args: diff --stat ..., stdout: 1 file changed, exit: 1 }]
  checkout-is-behind:
    description: Somebody has pushed to the branch since it was checked out.
    stops: pull-request
    says: headRefOid
    programs:
      git: [{ args: rev-parse HEAD, stdout: ffff2c3d0a1b2c3d0a1b2c3d0a1b2c3d0a1b2c3d }]
  kustomization-not-ready:
    description: What others depend on is broken already.
    stops: kustomization
    says: READY
  stale-ca-reader:
    description: A hook still reads the CA from the old folder.
    inputs: { CA_READERS: hooks/stale.txt }
    stops: ca-readers
    says: hooks/stale.txt must read
  route-through-the-cluster:
    description: Your route to the nodes goes through the cluster that is about to stop.
    stops: routes
    says: dev tailscale
    programs:
      ip:
        - stdout: 192.0.2.11 dev tailscale0 table 52 src 198.51.100.7
  state-locked:
    description: An Atlantis plan holds the state lock.
    stops: schematic
    says: Error acquiring the state lock
    programs:
      tofu:
        - args: ... plan ...
          stderr: 'Error: Error acquiring the state lock'
          exit: 1
  target-matches-nothing:
    description: The module has another name, so the plan is not of the schematic.
    inputs: { TALOS_MODULE: module.cluster }
    stops: schematic
    says: holds each target
  no-schematic:
    description: tofu finds no such output, warns, and exits 0.
    stops: schematic
    says: No outputs found
    programs:
      tofu: [{ args: ... output ..., stdout: 'Warning: No outputs found' }]
  still-a-draft:
    description: gh exits 0, and the pull request is a draft.
    stops: ready
    says: isDraft
    programs:
      gh: [{ args: pr ready ... }]
  merge-is-queued:
    description: gh exits 0, and the pull request waits in a merge queue.
    stops: merge
    says: OPEN
    programs:
      gh: [{ args: pr merge ... }]
  plan-is-empty:
    description: The plan of the control plane holds nothing.
    stops: plan-control-plane
    says: holds each target
    programs:
      tofu:
        [{ args: ... show -json .../control-plane.tfplan, stdout: '{ "planned_values": {}, "resource_changes": [] }' }]
  etcd-has-no-member:
    description: The apply succeeds and talosctl exits 0, but etcd lists nobody.
    stops: erase
    says: Expected 1 row, but saw 0
    programs:
      talosctl:
        - args: ... etcd members
          stdout: NODE   ID   HOSTNAME   PEER URLS   CLIENT URLS   LEARNER
  control-plane-replaced:
    description: The plan of the workers replaces the new control plane too.
    from: plan-workers
    stops: plan-workers
    says: destroys nothing.*talos_machine\.controlplane
  kubelet-unhealthy:
    description: A kubelet does not start.
    stops: join
    says: The kubelet on
    programs:
      talosctl: [{ args: ... service kubelet, stdout: HEALTH   Fail }]
  data-volume-missing:
    description: A node is healthy, and its user volume has failed.
    stops: join
    says: Every volume is ready and mounted.*u-data
  atlantis-finds-changes:
    description: The applies by hand left something undone.
    from: hand-over
    stops: hand-over
    says: 'Not true: Its plan is empty'
    programs:
      gh:
        - args: ... --json comments
          stdout: '{ "comments": [{ "body": "atlantis plan -d talos" }, { "body": "Ran Plan for dir: `talos` Plan: 0 to add, 1 to change" }] }'
