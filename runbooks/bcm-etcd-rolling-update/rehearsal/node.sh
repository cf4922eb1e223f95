# shellcheck shell=bash source-path=SCRIPTDIR
# The few things that the runbook asks of an etcd node: in a cell with host=, or as `ssh [-n] root@NODE.invalid COMMAND`.
. "${0%/*}/cluster.sh"

if [ "$REHEARSAL_PROGRAM" != ssh ]; then set -- "${REHEARSAL_HOST-}" "$REHEARSAL_PROGRAM" "$@"; fi
if [ "$1" = -n ]; then shift; fi
case $1 in root@node00[1-4].invalid) node=${1:5:7} ;; *) exit 97 ;; esac
shift
command=$*
if [ ! -e "$REHEARSAL_STATE/$node/package" ]; then set_fact "$node" package 'cm-etcd 3.5.22-1'; fi
cd "$REHEARSAL_STATE/$node" || exit

case $command in
  'cat > '*.deb) cat > "${command##*[ /]}" ;;
  'cat '*.deb) cat "${command##*[ /]}" ;;
  'apt-get '*.deb) apt_get package "${command##*[ /]}" "$command" ;;
  'dpkg-query '*' cm-etcd') echo "$(cut -d ' ' -f 2 package) installed" ;;
  'systemctl restart etcd')
    read -r _ release < package
    case "$FAULT $release" in
      'old-version-still-runs '*) ;;
      'member-does-not-return 3.5.30-1') set_fact "$node" running down ;;
      *) set_fact "$node" running "${release%-*}" ;;
    esac
    ;;
  'systemctl show etcd --property ActiveState,NeedDaemonReload')
    if [ "$FAULT" = unit-edited ]; then edited=yes; else edited=no; fi
    printf '%s\n' ActiveState=active "NeedDaemonReload=$edited"
    ;;
  'systemctl cat etcd')
    if [ "$FAULT $node" = 'force-new-cluster-left node003' ]; then forced=true; else forced=false; fi
    printf '%s\n' '# ETCD_FORCE_NEW_CLUSTER=true' "ETCD_CONFIG_FILE=\"$PWD/etcd.yaml\"" > etcd.env
    printf 'force-new-cluster: %s' "$forced" > etcd.yaml
    printf '%s\n' '[Service]' "EnvironmentFile=-$PWD/etcd.env" 'ExecStart=/cm/local/apps/etcd/current/bin/etcd'
    ;;
  'journalctl --unit etcd '*) echo "$node systemd[1]: etcd.service: Failed with result 'exit-code'." ;;
  *) exit 97 ;;
esac
