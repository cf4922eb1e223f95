inputs:
  CLUSTER: practice
  NODE: 192.0.2.23
  SSH_USER: operator
  TALOS_VERSION: 1.12.6
  KUBERNETES_VERSION: 1.34.3
  FACTORY_URL: https://factory.example
  PULL_REQUEST: 43
  TALOS_ROOT: talos
  GATEWAY_ROOT: gateway
  OP_ACCOUNT: team.example
env:
  ALREADY: control-plane workers cilium
programs:
  kubectl: rehearsal/kubectl.sh
  ssh: rehearsal/machines.sh
  sudo: rehearsal/machines.sh
  talosctl: rehearsal/machines.sh
  tofu: rehearsal/tofu.sh
  git: rehearsal/repository.sh
  gh: rehearsal/repository.sh

faults:
  checkout-has-edits:
    description: The checkout is not what the pull request proposes.
    stops: prepare
    says: 1 file changed
    programs:
      git: [{ args: diff --stat ..., stdout: 1 file changed, exit: 1 }]
  checkout-is-behind:
    description: Somebody has pushed to the branch since it was checked out.
    stops: prepare
    says: headRefOid
    programs:
      git: [{ args: rev-parse HEAD, stdout: ffff2c3d0a1b2c3d0a1b2c3d0a1b2c3d0a1b2c3d }]
  no-schematic:
    description: tofu finds no such output, warns, and exits 0.
    stops: prepare
    says: No outputs found
    programs:
      tofu: [{ args: ... output ..., stdout: 'Warning: No outputs found' }]
  gateway-apply-fails:
    description: Atlantis cannot apply the gateway.
    from: gateway
    stops: gateway
    says: 'Not true: Atlantis has not failed'
    programs:
      gh:
        - args: ... --json comments
          stdout: '{ "comments": [{ "body": "atlantis apply -d gateway" }, { "body": "Ran Apply for dir: `gateway` **Apply Error**" }] }'
  control-plane-replaced:
    description: The plan exits 0, adds the node, and replaces the control plane too.
    stops: plan
    says: destroys nothing.*talos_machine\.controlplane
  no-route-to-the-node:
    description: The apply cannot reach the node in maintenance mode.
    inputs: { GATEWAY_ROOT: '' }
    stops: join
    says: i/o timeout
    programs:
      tofu:
        - args: ... apply ...
          stderr: 'Error: dial tcp 192.0.2.23:50000: i/o timeout'
          exit: 1
  data-volume-missing:
    description: A node is healthy, and its user volume has failed.
    stops: join
    says: Every volume is ready and mounted.*u-data
  csr-held:
    description: The site holds the kubelet's certificate request for a person.
    stops: join
    says: 'Not true: The node has registered'
  node-speaks-no-bgp:
    description: The node is Ready, and no BGP config selects it.
    stops: bgp
    says: 'Not true: The node speaks BGP'
  plan-is-not-empty:
    description: The apply left something undone.
    from: replan
    stops: replan
    says: 'Not true: Its plan is empty'
    programs:
      gh:
        - args: ... --json comments
          stdout: '{ "comments": [{ "body": "atlantis plan" }, { "body": "Ran Plan for dir: `talos` Plan: 1 to add" }] }'
  never-merged:
    description: Atlantis does not take up the last comment.
    stops: merge
    says: OPEN
    programs:
      gh: [{ args: ... --body atlantis apply }]
