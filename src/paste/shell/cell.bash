# Follows `prelude.bash` in a pasted cell: loads what earlier cells left, and afterwards reports what differs.
set --
builtin eval "$(cat <&4)"
exec 4<&-
export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat AWS_PAGER=

__sg_is_carried() {
  case $1 in
    __sg_* | BASH | BASH_* | BASHPID | BASHOPTS | _ | *RANDOM | SECONDS | EPOCH* | LINENO | PIPESTATUS | FUNCNAME) return 1 ;;
    PWD | OLDPWD | IFS | SHLVL | DIRSTACK | GROUPS | HISTCMD | SHELLOPTS | OPTIND | LINES | COLUMNS) return 1 ;;
  esac
}

# A value is set once, so that a cell's change to it lasts until the page gives another.
__sg_give() {
  local __sg_name=__given_$1
  [[ ${!__sg_name+set} && ${!__sg_name} == "$2" ]] && return
  builtin unset -v "$1"
  export "$1=$2"
  builtin eval "$__sg_name=\$2"
}

# Enters an included runbook, once: notes how to restore the names in $2, and sets those that hold a secret.
__sg_include() {
  [[ " ${__includes-} " == *" $1 "* ]] && return
  local __sg_name __sg_each __sg_undo= __sg_words=()
  for __sg_each in "${@:3}"; do builtin eval "__sg_words+=(${__sg_each%%=*} ''${__sg_each#*=})"; done
  for __sg_each in $2; do
    for __sg_name in "$__sg_each" "__given_$__sg_each"; do
      __sg_undo+="builtin unset -v $__sg_name;"
      [[ ${!__sg_name+set} ]] || continue
      __sg_undo+=$(builtin printf '%s=%q;' "$__sg_name" "${!__sg_name}")
      [[ $(builtin declare -p "$__sg_name") =~ ^declare\ -[a-z]*x ]] && __sg_undo+="export $__sg_name;"
      builtin unset -v "$__sg_name"
    done
  done
  builtin eval "__leave_$1=\$__sg_undo"
  __includes="$1 ${__includes-}"
  for ((__sg_each = 0; __sg_each < ${#__sg_words[@]}; __sg_each += 2)); do
    __sg_give "${__sg_words[@]:__sg_each:2}"
  done
}

# Leaves each included runbook but those that are named, innermost first.
__sg_leave() {
  local __sg_each __sg_name
  for __sg_each in ${__includes-}; do
    [[ " $* " == *" $__sg_each "* ]] && break
    __sg_name=__leave_$__sg_each __includes=${__includes#* }
    builtin eval "${!__sg_name}"
    builtin unset -v "$__sg_name"
  done
}

__sg_dump() {
  local IFS=$' \t\n' __sg_name __sg_other __sg_flags __sg_text
  for __sg_name in $__sg_names; do
    [[ ${!__sg_name+set} ]] || builtin printf 'sg_snapshot+=%q\n' "builtin unset -v $__sg_name;"
  done
  for __sg_name in $(builtin compgen -v); do
    __sg_is_carried "$__sg_name" || continue
    __sg_other=__sg_was_$__sg_name
    [[ ${!__sg_other+set} && ${!__sg_other} == "${!__sg_name}" ]] && continue
    __sg_text=$(builtin declare -p "$__sg_name")
    __sg_text=${__sg_text#declare }
    __sg_flags=${__sg_text%% *}
    # Read-only would keep a later cell from setting it.
    __sg_flags=${__sg_flags/r/}
    [[ $__sg_flags == - ]] && __sg_flags=--
    builtin printf 'sg_snapshot+=%q\n' "declare $__sg_flags ${__sg_text#* }"$'\n'
    __sg_other=__given_$__sg_name
    [[ $__sg_flags == -x && ! (${!__sg_other+set} && ${!__sg_other} == "${!__sg_name}") ]] &&
      builtin printf 'sg_exports+=(%q %q)\n' "$__sg_name" "${!__sg_name}"
  done
  for __sg_name in $__sg_reported; do
    [[ ${!__sg_name+set} ]] && builtin printf 'sg_value_%s=%q\n' "$__sg_name" "${!__sg_name}"
  done
  __sg_text=$(
    builtin unset -f exit $(builtin compgen -A function __sg_)
    builtin declare -f
    builtin printf '__sg_enter %q\n' "$PWD"
    builtin umask -p
  )
  builtin printf 'sg_snapshot+=%q sg_cwd=%q sg_dumped=1\n' "$__sg_text" "$PWD"
}

__sg_finish() {
  # In a subshell, so that the cell's own EXIT trap finds its options and folder as it left them.
  (
    builtin set +aeu
    builtin trap - ERR
    [[ -z ${__sg_from-} ]] || __sg_enter "$__sg_from"
    __sg_dump
  ) 1<>"$__sg_home/dump"
}

__sg_tell() { builtin printf 'sg_flags+=" %s"\n' "$1" 1<>"$__sg_home/dump"; }
__sg_tell_unread() { builtin printf 'sg_unread=%q\n' "$1" 1<>"$__sg_home/dump"; }

__sg_zx() {
  local __sg_file=$__sg_home/files/${__sg_folder}stepgate-cell.mjs __sg_changes __sg_exit=0
  command mkdir -p "${__sg_file%/*}"
  builtin printf %s "$__sg_script" >"$__sg_file"
  { __sg_changes=$(zx "$__sg_home/zx.mjs" "$__sg_file" 5>&1 >&6 6>&-) || __sg_exit=$?; } 6>&1
  builtin eval "$__sg_changes"
  return $__sg_exit
}

__sg_names=
for __sg_name in $(builtin compgen -v); do
  __sg_is_carried "$__sg_name" && [[ ${!__sg_name+set} ]] || continue
  __sg_names+=" $__sg_name"
  builtin eval "__sg_was_$__sg_name=\$$__sg_name"
done
[[ $__sg_lang == zx ]] && __sg_script=$__sg_code __sg_code=__sg_zx
builtin shopt -s extglob
set -e
builtin eval "$__sg_load"
builtin shopt -u extglob
if [[ $__sg_directory ]]; then __sg_from=$PWD && builtin cd -- "$__sg_directory"; fi
[[ -z $__sg_lax ]] || __sg_start+=$'\nset +u'
# The receipt is masked after the cell has ended, so no secret has to be known sooner.
__sg_watched=
