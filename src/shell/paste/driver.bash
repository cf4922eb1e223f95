# Follows `mask.bash` and `receipt.bash`, and runs one pasted cell. Any bash can read it, so that one too old can say so.
# Descriptor 3 brings the pasted text, 4 what the reader's shell remembers, and 5 takes commands back to that shell.
sg_sum=$1 sg_id=$2 sg_home=${0%/*} sg_back= sg_given= sg_snapshot= sg_base= sg_host= sg_fields=() sg_seen=() sg_patterns=() sg_shell=()

refuse() { printf '\n[stepgate %s refused] %s Nothing ran.\n' "$sg_id" "$1"; $2; exit 1; }
agrees() { read -r -p "$1 [y/N] " && [[ $REPLY == [yY]* ]] || refuse "$2"; }
back() { local q="'\\''"; sg_back+="$1'${2//\'/$q}'"$'\n'; }
remember() { back "$1=\$$1" "$2"$'\n'; }

# Takes back a value that was handed to the reader's shell, so that only the cells before this one count.
undo() { if (($# > 1)); then export "$1=$2"; else unset "$1"; fi; }

# Passes a folder, and then pairs of names and values, back to the reader's own shell.
hand_back() {
  [[ -d $1 && $1 != "$PWD" ]] && back 'builtin cd ' "$1"
  while shift && (($#)); do
    [[ $1 =~ [[:lower:]]|[UG]ID$|^(PS.|PROMPT.*|HIST.*|TMOUT|ENV|BASH_ENV|HOST|USERNAME|ARGC|IFS|OLDPWD)$ ]] ||
      { remember __sg_memory "undo $1 ${!1+$(printf %q "${!1}")}" && back "export $1=" "$2"; }
    shift
  done
}

# What the last cell left is handed back once the page has sent a cell that starts from it.
held() { sg_held_by=$1 && shift && sg_held=("$@"); }

snapshot() {
  local name=sg_after_$1
  [[ ${!name} ]] && printf '%s\n' "${!name}" && return
  if [[ $1 == *start ]]; then cat "$sg_home/start"; else cat "$sg_home/after-$1" 2>/dev/null; fi
}

# The pasted text calls the functions from here to `secret`.
cell() {
  local each
  for each; do printf -v "sg_${each%%=*}" %s "${each#*=}"; done
  [[ $sg_for && $sg_home == *"$sg_for"/* ]] || refuse 'This shell is set up for another run. Paste the first block again.'
  [[ $sg_part ]] && export STEPGATE_RUNBOOK_DIR=$STEPGATE_RUNBOOK_DIR/$sg_part
  [[ ${sg_directory:-/} == /* ]] || sg_directory=$STEPGATE_RUNBOOK_DIR/$sg_directory
  [[ -d ${sg_directory:-/} ]] || refuse "The cell's folder $sg_directory is missing."
  for sg_origin in $sg_after; do sg_base=$(snapshot "$sg_origin") && break; done || refuse 'This shell has not run the cells before this one.'
  [[ $sg_origin == "$sg_held_by" ]] && hand_back "${sg_held[@]}" && back __sg_held= ''
  [[ $sg_kind != action || ! -e $sg_home/ran-$sg_id ]] || agrees 'This cell changes things, and has run before. Run it again?' 'It has run before.'
}
# Its arguments are the page's values. Where the page has none yet, those that the run's first cell found count.
same_shell() {
  local name was is others= "${@/#/sg_was_}"
  learn_secrets
  for name in $sg_targets $sg_watches; do
    [[ " $sg_ignores " == *" $name "* ]] && continue
    was=sg_was_$name was=${!was+\"${!was}\"} is=${!name}
    if [[ " $sg_hides " == *" $name "* ]]; then is='[secret]'; elif [[ $is ]]; then is=$(LC_ALL=C sed -E "$sg_passwords" <<<"$is") && mask is; fi
    [[ $is == "${!name}" ]] || with_address "$name"
    is=${!name+\"$is\"}
    if [[ $sg_learns == all || " $sg_learns " == *" $name "* ]]; then
      [[ -e $sg_home/was-$name ]] || printf %s "$is" >"$sg_home/was-$name"
      IFS= read -r -d '' was <"$sg_home/was-$name"
      sg_shell+=(was "$name" "$was")
    fi
    [[ $was == "$is" || $was == "${!name+\"${!name}\"}" ]] || sg_shell+=(is "$name" "$is") others+="$name was ${was:-not set}, and is ${is:-not set} here. "
  done
  [[ -z $others ]] || sg_status=2 refuse "${others}Put that back, or give the page this output to accept this shell." print_receipt
}
has() { snapshot "$1" >/dev/null; }
restore() { sg_given+=$1$'\n'; }
value() { restore "builtin unset -v ${1%%=*}; export $(printf %q "$1")"; }
text_of() { eval "$(snapshot "$2")" >/dev/null 2>&1; builtin printf %s "${!1}"; }
recall() {
  has "$2" || refuse "This shell has not run the cell that set $1."
  restore "builtin unset -v $1; $(eval "$(snapshot "$2")" >/dev/null 2>&1; builtin declare -p "$1" 2>/dev/null)"
}
ask_for_lost() {
  IFS= read -r $(is_secret_name "$1" && echo -s) -p "$1 was lost with its shell. Its value: " "$1" && echo && [[ ${!1} ]] || refuse "$1 must not be empty."
  consider "$1" "${!1}"
  value "$1=${!1}"
}
secret() {
  local mark=sg_known_$1
  [[ ${!1} || ($3 == optional && ${!1+set}) ]] || { IFS= read -rs -p "$2 (secret): " "$1" && echo; }
  [[ ${!1} || $3 == optional ]] || refuse "$2 must not be empty."
  export "$1=${!1}"
  [[ ${!mark} ]] || remember __sg_secrets "export $1=$(printf %q "${!1}"); $mark=1"
}

end_section() {
  sg_text=${sg_text%$'\n'}
  [[ $sg_section == *' (escaped)' ]] && sg_section=${sg_section% *} && printf -v sg_text %b "${sg_text//$'\\c\n'}"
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
  local order line
  IFS= read -r -d '' order <&3
  [[ $(printf %s "$order" | cksum) == "$sg_sum"[!0-9]* ]] || refuse 'The text was changed on its way here. Copy and paste it again.'
  while IFS= read -r line; do
    if [[ $line == '#### '* ]]; then end_section && sg_section=${line#'#### '}; else sg_text+=$line$'\n'; fi
  done <<<"$order#### end"
}

start_cell() {
  "$BASH" --noprofile --norc -c '. "$1"; '"$(<"$sg_home/run")" cell "$sg_home/cell.bash" 3>&- 5>&- 6>&- 7>&- 8>&- 9>&- 4< <(
    exec 5>&- 7>&-
    printf '__sg_%s=%q\n' home "$sg_home" code "$sg_code" lang "$sg_lang" folder "$sg_folder" \
      load "$sg_base"$'\n'"$sg_given" lax "$sg_lax" directory "$sg_directory" manner "${sg_secrets:+discreet,}$sg_setter$sg_read"
    [[ -z $sg_host ]] || printf '__sg_%s=%q\n' where "$sg_host" remote "$sg_remote" sends "$sg_sends" gives "$sg_gives" \
      secrets "$sg_secrets" watched "$sg_watched" read "$sg_read" mark "$sg_mark"
  )
}

# Nothing is killed when the time is up: the reader is told, and the receipt says so.
# A second that seems to take over three, or less than none, was a suspension or a change of the clock, and does not count.
await_dump() {
  local dump status gap late= ticks=0 lost=0 last=$sg_began
  trap '' INT
  { { IFS= read -r -d '' dump <&8; printf '%s\n' "$dump" >&6; } | {
    while read -r -t 1; (( status = $?, gap = SECONDS - last, last += gap, lost += gap > 3 || gap < 0 ? gap : 0, status > 128 )); do
      ((++ticks == ${1:-0})) && late=' late' && printf '\n[stepgate] The time is up, so this has failed. Ctrl-C stops it.\n' >&2
    done
    echo "sg_flags+='$late' sg_lost=$lost sg_ended=$((last - lost))"
  }; } 6>&1
}

start_judged() {
  [[ $sg_read != merged ]] || exec 2>&1
  if [[ $sg_read == apart ]]; then { start_cell 2>&1 >&6 | tee -a "$err" "$both" >&2; exit "${PIPESTATUS[0]}"; } 6>&1; else start_cell; fi
}
shown() { if [[ $sg_capture && " $sg_secrets " == *" $sg_capture "* ]]; then cat >&7; else tee -a ${copy:+"$copy"} /dev/fd/7 >&2; fi; }
# Bash would drop a NUL from a capture, so it becomes a byte that no UTF-8 text has.
judged() { { start_judged | shown; exit "${PIPESTATUS[0]}"; } 7>&1 | if [[ $sg_capture ]]; then LC_ALL=C tr '\0' '\377'; else cat; fi; exit "${PIPESTATUS[0]}"; }

# Takes the host's secrets and end marks out of the output, and fails where the host did not say that the cell had ended.
# A secret is as `printf %q` wrote it there, and is read here without being run.
settle_remote() {
  local LC_ALL=C each text name value mark=$'\e'"]777(1;$sg_mark;[^"$'\a]*\a\n?|2;'"$sg_mark;([^=]*)=([^"$'\a]*)\a)'
  for each in sg_out sg_err sg_both; do
    text=${!each}
    while [[ $text =~ $mark ]]; do
      text=${text/"$BASH_REMATCH"} name=${BASH_REMATCH[2]} value=${BASH_REMATCH[3]}
      if [[ $value == \$\'*\' ]]; then value=${value:2:${#value}-3} && printf -v value -- "${value//%/%%}"; else read value <<<"$value"; fi
      consider "${name:--}" "$value"
    done
    printf -v "$each" %s "$(printf %s "$text")"
  done
  [[ $sg_flags == *interrupted* ]] && sg_interrupted=1
  [[ $sg_flags == *ended* && $sg_flags != *finished* ]] && sg_flags+=' vanished'
  [[ $sg_flags == *ended* ]] || [[ $sg_flags == *lost* && $sg_kind == action && $sg_exit != any && -z $sg_read ]]
}

try() {
  local err=$sg_home/err both=$sg_home/both is_broken= copy= word
  sg_mark=$$$RANDOM$RANDOM$RANDOM
  sg_out= sg_err= sg_both= sg_unread= sg_flags= sg_snapshot= sg_dumped= sg_cwd= sg_moved= sg_left=() sg_commands=()
  exec 9< <(await_dump "$1")
  [[ $sg_read != apart ]] || { : >"$err" >"$both" && copy=$both; }
  if [[ $sg_read ]]; then sg_out=$(judged); else start_cell; fi
  sg_status=$?
  printf '\0' >&8
  eval "$(cat <&9)"
  ((sg_lost)) && ((SECONDS -= sg_lost))
  [[ $sg_read == apart ]] && sg_err=$(<"$err") sg_both=$(<"$both") && rm -f "$err" "$both"
  [[ -z $sg_host ]] || settle_remote || is_broken=1
  sg_kept=$sg_out
  while [[ $sg_kept == *[$'\r\n'] ]]; do sg_kept=${sg_kept%?}; done
  [[ $sg_capture ]] && sg_left+=("$sg_capture" -x "$sg_kept") && [[ $sg_kept == *$'\377'* ]] && sg_flags+=' binary' is_broken=1
  learn_secrets
  [[ $sg_dumped ]] || sg_flags+=' vanished'
  [[ $sg_interrupted ]] && sg_flags+=' interrupted'
  for word in 126 127; do [[ "$sg_flags unrun$sg_status" != *unrun$word* || ,$sg_exit, == *,$word,* ]] || is_broken=1; done
  [[ $sg_flags != *pipefail* || $sg_kind$sg_read$sg_status == action0 ]] || is_broken=1
  [[ $sg_exit == any || ,$sg_exit, == *,$sg_status,* ]] && [[ $sg_flags != *late* && -z $sg_interrupted$is_broken ]]
  sg_failed=$? sg_awaiting=
  for word in $sg_awaits; do grep -qwF -e "$word" <<<"$sg_out"$'\n'"$sg_err" || sg_awaiting=1; done
  mask sg_out sg_err sg_both sg_unread && sg_flags+=' masked'
}

# Only the page can judge output, so this goes by exit codes and awaited words, and keeps every try since the last failure.
# A pause is measured from the end of one try to the start of the next, so that a suspension is seen wherever it falls.
poll() {
  local since limit
  SECONDS=0 sg_began=0
  while :; do
    limit=$sg_timeout
    [[ $sg_within ]] && ((${limit:-sg_within} >= sg_within - sg_began)) && limit=$((sg_within - sg_began))
    [[ $limit ]] && ((limit < 1)) && limit=1
    try "$limit"
    [[ $sg_failed$sg_awaiting$sg_lost == 00 && $since ]] || { sg_fields=() since= && unset "${!sg_sent_@}"; }
    add_try
    [[ $sg_failed$sg_awaiting$sg_lost == 00 ]] && since=${since:-$sg_ended}
    [[ $sg_failed$sg_awaiting == 0 ]] && [[ -z $sg_stable || $((sg_began - ${since:-sg_began})) -gt $sg_stable ]] && return
    [[ $sg_within && -z $sg_interrupted ]] && sleep "$sg_every" && sg_began=$SECONDS || return
    ((sg_began < sg_ended || sg_began - sg_ended > ${sg_every%.*} + 3)) && SECONDS=$((sg_began = sg_ended + ${sg_every%.*} + 1)) since=
    ((sg_began < sg_within)) && echo '[stepgate] Trying again.' || return
  done
}

# A failed cell passes on what it was given, and no more.
pass_on() {
  local at name copy exports=()
  if ((sg_failed)) || [[ -z $sg_dumped ]]; then sg_snapshot=$sg_base$'\n'$sg_given sg_rest=$(snapshot "rest_${sg_origin#rest_}"); fi
  if ((sg_failed == 0)) && [[ $sg_capture ]]; then
    sg_snapshot+=$'\n'"builtin unset -v $sg_capture; export $sg_capture=$(printf %q "$sg_kept")"
    echo "[stepgate] The output is kept as $sg_capture."
  fi
  copy=$sg_snapshot
  # A snapshot on disk outlasts this shell, but only one that can hold no secret is written. For a rollback, so is all but its variables.
  [[ -z $sg_rest ]] || mask sg_rest || printf '%s\n' "$sg_rest" >"$sg_home/after-rest_$sg_id"
  if [[ $sg_secrets || $sg_setter == doubted ]] || mask copy; then remember __sg_memory "sg_after_$sg_id=$(printf %q "$sg_snapshot")"
  else printf '%s\n' "$sg_snapshot" >"$sg_home/after-$sg_id"
  fi
  [[ $sg_beside || $sg_failed != 0 ]] && return
  for ((at = 0; at < ${#sg_left[@]}; at += 3)); do
    name=${sg_left[at]}
    [[ ${sg_left[at + 1]} == -x && ${#sg_left[at + 2]} -le 30000 ]] && ! is_secret_name "$name" && exports+=("$name" "${sg_left[at + 2]}")
  done
  if [[ $sg_judged || ($sg_capture && $sg_kept != *[![:space:]]*) ]]; then
    back __sg_held= "held $(printf '%q ' "$sg_id" "$sg_cwd" "${exports[@]}")"$'\n'
  else hand_back "$sg_cwd" "${exports[@]}"
  fi
}

eval "$(cat <&4)"
read_order
if "$BASH" -ec '[[ a == b ]]; :' || "$BASH" -ec '((0)); :'; then
  refuse "Bash $BASH_VERSION goes on after a false [[ ]] or (( )). Install a newer one (on macOS: brew install bash), and paste the first block again."
fi
eval "$sg_head"
rm -f "$sg_home/dump"
mkfifo "$sg_home/dump" && exec 8<>"$sg_home/dump" && echo >>"$sg_home/ran-$sg_id" || refuse "Could not write in $sg_home."
trap 'sg_interrupted=1' INT QUIT
printf '\n[stepgate %s begins]\n' "$sg_id"
[[ $sg_code == *extglob* || $sg_base == *shopt*-s*extglob* ]] && sg_extglob=-O || sg_extglob=+O
[[ $sg_lang == sh ]] && sg_complaint=$(LC_ALL=C "$BASH" --noprofile --norc $sg_extglob extglob -n -c "$sg_code" cell 2>&1)
if [[ $sg_complaint ]]; then
  printf '%s\n' "$sg_complaint"
  sg_status=2 sg_fields=(complaint '' "$sg_complaint" try '' 2)
else
  [[ $sg_acts ]] && note_link '' "$(first_folder)"
  poll
  [[ $sg_acts && $sg_moved ]] && note_link "$sg_cwd" "$sg_cwd"
  [[ -z $sg_attempt ]] || settle_contexts
  pass_on
fi
print_receipt
printf %s "$sg_back" >&5
