# Follows `prelude.bash` in a shell cell on this machine: waits for an order, checks the syntax, and loads what
# earlier cells left.
__sg_home=$1
set --
trap '' INT QUIT

__sg_report() {
  builtin printf '\0%s\n%s\0' "$1" "${2-}" 1<>"$__sg_home/reports"
}

__sg_dump() {
  {
    builtin printf '\0%s\n' "$1"
    builtin declare -p
    builtin printf '\0\0%s-names\n' "$1"
    builtin declare -F
    builtin printf '\0\0%s-functions\n' "$1"
    builtin declare -f
    builtin printf '\0\0%s-cwd\n%s\0' "$1" "${PWD-}"
    builtin printf '\0%s-umask\n' "$1"
    builtin umask
    builtin printf '\0'
  } 1<>"$__sg_home/reports"
}

__sg_finish() {
  __sg_dump after
  # Bash 4.4 has no way to give `$!` a default.
  local -
  builtin set +u
  if [[ -n $! && -n $(builtin jobs -pr) ]]; then
    # Only the runner writes to the lifeline, so this ends the cell's background jobs when the runner is gone.
    (
      (
        # With a writer of its own for a moment, since opening would wait for ever if the runner has gone already.
        { exec 9<>"$__sg_home/lifeline" <"$__sg_home/lifeline" && exec 9>&- && builtin read -r; } || builtin kill -HUP 0
      ) >/dev/null 2>&1 &
      __sg_report watchdog $!
    )
  fi
}

__sg_tell() { __sg_report "$1"; }

__sg_tell_secret() {
  local __sg_receipt
  builtin printf '\0%s\n%s\0' "$1" "$2" 1<>"$__sg_home/secrets"
  builtin read -r __sg_receipt <"$__sg_home/receipts" || :
}

__sg_take_order() {
  local LC_ALL=C pid size
  __sg_report ready "$$ $PPID"
  {
    IFS=' ' builtin read -r pid size
    [[ $pid == "$$" ]] || builtin exit 1
    IFS= builtin read -r -N "$size" __sg_order
  } <"$__sg_home/orders"
}

__sg_check_syntax() {
  local extglob=-u flag=+O
  [[ $__sg_code != *extglob* ]] || extglob=-s flag=-O
  # After `set -n` bash reads the rest and runs none of it. An open here-document is only a warning, so any complaint counts.
  __sg_complaint=$(builtin shopt $extglob extglob && builtin eval $'builtin set -n\n'"$__sg_code" 2>&1) &&
    [[ -z $__sg_complaint ]] && return
  # Only a bash of its own gives the cell's line numbers.
  __sg_report syntax "$(LC_ALL=C "$BASH" --noprofile --norc $flag extglob -n -c "$__sg_code" cell 2>&1)"
  builtin exit 2
}

__sg_take_order
trap - INT QUIT
set -e
builtin shopt -s extglob
builtin eval "$__sg_order"
builtin shopt -u extglob
builtin unset __sg_order
# These functions are removed because both dumps would list them, and each of their lines costs a write.
builtin unset -f __sg_take_order __sg_check_syntax __sg_enter
[[ -n $__sg_watched ]] ||
  builtin unset -f __sg_watch __sg_watch_secrets __sg_tell_secret __sg_keep_failure __sg_is_in_exit_trap
__sg_dump before
