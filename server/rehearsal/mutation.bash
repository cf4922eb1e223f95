# Makes a stand-in misbehave for the one cell that `rehearse --mutate` is trying.

# Gives this call's answer from a copy of the pretend machine in "$1", so that the machine itself stays as it is.
answer_from() {
  local copy status
  copy=$(mktemp -d) && cp -R "$1/state" "$1/table" "$1/work" "$copy"
  (
    [[ $PWD/ == "$stage/work/"* ]] && cd "$copy${PWD#"$stage"}" 2>/dev/null
    REHEARSAL_COPY=$copy REHEARSAL_MUTATION='' exec "$0" "${@:2}"
  )
  status=$?
  rm -rf "$copy"
  return "$status"
}

describe_answer() {
  answer_from "$@" </dev/null 2>&1
  echo "exit $?"
}

# A mutation counts only where it changes the answer.
if [[ ${REHEARSAL_MUTATION#*:} == "$program" ]]; then
  usual=$(describe_answer "$stage" "$@")
  case ${REHEARSAL_MUTATION%%:*} in
    silent) [[ $usual == 'exit 0' ]] || { : >"$mutated"; exit 0; } ;;
    failing) [[ $usual == 'exit 1' ]] || { : >"$mutated"; exit 1; } ;;
    stale)
      earlier=$([[ -d $stage/before ]] && describe_answer "$stage/before" "$@")
      if [[ $earlier && $earlier != "$usual" && $earlier != *'exit 97' ]]; then
        : >"$mutated"
        answer_from "$stage/before" "$@"
        exit
      fi
      ;;
  esac
fi
