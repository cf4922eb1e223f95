# Follows `prelude.bash` in a cell that is pasted, or run by hand: loads what earlier cells left, and afterwards reports what differs.
set --
builtin eval "$(cat <&4)"
exec 4<&-
export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat AWS_PAGER=

# Copies each variable that is carried to one with this prefix, with a line for each element. An exported one is copied twice over.
__sg_note() {
  local __sg_name
  while IFS= builtin read -r __sg_name; do
    [[ $__sg_name =~ $__sg_not_carried ]] || builtin eval "builtin printf -v $1$__sg_name '%s\n' \"\${$1$__sg_name-}\" \"\${$__sg_name[@]}\""
  done <<<"$(builtin compgen -v && builtin compgen -e)"
}

# The snapshot has what differs from the reader's own environment. sg_left has what this cell has changed, and sg_all_NAME every element.
__sg_dump() {
  local __sg_each __sg_name __sg_was __sg_had __sg_flags __sg_text __sg_all
  __sg_note __sg_now_
  for __sg_each in "${!__sg_was_@}" "${!__sg_had_@}"; do
    __sg_name=${__sg_each#__sg_???_} __sg_text=__sg_now_${__sg_each#__sg_???_}
    [[ ${!__sg_text+set} ]] && continue
    builtin printf 'sg_snapshot+=%q\n' "builtin unset -v $__sg_name;"
    [[ $__sg_each == __sg_had_* ]] && builtin printf 'sg_left+=(%q unset "")\n' "$__sg_name"
  done
  for __sg_each in "${!__sg_now_@}"; do
    __sg_name=${__sg_each#__sg_now_}
    __sg_was=__sg_was_$__sg_name __sg_had=__sg_had_$__sg_name __sg_all=$__sg_name[@]
    [[ ${!__sg_was} == "${!__sg_each}" && ${!__sg_had} == "${!__sg_each}" ]] && continue
    __sg_text=$(builtin declare -p "$__sg_name") __sg_text=${__sg_text#declare } __sg_flags=${__sg_text%% *}
    # Read-only would keep a later cell from setting it.
    [[ $__sg_flags == -r ]] && __sg_flags=-- || __sg_flags=${__sg_flags/r/}
    builtin printf 'sg_snapshot+=%q\n' "declare $__sg_flags ${__sg_text#* }"$'\n'
    [[ ${!__sg_had} == "${!__sg_each}" ]] || builtin printf 'sg_left+=(%q %q %q) sg_all_%s=%q\n' "$__sg_name" "$__sg_flags" "${!__sg_name}" "$__sg_name" "$(builtin printf '%s\n' "${!__sg_all}")"
  done
  __sg_text=$(
    IFS=$'\n' && builtin unset -f wait $(builtin compgen -A function __sg_)
    builtin declare -f
    builtin printf '__sg_enter %q\n__sg_carried=%q\n' "$PWD" "$__sg_carried"
    builtin umask -p
  )
  builtin printf 'sg_rest=%q sg_snapshot+=$sg_rest sg_cwd=%q sg_dumped=1\n' "$__sg_text" "$PWD"
  [[ $PWD == "$__sg_start_folder" ]] || builtin printf 'sg_moved=1\n'
}

__sg_finish() {
  # In a subshell, so that the cell's own EXIT trap finds its options and folder as it left them.
  (
    builtin set -f +aeu && builtin trap - ERR
    __sg_carried=$(IFS=$'\n' && for line in $(__sg_settings); do [[ $__sg_own$IFS == *"$line$IFS"* ]] || builtin printf '%s\n' "$line"; done)
    builtin shopt -u nocasematch
    [[ -z ${__sg_from-} ]] || __sg_enter "$__sg_from"
    __sg_dump
  ) 1<>"$__sg_home/dump"
}

__sg_tell() { builtin printf 'sg_flags+=" %s"\n' "$1" 1<>"$__sg_home/dump"; }
__sg_tell_unread() { builtin printf 'sg_unread=%q\n' "$1" 1<>"$__sg_home/dump"; }
__sg_tell_command() { builtin printf 'sg_commands+=(%q)\n' "$1" 1<>"$__sg_home/dump"; }

__sg_zx() {
  local __sg_file=$__sg_home/files/${__sg_folder}stepgate-cell.mjs __sg_changes __sg_exit=0
  command mkdir -p "${__sg_file%/*}"
  builtin printf %s "$__sg_script" >"$__sg_file"
  { __sg_changes=$(zx "$__sg_home/zx.mjs" "${__sg_manner:-open}" "$__sg_file" 5>&1 >&6 6>&-) || __sg_exit=$?; } 6>&1
  builtin eval "$__sg_changes"
  return $__sg_exit
}

# A snapshot that the first release made may call these.
__sg_give() { export "$1=$2"; }
__sg_leave() { :; }
__sg_include() { :; }

__sg_note __sg_was_
[[ $__sg_lang == zx ]] && __sg_script=$__sg_code __sg_code=__sg_zx
__sg_own=$(__sg_settings) __sg_jobs=$__sg_home/jobs
builtin eval "$__sg_restore"
__sg_note __sg_had_
__sg_start_folder=$PWD
if [[ $__sg_directory ]]; then __sg_from=$PWD && builtin cd -- "$__sg_directory"; fi
[[ -z $__sg_lax ]] || __sg_start+='; __sg_allow_unset'
