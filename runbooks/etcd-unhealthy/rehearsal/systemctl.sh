# shellcheck shell=bash
# Only node003 is ever down, so a start on any other host is a call that nobody expects.
[ "$* on $REHEARSAL_HOST" = 'start etcd on root@node003.invalid' ] || exit 97
if [ "$REHEARSAL_FAULT" != start-does-nothing ]; then : > "$REHEARSAL_STATE/started"; fi
