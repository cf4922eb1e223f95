# shellcheck shell=bash
# Stands in for psql on both sides, and for the programs on the primary's host. Each fact is a file in the state folder.
set -euo pipefail

ID=7451209836540012345
happen() { : > "$REHEARSAL_STATE/$1"; }
undo() { rm -f "$REHEARSAL_STATE/$1"; }
happened() { [[ -e $REHEARSAL_STATE/$1 ]]; }

# value USUAL [FAULT OTHER]...: prints what a column holds under the current fault.
value() {
  local found=$1
  for (( ; $# > 2; )); do
    if [[ $REHEARSAL_FAULT == "$2" ]]; then found=$3; fi
    shift 2
  done
  echo "$found"
}

# table COLUMN=VALUE...: one row, as psql prints it.
table() {
  local pair name cell width head='' rule='' row=''
  for pair; do
    name=${pair%%=*} cell=${pair#*=}
    width=$((${#name} > ${#cell} ? ${#name} : ${#cell}))
    printf -v head '%s| %-*s ' "$head" "$width" "$name"
    printf -v rule '%s+ %*s ' "$rule" "$width" ''
    printf -v row '%s| %-*s ' "$row" "$width" "$cell"
  done
  rule=${rule// /-}
  printf '%s\n' "${head#|}" "${rule#+}" "${row#|}" '(1 row)' ''
}

recovering() { if happened promoted; then echo f; else echo t; fi; }

query() {
  case $1 in
    db-1*) if happened stopped; then echo 'psql: error: connection to server at "db-1" failed' >&2 && exit 2; fi ;;
  esac
  case $1 in
    db-1*other_slots*)
      table in_recovery=f system_identifier=$ID version=170006 "data_directory=$DATA_DIRECTORY" hot_standby=on \
        "other_slots=$(value 0 logical-slot 1)" limits=100/64/0/10/8
      ;;
    db-2*receiver*)
      table in_recovery=t "system_identifier=$(value $ID standby-of-another-cluster 7300000000000000001)" \
        receiver=streaming delay=0 limits=100/64/0/10/8
      ;;
    db-2*IDENTIFY_SYSTEM*) table systemid=$ID timeline=1 xlogpos=0/5000148 dbname= ;;
    db-2*pg_create_physical*) table 'pg_create_physical_replication_slot=(former_primary,0/5000060)' ;;
    db-1*ALTER\ SYSTEM*) printf 'ALTER SYSTEM\nALTER SYSTEM\n' ;;
    db-2*keeps_log*) table slot_type=physical "active=$(value f slot-is-in-use t)" keeps_log=t ;;
    db-1*bytes_behind*) table application_name=db-2 state=streaming "bytes_behind=$(value 0 standby-lags 734003200)" ;;
    db-1*CHECKPOINT*) echo CHECKPOINT ;;
    db-2*has_everything*) table replayed=0/60000A0 "has_everything=$(value t last-writes-missing f)" ;;
    db-2*AS\ paused*) table received=0/60000A0 replayed=0/60000A0 paused=f ;;
    db-2*pg_promote*)
      if [[ $REHEARSAL_FAULT != promotion-times-out ]]; then happen promoted; fi
      table "pg_promote=$(value t promotion-times-out f)"
      ;;
    db-2*active_pid*) table application_name=db-1 "state=$(value streaming cannot-follow startup)" ;;
    db-2*emit_message*) echo 0/6000210 ;;
    db-1*has_the_write*) table in_recovery=t "has_the_write=$(value t write-never-arrives f)" ;;
    db-2*SHOW\ primary_slot_name*) echo db_2 ;;
    *pg_drop_replication_slot*) table pg_drop_replication_slot= ;;
    db-1*count*) value 0 slot-left-over 1 ;;
    db-1*slot_name*) table slot_name=reports slot_type=logical active=t ;;
    db-1*in_recovery*) table in_recovery=f ;;
    db-2*in_recovery*) table "in_recovery=$(recovering)" ;;
    *) exit 97 ;;
  esac
}

case "$REHEARSAL_PROGRAM $*" in
  'psql --version') echo 'psql (PostgreSQL) 17.6' ;;
  psql*)
    server=$(sed 's/.*-d host=\(db-[12]\).*/\1/' <<< "$*")
    if [[ $* == *' -c '* ]]; then query "$server $*"; else query "$server $(cat)"; fi
    ;;
  pg_controldata*)
    state='in production'
    if happened stopped; then state=$(value 'shut down' shutdown-is-killed 'in production' started-again 'in archive recovery'); fi
    printf '%-38s%s\n' 'Database system identifier:' "$(value $ID wrong-host 7300000000000000001)" \
      'Database cluster state:' "$state" 'Latest checkpoint location:' 0/6000028
    ;;
  'pg_ctl stop '* | 'sudo -n systemctl stop '*) happen stopped ;;
  'pg_ctl '*start\ * | 'sudo -n systemctl '*start\ *) undo stopped ;;
  'sudo -n systemctl is-active '*) echo active ;;
  *) exit 97 ;;
esac
