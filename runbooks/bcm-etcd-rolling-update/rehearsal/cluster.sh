# shellcheck shell=bash disable=SC2034
# The pretend cluster, for the stand-ins that source this. Each fact about a node is a file in its folder.
set -euo pipefail

FAULT=$REHEARSAL_FAULT

# fact NODE NAME DEFAULT: sets $fact.
fact() {
  fact=$3
  if [ -e "$REHEARSAL_STATE/$1/$2" ]; then read -r fact < "$REHEARSAL_STATE/$1/$2"; fi
}

# set_fact NODE NAME VALUE
set_fact() {
  mkdir -p "$REHEARSAL_STATE/$1"
  echo "$3" > "$REHEARSAL_STATE/$1/$2"
}

# Sets $fact to the version that a node's process runs, or to "down".
running() {
  fact "$1" running 3.5.22
  case "$FAULT $1" in
    member-down*' node003') fact=down ;;
    'old-image-comes-back node001') fact=3.5.22 ;;
  esac
}

# apt_get DATABASE PACKAGE COMMAND: installs the package, if the command is one that apt-get would take.
apt_get() {
  local installed wanted
  case " $3" in *' apt-get install --yes '*) ;; *) exit 97 ;; esac
  read -r _ installed < "$1"
  read -r _ wanted < "$2"
  if [[ $wanted < $installed && $3 != *--allow-downgrades* ]]; then
    echo 'E: Packages were downgraded and -y was used without --allow-downgrades.' >&2
    exit 100
  fi
  cp "$2" "$1"
  echo "Setting up cm-etcd ($wanted) ..."
}
