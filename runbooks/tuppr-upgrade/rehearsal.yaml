inputs:
  CLUSTER: practice
  CONTEXT: practice
  TALOS_VERSION: 1.12.6
  KUBERNETES_VERSION: 1.34.3
  ZONES: [east, west]
programs:
  kubectl:
    - { args: --context practice get nodes ..., script: ../lib/rehearsal/kubectl.sh }
    - { args: --context practice version ..., script: ../lib/rehearsal/kubectl.sh }
    - { args: --context practice ..., script: rehearsal/tuppr.sh }

variants:
  harmless-overlap:
    description: Only Kubernetes moves, and another plan selects every node for the Talos that they run.
    inputs: { TALOS_VERSION: 1.11.6 }

faults:
  node-not-ready:
    description: A worker is NotReady.
    stops: survey
    says: NotReady
  zone-left-out:
    description: One zone is not listed, so its nodes would stay on the old Talos.
    inputs: { ZONES: east }
    stops: survey
    says: one of the ZONES.*worker-1
  minor-skipped:
    description: The target is two Talos minors away.
    inputs: { TALOS_VERSION: 1.13.4 }
    stops: survey
    says: takes 2 runs
  two-control-planes:
    description: Either reboot would stop etcd, and from 1.13 Talos does not refuse it.
    stops: survey
    says: Add a third first
  queue-is-busy:
    description: A forgotten plan is still Pending.
    stops: queue
    says: for "forgotten", p.PHASE is "Pending"
  selectors-overlap:
    description: An old plan selects every node, and would pull them back.
    stops: queue
    says: wants another Talos.*for "cluster"
  plan-leaves-a-node-out:
    description: A zone's plan has a narrower selector, which the apply would replace.
    stops: queue
    says: leaves out a node.*for "talos-east"
  node-not-ready-before-a-zone:
    description: A node goes down before the first zone starts.
    from: talos
    stops: talos[east]
    says: NotReady
  queue-is-busy-before-a-zone:
    description: Somebody applies a plan between two zones.
    from: talos[west]
    stops: talos[west]
    says: for "forgotten"
  controller-is-down:
    description: The edited plan still says Completed, from the last upgrade.
    stops: talos[east]
    says: 'Not true: tuppr has seen the plan'
  talos-plan-fails:
    description: The first zone's plan ends in Failed.
    stops: talos[east]
    says: talos-east .* Failed
  version-mistyped:
    description: No such image exists, and tuppr would look for it for ever.
    inputs: { TALOS_VERSION: 1.12.66 }
    stops: talos[east]
    says: saw "Pending"[^]*WaitingForImage
  node-unreachable:
    description: A node is Ready but its Talos API does not answer, and tuppr would wait for ever.
    stops: talos[east]
    says: saw "Pending"[^]*NodeUnreachable
  completed-but-not-upgraded:
    description: The plan says Completed, and the nodes run the old Talos.
    stops: talos[east]
    says: Talos \(v1\.11\.6\)
  node-falls-back:
    description: A node boots its old Talos again before Kubernetes moves.
    from: kubernetes
    stops: kubernetes
    says: Talos \(v1\.11\.6\)
  queue-is-busy-before-kubernetes:
    description: A Pending Talos plan would hold the Kubernetes upgrade back.
    from: kubernetes
    stops: kubernetes
    says: for "forgotten"
  health-check-never-passes:
    description: The plan waits for a health check, and neither ends nor fails.
    stops: kubernetes
    says: HealthChecking
  kubernetes-upgrade-fails:
    description: The Kubernetes upgrade ends in Failed.
    stops: kubernetes
    says: from-last-time .* Failed
  api-server-not-upgraded:
    description: The plan says Completed, and the API server runs the old version.
    stops: verify
    says: v1\.33\.5
    programs:
      kubectl: [{ args: ... version -o json, stdout: '{ "serverVersion": { "gitVersion": "v1.33.5" } }' }]
  node-left-cordoned:
    description: Every plan says Completed, and a node with the new versions takes no pods.
    from: verify
    stops: verify
    says: SchedulingDisabled
