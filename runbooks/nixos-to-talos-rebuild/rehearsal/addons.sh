# Stands in for flux, velero, helm and cilium.
# shellcheck source=world.sh
source "${0%/*}/world.sh"

case "$REHEARSAL_PROGRAM $*" in
  'flux --context practice suspend '*) happen "suspended-$5" && echo "✔ $4 suspended" >&2 ;;
  'flux --context practice resume '*) undo "suspended-$5" && echo "✔ $4 resumed" >&2 ;;
  'flux --context practice get kustomization '*)
    if fault kustomization-not-ready; then ready=False; else ready=True; fi
    printf '%-8s\t%-18s\t%-9s\t%-5s\t%s\n' NAME REVISION SUSPENDED READY MESSAGE
    printf '%-8s\t%-18s\t%-9s\t%-5s\t%s\t\n' "$5" main@sha1:0a1b2c3d False $ready 'Applied revision: main@sha1:0a1b2c3d'
    ;;
  'velero --kubecontext practice '*' backup create '*) happen velero-backup && echo 'Backup completed with status: Completed.' ;;
  'velero --kubecontext practice '*' restore create '*)
    happen velero-restore && undo claim-deleted && undo writer-stopped
    echo 'Restore completed with status: Completed.'
    ;;
  'helm upgrade --install cilium '*) happen cilium && echo 'STATUS: deployed' ;;
  'cilium --context practice status '*) echo 'Cilium: OK' ;;
  *) unknown_call ;;
esac
