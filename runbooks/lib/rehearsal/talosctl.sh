# shellcheck shell=bash source-path=SCRIPTDIR
# Stands in for talosctl 1.12 and the nodes behind it. Its streams and exit codes are those of the real one.
# For a fault whose name ends in -to-1-14, it is talosctl 1.14 and the nodes begin on 1.13.
. "${0%/*}/cluster.sh"

targets=''
while [[ $1 == -* ]]; do
  if [ "$1" = -n ]; then targets=${2//,/ }; fi
  shift 2
done
if [ -n "$targets" ]; then describe "${targets%% *}"; fi

members() {
  local asked n ids=(- 5f1c09a7d2e4b683 1a7be30c94d85f26 c300000000000000) learners=(- false false false)
  case $FAULT in etcd-member-replaced*) ids[3]=e800000000000000 ;; etcd-learner*) learners[3]=true ;; esac
  row NODE ID HOSTNAME 'PEER URLS' 'CLIENT URLS' LEARNER
  for asked in $targets; do
    if [[ "$FAULT $asked" == etcd-member-down*' 192.0.2.13' ]]; then
      printf 'WARNING: 1 error occurred:\n\t* %s: rpc error: code = Unavailable desc = connection refused\n' "$asked" >&2
      continue
    fi
    for ((n = 1; n < ${#NODES[@]}; n++)); do
      row "$asked" "${ids[n]}" "control-$n" "https://192.0.2.1$n:2380" "https://192.0.2.1$n:2379" "${learners[n]}"
    done
  done
}

# talosctl 1.14 prints what it has while it waits for a slow node, whose rows are then aligned by themselves.
members_table() {
  if [[ $FAULT != *slow-node* ]]; then members | align && return; fi
  members | sed '/^192.0.2.13/d' | align
  members | sed -n 's/control-3/&.rack-b/; /^192.0.2.13/p' | align
}

health() {
  echo 'discovered nodes: ["192.0.2.11" "192.0.2.12" "192.0.2.13" "192.0.2.21"]'
  if [[ $FAULT == health-interrupted* || "$FAULT $talos" == 'unhealthy-after-the-reboot 1.12.6' ]]; then
    echo 'waiting for etcd to be healthy: ...'
    if [[ $FAULT != health-* ]]; then echo 'healthcheck error: context deadline exceeded' && exit 1; fi
    echo 'Signal received, aborting, press Ctrl+C once again to abort immediately...'
    return
  fi
  if grep -qs SchedulingDisabled "$REHEARSAL_STATE"/state-*; then
    echo 'waiting for all k8s nodes to report schedulable: some nodes are not schedulable' && exit 1
  fi
  printf 'waiting for %s: OK\n' 'etcd to be healthy' 'all k8s nodes to report ready' 'all k8s nodes to report schedulable'
}

snapshot() {
  printf '%20480s' 'pretend keys' > "$1"
  if type -P sha256sum > /dev/null; then checksum=$(sha256sum < "$1"); else checksum=$(shasum -a 256 < "$1"); fi
  checksum=$(sed 's/ .*//; s/../\\x&/g' <<< "$checksum")
  if [ "$FAULT" != snapshot-cut-short ]; then printf %b "$checksum" >> "$1"; fi
  if [ "$FAULT" = snapshot-is-empty ]; then keys=0; else keys=8; fi
  echo "etcd snapshot saved to \"$1\" (20512 bytes)"
  echo "snapshot info: hash 7c01e5d4, revision 9, total keys $keys, total size 20480"
}

extensions() {
  row NODE NAMESPACE TYPE ID VERSION NAME VERSION
  if [[ "$FAULT $talos" == 'extensions-lost 1.12.6' || $FAULT == plain-* ]]; then return; fi
  if [ "$FAULT $name" = 'one-off-schematic worker-1' ]; then SCHEMATIC=9b1d77e02; fi
  row "$address" runtime ExtensionStatus 0 1 iscsi-tools v0.2.0
  row "$address" runtime ExtensionStatus 1 1 schematic "$SCHEMATIC"
}

live_config() {
  fact installer "factory.example/installer/$SCHEMATIC:v1.11.6"
  if [ "$FAULT $name" = 'node-patched-by-hand control-3' ]; then name=renamed; fi
  if [[ $FAULT == *-in-documents ]]; then documents && return; fi
  printf '%s\n' 'version: v1alpha1' 'machine:' "    type: $role" '    token: pretend-machine-token' \
    '    kubelet:' "        image: registry.example/kubelet:v$kubernetes" '    network:' "        hostname: $name" \
    '    install:' "        image: $fact"
  if [ "$role" = worker ]; then return; fi
  printf '%s\n' 'cluster:' '    apiServer:' "        image: registry.example/kube-apiserver:v$kubernetes"
}

documents() {
  printf '%s\n' 'version: v1alpha1' 'machine:' "    type: $role" --- 'kind: UnattendedInstallConfig' 'installer:' \
    "    image: $fact" --- 'kind: KubeletConfig' "image: registry.example/kubelet:v$kubernetes"
  if [ "$role" = worker ]; then return; fi
  printf '%s\n' --- 'kind: KubeAPIServerConfig' "image: registry.example/kube-apiserver:v$kubernetes"
}

# Only a node that was sent a config since it booted lists the one on its disk.
configs() {
  printf '%s\n' "node: $address" 'metadata: { id: v1alpha1 }' 'spec: running'
  if [ "$role" = controlplane ]; then return; fi
  if [ "$FAULT" = config-staged ]; then saved=staged; else saved=running; fi
  printf '%s\n' --- "node: $address" 'metadata: { id: persistent }' "spec: $saved"
}

kubelet_images() {
  for asked in $targets; do
    describe "$asked"
    if [ "$FAULT $name" = 'own-kubelet worker-1' ]; then from=registry.example; else from=ghcr.io/siderolabs; fi
    echo "$from/kubelet:v$kubernetes"
  done
}

upgrade() {
  if [[ $state != *SchedulingDisabled || ($CLIENT == 1.14.* && $* != *--drain=false) ]]; then exit 97; fi
  set_fact "talos-$name" "${3##*:v}"
  printf 'watching nodes: [%s]\n    * %s: post check passed\n' "$address" "$address" >&2
}

dry_run() {
  if [[ $FAULT == config-needs-reboot* ]]; then how=with; else how=without; fi
  printf 'Dry run summary:\nApplied configuration %s a reboot (skipped in dry-run).\nConfig diff:\n\n' "$how"
  if live_config | diff -u --label a --label b - "$1"; then echo 'No changes.'; fi
}

case $* in
  'version --client --short') printf '%s\n' Client: "Talos v$CLIENT" ;;
  'version --short') printf 'Client:\nTalos v%s\nServer:\n\tNODE:        %s\n\tTag:         v%s\n' "$CLIENT" "$address" "$talos" ;;
  'etcd members') members_table ;;
  'etcd snapshot '*) snapshot "$3" ;;
  health*) health >&2 ;;
  'get extensions') extensions | align ;;
  'get securitystate -o jsonpath={.spec.secureBoot}') if [[ $FAULT == secure-boot* ]]; then echo true; else echo false; fi ;;
  'get platformmetadata -o jsonpath={.spec.platform}') if [ "$FAULT" = other-platform ]; then echo nocloud; else echo metal; fi ;;
  'get kubeletspecs -o jsonpath={.spec.image}') kubelet_images ;;
  'get machineconfig -o yaml') configs ;;
  'get machineconfig v1alpha1 -o yaml') live_config ;;
  'apply-config --mode=auto --dry-run --file '*) dry_run "$5" >&2 ;;
  'upgrade --help') if [ "$CLIENT" != 1.12.6 ]; then echo '      --drain   drain the node'; fi && echo '      --wait' ;;
  "upgrade --image factory.example/"*"/$SCHEMATIC:v"* | 'upgrade --image factory.example/metal-installer/3765'*) upgrade "$@" ;;
  rollback) set_fact "talos-$name" "$OLD_TALOS" ;;
  'upgrade-k8s --to '*)
    echo "automatically detected the lowest Kubernetes version $kubernetes"
    if [[ $* != *--dry-run* ]]; then set_fact kubernetes "$3"; fi
    ;;
  dmesg | 'service etcd') echo "$address: nothing out of the ordinary" ;;
  *) exit 97 ;;
esac
