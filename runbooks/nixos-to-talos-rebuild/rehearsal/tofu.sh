# shellcheck source=world.sh
source "${0%/*}/world.sh"

# Each plan is known by its file's name, which is also the fact that applying it brings about.
plan=$(sed -n 's|.*/\([a-z-]*\)\.tfplan.*|\1|p' <<< "$*")
case $plan in
  schematic) creates=(module.talos.talos_image_factory_schematic.this) ;;
  control-plane) creates=('module.talos.talos_machine.controlplane[0]' module.talos.talos_cluster.this) ;;
  workers) creates=('module.talos.talos_machine.worker[0]') ;;
  node) creates=('module.talos.talos_machine.worker[2]') ;;
  *) creates=(helm_release.flux) ;;
esac

[[ $1 == -chdir=* ]] || unknown_call
shift
case "$*" in
  'init -input=false') echo 'OpenTofu has been successfully initialized!' ;;
  validate) echo 'Success! The configuration is valid.' ;;
  'output -raw schematic_id') printf %s "$SCHEMATIC" ;;
  'plan '*)
    for word; do if [[ $word == -out=* ]]; then : > "${word#-out=}"; fi; done
    printf '  # %s will be created\n' "${creates[@]}"
    echo "Plan: ${#creates[@]} to add, 0 to change, 0 to destroy."
    ;;
  'show -json '*)
    changes=$(printf '{ "address": "%s", "change": { "actions": ["create"] } },' "${creates[@]}")
    if [[ $plan == bootstrap ]]; then
      changes+='{ "address": "kubernetes_labels.node", "type": "kubernetes_labels", "change": { "actions": ["forget"] } },'
    fi
    if fault control-plane-replaced; then
      changes+='{ "address": "module.talos.talos_machine.controlplane[0]", "change": { "actions": ["delete", "create"] } },'
    fi
    changes+='{ "address": "ephemeral.onepassword_item.secrets", "change": { "actions": ["open"] } }'
    echo "{ \"errored\": false, \"planned_values\": {}, \"resource_changes\": [$changes] }"
    ;;
  'apply '*.tfplan)
    happen "$plan"
    if [[ $plan == control-plane ]]; then rm -f "$REHEARSAL_STATE"/{suspended-*,writer-stopped}; fi
    printf '%s: Creation complete after 1s\n' "${creates[@]}"
    echo "Apply complete! Resources: ${#creates[@]} added, 0 changed, 0 destroyed."
    ;;
  'force-unlock '*) echo 'OpenTofu state has been successfully unlocked!' ;;
  *) unknown_call ;;
esac
