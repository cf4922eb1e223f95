# shellcheck shell=bash
# Stands in for psql on both sides, and for the programs on the primary's host. Each fact is a file in the state folder.
set -euo pipefail

ID=7451209836540012345
CONFIG_FILE=/etc/postgresql/17/main/postgresql.conf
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
    db-1*config_file*)
      table "in_recovery=$(value f servers-swapped t)" system_identifier=$ID version=170006 "data_directory=$DATA_DIRECTORY" \
        config_file=$CONFIG_FILE port=5432 "pid=$(value 812 restored-copy 4077)" started=1767225600 limits=100/64/0/10/8
      ;;
    db-2*pg_stat_wal_receiver*)
      table in_recovery=t "system_identifier=$(value $ID standby-of-another-cluster 7300000000000000001)" \
        receiver=streaming delay=0 "recovery_targets=$(value 0 standby-has-a-target 1)" limits=100/64/0/10/8
      ;;
    db-1*other_slots*)
      table "other_slots=$(value 0 logical-slot 1)" "failing_archivers=$(value 0 archiving-fails 1)" \
        "bad_hba_lines=$(value 0 broken-hba 1)" "upstream_options=$(value 0 upstream-on-the-command-line 1)" \
        "has_trigger_file=$(value f trigger-file t)"
      ;;
    db-1*SELECT\ ARRAY*) echo "{${REHEARSED_SLOTS-}}" ;;
    db-2*AS\ differing*) table compared=231 "differing=$(value '' settings-differ 'archive_mode, synchronous_standby_names')" ;;
    db-1*AS\ pending*) table "changes=$(value 0 change-is-pending 1)" "pending=$(value '' change-is-pending shared_preload_libraries)" ;;
    db-1*can_commit*)
      table streams_as=db_1 "waits_for=$(value db_1 commits-would-hang db_2)" "can_commit=$(value t commits-would-hang f)"
      ;;
    db-2*pg_database*) printf '%s\n' postgres shop ;;
    db-2*dbname=\'postgres*relpersistence*) echo '{"name" : "postgres", "unlogged" : ""}' ;;
    db-2*dbname=\'shop*relpersistence*)
      echo "{\"name\" : \"shop\", \"unlogged\" : \"$(value '' unlogged-table shop.public.carts new-unlogged-table shop.public.carts)\"}"
      ;;
    db-1*IDENTIFY_SYSTEM*) printf '%s\n' "$ID|1|0/5000148|" off ;;
    db-2*IDENTIFY_SYSTEM*) printf '%s\n' "$ID|1|0/5000148|" on ;;
    db-2*is_copied*) table slot_name=reports "is_copied=$(value t slot-is-not-copied '')" sync_replication_slots=on waits_only_for_slot=t ;;
    db-1*names_a_database*)
      table "sync_replication_slots=$(value on would-not-copy-slots off)" hot_standby_feedback=on names_a_database=t
      ;;
    db-2*-c\ SELECT\ pg_is_in_recovery*) echo t ;;
    db-2*CREATE_REPLICATION_SLOT*)
      if [[ $REHEARSAL_FAULT != another-standby ]]; then echo 'ERROR:  42710' >&2 && exit 1; fi
      table slot_name=former_primary consistent_point=0/0 snapshot_name= output_plugin=
      ;;
    db-1*new_slots*) table "new_slots=$(value 0 new-logical-slot 1)" "slot_is_valid=$(value t slot-was-given-up f)" ;;
    db-2*pg_create_physical*) table 'pg_create_physical_replication_slot=(former_primary,0/5000060)' ;;
    db-1*ALTER\ SYSTEM*) printf 'ALTER SYSTEM\nALTER SYSTEM\n' ;;
    db-2*keeps_log*) table slot_type=physical "active=$(value f slot-is-in-use t)" keeps_log=t ;;
    db-1*bytes_behind*) table application_name=db-2 state=streaming "bytes_behind=$(value 0 standby-lags 734003200)" ;;
    db-1*CHECKPOINT*) echo CHECKPOINT ;;
    db-2*has_everything*)
      table replayed=0/60000A0 "has_everything=$(value t last-writes-missing f)" "has_the_slots=$(value t slot-copy-is-lost f)"
      ;;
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
    db-2*not_archived*) table "not_archived=$(value 0 new-primary-cannot-archive 1)" ;;
    db-1*own_slots*) table "own_slots=$(value 0 failover-slot-left-over 1)" ;;
    db-1*count*) value 0 slot-left-over 1 ;;
    db-1*slot_name*) table slot_name=reports slot_type=logical active=t failover=false ;;
    db-1*in_recovery*) table in_recovery=f ;;
    db-2*in_recovery*) table "in_recovery=$(recovering)" ;;
    *) exit 97 ;;
  esac
}

# setting NAME: what the old primary's next start would have.
setting() {
  case $1 in
    config_file) echo $CONFIG_FILE ;;
    port) value 5432 port-from-the-environment 5433 ;;
    hot_standby) echo on ;;
    recovery_target_time) value '' leftover-recovery-target '2026-01-01 00:00:00+00' ;;
    recovery_target_timeline) value latest would-keep-its-timeline current ;;
    recovery_target*) echo ;;
    max_connections) value 100 lower-limit-is-pending 50 ;;
    max_locks_per_transaction) echo 64 ;;
    recovery_min_apply_delay | max_prepared_transactions) echo 0 ;;
    max_wal_senders) echo 10 ;;
    max_worker_processes) echo 8 ;;
    *) exit 97 ;;
  esac
}

case "$REHEARSAL_PROGRAM $*" in
  'psql --version') echo 'psql (PostgreSQL) 17.6' ;;
  psql*)
    server=$(sed 's/.*-d host=\(db-[12]\).*/\1/' <<< "$*")
    if [[ $* =~ dbname=\'.* ]]; then server+=" ${BASH_REMATCH[0]}"; fi
    if [[ $* == *' -c '* ]]; then query "$server $*"; else query "$server $(cat)"; fi
    ;;
  pg_controldata*)
    state='in production'
    if happened stopped; then state=$(value 'shut down' shutdown-is-killed 'in production' started-again 'in archive recovery'); fi
    printf '%-38s%s\n' 'Database system identifier:' "$(value $ID wrong-host 7300000000000000001)" \
      'Database cluster state:' "$state" 'Latest checkpoint location:' 0/6000028
    ;;
  'pg_ctl stop '* | 'sudo -n systemctl stop '*) happen stopped ;;
  'pg_ctl restart '* | 'sudo -n systemctl start '*) undo stopped ;;
  'sudo -n -l systemctl stop '*) echo "/usr/bin/${*:3}" ;;
  'systemctl show --property MainPID '*) echo "MainPID=$(value 812 wrong-unit 0)" ;;
  'postgres -C '*) setting "$2" ;;
  *) exit 97 ;;
esac
