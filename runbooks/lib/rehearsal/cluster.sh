# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034
# A pretend Talos cluster, for the stand-ins that source this. Each fact that has changed is a file in the state folder.
set -euo pipefail
. "${BASH_SOURCE[0]%/*}/tables.sh"

FAULT=$REHEARSAL_FAULT
NODES=(control-1 control-2 control-3 worker-1)
SCHEMATIC=5c4e3a71c
OLD_TALOS=1.11.6 CLIENT=1.12.6
case $FAULT in *-to-1-14) OLD_TALOS=1.13.4 CLIENT=1.14.0 ;; esac
case $FAULT in two-control-planes*) NODES=(control-1 control-2 worker-1) ;; esac

# fact NAME DEFAULT: sets $fact.
fact() {
  fact=$2
  if [ -e "$REHEARSAL_STATE/$1" ]; then read -r fact < "$REHEARSAL_STATE/$1"; fi
}

set_fact() { echo "$2" > "$REHEARSAL_STATE/$1"; }

# describe NAME_OR_ADDRESS: sets the variables below to what that node is now.
describe() {
  case $1 in
    worker-1 | 192.0.2.21) name=worker-1 address=192.0.2.21 role=worker zone=west ;;
    *) name=control-${1: -1} address=192.0.2.1${1: -1} role=controlplane zone=east ;;
  esac
  fact "talos-$name" "$OLD_TALOS" && talos=$fact
  fact kubernetes 1.33.5 && kubernetes=$fact
  fact "state-$name" Ready && state=$fact
  case "$FAULT $name" in
    node-not-ready*' worker-1') state=NotReady ;;
    node-left-cordoned*' worker-1') state=Ready,SchedulingDisabled ;;
    node-falls-back*' worker-1') talos=1.11.6 ;;
    kubelet-left-behind*' worker-1') kubernetes=1.33.5 ;;
  esac
}
