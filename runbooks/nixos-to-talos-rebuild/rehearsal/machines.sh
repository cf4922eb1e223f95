# Stands in for ssh, for sudo on a node, and for talosctl.
# shellcheck source=world.sh
source "${0%/*}/world.sh"

call="${REHEARSAL_HOST:+ssh $REHEARSAL_HOST }$REHEARSAL_PROGRAM $*"
node=$(sed -n 's/.*[@ ]\(192\.0\.2\.[0-9]*\).*/\1/p' <<< "$call")

refused() {
  echo "dial tcp $node:$1: connect: connection refused" >&2
  exit "$2"
}

bundle() {
  printf '%s\n' 'certs:' '    k8s:' "        crt: $(ca_of talos | encode)" '        key: pretend' '    k8sserviceaccount:' \
    "        key: $(pretend_key 'a new key, which nobody trusts..' | encode)"
}

case $call in
  ssh*) if happened "booted-$node"; then refused 22 255; fi ;;
  *--insecure*) happened "booted-$node" || refused 50000 1 ;;
  'talosctl --context'*) happened control-plane || refused 50000 1 ;;
esac

case $call in
  ssh*'kexec --version && command -v curl') printf '%s\n' 'kexec-tools 2.0.31' /run/current-system/sw/bin/curl ;;
  ssh*/cmdline-metal-amd64) echo 'talos.platform=metal console=tty0 init_on_alloc=1 slab_nomerge pti=on' ;;
  ssh*'curl -fsSL -o /run/talos-'*) ;;
  ssh*'kexec --load '*) happen "loaded-$node" ;;
  ssh*'kexec --unload') undo "loaded-$node" ;;
  ssh*'cat /sys/kernel/kexec_loaded') if happened "loaded-$node"; then echo 1; else echo 0; fi ;;
  ssh*'systemctl kexec')
    happen "booted-$node"
    echo "Connection to $node closed by remote host." >&2
    exit 255
    ;;
  'talosctl version --client'*) printf '%s\n' Client: 'Talos v1.12.6' ;;
  'talosctl get version --insecure '*) echo v1.12.6 ;;
  'talosctl get extensions --insecure '*)
    echo 'NODE   NAMESPACE   TYPE              ID   VERSION   NAME        VERSION'
    echo "       runtime     ExtensionStatus   0    1         schematic   $SCHEMATIC"
    ;;
  'talosctl get disks --insecure '*)
    echo 'NODE   NAMESPACE   TYPE   ID        VERSION   SIZE     READ ONLY   TRANSPORT'
    echo '       runtime     Disk   loop0     2         73 MB    true'
    echo '       runtime     Disk   nvme0n1   2         512 GB   false       nvme'
    ;;
  'talosctl get links --insecure '*)
    echo 'NODE   NAMESPACE   TYPE         ID     VERSION   TYPE    KIND   HW ADDR             OPER STATE   LINK STATE'
    echo '       network     LinkStatus   eno1   3         ether          00:00:5e:00:53:01   up           true'
    ;;
  'talosctl gen secrets '*) bundle > "${*: -1}" ;;
  'talosctl gen config '*) echo 'generating PKI and tokens' >&2 ;;
  'talosctl validate '*) echo "${*: -1} is valid for metal mode" ;;
  'talosctl config contexts')
    echo 'CURRENT   NAME       ENDPOINTS    NODES'
    if happened talosconfig; then echo '*         practice   192.0.2.11'; fi
    ;;
  'talosctl --talosconfig '*' config endpoint '*) ;;
  'talosctl config merge '*) happen talosconfig ;;
  'talosctl config info --output json') echo '{ "context": "practice", "endpoints": ["192.0.2.11"], "roles": ["os:admin"] }' ;;
  talosctl*' etcd members')
    echo 'NODE         ID                 HOSTNAME    PEER URLS                 CLIENT URLS               LEARNER'
    echo '192.0.2.11   5d1c07a9e3b4f682   control-1   https://192.0.2.11:2380   https://192.0.2.11:2379   false'
    ;;
  talosctl*' service kubelet') printf '%s\n' "NODE     $node" 'ID       kubelet' 'STATE    Running' 'HEALTH   OK' ;;
  talosctl*' get volumestatus')
    if fault data-volume-missing; then phase=failed; else phase=ready; fi
    echo 'NODE   NAMESPACE   TYPE   ID   VERSION   TYPE   PHASE   LOCATION   SIZE'
    printf "$node   runtime   VolumeStatus   %s   4   partition   %s   /dev/nvme0n1   100 GB\n" EPHEMERAL ready u-data $phase
    ;;
  talosctl*' get mountstatus')
    echo 'NODE   NAMESPACE   TYPE   ID   VERSION   SOURCE   TARGET   FILESYSTEM   VOLUME'
    echo "$node   runtime   MountStatus   EPHEMERAL   9   /dev/nvme0n1   /var   xfs   EPHEMERAL"
    if ! fault data-volume-missing; then echo "$node   runtime   MountStatus   u-data   2   /dev/nvme0n1   /var/mnt/data   xfs   u-data"; fi
    ;;
  talosctl*' kubeconfig --force '*) happen kubeconfig ;;
  talosctl*' health '*) printf 'waiting for %s: OK\n' 'etcd to be healthy' 'all k8s nodes to report schedulable' >&2 ;;
  talosctl*' bootstrap') ;;
  *) unknown_call ;;
esac
