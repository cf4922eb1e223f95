# The reader's shell gets the plain variables that cells set, to look at and to change. The rest is kept in __sg_left.
__sg_names=${__sg_names-} __sg_left=${__sg_left-}
__sg_set() {
  local __sg_was=$(declare -p "$1" 2>/dev/null)
  __sg_undo+=(": $1; unset -v $1; __sg_names='$__sg_names'; ${__sg_was:+declare -g ${__sg_was#declare }}")
  __sg_names=${__sg_names/ $1 /}
  [[ $1 =~ ^(PS.|PROMPT.*|HIST.*|TMOUT|IFS|OLDPWD)$ ]] || ! unset -v "$1" || [[ $2 == *[aA]* ]] && return
  __sg_names+=" $1 " && [[ $2 == unset ]] || declare -g "$2" "$1=$3"
}
__sg_fail() { echo "[failed: $1]" >&2; return 1; }
__sg_cell() {
  local __sg_{capture,secret,empty,folder,directory,lax,sets,judged,at}= sg_{status,kept,snapshot,dumped,cwd,flags}= sg_left=()
  local __sg_exit=0 __sg_lang=sh __sg_home=$STEPGATE_RUN_DIR/.hand "${@/#/__sg_}"
  { eval "$("$BASH" -p "$__sg_home/run.bash" "$__sg_home" "$__sg_capture" 4< <(
    __sg_code=$(command cat <&3) IFS=' '
    __sg_load=$__sg_left$'\n'$(for __sg_at in $__sg_names; do echo "unset -v $__sg_at" && declare -p "$__sg_at" 2>/dev/null; done)
    printf -v __sg_load '%s\n__sg_enter %q' "$__sg_load" "$PWD"
    for __sg_at in __sg_{home,code,load,lang,folder,directory,lax}; do printf '%s=%q\n' "$__sg_at" "${!__sg_at}"; done
  ) 3<&-)"; } 6>&1
  [[ -z $__sg_capture || $__sg_secret ]] || printf '%s\n' "$sg_kept"
  echo "[exit code ${sg_status:-unknown}]" >&2
  [[ $__sg_exit == any || ,$__sg_exit, == *",$sg_status,"* ]] || { [[ $__sg_exit == evidence ]]; return; }
  for __sg_at in 126 127; do [[ "$sg_flags unrun$sg_status" != *unrun$__sg_at* || ,$__sg_exit, == *,$__sg_at,* ]] || __sg_fail "a command never ran ($__sg_at)" || return; done
  [[ $sg_flags != *pipefail* || $__sg_judged$sg_status == 0 ]] || __sg_fail 'a command before the end of the last pipeline failed' || return
  [[ -z $__sg_capture || $__sg_empty || $sg_kept == *[^[:space:]]* ]] || __sg_fail 'nothing to keep' || return
  [[ $sg_kept != *$'\377'* ]] || __sg_fail 'the output is not text, so it cannot be kept' || return
  __sg_undo+=("$(printf '__sg_left=%q; builtin cd %q' "$__sg_left" "$PWD")")
  [[ -z $sg_dumped ]] || { __sg_left=$sg_snapshot && builtin cd -- "$sg_cwd"; }
  for ((__sg_at = 0; __sg_at < ${#sg_left[@]}; __sg_at += 3)); do __sg_set "${sg_left[@]:__sg_at:3}"; done
  for __sg_at in $__sg_sets; do __sg_undo+=(": $__sg_at;"); done
  [[ -z $__sg_capture ]] || __sg_set "$__sg_capture" -x "$sg_kept"
}
