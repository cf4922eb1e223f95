# Leads a terminal's session. It keeps one spare process in the foreground, which becomes the next cell
# when it is given an order, and it reports how each one ended. It never reads the terminal.
set -m
trap '' INT QUIT TSTP
folder=$1
shift
IFS= builtin read -r marker <"$folder/orders"
terminal_modes() { PATH=$PATH:/usr/bin:/bin command stty "$@"; }
terminal_modes -ixon susp undef
modes=$(terminal_modes -g)

while [[ -p $folder/reports ]]; do
  # The outer subshell leads the cell's process group. Without it, a cell that died of SIGINT would take this
  # loop along, and a stopped one would count as ended. Our own stderr stays: job control needs it for the terminal.
  (
    exec 2>/dev/null
    (
      trap - INT QUIT
      exec "$@" 2>&1
    )
    builtin exit $?
  )
  status=$?
  builtin printf '%s' "$marker"
  builtin printf '\0exit\n%s\0' "$status" 1<>"$folder/reports"
  terminal_modes "$modes"
done
