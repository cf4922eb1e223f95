# Runs a cell, which stops at its first error. A cell that succeeds leaves its variables, functions and folder behind.
cell() {
  local __code __left __status
  __code=$(cat <&3)
  {
    __left=$(
      shopt -s inherit_errexit
      set -aeuo pipefail
      eval "$__code" >&4
      for __name in $(compgen -e | grep -vE '^(_|BASH|SHELLOPTS)'); do printf 'export %s=%q\n' "$__name" "${!__name}"; done
      printf '%s\ncd %q\n' "$(declare -f)" "$PWD"
    )
    __status=$?
  } 4>&1
  if ((__status == 0)); then eval "$__left"; fi
  echo "[exit code $__status]" >&2
}
