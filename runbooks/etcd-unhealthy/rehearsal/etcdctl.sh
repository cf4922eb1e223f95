# shellcheck shell=bash
# etcdctl 3.5 in front of three members, of which node002 leads. TROUBLE lists what is wrong with them, and each
# remedy leaves a file that says that it was done.
set -euo pipefail

has() { [[ " ${TROUBLE-} $REHEARSAL_FAULT " == *" $1 "* ]]; }
did() { [ -e "$REHEARSAL_STATE/$1" ]; }
record() { : > "$REHEARSAL_STATE/$1"; }
fail() {
  echo "$1" >&2
  exit 1
}

# Sets $silence to why this endpoint does not answer, or to nothing.
reach() {
  silence=''
  if [[ $1 != https://node00[123].invalid:2379 ]]; then
    silence='no such host'
  elif has bad-certificate; then
    silence='tls: bad certificate'
  elif [[ $1 == *node003* ]] && has frozen; then
    silence='context deadline exceeded'
  elif { [[ $1 == *node003* ]] && has down && ! did started; } || { [[ $1 != *node001* ]] && has no-quorum; }; then
    silence='connect: connection refused'
  fi
  if [ -n "$silence" ]; then echo "Failed to reach $1 ($silence)" >&2; fi
}

alarm=''
if has full && { ! did disarmed || { has alarm-returns && did deleted; }; }; then alarm=NOSPACE; fi
if has corrupt || has corrupt-later; then alarm=CORRUPT; fi

# Each of these sets $row to one endpoint's answer, or returns 1.
status_of() {
  local n=${1:14:1} cluster=7 leader=2 term=2 applied=93710 size=240000000 used=230000000 errors=''
  [ -z "$silence" ] || return 1
  if has full && ! did "defragmented-$n"; then size=2147500000; fi
  if has full && { ! did compacted || has live-keys-fill-it; }; then size=2147500000 used=2147400000; fi
  if [ -n "$alarm" ]; then errors=",\"errors\":[\"memberID:18446744073709551603 alarm:$alarm \"]"; fi
  if has no-quorum; then errors=',"errors":["etcdserver: no leader"]'; fi
  if has leader-vanishes; then leader=9; fi
  if has election; then term=3; fi
  if [ "$n" = 3 ] && has never-catches-up; then applied=12; fi
  if [ "$n" = 3 ] && { has other-cluster || has swapped || { has comes-back-alone && did started; }; }; then cluster=8; fi
  leader=",\"leader\":1844674407370955160$leader"
  if has no-quorum; then leader=''; fi
  row="{\"Endpoint\":\"$1\",\"Status\":{\"header\":{\"cluster_id\":1844674407370955150$cluster,"
  row+="\"member_id\":1844674407370955160$n,\"revision\":48211},\"version\":\"3.5.16\",\"dbSize\":$size$leader,"
  row+="\"raftIndex\":93710,\"raftTerm\":$term,\"raftAppliedIndex\":$applied$errors,\"dbSizeInUse\":$used}}"
}

health_of() {
  local error=${alarm:+Active Alarm(s): $alarm }
  if [ -n "$silence" ] || has no-quorum || has no-reads; then error='context deadline exceeded'; fi
  row="{\"endpoint\":\"$1\",\"health\":true}"
  [ -n "$error" ] || return 0
  row="{\"endpoint\":\"$1\",\"health\":false,\"error\":\"$error\"}"
  return 1
}

hashkv_of() {
  local revision=-1
  if did compacted; then revision=48211; fi
  row="{\"Endpoint\":\"$1\",\"HashKV\":{\"hash\":2914410371,\"compact_revision\":$revision}}"
}

# No check reads the plain format, so the same fields stand in for it.
each_endpoint() {
  local url rows='' status=0
  for url in ${ETCDCTL_ENDPOINTS//,/ }; do
    row=''
    reach "$url"
    "$1_of" "$url" || status=1
    rows+=${row:+,$row}
  done
  if [[ $call == *json ]]; then echo "[${rows#,}]"; else echo "${rows#,}" | sed 's/},{/}\n{/g; s/[{}"]//g'; fi
  exit "$status"
}

member_list() {
  local n host json=''
  for n in 1 2 3; do
    host=https://node00$n.invalid
    json+=",{\"ID\":1844674407370955160$n,\"name\":\"node00$n\",\"clientURLs\":[\"$host:2379\"]}"
    if [[ $call != *json ]]; then echo "fffffffffffffff$n, started, node00$n, $host:2380, $host:2379, false"; fi
  done
  if has learner; then json+=',{"ID":4,"isLearner":true}'; fi
  if [[ $call == *json ]]; then echo "{\"members\":[${json#,}]}"; fi
}

# A snapshot ends with the SHA-256 of all that comes before.
snapshot_save() {
  printf '%4096s' 'pretend keys' > "$1"
  checksum=$(node -p 'crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex")' < "$1" | sed 's/../\\x&/g')
  if ! has snapshot-cut-short; then printf %b "$checksum" >> "$1"; fi
  echo "Snapshot saved at $1"
}

call=$*
case $call in
  version) printf '%s\n' 'etcdctl version: 3.5.16' 'API version: 3.5' && exit ;;
  'endpoint status'* | 'endpoint health'* | 'endpoint hashkv'*) each_endpoint "$2" ;;
esac
if has no-quorum || has bad-certificate; then fail 'Error: context deadline exceeded'; fi
case $call in
  'member list'*) member_list ;;
  'alarm list') if [ -n "$alarm" ]; then echo "memberID:18446744073709551603 alarm:$alarm "; fi ;;
  'alarm disarm') has disarm-does-nothing || record disarmed ;;
  'snapshot save '*) snapshot_save "$3" ;;
  'compaction --physical 48211')
    has compaction-does-nothing || record compacted
    if has compacted-already; then fail 'Error: etcdserver: mvcc: required revision has been compacted'; fi
    echo 'compacted revision 48211'
    ;;
  defrag)
    has defragmenting-does-nothing || record "defragmented-${ETCDCTL_ENDPOINTS:14:1}"
    echo "Finished defragmenting etcd member[$ETCDCTL_ENDPOINTS]"
    ;;
  'put /stepgate/'*)
    if [ -n "$alarm" ]; then fail 'Error: etcdserver: mvcc: database space exceeded'; fi
    has write-is-lost || record written
    echo OK
    ;;
  'get /stepgate/'*) if did written; then echo written; fi ;;
  'get health '*) echo '"Count" : 0' ;;
  'del /stepgate/'*) record deleted && echo 1 ;;
  *) exit 97 ;;
esac
