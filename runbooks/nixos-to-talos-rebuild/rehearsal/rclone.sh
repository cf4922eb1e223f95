# shellcheck source=world.sh
source "${0%/*}/world.sh"

file() { echo "{ \"Path\": \"$1/etcd.db\", \"Size\": 41943072, \"ModTime\": \"2026-01-$2T03:00:00Z\" }"; }

case "$*" in
  'lsjson --recursive --files-only store:etcd') echo "[$(file nixos-1 10), $(file practice 12), $(file neighbour 12)]" ;;
  'lsf --dirs-only store:etcd')
    if ! happened purged; then echo nixos-1/; fi
    if ! happened purged || [[ $REHEARSAL_FAULT != purge-took-* ]]; then echo neighbour/; fi
    if ! happened purged || ! fault purge-took-everything; then echo practice/; fi
    ;;
  'lsl store:etcd/nixos-1/') echo ' 41943072 2026-01-10 03:00:00.000000000 etcd.db' ;;
  'purge store:etcd/nixos-1/') happen purged ;;
  *) unknown_call ;;
esac
