import { quote } from '../../src/shell/quote.ts'

/** These real programs stay available, since none of them opens a connection or manages a service. */
export const HARMLESS =
  `awk base64 basename bash cat chmod cmp comm cp cut date diff dirname du env expr false find grep gzip head
  id ln ls md5sum mkdir mktemp mv od paste printf readlink realpath rm rmdir sed seq sh sha256sum shasum sleep sort stat
  stty tail tar tee test touch tr true uname uniq wc xargs`.split(/\s+/)

/** What these print depends on their input, so a recorded answer would hide what the program before them said. */
export const FILTERS = ['jq', 'yq']

/** With no template, the `mktemp` of macOS prefers the user's own temporary folder to TMPDIR, and that one is real. */
export function mktempInTmpdir(real: string): string {
  return `#!/bin/sh
case "$*" in '' | -[dq] | -dq | -qd) set -- "$@" "$TMPDIR/tmp.XXXXXXXXXX" ;; esac
exec ${quote(real)} "$@"
`
}
