# shellcheck shell=bash source-path=SCRIPTDIR
# Stands in for kubectl and the API server, in what they say about nodes and versions.
. "${0%/*}/cluster.sh"

[ "$1 ${2-}" = '--context practice' ] || exit 97
shift 2
call=$*

is_selected() {
  case $call in
    *' -l !node-role'*) [ "$role" = worker ] ;;
    *' -l node-role'* | 'get pods '*) [ "$role" = controlplane ] ;;
    *',rack='*) false ;;
    *'/zone='*) [[ $call == *"/zone=$zone"* ]] ;;
    'get node '*) [[ $call == *" $name "* ]] ;;
  esac
}

# table COLUMN...: a row for each node that the call selects.
table() {
  local node column cells
  row "$@"
  for node in "${NODES[@]}"; do
    describe "$node"
    if ! is_selected; then continue; fi
    if [[ "$FAULT $name" == api-server-left-behind*' control-3' ]]; then server=1.32.9; else server=$kubernetes; fi
    cells=()
    for column; do
      case $column in
        NAME | NODE) cells+=("$name") ;;
        STATUS) cells+=("$state") ;;
        ROLES) if [ "$role" = worker ]; then cells+=('<none>'); else cells+=(control-plane); fi ;;
        AGE) cells+=(412d) ;;
        VERSION | KUBELET) cells+=("v$kubernetes") ;;
        INTERNAL-IP | ADDRESSES) cells+=("$address") ;;
        OS-IMAGE | TALOS) cells+=("Talos (v$talos)") ;;
        KERNEL-VERSION) cells+=(6.12.62-talos) ;;
        CONTAINER-RUNTIME) cells+=(containerd://2.1.5) ;;
        ZONE) cells+=("$zone") ;;
        READY) cells+=(true) ;;
        IMAGE) cells+=("registry.example/kube-apiserver:v$server") ;;
        *) cells+=('<none>') ;;
      esac
    done
    row "${cells[@]}"
  done
}

drain() {
  set_fact "state-$1" Ready,SchedulingDisabled
  echo "node/$1 cordoned"
  if [[ "$FAULT $1" == drain-blocked*' worker-1' ]]; then
    echo "error: unable to drain node \"$1\" due to error: error when evicting pods/\"db-0\": global timeout reached" >&2
    exit 1
  fi
  echo "node/$1 drained"
}

budgets() {
  row NAME NAMESPACE PODS ALLOWED
  row web shop 3 1
  if [[ $FAULT == budget-* ]]; then row db shop 1 0; fi
}

case $call in
  'drain '*) drain "$2" ;;
  'uncordon '*) set_fact "state-$2" Ready && echo "node/$2 uncordoned" ;;
  'get poddisruptionbudgets --all-namespaces -o custom-columns='*) budgets | align ;;
  'get pods -n kube-system -o jsonpath='*)
    fact kubernetes 1.33.5
    printf "registry.k8s.io/kube-%s:v$fact\n" apiserver controller-manager scheduler proxy
    ;;
  'version -o json')
    fact kubernetes 1.33.5
    echo "{ \"clientVersion\": { \"gitVersion\": \"v1.34.3\" }, \"serverVersion\": { \"gitVersion\": \"v$fact\" } }"
    ;;
  'get nodes '*'-o name') table NAME | sed '1d; s|^|node/|' ;;
  'get node'*' -o wide')
    table NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP OS-IMAGE KERNEL-VERSION CONTAINER-RUNTIME | align
    ;;
  'get nodes '*'-o custom-columns='* | 'get pods -n kube-system -l k8s-app=kube-apiserver -o custom-columns='*)
    read -r -a columns <<< "$(sed 's/.*custom-columns=//; s/:[^,]*,*/ /g' <<< "$call")"
    table "${columns[@]}" | align
    ;;
  *) exit 97 ;;
esac
