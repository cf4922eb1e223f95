inputs:
  CLUSTER: practice
  ROOT: clusters
  PLATFORM: gcp
  STREAM_URL: https://builds.example/streams/stable.json
  KUBECONFIG_FILE: practice-config
  NODE_COUNT: 2
env:
  FIRST_STAGE: nothing
programs:
  tofu: rehearsal/tofu.sh
  terraform: rehearsal/tofu.sh
  curl:
    - args: ... https://builds.example/streams/stable.json
      stdout: '{ "architectures": { "x86_64": { "artifacts": { "gcp": { "release": "31.20200323.3.2" } } } } }'
  kubectl:
    - args: --kubeconfig practice-config ... get nodes
      stdout: |
        NAME           STATUS   ROLES    AGE   VERSION
        controller-0   Ready    <none>   6m    v1.18.0
        worker-0       Ready    <none>   5m    v1.18.0

variants:
  reboot-during-bootstrap:
    description: The controller reboots during the first apply, and a second one finishes the bootstrap.
    inputs: { TF: terraform }

faults:
  cluster-exists:
    description: The cluster of that name is running already.
    env: { FIRST_STAGE: running }
    stops: plan
    says: 'Not true: The cluster has not been bootstrapped yet'
  stale-image:
    description: The stream has a newer release than the uploaded image.
    stops: image
    says: json.newest is "31\.20200407\.3\.0"
    programs:
      curl:
        - stdout: '{ "architectures": { "x86_64": { "artifacts": { "gcp": { "release": "31.20200407.3.0" } } } } }'
  quota-exceeded:
    description: The apply exits 1, as after a reboot, but made no machine.
    stops: apply
    says: 'Not true: Nothing is left but the bootstrap'
  bootstrap-fails-twice:
    description: The second apply fails as the first did.
    stops: bootstrap-again
    says: remote-exec provisioner error
  second-apply-does-nothing:
    description: The second apply exits 0, and the bootstrap is still to do.
    stops: bootstrap-again
    says: 1 to add
  worker-never-joins:
    description: Every node that is listed is Ready, but one is not listed.
    inputs: { NODE_COUNT: 3 }
    stops: cluster
    says: Expected 3 rows, but saw 2
