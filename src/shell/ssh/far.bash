# The host's half of a host= cell, which `near.bash` sends. Any bash can read it, so that one too old can say so.
# On Linux it needs no program but bash and writes no file, so it works where the disk is full.

# The first session opens descriptors for the second: 217 brings what is sent, and 218 and 219 are stdout and stderr.
sg_open() {
  local door=/proc/$$/fd line
  sg_nonce=$1
  if [[ -p $door/1 && -w $door/1 && -p $door/2 && -w $door/2 ]] && exec 217<> <(:); then
    exec 218>&1 219>&2
  else
    sg_folder=$(mktemp -d /tmp/stepgate-XXXXXXXX) || exit
    trap 'rm -rf -- "$sg_folder"' EXIT
    door=$sg_folder
    mkfifo "$door"/{217,218,219} || exit
    cat "$door/218" &
    cat "$door/219" >&2 &
    exec 217<>"$door/217" 218>"$door/218" 219>"$door/219"
  fi
  echo "$sg_nonce ready" >&2
  echo "$sg_nonce ready $door"
  printf '#%s\n%s\nsg_attend "$0" "$1"\0' "$sg_nonce" "$sg_disinherit$(declare -f sg_attend sg_mark sg_is_alone sg_rows sg_look sg_stop)" >&217
  while IFS= read -r line && [[ $line != *"$sg_nonce gone" ]]; do printf '%s\n' "$line" >&217; done
  sg_mark gone
  exit
}

# Writes a mark to both streams, as an escape sequence that a terminal does not show.
sg_mark() {
  printf '\e]7771;%s;%s\a\n' "$sg_nonce" "$1" >&218
  printf '\e]7771;%s;%s\a\n' "$sg_nonce" "$1" >&219
}

# Runs the cell in the second session, which has the terminal.
sg_attend() {
  local order complaint stopper status words= tries=20 extglob=+O
  sg_nonce=$1 sg_pause=0.1
  exec 218>"$2/218" 219>"$2/219" || exit
  echo "$sg_nonce joined" >&218
  IFS= read -r order <&217 && eval "$order" || exit
  if ((BASH_VERSINFO[0] < 5)) && { "$BASH" -ec '[[ a == b ]]; :' || "$BASH" -ec '((0)); :'; }; then
    echo "$sg_nonce outdated" >&218
    exit
  fi
  [[ $sg_code != *extglob* ]] || extglob=-O
  # An open here-document is only a warning to bash, so any complaint counts.
  if ! complaint=$(printf '%s\n' "$sg_code" | LC_ALL=C "$BASH" --noprofile --norc $extglob extglob -n 2>&1) || [[ $complaint ]]; then
    printf '%s\n' "$complaint"
    echo "$sg_nonce unsound" >&218
    exit
  fi

  # The final value of each variable that may be a secret goes where the cell's output does.
  local stream=/dev/tty
  [[ $sg_reading != apart && $sg_reading != merged ]] || stream=$2/218
  local hooks='
    __sg_tell() { case $1 in *127) builtin kill -ALRM $PPID ;; *126) builtin kill -VTALRM $PPID ;; *) builtin kill -PROF $PPID ;; esac; }
    __sg_finish() {
      local LC_ALL=C IFS=$'\''\n '\'' __sg_name __sg_all
      [[ -z $__sg_watched ]] || for __sg_name in $(builtin set -B && builtin eval builtin echo \"\${!{{A..Z},{a..z},_}@}\"); do
        __sg_all=$__sg_name[*]
        [[ ! ${__sg_name^^} =~ $__sg_watched ]] || builtin printf "\e]7772;'$sg_nonce';%s=%q\a" "$__sg_name" "${!__sg_all-}"
      done >>'$stream' && builtin kill -USR2 $PPID || builtin :
    }
    export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat AWS_PAGER='
  # The cell's own bash says that it begins, as the last thing before its code, and only then takes the judged streams.
  local opening="echo '$sg_nonce begins' >&218"
  case $sg_reading in
    apart) opening+='; exec >&218 2>&219' ;;
    merged) opening+='; exec >&218 2>&1' ;;
    whole | none) opening+="; printf '\\e]7771;$sg_nonce;\\a'" ;;
  esac
  opening+='; exec 218>&- 219>&-; unset __sg_text'
  local main='IFS= read -r -d "" __sg_code <&3 && IFS= read -r -d "" __sg_text <&3 || exit; exec 3<&-; eval "$__sg_text"; '
  exec 2>/dev/null
  trap 'words+=";interrupted"' INT QUIT
  trap 'words+=";finished"' USR2
  trap 'words+=";unrun126"' VTALRM
  trap 'words+=";unrun127"' ALRM
  trap 'words+=";pipefail"' PROF
  sg_stop &
  stopper=$!
  "$BASH" --noprofile --norc -c "$main$sg_run" cell 2>&1 217<&- \
    3< <(printf '%s\0' "$sg_code" "$sg_prelude$hooks"$'\n'"$sg_values; eval \"\$__sg_restore\"; $opening")
  status=$?

  kill -USR1 $stopper
  while kill -0 $stopper; do wait $stopper; done
  # The end of this session hangs up on what is left. A filter in >(…) gets two seconds to finish first.
  while ((tries-- > 0)) && ! sg_is_alone; do
    sg_look 0
    [[ $sg_left ]] || break
    read -r -t $sg_pause order <&217
  done
  ((tries < 0)) && words+=';left'
  [[ $sg_reading == whole ]] && printf '\e]7771;%s;\a' "$sg_nonce"
  sg_mark "ended;$status$words"
  exit 0
}

# Whether grep can show that this bash has no child, and is alone in its process group. It is ten times as quick as
# `sg_look`, which decides where there is any doubt.
sg_is_alone() {
  local files=(/proc/[0-9]*/stat)
  [[ $(LC_ALL=C exec grep -lE "\) [^Z] ($$ [0-9]+|[0-9]+ $$) " "${files[@]}" 217<&-) == "/proc/$$/stat" ]]
}

# Lists each live process in sg_table, as PID:PARENT:GROUP:START.
sg_rows() {
  local file line fields
  sg_table=()
  if [[ -r /proc/$$/stat ]]; then
    for file in /proc/[0-9]*/stat; do
      line=
      read -r -d '' line <"$file"
      fields=(${line##*) })
      [[ $line && ${fields[0]} != Z ]] && sg_table+=("${line%% *}:${fields[1]}:${fields[2]}:${fields[19]}")
    done
  else
    while read -r -a fields; do
      [[ ${fields[3]} != Z* ]] && kill -0 "${fields[0]}" && sg_table+=("${fields[0]}:${fields[1]}:${fields[2]}:0")
    done <<<"$(ps -A -o pid= -o ppid= -o pgid= -o stat=)"
  fi
}

# Sets sg_left to the cell's processes: this session's process group, those found before, and all their descendants.
# Never among them are this session's own bash and the process $1. The only root is $$, so no bad id can start the walk.
sg_look() {
  local row pid rest group own more=1 chosen=' '
  sg_rows
  for row in "${sg_table[@]}"; do [[ $row == $$:* ]] && own=${row%:*} && own=${own##*:}; done
  while [[ $more ]]; do
    more=
    for row in "${sg_table[@]}"; do
      pid=${row%%:*} rest=${row#*:} group=${rest#*:} group=${group%:*}
      ((pid > 1 && pid != $$ && pid != $1)) && [[ $chosen != *" $pid "* ]] || continue
      # Where a login wrapper leads the group, its older members are not the cell's.
      if [[ " $$$chosen" == *" ${rest%%:*} "* || $sg_known == *" $pid:${row##*:} "* ]] ||
        { [[ $group == "$own" ]] && ((own > 1 && (own == $$ || pid > $$))); }; then
        chosen+="$pid " sg_known+=" $pid:${row##*:} " more=1
      fi
    done
  done
  sg_left=${chosen# }
}

# Waits to be sent the name of a signal, and then keeps running until no process of the cell is left. Until then,
# it answers ASK with how the terminal stands, for `input-state.ts`: on one line, so that no output gets into it.
sg_stop() {
  local signal next over self
  while read -r signal <&217 || return; [[ $signal == ASK ]]; do
    next=$(exec </dev/tty; read -t 0 && echo unread; stty -a); printf '\e]7774;%s;%s\a' "$sg_nonce" "${next//$'\n'/ }" >/dev/tty; done
  trap 'over=1' USR1
  self=$(exec "$BASH" -c 'echo $PPID')
  while ((self > 1)); do
    sg_look "$self"
    [[ $sg_left || -z $over ]] || return
    if [[ $sg_left && $signal ]]; then
      kill -s "$signal" $sg_left
      [[ $signal == KILL ]] || signal=
    fi
    read -r -t $sg_pause next <&217 && signal=$next
  done
}
