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
    builtin printf '\0\0%s-cwd\n%s\0' "$1" "${__sg_from-${PWD-}}"
    builtin printf '\0%s-settings\n' "$1"
    __sg_settings
    builtin printf '\0\0%s-umask\n' "$1"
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
    # It has a writer of its own for a moment, since opening would wait for ever if the runner has gone already.
    # It is a new program, so that it keeps none of the descriptors that this bash has put aside.
    (
      TMOUT= "$BASH" -pc '{ exec 9<>"$0" <"$0" && exec 9>&- && read -r; } || kill -HUP 0' "$__sg_home/lifeline" &
      __sg_report watchdog $!
    )
  fi
}

__sg_tell() { __sg_report "$1"; }

__sg_take_order() {
  local LC_ALL=C pid size
  # A spare that starts as its runner dies misses the hang-up. With a writer of its own for a moment, it does not wait for ever.
  exec 9<>"$__sg_home/orders" 8<"$__sg_home/orders" && exec 9>&- || builtin exit 1
  __sg_report ready "$$ $PPID"
  IFS=' ' builtin read -r -u 8 pid size
  [[ $pid == "$$" ]] || builtin exit 1
  IFS= builtin read -r -u 8 -N "$size" __sg_order
  exec 8<&-
}

__sg_check_syntax() {
  local extglob=-u flag=+O
  [[ $__sg_code != *extglob* && $__sg_load != *'shopt -s extglob'* ]] || extglob=-s flag=-O
  # After `set -n` bash reads the rest and runs none of it. An open here-document is only a warning, so any complaint counts.
  __sg_complaint=$(builtin shopt $extglob extglob && builtin eval $'builtin set -n\n'"$__sg_code" 2>&1) &&
    [[ -z $__sg_complaint ]] && return
  # Only a bash of its own gives the cell's line numbers.
  __sg_report syntax "$(LC_ALL=C "$BASH" --noprofile --norc $flag extglob -n -c "$__sg_code" cell 2>&1)"
  builtin exit 2
}

__sg_take_order
trap - INT QUIT
builtin eval "$__sg_order"
builtin unset __sg_order __sg_restore
# These functions are removed because both dumps would list them, and each of their lines costs a write.
builtin unset -f __sg_take_order __sg_check_syntax __sg_enter
[[ -n ${__sg_earlier+set} ]] || builtin unset -f __sg_wait
__sg_dump before
