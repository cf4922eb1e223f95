# What a pass sets ends with it. The first argument of `loop` and `end_pass` is the name of the item, and the rest are collected.
__sg_json() {
  local __sg_text=${!1-} __sg_pair
  for __sg_pair in '\\' '""' $'\nn' $'\tt' $'\rr' $'\eu001b'; do __sg_text=${__sg_text//"${__sg_pair:0:1}"/"\\${__sg_pair:1}"}; done
  if [[ -v $1 ]] && __sg_is_set "$2" "$1"; then printf '"%s"' "$__sg_text"; else printf null; fi
}
__sg_rewind() { while ((${#__sg_undo[@]} > __sg_start_$1)); do eval "${__sg_undo[-1]}"; unset '__sg_undo[-1]'; done; }
__sg_is_set() { local __sg_each; for __sg_each in "${__sg_undo[@]:__sg_start_$1}"; do [[ $__sg_each == ": $2;"* ]] && return; done; }
loop() {
  local __sg_name
  printf -v "__sg_start_$1" %s "${#__sg_undo[@]}"
  for __sg_name in "${@:2}"; do printf -v "__sg_all_$1_$__sg_name" %s ''; __sg_set "$__sg_name" -x '{}'; done
}
pass() { local REPLY; __sg_rewind "$1"; printf '%s\n' "${!2}"; read -rp "$1 for this pass: " && __sg_set "$1" -x "$REPLY"; }
end_pass() {
  local __sg_name __sg_all
  for __sg_name in "${@:2}"; do declare -g "__sg_all_$1_$__sg_name+=,$(__sg_json "$1" "$1"):$(__sg_json "$__sg_name" "$1")"; done
  __sg_rewind "$1"
  for __sg_name in "${@:2}"; do __sg_all=__sg_all_$1_$__sg_name && __sg_set "$__sg_name" -x "{${!__sg_all#,}}"; done
}
