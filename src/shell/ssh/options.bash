# Sets __sg_options, for every ssh to the host $1.
# Without keepalives, a host that is switched off looks like a cell that never ends.
__sg_choose_options() {
  __sg_options=(-e none -o RemoteCommand=none -o ControlPersist=no)
  [[ $(exec ssh -G -- "$1" 2>/dev/null </dev/null) != *$'\nserveraliveinterval 0\n'* ]] || __sg_options+=(-o ServerAliveInterval=10)
}
