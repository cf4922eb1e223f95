# What every shell cell runs under: on this machine, on another host, or pasted. It works in bash 4.1 and later.
# The cell shares this shell, so each name has a prefix and each command is called through `builtin`.
# Whoever loads this sets __sg_code and __sg_watched (the names of secrets), and defines:
#   __sg_finish                   passes on what the cell has left
#   __sg_tell WORD                says "unrun" where a command of the last pipeline could not be run
#   __sg_tell_secret NAME VALUE   makes a secret known before the cell can print it

__sg_return() { builtin return "$__sg_status"; }

# Its arguments are `$?` and the statuses of the last pipeline, of which pipefail shows only the rightmost failure.
__sg_end() {
  __sg_status=$1
  builtin set +xv
  [[ $BASH_SUBSHELL == 0 && -z ${__sg_ended-} ]] || builtin return 0
  __sg_ended=1
  [[ -z $__sg_watched ]] || __sg_watch_secrets
  # A local variable here would be passed on as the cell's own, so the statuses are joined without setting IFS.
  builtin printf -v __sg_statuses ' %s ' "$@"
  [[ $__sg_statuses != *' 12'[67]' '* ]] || __sg_tell unrun
  __sg_finish
}

# A cell that sets an EXIT trap of its own has replaced ours, so an early exit has to be noticed here.
# The builtin gets the same arguments and the same `$?`, because in a trap a bare exit does not go by `$?`.
exit() {
  {
    builtin eval "$__sg_ending" "$?" "${PIPESTATUS[@]}"
    if (($#)); then builtin :
    elif [[ ${__sg_failure-} == "$BASHPID "* ]]; then builtin set -- "${__sg_failure#* }"
    # From bash 5.3 on, a bare exit in an ERR or signal trap keeps an earlier status, which a function cannot see.
    elif ((${BASH_TRAPSIG:-0} && !__sg_status)); then builtin set -- 1
    fi
  } >/dev/null 2>&1
  if { __sg_return; } >/dev/null 2>&1; then builtin exit "$@"; else builtin exit "$@"; fi
}

# A cell's own DEBUG or RETURN trap would print into what is passed on.
__sg_ending='builtin trap - DEBUG RETURN; __sg_end'
__sg_tail='{ builtin eval "$__sg_ending" "$?" "${PIPESTATUS[@]}"; } >/dev/null 2>&1'
# A cell may end in a comment or a backslash.
__sg_gap=$'\n\n'
# Every EXIT trap begins with this text, which leaves `$?` as it was.
__sg_on_exit=$__sg_tail'; {
  [[ -z $__sg_watched ]] || __sg_keep_failure "$__sg_status"
  __sg_return && builtin :
} >/dev/null 2>&1'

# A bare exit in an EXIT trap keeps the status that set the trap off. Before bash 5.1, one run of a DEBUG trap makes bash
# forget that, so the function above has to be told of a failure, and has to stand in for the builtin.
__sg_keep_failure() {
  [[ $1 != 0 && $BASH_VERSION == @(4|5.0).* ]] || builtin return 0
  __sg_failure="$BASHPID $1"
  builtin trap '[[ $BASH_COMMAND != @(builtin|command)" exit"?( *">"*) ]] || exit' DEBUG
}

# Runs before each command, with `$?` and `$_`, which it thereby leaves as they were. It would spoil the status that a
# bare exit in an EXIT trap is to keep, so the cell's own EXIT trap is made to begin as ours does, which ends the watch.
__sg_watch() {
  if [[ " ${__sg_command-}" == *' trap '* ]]; then
    builtin eval "builtin set -- $1 $(builtin trap -p EXIT)"
    if [[ $# != 5 || $4 == "$__sg_on_exit"* || $4 == "${__sg_inherited-$__sg_on_exit}" ]]; then builtin :
    # A subshell is shown its parent's trap, and to set that here would run it a second time.
    elif [[ $__sg_command_pid != "$BASHPID" ]]; then __sg_inherited=$4
    # The trap may have begun already, if `trap` was the last command or a subshell failed straight after it.
    elif __sg_is_in_exit_trap; then builtin trap - DEBUG && __sg_keep_failure "$1"
    else builtin trap -- "$__sg_on_exit"$'\n'"$4" EXIT
    fi
  fi
  __sg_command=$BASH_COMMAND __sg_command_pid=$BASHPID
  __sg_watch_secrets
}

# Bash runs no EXIT trap in a subshell that was started inside one.
__sg_is_in_exit_trap() { [[ -z $(builtin trap 'builtin echo outside' EXIT) ]]; }

__sg_watch_secrets() {
  local IFS=$'\n' __sg_name
  builtin eval "builtin set -- $__sg_secret_words"
  [[ $* != "${__sg_told=$*}" ]] || builtin return 0
  __sg_told=$* IFS=' '
  for __sg_name in $__sg_watched; do
    [[ -z $1 ]] || __sg_tell_secret "$__sg_name" "$1"
    builtin shift
  done
}

# A deleted folder is replaced by another deleted one, so that relative paths reach nothing, as in any shell.
__sg_enter() {
  builtin cd -- "$1" 2>/dev/null && builtin return
  builtin printf 'The working directory %s is gone.\r\n' "$1" >/dev/tty
  command mkdir "$__sg_home/gone" && builtin cd "$__sg_home/gone" && command rmdir "$__sg_home/gone"
}

# This is text, because a trap that is set in a function does not hold in the same way outside it.
__sg_start='
  builtin shopt -s inherit_errexit 2>/dev/null || builtin true
  builtin trap "$__sg_on_exit" EXIT
  builtin set -euo pipefail
  if [[ -n $__sg_watched ]]; then
    builtin eval "builtin printf -v __sg_secret_words '\''\"\${%s[*]-}\" '\'' $__sg_watched"
    builtin set -T
    builtin trap '\''{ __sg_watch $? "$_"; } 2>/dev/null'\'' DEBUG
  fi'
