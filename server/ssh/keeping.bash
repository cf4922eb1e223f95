# Follows `far.bash` for a runner, and decides on the host whether its sessions may take another cell. Any doubt says no.
sg_attending+=(sg_find_reapers sg_is_alone sg_is_fit)

# Whether a new session would start as these did, because nothing that a login reads has changed since the pipe $1 was made.
# A trace of the login shell names the files that its profile reads. One that is missing is watched through its folder.
sg_is_current() {
  local trace file words
  if [[ -z $sg_files ]]; then
    IFS= read -r -d '' trace < <(SHLVL=0 "$SHELL" -xc 'printf "\000"' </dev/null 2>&1 216>&- 217>&- 218>&- 219>&-)
    IFS=$' \n\'"=:' read -r -d '' -a words <<<"$SHELL $BASH $trace"
    for file in ~/{*,.[!.]*,.ssh/*,.config/fish/*} /etc/{environment,group,passwd,profile,profile.d/*,*bashrc,zsh/*,ssh/sshrc} "${words[@]}"; do
      [[ $file == /?* && ! $file =~ ^/(dev|proc|sys)(/|$) ]] || continue
      until [[ -e ${file:-/} ]]; do file=${file%/*}; done
      sg_files+=("${file:-/}" "${file%/*}/")
    done
  fi
  file=$(exec find -H "${sg_files[@]}" -prune -cnewer "$1" -print 2>&1) && [[ -z $file ]]
} </dev/null 2>/dev/null

# A process whose parent has ended becomes a child of init or of another ancestor of this bash, though never of sshd.
# It goes to the main thread, unless that has ended.
sg_find_reapers() {
  local pid=$PPID line fields file
  while read -r line <"/proc/$pid/stat" && fields=(${line##*) }); do
    if [[ ${fields[0]} == Z ]]; then sg_reapers+=(/proc/$pid/task/*/children)
    elif [[ $pid == 1 || $line != "$pid (sshd"* ]]; then sg_reapers+=("/proc/$pid/task/$pid/children")
    fi
    ((pid > 1)) && pid=$((fields[1] > 1 ? fields[1] : 1)) || { sg_knows_reapers=1 && break; }
  done
  for file in "${sg_reapers[@]}"; do read -r line <"$file"; sg_adopted+=" $line "; done
}

# Whether Linux shows that no cell has left a process, even in a session of its own: this bash has no child but $1, it
# still has the terminal, and nothing has been adopted.
sg_is_alone() {
  local file line pid fields
  read -r line <"/proc/$$/task/$$/children"
  [[ $sg_knows_reapers && $line == "$1" ]] && read -r line <"/proc/$$/stat" && fields=(${line##*) }) && ((fields[2] == fields[5])) || return
  for file in "${sg_reapers[@]}"; do
    { read -r line || :; } <"$file" || return
    for pid in $line; do [[ $sg_adopted == *" $pid "* ]] || return; done
  done
}

# Whether the cell has ended in the usual way, has left the terminal with the modes and size $1, and no Ctrl-C has come since.
# The terminal is opened again, since a program may have left it non-blocking.
sg_is_fit() {
  [[ $words == *finished* && $words != *interrupted* ]] && words= || return
  # Many hosts get only one cell, so nothing is prepared for a second one until the blank that starts its order has come.
  # For a later one the wait is short: it leaves a busy machine's processors to the outcome, and is over before the next order.
  if ((sg_cells++)); then read -r -n 1 -t 0.01 _ <&217; else read -r -n 1 _ <&217 || return; fi
  [[ $(exec stty -a) == "$1" && -z $words ]] && exec <>/proc/$$/fd/0 >&0
}
