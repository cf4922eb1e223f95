# This machine's half of a host= cell, for the runner and for copy and paste.
# The cell takes two sessions of one connection. The first has no terminal: it carries the order there, and judged
# output back. The second has the terminal, and runs the cell. `far.bash` joins them.
# The caller defines `__sg_tell WORD`, which is told how far the cell got; `connection-loss.ts` reads those words.

# Reads up to this mark, and leaves the rest of its line in __sg_line. What precedes it is a banner or a profile's
# chatter, which is shown but is not the cell's output.
__sg_await() {
  while IFS= builtin read -r __sg_line; do
    [[ $__sg_line != *"$__sg_nonce $1"* ]] || { __sg_line=${__sg_line#*"$__sg_nonce $1"} && return 0; }
    [[ $__sg_line != *"$__sg_nonce;"* ]] || return 1
    builtin printf '%s\r\n' "$__sg_line" >/dev/tty
  done
  return 1
}

# Whether the cell's output comes through the first session. Otherwise, nothing but marks comes that way.
__sg_is_piped() { [[ $__sg_reading == apart || $__sg_reading == merged ]]; }

# Passes a stream on to descriptor 4 as it comes, and prints the words of the mark that ends it.
__sg_relay() {
  local __sg_end_mark=$'\e'"]7771;$__sg_nonce;[a-z0-9;]*"$'\a'
  if __sg_is_piped; then
    { command tee >(LC_ALL=C command grep -a -m 1 -o "$__sg_end_mark" >&9) >&4; } 9>&1
  else
    while IFS= builtin read -r __sg_line; do
      [[ $__sg_line =~ $__sg_end_mark ]] && builtin printf '%s\n' "$BASH_REMATCH" && return
    done
  fi
}

# Usage: __sg_remote HOST SOCKET NONCE READING CODE SECRETS NAME...
# SECRETS matches the upper-case names of the variables whose final values the host is to tell.
# With no socket, the first session makes a connection for this cell alone. Returns the cell's status, or else 255.
__sg_remote() {
  builtin set +eu +o pipefail
  local IFS=$' \t\n' TMOUT= __sg_host=$1 __sg_socket=$2 __sg_nonce=$3 __sg_reading=$4 __sg_text=$5 __sg_master=no
  local __sg_folder __sg_options __sg_line __sg_first __sg_second __sg_result=255 __sg_secret_names=$6
  shift 6
  # The folder is under /tmp, since the path of a socket has to be short.
  __sg_folder=$(command mktemp -d /tmp/stepgate-XXXXXXXX) || return 255
  [[ $__sg_socket ]] || __sg_socket=$__sg_folder/socket __sg_master=yes
  trap '__sg_part; builtin exit 130' INT TERM USR1 HUP
  trap : PIPE
  if command mkfifo "$__sg_folder"/{in,out,err}; then
    # Whoever made a shared connection has chosen the options already, and has left them beside its socket.
    if [[ $__sg_master == yes ]]; then __sg_choose_options "$__sg_host"
    else builtin read -r -a __sg_options <"$__sg_socket.options"
    fi
    __sg_options+=(-S "$__sg_socket" -o ClearAllForwardings=yes)
    __sg_attend "$@"
  fi
  __sg_part
  return $__sg_result
}

__sg_part() {
  exec 5>&- 6<&- 7<&- 8<&-
  [[ -z $__sg_first ]] || builtin kill "$__sg_first" 2>/dev/null
  [[ ! -e $__sg_folder ]] || command rm -rf -- "$__sg_folder"
}

__sg_attend() {
  local __sg_far_folder __sg_ending __sg_word __sg_values
  # Both commands mean the same to any login shell, and neither holds a value.
  (exec ssh -T -E /dev/tty "${__sg_options[@]}" -o "ControlMaster=$__sg_master" -- "$__sg_host" \
    'exec bash --noprofile --norc -ps') <"$__sg_folder/in" >"$__sg_folder/out" 2>"$__sg_folder/err" &
  __sg_first=$!
  exec 5>"$__sg_folder/in" 6<"$__sg_folder/out" 7<"$__sg_folder/err"
  [[ $__sg_master == yes ]] || command rm -rf -- "$__sg_folder"
  exec 4>&2
  exec 8< <(exec 5>&- 6<&- <&7 && __sg_await ready && __sg_relay)
  builtin printf '%s\nsg_open %s\n' "$__sg_far" "$__sg_nonce" >&5 2>/dev/null
  __sg_await 'ready ' <&6 || return
  __sg_far_folder=$__sg_line
  [[ $__sg_far_folder =~ ^/[A-Za-z0-9/-]+$ ]] || return

  local __sg_join='exec 217<"$1/217" && read -r -d "" s <&217 && [[ $s == "#$0"* ]] && eval "$s"'
  {
    command ssh -tt "${__sg_options[@]}" -o ControlMaster=no -o LogLevel=ERROR -- "$__sg_host" \
      "exec bash --noprofile --norc -pc '$__sg_join' $__sg_nonce $__sg_far_folder" 4>&- 5>&-
    builtin echo "$__sg_nonce gone" >&5 2>/dev/null
  } </dev/tty >/dev/tty 2>&1 6<&- 7<&- 8<&- &
  __sg_second=$!
  __sg_await joined <&6 || return

  __sg_values=$(LC_ALL=C && for __sg_word; do builtin declare -p "$__sg_word" &>/dev/null && builtin export "$__sg_word" && builtin declare -p "$__sg_word"; done)
  LC_ALL=C builtin printf -v __sg_values '__sg_load=%q __sg_watched=%q' "$__sg_values" "$__sg_secret_names"
  [[ ${__sg_earlier-} != *[0-9a-z]* ]] || __sg_values+=' __sg_earlier=lost'
  __sg_tell sent
  (
    LC_ALL=C
    builtin printf 'sg_%s=%q ' reading "$__sg_reading" code "$__sg_text" values "$__sg_values" \
      prelude "$__sg_far_prelude" run "$__sg_far_run"
    builtin echo
  ) >&5
  trap 'builtin echo INT >&5' INT
  trap 'builtin echo TERM >&5' TERM
  trap 'builtin echo KILL >&5' USR1
  trap 'builtin echo ASK >&5' URG
  __sg_await '' <&6 || return
  [[ $__sg_line == begins ]] || { __sg_tell "${__sg_line//[^a-z]/}" && __sg_result=2 && return; }

  __sg_is_piped && exec 4>&1 && command stty opost </dev/tty
  exec 6< <(exec 5>&- 7<&- 8<&- <&6 && __sg_relay)
  # Unlike `read`, this lets a trap run at once in every version of bash.
  while builtin kill -0 "$__sg_second" 2>/dev/null; do builtin wait "$__sg_second"; done
  builtin read -r __sg_ending <&6
  builtin read -r __sg_line <&8
  # Only a mark at the end of both streams shows that neither was cut short.
  if [[ $__sg_ending == "$__sg_line" && $__sg_ending =~ \;ended\;([0-9]+)([a-z0-9\;]*) ]]; then
    __sg_result=${BASH_REMATCH[1]}
    for __sg_word in ${BASH_REMATCH[2]//;/ } ended; do __sg_tell "$__sg_word"; done
    [[ $__sg_ending != *left* ]] || builtin echo lost >>"$__sg_jobs"
  elif [[ $__sg_ending$__sg_line != *ended* ]]; then
    __sg_tell lost
  fi
}
