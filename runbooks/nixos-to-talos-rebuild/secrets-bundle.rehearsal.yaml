inputs:
  CLUSTER: practice
  CONTROL_PLANE: 192.0.2.11
  TALOS_VERSION: 1.12.6
  TALOS_CONTRACT: 1.12
  KUBERNETES_VERSION: 1.34.3
  RECORD_DIR: ${WORK}/earlier
  SOPS_AGE_KEY_FILE: operator.txt
  SIGNING_KEY_FILE: control-plane.sops.yaml
  SIGNING_KEY_NAME: signing-key
  OP_ACCOUNT: team.example
  OP_VAULT: clusters
  CA_PIN: kubernetes-ca.pem
  SECRETS_ITEM_FILE: talos/terraform.tfvars
  MEMORY_DIR: ${WORK}/memory
files: rehearsal/checkout
programs:
  talosctl: rehearsal/machines.sh
  git: rehearsal/repository.sh
  sops: rehearsal/secrets.sh
  op: rehearsal/secrets.sh
  findmnt:
    - stdout: tmpfs

faults:
  folder-on-disk:
    description: The folder for the bundle is not in memory.
    stops: generate
    says: ext4
    programs:
      findmnt:
        - stdout: ext4
  nothing-generated:
    description: talosctl exits 0, and writes no bundle.
    stops: generate
    says: exit code
    programs:
      talosctl: [{ args: gen secrets ... }]
  decryption-fails:
    description: SOPS cannot decrypt, which a one-liner would turn into an empty key.
    stops: import
    says: Failed to get the data key
    programs:
      sops:
        - stderr: Failed to get the data key required to decrypt the SOPS file.
          exit: 128
  wrong-signing-key:
    description: The key is valid, but another cluster's.
    inputs: { SIGNING_KEY_NAME: another-key }
    stops: import
    says: key is one that the old cluster published
  config-is-invalid:
    description: Talos would not take a config that is made from this bundle.
    stops: validate
    says: error occurred
    programs:
      talosctl: [{ args: validate ..., stderr: 1 error occurred, exit: 1 }]
  kubernetes-beyond-the-contract:
    description: talosctl validate passes Kubernetes 1.36 with a 1.11 contract.
    inputs: { TALOS_VERSION: 1.13.4, TALOS_CONTRACT: 1.11, KUBERNETES_VERSION: 1.36.0 }
    stops: validate
    says: 1\.29 to 1\.34, not 1\.36
  note-exists:
    description: An earlier attempt has left a note with the same title.
    env: { ALREADY: note }
    stops: store
    says: talos-practice-secrets
  item-has-no-id:
    description: op exits 0, and says nothing of an item.
    stops: store
    says: undefined
    programs:
      op: [{ args: item create ..., stdout: '{}' }]
  note-cut-short:
    description: 1Password gives back less than it was given.
    stops: store
    says: EOF
    programs:
      op:
        - args: read ...
          stdout: 'certs:'
  push-goes-elsewhere:
    description: The push succeeds, and the upstream branch has the old pin.
    stops: pin
    says: differ|EOF
    programs:
      git: [{ args: show ..., stdout: the old CA }]
  context-exists:
    description: The talosconfig has a context of this name already.
    env: { ALREADY: talosconfig }
    stops: talosconfig
    says: context practice;
  context-renamed:
    description: The merge has given the new context another name.
    stops: talosconfig
    says: practice-1
    programs:
      talosctl: [{ args: config info ..., stdout: '{ "context": "practice-1" }' }]
  folder-survives:
    description: rm exits 0, and the bundle is still there.
    stops: wipe
    says: secrets\.yaml
    programs:
      rm: [{ args: -r ... }]
