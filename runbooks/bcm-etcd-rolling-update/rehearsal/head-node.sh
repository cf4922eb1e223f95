# shellcheck shell=bash source-path=SCRIPTDIR
# The head node's own programs.
. "${0%/*}/cluster.sh"

last=${!#}
case "$REHEARSAL_PROGRAM $*" in
  'curl --fail '*' --output '*) cp "downloads/${last##*/}" "${*: -2:1}" ;;
  'dpkg-deb --show '*) cat "$last" ;;
  'dpkg-query --admindir='*' cm-etcd') echo "$(cut -d ' ' -f 2 "${1#*=}/status") installed" ;;
  'cm-chroot '*) apt_get "$1/var/lib/dpkg/status" "$1${2##* }" "$2" ;;
  'cm-kubernetes-setup --remove --yes-i-really-mean-it --cluster '*) set_fact removed "$last" yes ;;
  'cmsh -c kubernetes list')
    printf '%s\n' 'Name (key)' ------------------
    for cluster in default half-made; do
      if [ ! -e "$REHEARSAL_STATE/removed/$cluster" ]; then echo "$cluster"; fi
    done
    ;;
  *) exit 97 ;;
esac
