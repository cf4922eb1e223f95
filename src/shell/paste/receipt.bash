# What the shell tells the page about a cell. `receipt.ts` reads it.

# Adds the latest try, with the streams that differ from those of the one before.
add_try() {
  local pair name sent
  sg_fields+=("try$sg_flags" '' "$sg_status $sg_began $sg_ended $(date +%s)")
  for pair in stdout=sg_out stderr=sg_err both=sg_both ${sg_read:+unread=sg_unread}; do
    name=${pair#*=} sent=sg_sent_${pair%=*}
    [[ ${!name} == "${!sent}" ]] || sg_fields+=(stream "${pair%=*}" "${!name}")
    printf -v "$sent" %s "${!name}"
  done
}

add_masked() {
  local sg_copy=$3
  if mask sg_copy; then sg_fields+=("$1 masked" "$2" "$sg_copy"); else sg_fields+=("$@"); fi
}

# A value is given only where the page has asked for it. The page has a capture already, as the cell's output.
add_changes() {
  local at name words sg_copy
  for ((at = 0; at < ${#sg_left[@]}; at += 3)); do
    name=${sg_left[at]} words=changed sg_copy=
    [[ $name == "$sg_capture" ]] && continue
    [[ ${sg_left[at + 1]} == unset ]] && words+=' unset'
    [[ ${sg_left[at + 1]} == -*x* ]] && words+=' exported'
    [[ " $sg_needs " == *" $name "* || (" $sg_records " == *" $name "* && ${sg_left[at + 1]} != -*[aA]*) ]] && words+=' given' sg_copy=${sg_left[at + 2]}
    add_masked "$words" "$name" "$sg_copy"
  done
  for name in $sg_needs; do [[ ${!name+set} ]] && add_masked environment "$name" "${!name}"; done
  for name in "${sg_commands[@]}"; do add_masked command '' "$name"; done
  [[ $sg_moved ]] && add_masked cwd '' "$sg_cwd"
}

# A receipt that would not fit a tall screen goes into a file, unless it may hold a secret that the cell never reported.
print_receipt() {
  local text sum ending file=${sg_home%/*}/receipt-$sg_id.txt
  add_changes
  text=$(printf '%s\0' "$sg_id" $(cat "$sg_home/ran-$sg_id" 2>/dev/null | wc -l) "${sg_shell[@]}" "${sg_fields[@]}" | gzip -c | base64 | tr -d '\n')
  sum=$(printf %s "$text" | cksum)
  ending="[stepgate $sg_id ends: exit $sg_status, check ${sum%%[!0-9]*}]"
  text="[stepgate $sg_id receipt]"$'\n'$(printf '%s\n' "$text" | fold -w 76)
  if ((${#text} > 40 * 77)) && [[ -z $sg_setter || ($sg_setter == vouched && $sg_dumped) ]] && printf '%s\n' "$text" "$ending" >"$file"; then
    text="[stepgate $sg_id saved] The receipt is long. Give the page this file, or its text:"$'\n'$file
  fi
  printf '\n%s\n%s\n' "$text" "$ending"
}
