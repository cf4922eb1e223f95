# What every shell cell runs under: on this machine, on another host, pasted or by hand. It works in bash 4.1 and later.
# The cell shares this shell, so each name has a prefix and each command is called through `builtin`.
# Whoever loads this sets __sg_code, __sg_load and __sg_jobs (the file that lists the run's jobs), and defines:
#   __sg_finish      passes on what the cell has left
#   __sg_tell WORD   says "unrun126" or "unrun127" where a command of the last pipeline had that status, and "pipefail" as below

__sg_return() { builtin return "$__sg_status"; }

# Whether a later failure hides an earlier one among these statuses of a pipeline. 126 and 127 are told apart. A closed pipe
# is no failure, nor is a 1 from a place where the cell's text has a program such as grep, whose 1 is an answer.
__sg_hides() {
  local IFS=' ' __sg_at __sg_part=$'([^|;\n\'"\\]|[(][^()]*[)]|\\\\.|\'[^\']*\'|"([^"\\]|\\\\.)*")*' __sg_bar='[|]&?[[:space:]]*' __sg_edge=$'(^|$|[;\n()#`]|&&|[|][|])'
  for ((__sg_at = 1; __sg_at < $#; __sg_at++)); do
    [[ ! ${!__sg_at} =~ ^(0|12[67]|141)$ && ${*:__sg_at+1} == *[1-9]* ]] && [[ ${!__sg_at} != 1 || ! $__sg_code$'\n'$(builtin declare -f -- ${__sg_code//[^[:alnum:]_-]/ }) =~ \
      $__sg_edge($__sg_part$__sg_bar){$((__sg_at - 1))}($__sg_part[^-[:alnum:]_.|])?([a-z]*grep|rg|diff|cmp)[[:blank:]]$__sg_part($__sg_bar$__sg_part){$(($# - __sg_at))}$__sg_edge ]] && builtin return 0
  done
  builtin return 1
}

# Its arguments are how deep in subshells the cell's own end is, `$?`, and the statuses of the last pipeline.
__sg_end() {
  # Bash 4.4 gives an EXIT trap the status 0 after an `exec` that has failed. Inside `[[ ]]`, its BASH_COMMAND is that test.
  __sg_status=$2 __sg_each=$2$BASH_COMMAND && builtin set +xv && [[ $__sg_each != 0*(*=* |builtin |command )exec\ * ]] || builtin set -- "$@" 127
  [[ $BASH_SUBSHELL == "$1" && -z ${__sg_ended+set} ]] || builtin return 0
  __sg_ended=
  for __sg_each; do [[ $__sg_each != 12[67] ]] || __sg_tell "unrun$__sg_each"; done
  ! __sg_hides "${@:3}" || __sg_tell pipefail
  [[ -z ${__sg_jobs-} ]] || __sg_note_jobs || builtin :
  __sg_finish
}

# A cell's own DEBUG or RETURN trap would print into what is passed on.
__sg_ending='builtin trap - DEBUG RETURN; __sg_end'
__sg_tail='{ builtin eval "$__sg_ending" 0 "$?" "${PIPESTATUS[@]}"; } >/dev/null 2>&1'
# A cell that sets an EXIT trap has replaced ours, so the alias of `exit` evaluates this first. It runs in a subshell,
# prints nothing and keeps `$?`, so the builtin acts as in plain bash. A function in its place would hide the ERR trap.
__sg_exit='builtin eval "$__sg_ending" 1 "$?" "${PIPESTATUS[@]}" || builtin :; builtin exit "$__sg_status"'

# Prints a command for each option, alias and limit that is carried.
__sg_settings() {
  local __sg_name
  builtin shopt -p && builtin shopt -po noclobber || builtin :
  for __sg_name in "${!BASH_ALIASES[@]}"; do builtin printf 'alias -- %q=%q\n' "$__sg_name" "${BASH_ALIASES[$__sg_name]}"; done
  for __sg_name in Sc Hc Sd Hd Se He Sf Hf Si Hi Sl Hl Sm Hm Sn Hn Sq Hq Sr Hr Ss Hs St Ht Su Hu Sv Hv Sx Hx; do
    builtin printf 'ulimit -%s ' $__sg_name && builtin ulimit -$__sg_name || builtin echo
  done 2>/dev/null
}

__sg_note_jobs() {
  local - && builtin set +u && [[ $! != "$__sg_no_job" ]] || builtin return
  local __sg_rest=$(builtin jobs -lr) __sg_id=$'(^|\n)(\\[[0-9]+\\].)? +([0-9]+) (.*)'
  while [[ $__sg_rest =~ $__sg_id ]]; do
    builtin echo "${BASH_REMATCH[3]}" && __sg_rest=${BASH_REMATCH[4]}
  done >>"$__sg_jobs" && builtin echo >>"$__sg_jobs"
}

# A fresh bash does not know the jobs of earlier cells, so they are looked for by their ids. "lost" stands for one that
# was hung up on. Nothing can give the status of such a job, so `wait $!` fails.
__sg_wait() {
  local IFS=$' \n' __sg_job __sg_state __sg_last=$(builtin set +u && builtin echo "$!")
  if [[ $* == "${__sg_no_job-none}" || ($# == 0 && $__sg_last == "${__sg_no_job-}" && $__sg_earlier == *lost) ]]; then
    builtin echo 'wait: Nobody saw how the job of an earlier cell ended. Start it and wait for it in one cell.' >&2
    builtin return 127
  fi
  (($#)) || for __sg_job in ${__sg_earlier//lost}; do
    while builtin read -r __sg_state <"/proc/$__sg_job/stat" || __sg_state=$(command ps -o stat= -p "$__sg_job"); do
      [[ ${__sg_state##*) } != Z* ]] && command sleep 0.1 || builtin break
    done 2>/dev/null
  done
}

# Without `set -u`, an unset `$!` would turn `wait $!` into a bare wait, so it is given the id of a process that has ended.
__sg_allow_unset() {
  builtin set +u
  [[ -z ${__sg_earlier+set} ]] || { builtin : <(builtin :) && __sg_no_job=$!; }
}

# A deleted folder is replaced by another deleted one, so that relative paths reach nothing, as in any shell.
__sg_enter() {
  builtin cd -- "$1" 2>/dev/null && builtin return
  builtin printf 'The working directory %s is gone.\r\n' "$1" >/dev/tty
  command mkdir "$__sg_home/gone" && builtin cd "$__sg_home/gone" && command rmdir "$__sg_home/gone"
}

# These two are text, because a variable or a trap that is set in a function does not hold in the same way outside it.
# The settings come last, so that they do not change how functions are read, and twice, since limits depend on each other.
__sg_restore='
  builtin set -e; builtin shopt -s extglob; builtin eval "$__sg_load"; builtin shopt -u extglob; builtin unset __sg_load
  builtin eval "${__sg_carried-}" 2>/dev/null || builtin :; builtin eval "${__sg_carried-}"; builtin unset __sg_carried
  builtin shopt -s expand_aliases inherit_errexit 2>/dev/null || builtin :
  builtin alias exit='\''exit ${__sg_exit+`{ eval "$__sg_exit"; } >/dev/null 2>&1`${__sg_ended=}}'\''
  [[ ! -s ${__sg_jobs-} ]] || __sg_earlier=$(<"$__sg_jobs")
  [[ -z ${__sg_earlier+set} ]] || wait() { { ((BASH_SUBSHELL)) || __sg_wait "$@"; } && builtin wait "$@" || builtin return; }'
__sg_start='builtin trap "$__sg_tail; { __sg_return && builtin :; } >/dev/null 2>&1" EXIT; builtin set -euo pipefail'
