# shellcheck shell=bash source-path=SCRIPTDIR
# etcdctl 3.5. Its streams and exit codes in each kind of trouble are those of the real one.
. "${0%/*}/cluster.sh"

# These go by the last digit of a node's name.
IDS=(- a000000000000001 b000000000000002 c000000000000003 d000000000000004)
ALARM='memberID:13835058055282163715 alarm:NOSPACE '
fact cluster leader node002
leader=$fact
case $FAULT in
  no-leader) leader=nobody ;;
  leadership-comes-back) leader=node001 ;;
esac
endpoints=${ETCDCTL_ENDPOINTS//,/ }
call=$*

fail() {
  echo "$2" >&2
  exit "$1"
}

# print HEADER: prints the rows, whose cells are parted by ", ", in the format that the call asks for.
print() {
  if [[ $call != *table ]]; then printf %s "$rows" && return; fi
  printf '%s\n%s' "$1" "$rows" | awk -F ', ' '
    { for (c = 1; c <= NF; c++) { cell[NR, c] = $c; if (length($c) > width[c]) width[c] = length($c) } }
    END {
      for (r = 1; r <= NR; r++) {
        line = "|"
        for (c = 1; c in width; c++) line = line sprintf(" %" width[c] "s |", cell[r, c])
        rule = line; gsub(/[^|]/, "-", rule); gsub(/\|/, "+", rule)
        if (r <= 2) print rule
        print line
      }
      print rule
    }'
}

member_list() {
  local n name host count=3
  case $FAULT in learner-*) count=4 ;; two-members) count=2 ;; esac
  for ((n = 1; n <= count; n++)); do
    name=node00$n host=https://node00$n.invalid
    case "$FAULT $n" in
      'learner-never-started 4') rows+="${IDS[n]}, unstarted, , $host:2380, , true" ;;
      *' 4') rows+="${IDS[n]}, started, $name, $host:2380, $host:2379, true" ;;
      'two-on-one-host 3') rows+="${IDS[n]}, started, $name, https://node001.invalid:2390, $host:2379, false" ;;
      'member-replaced'*' 3') rows+="e000000000000005, started, $name, $host:2380, $host:2379, false" ;;
      *) rows+="${IDS[n]}, started, $name, $host:2380, $host:2379, false" ;;
    esac
    rows+=$'\n'
  done
  print 'ID, STATUS, NAME, PEER ADDRS, CLIENT ADDRS, IS LEARNER'
}

endpoint_status() {
  local url node leads json='' errors='' index=93710 status=0
  case $FAULT in database-full) errors=$ALARM ;; restored-from-a-backup) index=12 ;; esac
  for url in $endpoints; do
    node=${url:8:7} leads=false
    running "$node"
    if [ "$fact" = down ]; then
      echo "Failed to get the status of endpoint $url (context deadline exceeded)" >&2
      status=1
      continue
    fi
    if [ "$node" = "$leader" ]; then leads=true; fi
    rows+="$url, ${IDS[${node:6}]}, $fact, 249 MB, $leads, false, 2, $index, $index, $errors"$'\n'
    # A table folds this long cell onto a second row.
    if [[ $errors && $call == *table ]]; then rows="${rows% alarm:*}"$'\n, , , , , , , , , alarm:NOSPACE\n'; fi
    json+=",{\"Endpoint\":\"$url\",\"Status\":{\"header\":{\"member_id\":${node:6},\"revision\":48211},"
    json+="\"version\":\"$fact\",\"leader\":${leader:6}}}"
  done
  if [[ $call == *json ]]; then echo "[${json#,}]" && exit "$status"; fi
  print 'ENDPOINT, ID, VERSION, DB SIZE, IS LEADER, IS LEARNER, RAFT TERM, RAFT INDEX, RAFT APPLIED INDEX, ERRORS'
  exit "$status"
}

endpoint_health() {
  local url
  for url in $endpoints; do
    running "${url:8:7}"
    case "$FAULT $fact" in
      *' down') rows+="$url, false, 5.001s, context deadline exceeded" ;;
      database-full*) rows+="$url, false, 9ms, Active Alarm(s): NOSPACE" ;;
      *) rows+="$url, true, 9ms, " ;;
    esac
    rows+=$'\n'
  done
  print 'ENDPOINT, HEALTH, TOOK, ERROR'
  case $rows in *', false, '*) fail 1 'Error: unhealthy cluster' ;; esac
}

move_leader() {
  local n
  case $endpoints in *"$leader"*) ;; *) fail 128 "Error: no leader endpoint given at [$endpoints]" ;; esac
  for n in 1 2 3; do
    if [ "${IDS[n]}" != "$1" ]; then continue; fi
    set_fact cluster leader "node00$n"
    echo "Leadership transferred from ${IDS[${leader:6}]} to $1"
    return
  done
  fail 1 'Error: etcdserver: bad leader transferee'
}

# A snapshot ends with the SHA-256 of all that comes before.
snapshot_save() {
  case $endpoints in *' '*) fail 5 "Error: snapshot must be requested to one selected node, not multiple [$endpoints]" ;; esac
  printf '%4096s' 'pretend keys' > "$1"
  checksum=$(node -p 'crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex")' < "$1" | sed 's/../\\x&/g')
  if [ "$FAULT" != snapshot-cut-short ]; then printf %b "$checksum" >> "$1"; fi
  echo "Snapshot saved at $1"
}

rows=''
if [ "$FAULT" = quorum-lost ] && [ "$1" != version ]; then fail 1 'Error: context deadline exceeded'; fi
case ${call% --write-out *} in
  version) printf '%s\n' 'etcdctl version: 3.5.22' 'API version: 3.5' ;;
  'member list') member_list ;;
  'endpoint status') endpoint_status ;;
  'endpoint health') endpoint_health ;;
  'alarm list') if [ "$FAULT" = database-full ]; then echo "$ALARM"; fi ;;
  'move-leader '*) move_leader "$2" ;;
  'snapshot save '*) snapshot_save "$3" ;;
  'snapshot status '*) echo '{"hash":2914410371,"revision":48211,"totalKey":1302,"totalSize":4096}' ;;
  *) exit 97 ;;
esac
