# The host's half of a host= cell. Any bash can read it, so that one too old can say so.
# On Linux it needs no program but bash and writes no file, so it works where the disk is full.

# The first session opens descriptors for the second: 216 brings signals, 217 orders, and 218 and 219 are stdout and stderr.
# With a second argument and `keeping.bash`, the sessions take further cells until either says "stale". Then no order runs.
sg_open() {
  local door=/proc/$$/fd line orders=0
  sg_nonce=$1
  if [[ -p $door/1 && -w $door/1 && -p $door/2 && -w $door/2 ]] && exec 216<> <(:) 217<> <(:); then
    exec 218>&1 219>&2
  else
    sg_folder=$(mktemp -d /tmp/stepgate-XXXXXXXX) || exit
    trap 'rm -rf -- "$sg_folder"' EXIT
    door=$sg_folder
    mkfifo "$door"/{216,217,218,219} || exit
    cat "$door/218" &
    cat "$door/219" >&2 &
    exec 216<>"$door/216" 217<>"$door/217" 218>"$door/218" 219>"$door/219"
  fi
  sg_say ready >&2
  sg_say "ready;$door;${2:+$(exec id -G -- "$USER" 2>/dev/null)}"
  line="$sg_setup$(declare -f "${sg_attending[@]}"); sg_attend \$0 \$1 $2"
  printf '#%s\n%s\0%s' "$sg_nonce" "{ ${sg_load//SIZE/${#line}}; } <&217 && eval \"\$sg_script\"" "$line" >&217
  while IFS= read -r line; do
    case $line in
      *GONE) break ;;
      PING) sg_say alive >&218 ;;
      INT | TERM | KILL | ASK) echo "$line" >&216 ;;
      *) if ((orders++ == 0)) || sg_is_current "$door/216"; then printf '%s\n' "$line" >&217; else sg_say stale >&218; fi ;;
    esac
  done
  sg_mark gone
  exit
}
sg_attending=(sg_attend sg_say sg_mark sg_is_group_empty sg_rows sg_look sg_stop __sg_{begin,tell,finish})

# Writes a mark, which is an escape sequence that a terminal does not show.
sg_say() { printf '\e]7771;%s;%s\a\n' "$sg_nonce" "$1"; }
sg_mark() { sg_say "$1" >&218 && sg_say "$1" >&219; }

# Runs cells in the second session, which has the terminal. Each one's bash is started ahead of its order, and reads that itself.
sg_attend() {
  local setup stopper status words modes tries=20 is_kept=$3
  sg_nonce=$1 sg_pause=0.1
  exec 216<"$2/216" 218>"$2/218" 219>"$2/219" || exit
  exec 2>/dev/null
  [[ -z $is_kept ]] || { stty -ixon susp undef && modes=$(exec stty -a); }
  sg_say joined >&218
  if ((BASH_VERSINFO[0] < 5)) && { "$BASH" -ec '[[ a == b ]]; :' || "$BASH" -ec '((0)); :'; }; then
    sg_say outdated >&218
    exit
  fi
  setup="$sg_prelude"$'\n'"$(declare -f __sg_{begin,tell,finish}); __sg_nonce=$1 __sg_door=$2 __sg_is_kept=$3"
  setup+='; unset __sg_text; __sg_begin; eval "$__sg_restore"; eval "$__sg_opening"'
  trap 'words+=";interrupted"' INT QUIT
  trap 'words+=";finished"' USR2
  trap 'words+=";unrun126"' VTALRM
  trap 'words+=";unrun127"' ALRM
  trap 'words+=";pipefail"' PROF
  sg_stop &
  stopper=$!
  [[ -z $is_kept ]] || sg_find_reapers
  while :; do
    __sg_text=$setup "$BASH" --noprofile --norc -c 'eval "$__sg_text"; '"$sg_run" cell 2>&1 216<&-
    status=$?
    # The streams are opened again, since a program may have left them non-blocking.
    if [[ -z $is_kept ]] || ! sg_is_alone "$stopper" || ! exec 218>"$2/218" 219>"$2/219"; then
      modes=
      kill -USR1 $stopper
      while kill -0 $stopper; do wait $stopper; done
      # The end of this session hangs up on what is left. A filter in >(…) gets two seconds to finish first.
      while ((tries-- > 0)) && ! sg_is_group_empty && sg_look 0 && [[ $sg_left ]]; do read -r -t $sg_pause _ <&217; done
      ((tries < 0)) && words+=';left'
    fi
    [[ -z $is_kept ]] || printf '\e]7771;%s;ended\a' "$sg_nonce"
    sg_mark "ended;$status$words"
    [[ $modes ]] && sg_is_fit "$modes" || break
  done
  # The runner closes the terminal, because the end of its output could be lost if this session ended first.
  [[ -z $is_kept ]] || { sg_say stale >&218 && while read -r _ <&217; do :; done; }
  exit 0
}

# The next three functions are for the cell's own bash. It says that it begins as the last thing before its code.
__sg_begin() {
  local order extglob='[[ $__sg_code != *extglob* ]] || shopt -s extglob'
  # The subshell that checks the syntax is made while the order is still on its way. After `set -n` it runs nothing.
  order=$(IFS= read -r order <&217 && printf '%s\n' "$order" && eval "$order; $extglob" && eval $'set -n\n'"$__sg_code" 2>&1) || order+=$'\n'
  eval "${order%%$'\n'*}" && [[ ${__sg_code+set} ]] && exec 217<&- || exit
  # An open here-document is only a warning, so any complaint counts.
  if [[ $order == *$'\n'* ]]; then
    printf '%s\n' "$__sg_code" | (eval "$extglob" && export BASHOPTS && LC_ALL=C "$BASH" --noprofile --norc -n)
    printf '\e]7771;%s;unsound\a\n' "$__sg_nonce" >&218
    exit 2
  fi
  export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat AWS_PAGER=
  __sg_opening="printf '\\e]7771;$__sg_nonce;begins\\a\\n' >&218;"
  [[ -z $__sg_is_kept ]] || __sg_opening+="printf '\\e]7771;$__sg_nonce;begins\\a';"
  case $__sg_reading in
    apart) __sg_stream=$__sg_door/218 __sg_opening+='exec >&218 2>&219;' ;;
    merged) __sg_stream=$__sg_door/218 __sg_opening+='exec >&218 2>&1;' ;;
  esac
  __sg_opening+='exec 218>&- 219>&-'
}
__sg_tell() { case $1 in *127) builtin kill -ALRM $PPID ;; *126) builtin kill -VTALRM $PPID ;; *) builtin kill -PROF $PPID ;; esac; }
# The final value of each variable that may be a secret goes where the cell's output does.
__sg_finish() {
  local LC_ALL=C IFS=$'\n ' __sg_name __sg_all
  [[ -z $__sg_watched ]] || for __sg_name in $(builtin set -B && builtin eval builtin echo \"\${!{{A..Z},{a..z},_}@}\"); do
    __sg_all=$__sg_name[*]
    [[ ! ${__sg_name^^} =~ $__sg_watched ]] || builtin printf '\e]7772;%s;%s=%q\a' "$__sg_nonce" "$__sg_name" "${!__sg_all-}"
  done >>"${__sg_stream-/dev/tty}" && builtin kill -USR2 $PPID || builtin :
}

# Whether grep can show that this bash has no child, and is alone in its process group. It is ten times as quick as
# `sg_look`, which decides where there is any doubt.
sg_is_group_empty() {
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
  while read -r signal <&216 || return; [[ $signal == ASK ]]; do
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
    read -r -t $sg_pause next <&216 && signal=$next
  done
}
