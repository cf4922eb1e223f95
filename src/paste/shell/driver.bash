# Runs one pasted cell and prints a receipt for the page. Any bash can read it, so that one too old can say so.
# Descriptor 3 brings the pasted text, 4 what the reader's shell remembers, and 5 takes commands back to that shell.
set +aeuxv
sg_id=$1 sg_home=${0%/*} sg_back= sg_given= sg_snapshot= sg_base= sg_host= sg_fields=()

refuse() { printf '\n[stepgate %s refused] %s Nothing ran.\n' "$sg_id" "$1"; exit 1; }
back() { local q="'\\''"; sg_back+="$1'${2//\'/$q}'"$'\n'; }
remember() { back "$1=\$$1" "$2"$'\n'; }

# What was handed to the reader's shell is taken back here, so that only the cells before this one count.
undo() {
  local mark=sg_undone_$1
  [[ ${!mark} ]] && return
  printf -v "$mark" 1
  if (($# > 1)); then export "$1=$2"; else unset "$1"; fi
}

hand_back() {
  [[ $1 == *[[:lower:]]* || ${#2} -gt 30000 || " $sg_secrets " == *" $1 "* ]] && return
  case $1 in PS? | PROMPT* | HIST* | TMOUT | ENV | BASH_ENV | HOST | USERNAME | *[UG]ID | ARGC | LINES | COLUMNS) return ;; esac
  local mark=sg_undone_$1
  [[ ${!mark} ]] || remember __sg_memory "undo $1 ${!1+$(printf %q "${!1}")}"
  back "export $1=" "$2"
}

# The pasted text calls these four.
cell() {
  local each name
  for each; do printf -v "sg_${each%%=*}" %s "${each#*=}"; done
  [[ $sg_home == *"-$sg_run/.paste" ]] || refuse 'This shell is set up for another run. Paste the first block again.'
  [[ $sg_part ]] && export STEPGATE_RUNBOOK_DIR=$STEPGATE_RUNBOOK_DIR/$sg_part
  [[ ${sg_directory:-/} == /* ]] || sg_directory=$STEPGATE_RUNBOOK_DIR/$sg_directory
  [[ -d ${sg_directory:-/} ]] || refuse "The cell's folder $sg_directory is missing."
  sg_given="__sg_leave $sg_inside"$'\n'
  for each in $sg_after; do
    name=sg_after_$each
    sg_base=${!name:-$(cat "$sg_home/after-$each" 2>/dev/null)}
    [[ $sg_base ]] && break
  done
  if [[ -z $sg_base ]]; then
    [[ $each == start ]] || refuse 'This shell has not run the cells before this one.'
    sg_base=$(cat "$sg_home/start")
  fi
  if [[ $sg_kind == action && -e $sg_home/ran-$sg_id ]]; then
    read -r -p 'This cell changes things, and has run before. Run it again? [y/N] ' each
    [[ $each == [yY]* ]] || refuse 'It has run before.'
  fi
}
included() { sg_given+="__sg_include $(printf '%q ' "$@")"$'\n'; }
value() { sg_given+="__sg_give $(printf '%q ' "${1%%=*}" "${1#*=}")"$'\n'; }
secret() {
  local mark=sg_known_$1
  [[ ${!1} || $2 == optional ]] || refuse "$1 must not be empty."
  export "$1=${!1}"
  [[ ${!mark} ]] || remember __sg_secrets "export $1=$(printf %q "${!1}"); $mark=1"
}

end_section() {
  sg_text=${sg_text%$'\n'}
  case $sg_section in
    values) sg_head=$sg_text ;;
    code) sg_code=$sg_text ;;
    code\ on\ *) sg_remote=$sg_text sg_code='. "$__sg_home/host.bash"; __sg_on_host' ;;
    file\ *)
      local file=$sg_home/files/${sg_section#file }
      mkdir -p "${file%/*}" && printf %s "$sg_text" >"$file" || refuse "Could not write $file."
      ;;
  esac
  sg_text=
}

read_order() {
  local order line sum escaped
  order=$(cat <&3; echo .)
  order=${order%.}
  sum=$(printf %s "$order" | cksum)
  [[ ${sum%%[!0-9]*} == "$sg_id" ]] || refuse 'The text was changed on its way here. Copy and paste it again.'
  while IFS= read -r line; do
    if [[ $line == '#### '* ]]; then
      end_section
      sg_section=${line#'#### '} escaped=
      [[ $line == *' (escaped)' ]] && sg_section=${sg_section% *} escaped=1
    elif [[ -z $escaped ]]; then sg_text+=$line$'\n'
    elif [[ $line == *'\c' ]]; then printf -v line %b "${line%??}" && sg_text+=$line
    else printf -v line '%b\n' "$line" && sg_text+=$line
    fi
  done <<<"$order#### end"
}

start_cell() {
  "$BASH" --noprofile --norc -c '. "$1"; '"$(<"$sg_home/run")" cell "$sg_home/cell.bash" 3>&- 5>&- 6>&- 7>&- 8>&- 9>&- 4< <(
    exec 5>&- 7>&-
    printf '__sg_%s=%q\n' home "$sg_home" code "$sg_code" lang "$sg_lang" folder "$sg_folder" \
      load "$sg_base"$'\n'"$sg_given" reported "$sg_watch $sg_secrets" lax "$sg_lax" directory "$sg_directory"
    [[ -z $sg_host ]] || printf '__sg_%s=%q\n' where "$sg_host" remote "$sg_remote" sends "$sg_sends" \
      secrets "$sg_secrets" read "$sg_read" mark "$sg_mark"
  )
}

# Nothing is killed when the time is up: the reader is told, and the receipt says so.
await_dump() {
  local dump
  trap '' INT
  if ! IFS= read -r -d '' ${1:+-t "$1"} dump <&8; then
    printf '\n[stepgate] The time is up, so this has failed. Ctrl-C stops it.\n' >&2
    echo 'sg_flags+=" late"'
    IFS= read -r -d '' dump <&8
    dump=
  fi
  printf %s "$dump"
}

# Replaces each line of each secret, plain, quoted or in base64, in the variables that are named.
mask() {
  local secret name far line quoted declared form each q="'\\''"
  for secret in $sg_secrets; do
    name=sg_value_$secret far=sg_far_$secret
    while IFS= read -r line; do
      [[ $line ]] || continue
      quoted=${line//\'/$q} declared=$(declare -p line) declared=${declared#*=\"}
      for form in "$line" "$(printf %s "$line" | base64 | tr -d '=\n')" "$quoted" "${declared%\"}" "$(printf %q "$line")"; do
        for each; do
          [[ ${!each} == *"$form"* ]] && printf -v "$each" %s "${!each//"$form"/[secret]}" && sg_flags+=' masked'
        done
      done
    done < <(printf '%s\n' "${!name}" "${!secret}" "${!far}")
  done
}

shown() { if [[ $sg_capture && " $sg_secrets " == *" $sg_capture "* ]]; then cat >&7; else tee -a "$@" /dev/fd/7 >&2; fi; }

# Its second argument is as `printf %q` wrote it on the host, and is read here without being run.
learn_from_host() {
  local name=sg_far_$1 value
  [[ " $sg_secrets " == *" $1 "* ]] || return
  if [[ $2 == \$\'*\' ]]; then value=${2:2:${#2}-3} && printf -v value -- "${value//%/%%}"; else read value <<<"$2"; fi
  printf -v "$name" %s "${!name}"$'\n'"$value"
  remember __sg_memory "$name=$(printf %q "${!name}")"
}

# Takes the host's secrets and end marks out of the output, and fails where the host did not say that the cell had ended.
settle_remote() {
  local each text before note mark=$'\e'"]7771;$sg_mark;" secret=$'\e'"]7772;$sg_mark;"
  for each in sg_out sg_err sg_both; do
    text=${!each}
    while [[ $text == *"$secret"* ]]; do
      before=${text%%"$secret"*} text=${text:${#before}+${#secret}} note=${text%%$'\a'*} text=$before${text#*$'\a'}
      learn_from_host "${note%%=*}" "${note#*=}"
    done
    while [[ $text == *"$mark"* ]]; do
      before=${text%%"$mark"*} text=${text:${#before}} text=${text#*$'\a'} text=$before${text#$'\n'}
    done
    printf -v "$each" %s "$(printf %s "$text")"
  done
  [[ $sg_flags == *interrupted* ]] && sg_interrupted=1
  [[ $sg_flags == *ended* && $sg_flags != *finished* ]] && sg_flags+=' vanished'
  [[ $sg_flags == *ended* ]] || [[ $sg_flags == *lost* && $sg_kind == action && $sg_exit != any && -z $sg_read ]]
}

try() {
  local began=$SECONDS err=$sg_home/err both=$sg_home/both is_broken=
  sg_mark=$$$RANDOM$RANDOM$RANDOM
  sg_out= sg_err= sg_both= sg_unread= sg_flags= sg_snapshot= sg_dumped= sg_exports=()
  unset "${!sg_value_@}"
  exec 9< <(await_dump "$1")
  case $sg_read in
    stdout) sg_out=$({ start_cell | shown; exit "${PIPESTATUS[0]}"; } 7>&1) ;;
    merged) sg_out=$({ start_cell 2>&1 | shown; exit "${PIPESTATUS[0]}"; } 7>&1) ;;
    apart)
      : >"$err" >"$both"
      sg_out=$({
        { start_cell 2>&1 >&6 | tee -a "$err" "$both" >&2; exit "${PIPESTATUS[0]}"; } 6>&1 | shown "$both"
        exit "${PIPESTATUS[0]}"
      } 7>&1)
      ;;
    *) start_cell ;;
  esac
  sg_status=$? sg_ended=$SECONDS
  printf '\0' >&8
  eval "$(cat <&9)"
  [[ $sg_read == apart ]] && sg_err=$(<"$err") sg_both=$(<"$both") && rm -f "$err" "$both"
  [[ -z $sg_host ]] || settle_remote || is_broken=1
  sg_kept=$sg_out
  while [[ $sg_kept == *[$'\r\n'] ]]; do sg_kept=${sg_kept%?}; done
  [[ $sg_capture ]] && printf -v "sg_value_$sg_capture" %s "$sg_kept"
  [[ $sg_dumped ]] || sg_flags+=' vanished'
  [[ $sg_interrupted ]] && sg_flags+=' interrupted'
  # A cell that never said what its secrets are cannot have them taken out of its output.
  [[ $sg_secrets && -z $sg_dumped ]] && sg_out= sg_err= sg_both= sg_unread= sg_flags+=' withheld'
  mask sg_out sg_err sg_both sg_unread
  [[ $sg_exit == any || ,$sg_exit, == *,$sg_status,* ]] && [[ $sg_flags != *late* && -z $sg_interrupted$is_broken ]]
  sg_failed=$?
  sg_try=(try "$sg_status" "$began" "$sg_ended" "$sg_flags" "$sg_out" "$sg_err" "$sg_both")
  [[ -z $sg_unread || -z $sg_read ]] || sg_try+=(unread "$sg_unread")
  sg_began=$began
}

# Only the page can judge output, so this goes by exit codes, and keeps every try since the last failure.
poll() {
  local since limit
  SECONDS=0
  while :; do
    limit=$sg_timeout
    [[ $sg_within ]] && ((${limit:-sg_within} >= sg_within - SECONDS)) && limit=$((sg_within - SECONDS))
    [[ $limit ]] && ((limit < 1)) && limit=1
    try "$limit"
    [[ $sg_failed == 0 && $since ]] || sg_fields=() since=
    sg_fields+=("${sg_try[@]}")
    if ((sg_failed == 0)); then
      since=${since:-$sg_ended}
      [[ -z $sg_stable ]] || ((sg_began - since > sg_stable)) && return
    fi
    [[ $sg_within && -z $sg_interrupted ]] && sleep "$sg_every" && ((SECONDS < sg_within)) || return
    echo '[stepgate] Trying again.'
  done
}

# A failed cell passes on what it was given, and no more.
pass_on() {
  local at
  if ((sg_failed)) || [[ -z $sg_dumped ]]; then sg_snapshot=$sg_base$'\n'$sg_given sg_exports=() sg_cwd=; fi
  if ((sg_failed == 0)) && [[ $sg_capture ]]; then
    sg_snapshot+=$'\n'"builtin unset -v $sg_capture; export $sg_capture=$(printf %q "$sg_kept")"
    sg_exports+=("$sg_capture" "$sg_kept")
    echo "[stepgate] The output is kept as $sg_capture."
  fi
  # On disk it outlasts this shell, but only a run with no secret may leave it there.
  if [[ $sg_secrets ]]; then
    remember __sg_memory "sg_after_$sg_id=$(printf %q "$sg_snapshot")"
  else
    printf '%s\n' "$sg_snapshot" >"$sg_home/after-$sg_id"
  fi
  [[ $sg_beside ]] && return
  for ((at = 0; at < ${#sg_exports[@]}; at += 2)); do hand_back "${sg_exports[at]}" "${sg_exports[at + 1]}"; done
  [[ -d $sg_cwd && $sg_cwd != "$PWD" ]] && back 'builtin cd ' "$sg_cwd"
}

print_receipt() {
  local each name sg_copy text sum
  for each in $sg_watch; do
    [[ $sg_dumped ]] || break
    name=sg_value_$each sg_flags=
    sg_copy=${!name}
    mask sg_copy
    if [[ -z ${!name+set} ]]; then sg_fields+=(unset "$each")
    elif [[ $sg_flags ]]; then sg_fields+=(hidden "$each")
    elif [[ ${!each+set} && ${!each} == "$sg_copy" && $each != "$sg_capture" ]]; then sg_fields+=(inherited "$each" "$sg_copy")
    else sg_fields+=(value "$each" "$sg_copy")
    fi
  done
  text=$(printf '%s\0' "$sg_id" $(wc -l <"$sg_home/ran-$sg_id") "${sg_fields[@]}" | base64 | tr -d '\n')
  sum=$(printf %s "$text" | cksum)
  printf '\n[stepgate %s receipt]\n' "$sg_id"
  printf '%s\n' "$text" | fold -w 76
  printf '[stepgate %s ends: exit %s, check %s]\n' "$sg_id" "$sg_status" "${sum%%[!0-9]*}"
}

eval "$(cat <&4)"
read_order
if "$BASH" -ec '[[ a == b ]]; :' || "$BASH" -ec '((0)); :'; then
  refuse "Bash $BASH_VERSION goes on after a false [[ ]] or (( )). Install a newer one (on macOS: brew install bash), and paste the first block again."
fi
eval "$sg_head"
if [[ $sg_lang == sh ]]; then
  [[ $sg_code == *extglob* ]] && sg_extglob=-O || sg_extglob=+O
  sg_complaint=$(LC_ALL=C "$BASH" --noprofile --norc $sg_extglob extglob -n <<<"$sg_code" 2>&1) && [[ -z $sg_complaint ]] ||
    refuse "The cell has a syntax error: $sg_complaint."
fi
rm -f "$sg_home/dump"
mkfifo "$sg_home/dump" && exec 8<>"$sg_home/dump" && echo >>"$sg_home/ran-$sg_id" || refuse "Could not write in $sg_home."
trap 'sg_interrupted=1' INT QUIT
printf '\n[stepgate %s begins]\n' "$sg_id"
poll
pass_on
print_receipt
printf %s "$sg_back" >&5
