# shellcheck source=world.sh
source "${0%/*}/world.sh"

# table OBJECT...: prints the columns that the call asks for. An object is written "COLUMN=value|COLUMN=value".
table() {
  local columns=(NAME STATUS) object column cells value
  if [[ $call == *custom-columns=* ]]; then read -r -a columns <<< "$(sed 's/.*custom-columns=//; s/:[^,]*,*/ /g' <<< "$call")"; fi
  {
    row "${columns[@]}"
    for object; do
      if [[ -z $object ]]; then continue; fi
      cells=()
      for column in "${columns[@]}"; do
        # The last value of a column counts, so that a fault can add its own.
        value="|$column=<none>|$object" && value=${value##*"|$column="}
        cells+=("${value%%|*}")
      done
      row "${cells[@]}"
    done
  } | align
}

when() { if happened "$1"; then echo "$2"; fi; }
unless() { if ! happened "$1"; then echo "$2"; fi; }
with() { if fault "$1"; then echo "|$2"; fi; }
without() { if ! fault "$1"; then echo "$2"; fi; }

node() {
  echo "NAME=$1|ADDRESSES=$2,$1|TALOS=Talos (v1.12.6)|KUBELET=v1.34.3|STATUS=NotReady|READY=False$(
    when cilium '|STATUS=Ready|READY=True')$(with node-cordoned CORDONED=true)"
}

flux_object() {
  echo "KIND=$1|NAMESPACE=$2|NAME=$3|GENERATION=2|SEEN=2|READY=True$(when "suspended-$3" '|SUSPENDED=true')$(
    with flux-not-ready READY=False)"
}

kustomization=$(flux_object Kustomization flux-system apps)
release="$(flux_object HelmRelease wiki web)|CHART=2.4.1$(with chart-has-moved CHART=2.5.0)"
database='NAME=db|NAMESPACE=wiki|READY=True|ARCHIVING=True'
if fault wiki-comes-from-a-console; then release='' database=''; fi
COPY='NAMESPACE=wiki|CLAIM=uploads|POD=web-1|VOLUME=uploads|PHASE=Completed'

if [[ $* == 'config view --raw --flatten' ]]; then echo 'kind: Config' && exit; fi
[[ "$1 ${2:-}" == '--context practice' ]] || unknown_call
shift 2
call=$*

case $call in
  'get --raw /.well-known/openid-configuration') echo '{ "issuer": "https://issuer.example" }' ;;
  'get --raw /openid/v1/jwks') echo '{ "keys": [{ "kid": "SmJunTCa6Nb-mE1bxndtnsz91ceUmwluTRbvA9bkGf4" }] }' ;;
  'get kustomizations.'*' -o json')
    echo '{ "items": [{ "kind": "Kustomization", "metadata": { "namespace": "flux-system", "name": "apps" }, "spec": {} },
      { "kind": "HelmRelease", "metadata": { "namespace": "wiki", "name": "web" }, "spec": {},
        "status": { "history": [{ "status": "failed", "chartVersion": "2.4.2" }, { "status": "deployed", "chartVersion": "2.4.1" }] } }] }'
    ;;
  'get persistentvolumeclaims -A -o json')
    echo '{ "items": [{ "metadata": { "namespace": "wiki", "name": "uploads" }, "status": { "phase": "Bound" } },
      { "metadata": { "namespace": "wiki", "name": "unused" }, "status": { "phase": "Pending" } },
      { "metadata": { "namespace": "wiki", "name": "db-1", "labels": { "cnpg.io/cluster": "db" } }, "status": { "phase": "Bound" } }] }'
    ;;
  'get crd clusters.postgresql.cnpg.io '*) echo "customresourcedefinition.apiextensions.k8s.io/$3" ;;
  'get clusters.postgresql.cnpg.io -A -o json') echo '{ "items": [{ "metadata": { "namespace": "wiki", "name": "db" } }] }' ;;
  'get deployment/web -n wiki -o json') echo '{ "spec": { "replicas": 1 } }' ;;

  'get configmap kube-root-ca.crt '*) if happened kubeconfig; then ca_of talos; else ca_of nixos; fi ;;
  'get configmap cilium-config '*) printf %s "${IPAM:-kubernetes}" ;;
  'get ciliumpodippools '*) when pools ciliumpodippool.cilium.io/default ;;
  'get ciliumbgpnodeconfigs '*)
    table "NAME=control-1|SESSIONS=established$(with bgp-session-down SESSIONS=established,active)" \
      "$(when node "$(without node-speaks-no-bgp 'NAME=worker-3|SESSIONS=established')")"
    ;;
  'get nodes'*)
    table "$(node control-1 192.0.2.11)" "$(when workers "$(node worker-1 192.0.2.21)")" \
      "$(when provisioned "$(node worker-2 192.0.2.22)")" "$(when node "$(without csr-held "$(node worker-3 192.0.2.23)")")"
    ;;
  'get csr '*) echo 'No resources found' ;;
  'get kustomizations.'*) table "$(without flux-lists-nothing "$kustomization")" "$(without flux-lists-nothing "$release")" ;;
  'get helmreleases.'*) table "$release" ;;
  'get pvc '*) table "$(unless claim-deleted 'NAME=uploads|NAMESPACE=wiki')" ;;
  'get pods --all-namespaces '*)
    table "NAME=web-1|NAMESPACE=wiki|PHASE=Running|READY=True$(with pod-crash-loops READY=False)" \
      'NAME=report-x7|NAMESPACE=wiki|JOB=report|PHASE=Failed|READY=False'
    ;;
  'get pods --namespace wiki --selector app=web '*) if fault pod-still-writes || ! happened writer-stopped; then echo pod/web-1; fi ;;
  'get deployment/web --namespace wiki '*) if happened writer-stopped; then printf '0 app=web,'; else printf '1 app=web,'; fi ;;
  'scale deployment/web --namespace wiki --replicas 0' | 'delete deployment/web '*) happen writer-stopped ;;
  'scale deployment/web --namespace wiki --replicas 1') undo writer-stopped ;;
  'delete pvc uploads --namespace wiki '*) happen claim-deleted ;;

  'get clusters.postgresql.cnpg.io --all-namespaces '*)
    table "${database:+$database$(when control-plane '|RECOVERY=map[source:old]')$(with archiving-broken ARCHIVING=False)}"
    ;;
  'get clusters.postgresql.cnpg.io db '*jsonpath=*) printf barman-cloud.cloudnative-pg.io ;;
  'get clusters.postgresql.cnpg.io db '*) table "NAME=db$(without no-object-store '|PLUGIN=barman-cloud.cloudnative-pg.io')" ;;
  'create --filename -') grep -q '^kind: Backup' && happen database-saved ;;
  'get backups.postgresql.cnpg.io db-'*) happened database-saved && printf completed ;;
  'get backups.postgresql.cnpg.io --all-namespaces '*)
    table "$(without no-base-backup 'NAME=db-rebuilt|NAMESPACE=wiki|DATABASE=db|PHASE=completed')"
    ;;
  'get backups.velero.io '* | 'get restores.velero.io '*) happened "velero-${2%s.velero.io}" && printf Completed ;;
  'get podvolumebackups.velero.io '*) table "$(without volume-skipped "$COPY")" ;;
  'get podvolumerestores.velero.io '*) table "$(without volume-not-restored "$COPY")" ;;
  'get backupstoragelocations.velero.io '*) table "NAME=default|PHASE=Available$(with store-unavailable PHASE=Unavailable)" ;;

  'wait '*) echo 'condition met' ;;
  'create namespace flux-system --dry-run=client '*) echo 'kind: Namespace' ;;
  'create secret generic sops-age '*'--dry-run=client '*) echo "age.agekey: $(encode)" ;;
  'apply --server-side --filename -') sed -n 's/^age.agekey: //p' > "$REHEARSAL_STATE/sops-age" ;;
  'apply --server-side --filename '*) happen "$4" && echo 'serverside-applied' ;;
  'get secret sops-age '*) cat "$REHEARSAL_STATE/sops-age" ;;
  *) unknown_call ;;
esac
