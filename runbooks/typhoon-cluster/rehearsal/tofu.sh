# A root with one Typhoon cluster. The state is the file `stage`; it starts as FIRST_STAGE.
set -euo pipefail

stage_file=$REHEARSAL_STATE/stage
stage=$(cat "$stage_file" 2> /dev/null || echo "$FIRST_STAGE")

# What a plan would do to the controller and to the bootstrap.
case $stage in
  nothing) controller='"create"' bootstrap='"create"' ;;
  cut-short) controller='"no-op"' bootstrap='"delete", "create"' ;;
  replacing) controller='"delete", "create"' bootstrap='"no-op"' ;;
  *) controller='"no-op"' bootstrap='"no-op"' ;;
esac
if [[ $stage == upgraded || $stage == replacing ]]; then ref=v1.18.1; else ref=v1.18.0; fi

resource() {
  echo "{ \"address\": \"module.practice.$1.$2\", \"type\": \"$1\", \"name\": \"$2\",
    \"change\": { \"actions\": [$3], \"after\": { $4 } } }"
}

fail() {
  echo "$1" > "$stage_file"
  echo "Error: $2" >&2
  exit 1
}

[[ $1 == -chdir=* ]] || exit 97
shift
case "$*" in
  'init -input=false') ;;
  'init -input=false -upgrade')
    case $REHEARSAL_FAULT in
      edit-not-saved) ;;
      controller-replaced) echo replacing > "$stage_file" ;;
      *) echo upgraded > "$stage_file" ;;
    esac
    ;;
  validate) echo 'Success! The configuration is valid.' ;;
  'version -json') echo '{ "provider_selections": { "registry.example/poseidon/ct": "0.13.0" } }' ;;
  'plan '*)
    if [[ $controller$bootstrap == '"no-op""no-op"' ]]; then echo 'No changes.' && exit; fi
    if [[ $stage == nothing ]]; then add=2 destroy=0; else add=1 destroy=1; fi
    echo "Plan: $add to add, 0 to change, $destroy to destroy."
    if [[ $* == *-detailed-exitcode* ]]; then exit 2; fi
    ;;
  'show -json '*)
    echo "{ \"planned_values\": {}, \"resource_changes\": [
      $(resource google_compute_instance controllers "$controller" '"image": "fedora-coreos-31-20200323-3-2"'),
      $(resource null_resource bootstrap "$bootstrap" '')],
      \"configuration\": { \"root_module\": { \"module_calls\": {
        \"practice\": { \"source\": \"git::https://git.example/typhoon?ref=$ref\" } } } } }"
    ;;
  'apply '*.tfplan)
    case $REHEARSAL_FAULT:$stage in
      quota-exceeded:*) fail nothing "Quota 'CPUS' exceeded." ;;
      second-apply-does-nothing:cut-short) exit ;;
      reboot-during-bootstrap:nothing | second-apply-does-nothing:* | bootstrap-fails-twice:*) fail cut-short 'remote-exec provisioner error' ;;
    esac
    echo running > "$stage_file"
    echo 'Apply complete!'
    ;;
  *) exit 97 ;;
esac
