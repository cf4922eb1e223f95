# What the stand-ins share: facts, which are files in the rehearsal's state folder, and the pretend keys.
# A rehearsal that starts part of the way through lists the facts so far in ALREADY.
set -euo pipefail
# shellcheck source=../../lib/rehearsal/tables.sh
source "${BASH_SOURCE[0]%/*}/../../lib/rehearsal/tables.sh"

export SCHEMATIC=5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c5c4e3a71c0

happen() { : > "$REHEARSAL_STATE/$1"; }
undo() { rm -f "$REHEARSAL_STATE/$1"; }
happened() { [[ -e $REHEARSAL_STATE/$1 || " ${ALREADY:-} " == *" $1 "* ]]; }
fault() { [[ $REHEARSAL_FAULT == "$1" ]]; }
unknown_call() { exit 97; }
encode() { base64 | tr -d '\n'; }

ca_of() { cat "$(dirname "${BASH_SOURCE[0]}")/checkout/pki/$1-ca.pem"; }

# A P-256 key whose secret is the given 32 characters, so that no key has to be kept in the repository.
pretend_key() {
  local label='EC PRIVATE KEY'
  echo "-----BEGIN $label-----"
  printf '\x30\x31\x02\x01\x01\x04\x20%s\xa0\x0a\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07' "$1" | encode
  printf '\n%s\n' "-----END $label-----"
}
