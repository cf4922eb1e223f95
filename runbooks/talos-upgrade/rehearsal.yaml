inputs:
  CLUSTER: practice
  CONTEXT: practice
  TALOS_VERSION: 1.12.6
  KUBERNETES_VERSION: 1.34.3
  VIP: 192.0.2.10
  CONTROL_PLANES: [192.0.2.11, 192.0.2.12, 192.0.2.13]
  WORKER: 192.0.2.21
  MODULE_DIR: ${WORK}/module
  CONTROL_PLANE_CONFIG: talos_machine_configuration_apply.controlplane["control-1"]
  WORKER_CONFIG: talos_machine_configuration_apply.worker["worker-1"]
  INSTALLER: factory.example/installer/5c4e3a71c
  SECRETS_COMMAND: print-secrets
  BACKUP_DIR: ${WORK}/backups
files: rehearsal/files
programs:
  tofu:
    - args: --version
      stdout: OpenTofu v1.11.5
    - &init
      args: -chdir=... init -input=false
      stdout: Initializing the backend...
    - &show
      args: -chdir=... show -json ...
      script: rehearsal/show.sh
    - script: rehearsal/tofu.mjs
  terraform:
    - args: --version
      stdout: Terraform v1.15.5
    - *init
    - *show
    - script: rehearsal/tofu.mjs
  talosctl: ../lib/rehearsal/talosctl.sh
  kubectl:
    - args: --context practice get applications.argoproj.io -n argocd -o custom-columns=...
      stdout: |
        NAME      SYNC     HEALTH
        ingress   Synced   Healthy
        storage   Synced   Healthy
    - script: ../lib/rehearsal/kubectl.sh
  ps:
    - stdout: |
        PID ELAPSED TIME COMMAND
        4711 14:10 00:00:01 talosctl -e 192.0.2.10 -n 192.0.2.11 upgrade-k8s --to 1.34.3
  print-secrets:
    - stdout: |
        cluster: { id: pretend, secret: pretend }
        secrets: { bootstraptoken: pretend, secretboxencryptionsecret: pretend }
        trustdinfo: { token: pretend }
        certs:
          etcd: { crt: pretend, key: pretend }
          k8s: { crt: pretend, key: pretend }
          k8saggregator: { crt: pretend, key: pretend }
          k8sserviceaccount: { key: pretend }
          os: { crt: pretend, key: pretend }

variants:
  terraform-and-talos-only:
    description: Terraform moves Talos alone, on a cluster without Argo CD.
    inputs: { TF: terraform, KUBERNETES_VERSION: 1.33.5, ARGOCD: false }
  config-in-documents:
    description: Each image is in a document of its own, as under the 1.14 contract.
  budget-lifts-and-a-slow-node:
    description: A budget allows no eviction until its operator sees the cordon, and etcd's table comes in two parts.
    inputs: { BUDGETS_THAT_LIFT: shop }

faults:
  node-not-ready:
    description: A worker is NotReady, and still reports the right versions.
    stops: baseline
    says: NotReady
  api-server-left-behind:
    description: An earlier upgrade missed one API server, which does not hold the VIP.
    stops: baseline
    says: 'Not true: All API servers run the same version'
  wrong-context:
    description: The addresses are those of another cluster than the context's.
    inputs: { CONTROL_PLANES: [192.0.2.11, 192.0.2.12, 198.51.100.13] }
    stops: baseline
    says: names each control plane of this context
  etcd-member-down:
    description: One control plane does not answer. talosctl prints six rows for nine, and exits 0.
    stops: baseline
    says: for "192.0.2.13"
  etcd-learner:
    description: One etcd member has no vote.
    stops: baseline
    says: none is a learner
  minor-skipped:
    description: The target is two Talos minors away.
    inputs: { TALOS_VERSION: 1.13.4 }
    stops: path
    says: takes 2 runs
  kubernetes-too-new:
    description: Kubernetes 1.36 on Talos 1.11, which talosctl validate would accept.
    inputs: { TALOS_VERSION: 1.11.6, KUBERNETES_VERSION: 1.36.0 }
    stops: path
    says: supports Kubernetes 1.29 to 1.34
  two-control-planes:
    description: Either reboot would stop etcd, and from 1.13 Talos does not refuse it.
    inputs: { CONTROL_PLANES: [192.0.2.11, 192.0.2.12] }
    stops: path
    says: Add a third first
  old-client:
    description: talosctl is older than the Talos that it would install.
    stops: client
    says: 1\.11\.6
    programs:
      talosctl:
        - args: version --client --short
          stdout: "Client:\nTalos v1.11.6"
  health-interrupted:
    description: talosctl health gets a signal before any check is done, and exits 0.
    stops: health-before
    says: Signal received
  secure-boot:
    description: The nodes boot only signed images, and the installer's are not.
    stops: reboots
    says: metal-installer-secureboot
  one-off-schematic:
    description: One worker was given other extensions by hand, which the module's installer lacks.
    stops: reboots
    says: does not suit worker-1.*9b1d77e02
  budget-blocks-a-drain:
    description: A pod may not be evicted, so the apply would fail with its node half upgraded.
    stops: reboots
    says: block a drain.*"db"
  argocd-not-installed:
    description: There is no Application resource type.
    stops: argocd-before
    says: doesn't have a resource type
    programs:
      kubectl:
        - args: ... get applications...
          stderr: 'error: the server doesn''t have a resource type "applications"'
          exit: 1
  no-applications:
    description: Argo CD lists no applications, and kubectl exits 0.
    stops: argocd-before
    says: row
    programs:
      kubectl:
        - args: ... get applications...
          stdout: NAME   SYNC   HEALTH
  contract-left-behind:
    description: The last upgrade never had its phase 2. The check block only warns.
    stops: plan-baseline
    says: 'Not true: The Kubernetes contract is the running version'
  apply-mode-reboots:
    description: The module applies configs with apply_mode reboot, so every node would reboot at once.
    stops: plan-baseline
    says: 'Not true: No apply_mode reboots'
  vm-replaced:
    description: A provider update replaces a control plane's VM, and the plan exits 0.
    stops: plan-baseline
    says: destroys nothing.*proxmox_virtual_environment_vm
  secrets-contract-lowered:
    description: The secrets contract is written v1.11, which is lower than v1.11.6.
    stops: plan-baseline
    says: prevent_destroy
  backup-in-the-module:
    description: The backup would land where it could be committed.
    inputs: { BACKUP_DIR: '${WORK}/module' }
    stops: secrets
    says: BACKUP_DIR is inside
  secrets-are-null:
    description: The secrets script finds nothing in the state, and exits 0.
    stops: secrets
    says: for "cluster.id"
    programs:
      print-secrets:
        - stdout: 'cluster: { id: null, secret: null }'
  snapshot-cut-short:
    description: Only part of the snapshot reaches the disk.
    stops: snapshot
    says: 'Not true: The snapshot ends in its own checksum'
  snapshot-is-empty:
    description: The snapshot is whole, and has no keys.
    stops: snapshot
    says: total keys 0
  installer-drift:
    description: The config names the plain installer, which has none of the extensions.
    stops: plan-nodes
    says: names your installer.*plain-installer
  installer-drift-in-documents:
    description: The same, under the 1.14 contract.
    stops: plan-nodes
    says: names your installer.*plain-installer
  newer-config-contract:
    description: The Talos config contract is raised with the target, before the nodes can read it.
    stops: plan-nodes
    says: 'Not true: The Talos config contract has not moved'
  upgrade-k8s-at-the-vip:
    description: The module would run upgrade-k8s against the VIP.
    stops: plan-nodes
    says: aimed at the VIP
  vip-in-a-local:
    description: The same, with the address passed through a local.
    stops: plan-nodes
    says: aimed at the VIP
  config-needs-reboot:
    description: The nodes would all reboot as they took the config.
    stops: dry-run-nodes
    says: would reboot
  node-patched-by-hand:
    description: The apply would undo a patch that the state does not know, on a node that no input names.
    stops: dry-run-nodes
    says: 'hostname: \(not shown\)'
  etcd-member-down-before-the-apply:
    description: A control plane has gone down since the baseline.
    from: apply-nodes
    stops: apply-nodes
    says: etcd members of the baseline
  health-interrupted-before-the-apply:
    description: The last health check before the reboots gets a signal, and exits 0.
    from: apply-nodes
    stops: apply-nodes
    says: Signal received
  gate-interrupted:
    description: The module's health gates get a signal and exit 0, so the apply succeeds.
    stops: apply-nodes
    says: Signal received
  apply-hangs:
    description: upgrade-k8s waits for ever on a dead connection.
    stops: apply-nodes
    timeout: 10s
    says: config version mismatch
  node-falls-back:
    description: The apply succeeds, but a worker has booted its old Talos again.
    stops: apply-nodes
    says: Talos \(v1\.11\.6\)
  contract-ignored:
    description: The module ignores the raised contract, so phase 2 would put the old Kubernetes back.
    stops: plan-contract
    says: Kubernetes images of the contract.*1\.33\.5
  config-needs-reboot-in-phase-2:
    description: The nodes would reboot as they took the raised contract.
    from: dry-run-contract
    stops: dry-run-contract
    says: would reboot
  apply-stops-early:
    description: A wrapper hides the failure of the second apply, and exits 0.
    from: apply-contract
    stops: apply-contract
    says: Apply complete
    programs:
      tofu: [{ args: ... apply ..., stderr: 'Error: Saved plan is stale' }]
  state-locked-after-the-apply:
    description: Somebody else has begun an apply, so the last plan cannot be made.
    from: apply-contract
    stops: apply-contract
    says: Error acquiring the state lock
    programs:
      tofu: [{ args: ... plan ..., stderr: 'Error: Error acquiring the state lock', exit: 1 }]
  vm-replaced-afterwards:
    description: The last plan is not empty.
    from: apply-contract
    stops: apply-contract
    says: 'Not true: The plan is empty'
  node-left-cordoned:
    description: A worker has the new versions and takes no pods.
    from: nodes
    stops: nodes
    says: SchedulingDisabled
  api-server-down:
    description: The API is down, and kubectl prints only its own version.
    stops: api-server
    says: was refused
    programs:
      kubectl:
        - args: ... version -o json
          stdout: '{ "clientVersion": { "gitVersion": "v1.34.3" } }'
          stderr: The connection to the server 192.0.2.10:6443 was refused - did you specify the right host or port?
          exit: 1
  api-server-left-behind-afterwards:
    description: The API server behind the VIP has moved, and another has not.
    from: api-server
    stops: api-server
    says: v1\.32\.9
  health-interrupted-afterwards:
    description: The last health check gets a signal, and exits 0.
    from: health
    stops: health
    says: Signal received
  etcd-member-replaced:
    description: A control plane lost its etcd data, and joined again under a new ID.
    from: etcd
    stops: etcd
    says: etcd members of the baseline
  applications-degraded:
    description: Every application is Synced and Degraded after the upgrade.
    from: argocd
    stops: argocd
    says: Degraded
    programs:
      kubectl:
        - args: ... get applications...
          stdout: |
            NAME      SYNC     HEALTH
            ingress   Synced   Degraded
