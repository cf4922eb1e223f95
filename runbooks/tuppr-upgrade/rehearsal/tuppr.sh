# shellcheck shell=bash source-path=SCRIPTDIR
# Stands in for kubectl and tuppr. An applied plan ends at the second look that anybody takes at the queue.
. "${0%/*}/../../lib/rehearsal/cluster.sh"

# Each plan is a line of this file: name, kind, version, generation, generation seen, phase and zone.
plans=$REHEARSAL_STATE/plans
if [ ! -e "$plans" ]; then
  printf '%s\n' 'talos-east TalosUpgrade v1.11.6 1 1 Completed east' \
    'from-last-time KubernetesUpgrade v1.33.5 1 1 Completed' > "$plans"
fi

all_plans() {
  cat "$plans"
  case $FAULT in
    harmless-overlap | selectors-overlap) echo 'cluster TalosUpgrade v1.11.6 1 1 Completed' ;;
    queue-is-busy*) echo 'forgotten TalosUpgrade v1.11.6 1 1 Pending' ;;
  esac
}

save() {
  others=$(grep -v "^$1 " "$plans")
  printf '%s\n' "$others" "$*" > "$plans"
}

table() {
  row NAME KIND TALOS KUBERNETES REASON GENERATION SEEN PHASE MESSAGE
  all_plans | while read -r plan kind version generation seen phase _; do
    if [[ -n $1 && $plan != "$1" ]]; then continue; fi
    if [ "$kind" = TalosUpgrade ]; then versions=("$version" '<none>'); else versions=('<none>' "$version"); fi
    case "$FAULT $phase" in
      'version-mistyped Pending') reason=WaitingForImage ;;
      'node-unreachable Pending') reason=NodeUnreachable ;;
      *) reason=$phase ;;
    esac
    row "$plan" "$kind" "${versions[@]}" "$reason" "$generation" "$seen" "$phase" '<none>'
  done
}

as_json() {
  all_plans | while read -r plan kind version _ _ _ selects; do
    if [ "$kind" != TalosUpgrade ]; then continue; fi
    labels=${selects:+"\"topology.kubernetes.io/zone\": \"$selects\""}
    if [ "$FAULT" = plan-leaves-a-node-out ]; then labels+=', "rack": "a"'; fi
    echo "{ \"metadata\": { \"name\": \"$plan\" }, \"spec\": { \"talos\": { \"version\": \"$version\" }, \
\"nodeSelector\": { \"matchLabels\": { $labels } } } }"
  done | paste -s -d , -
}

apply() {
  read -r kind plan version <<< "$(awk '$1 ~ /^(kind|name|version):/ { gsub(/"/, ""); printf "%s ", $2 }')"
  if [ "$kind" = KubernetesUpgrade ] && [ "$plan" != from-last-time ]; then
    echo 'admission webhook denied a second KubernetesUpgrade' >&2
    exit 1
  fi
  save "$plan" "$kind" "$version" 2 1 Completed "${plan#talos-}"
  echo "$plan serverside-applied"
}

reconcile() {
  read -r plan kind version _ _ _ selects <<< "$(awk '$4 != $5' "$plans")"
  case "$FAULT $kind" in
    *' ' | controller-is-down*) return ;;
    'talos-plan-fails Talos'* | 'kubernetes-upgrade-fails Kubernetes'*) phase=Failed ;;
    version-mistyped* | node-unreachable*) phase=Pending ;;
    'health-check-never-passes Kubernetes'*) phase=HealthChecking ;;
    *) phase=Completed ;;
  esac
  save "$plan" "$kind" "$version" 2 2 "$phase" "$selects"
  if [[ $phase != Completed || $FAULT == completed-but-not-upgraded ]]; then return; fi
  if [ "$kind" = KubernetesUpgrade ]; then set_fact kubernetes "${version#v}"; fi
  for node in "${NODES[@]}"; do
    describe "$node"
    if [ "$zone" = "$selects" ]; then set_fact "talos-$node" "${version#v}"; fi
  done
}

shift 2
case $* in
  'apply --server-side '*) apply ;;
  'get talosupgrades,kubernetesupgrades -o custom-columns='*) table '' | align && reconcile ;;
  'get talosupgrades -o json') echo "{ \"items\": [$(as_json)] }" ;;
  'get kubernetesupgrades -o jsonpath='*) printf from-last-time ;;
  'get talosupgrade '* | 'get kubernetesupgrade '* | 'describe '*) table "${3-}" | align ;;
  'annotate --overwrite '*) echo annotated ;;
  *) exit 97 ;;
esac
