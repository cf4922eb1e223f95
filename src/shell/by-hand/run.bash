# Runs a cell as a pasted one is run, with its output on descriptor 6, and prints what it has left as commands.
# Bash would drop a NUL from a capture, so it becomes a byte that no UTF-8 text has.
command rm -f "$1/dump" && command mkfifo "$1/dump" && exec 8<>"$1/dump" && trap : INT || exit
{ IFS= read -r -d '' dump <&8 && printf %s "$dump"; } &
start() { "$BASH" --noprofile --norc -c '. "$1"; '"$(<"$1/run")" cell "$1/cell.bash" 6>&- 8>&-; }
if [[ $2 ]]; then kept=$(start "$1" | LC_ALL=C tr '\0' '\377'; exit "${PIPESTATUS[0]}"); else start "$1" >&6; fi
printf 'sg_status=%s sg_kept=%q\0' $? "${kept%$'\r'}" >&8
