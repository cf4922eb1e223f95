# The reader's half of a pasted host= cell. For a runner, `server/ssh` does this job.
# The cell takes two sessions of one connection. The first has no terminal: it carries the order there, and judged
# output back. The second has the terminal, and runs the cell. `far.bash` joins them.
# The caller defines `__sg_tell WORD`, which is told how far the cell got; `connection-loss.ts` reads those words.

# Reads up to the next mark, leaves its words in __sg_line, and fails unless they start with $1. What precedes it is a
# banner or a profile's chatter, which is shown but is not the cell's output.
__sg_await() {
  while IFS= builtin read -r __sg_line; do
    [[ $__sg_line =~ $__sg_nonce\;(.*)$'\a' ]] && { __sg_line=${BASH_REMATCH[1]} && [[ $__sg_line == "$1"* ]]; return; }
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

# Usage: __sg_remote HOST NONCE READING CODE SECRETS NAME...
# SECRETS matches the upper-case names of the variables whose final values the host is to tell.
# Returns the cell's status, or else 255.
__sg_remote() {
  builtin set +eu +o pipefail
  local IFS=$' \t\n' TMOUT= __sg_host=$1 __sg_nonce=$2 __sg_reading=$3 __sg_text=$4 __sg_secret_names=$5
  local __sg_folder __sg_line __sg_first __sg_second __sg_result=255
  shift 5
  # The folder is under /tmp, since the path of a socket has to be short.
  __sg_folder=$(command mktemp -d /tmp/stepgate-XXXXXXXX) || return 255
  trap '__sg_part; builtin exit 130' INT TERM HUP
  trap : PIPE
  [[ $(exec ssh -G -- "$__sg_host" 2>/dev/null </dev/null) != *$'\nserveraliveinterval 0\n'* ]] || __sg_options+=("$__sg_keepalive")
  __sg_options+=(-S "$__sg_folder/socket" -o ClearAllForwardings=yes)
  command mkfifo "$__sg_folder"/{in,out,err} && __sg_attend "$@"
  __sg_part
  return $__sg_result
}

__sg_part() {
  exec 5>&- 6<&- 7<&- 8<&-
  [[ -z $__sg_first ]] || builtin kill "$__sg_first" 2>/dev/null
  command rm -rf -- "$__sg_folder"
}

__sg_attend() {
  local __sg_ending __sg_word __sg_values
  (exec ssh -T -E /dev/tty "${__sg_options[@]}" -o ControlMaster=yes -- "$__sg_host" "$__sg_open") \
    <"$__sg_folder/in" >"$__sg_folder/out" 2>"$__sg_folder/err" &
  __sg_first=$!
  exec 5>"$__sg_folder/in" 6<"$__sg_folder/out" 7<"$__sg_folder/err" 4>&2
  exec 8< <(exec 5>&- 6<&- <&7 && __sg_await ready && __sg_relay)
  builtin printf '%s\nsg_open %s\n' "$__sg_far" "$__sg_nonce" >&5 2>/dev/null
  __sg_await ready <&6 && [[ $__sg_line =~ ^ready\;(/[A-Za-z0-9/-]+)\;$ ]] || return
  {
    command ssh -tt "${__sg_options[@]}" -o ControlMaster=no -o LogLevel=ERROR -- "$__sg_host" \
      "$__sg_join $__sg_nonce ${BASH_REMATCH[1]}" 4>&- 5>&-
    builtin echo GONE >&5 2>/dev/null
  } </dev/tty >/dev/tty 2>&1 6<&- 7<&- 8<&- &
  __sg_second=$!
  __sg_await joined <&6 || return
  # This comes before the order, since ssh puts the terminal's modes back as soon as the cell has ended.
  __sg_is_piped && command stty opost </dev/tty

  __sg_values=$(LC_ALL=C && for __sg_word; do builtin declare -p "$__sg_word" &>/dev/null && builtin export "$__sg_word" && builtin declare -p "$__sg_word"; done)
  __sg_tell sent
  (
    LC_ALL=C
    [[ ${__sg_earlier-} != *[0-9a-z]* ]] || builtin printf '__sg_earlier=lost '
    builtin printf '__sg_%s=%q ' reading "$__sg_reading" code "$__sg_text" load "$__sg_values" watched "$__sg_secret_names"
    builtin echo
  ) >&5
  trap 'builtin echo INT >&5' INT
  trap 'builtin echo TERM >&5' TERM
  __sg_await begins <&6 || { [[ $__sg_line == unsound || $__sg_line == outdated ]] && __sg_tell "$__sg_line" && __sg_result=2; return; }

  __sg_is_piped && exec 4>&1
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
