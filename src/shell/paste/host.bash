# Follows `near.bash`, and hands it a pasted cell that has host=.
# What the reader's shell had of its own is not among the run's values, and stays here.
__sg_on_host() {
  local IFS=$' \t\n' __sg_name __sg_own __sg_values=
  for __sg_name in $__sg_sends; do
    __sg_own=__sg_was_$__sg_name
    [[ " $__sg_gives $__sg_secrets " == *" $__sg_name "* || ${!__sg_own-} != $'\n'"${!__sg_name-}"$'\n\n'"${!__sg_name-}"$'\n' ]] &&
      __sg_values+=" $__sg_name"
  done
  __sg_remote "$__sg_where" "$__sg_mark" "${__sg_read/stdout/apart}" "$__sg_remote" "$__sg_watched" $__sg_values
}
