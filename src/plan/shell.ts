// The variables of the operator's shell that say what a run acts on. A run remembers them, as it does its inputs.
import { mayAssign } from './assignments.ts'
import { mayBePath, startsAtHome } from './home.ts'
import { namesExpandedIn } from './names.ts'
import { cellsOf, includesIn, planNodesIn, variableOf, type Plan, type Shell, type ShellValue } from './plan.ts'
import { namesIn } from './template.ts'

export interface ShellDifference {
  name: string
  was: ShellValue
  is: ShellValue
}

/** The variables by which common tools choose a cluster, an account or a server. */
export const COMMON_NAMES = `
  KUBECONFIG HELM_KUBECONTEXT HELM_NAMESPACE ARGOCD_SERVER TALOSCONFIG OMNICONFIG ETCDCTL_ENDPOINTS
  AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION AWS_ENDPOINT_URL AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE
  CLOUDSDK_CORE_PROJECT CLOUDSDK_CORE_ACCOUNT CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_CONFIG CLOUDSDK_COMPUTE_REGION
  CLOUDSDK_COMPUTE_ZONE GOOGLE_PROJECT GOOGLE_CLOUD_PROJECT GOOGLE_APPLICATION_CREDENTIALS
  AZURE_CONFIG_DIR ARM_SUBSCRIPTION_ID OS_CLOUD OS_AUTH_URL OS_PROJECT_NAME OS_REGION_NAME HCLOUD_CONTEXT
  DOCKER_HOST DOCKER_CONTEXT CONTAINER_HOST COMPOSE_PROJECT_NAME
  PGHOST PGHOSTADDR PGPORT PGDATABASE PGSERVICE PGDATA MYSQL_HOST MYSQL_TCP_PORT DATABASE_URL REDIS_URL
  VAULT_ADDR VAULT_NAMESPACE BAO_ADDR CONSUL_HTTP_ADDR NOMAD_ADDR NOMAD_NAMESPACE NOMAD_REGION
  TF_WORKSPACE TF_DATA_DIR ANSIBLE_INVENTORY RESTIC_REPOSITORY BORG_REPO GH_HOST GH_REPO`
  .trim()
  .split(/\s+/)

export function choosesATarget(name: string): boolean {
  return COMMON_NAMES.includes(name)
}

/** Other names are left out, since a remembered value is stored, and theirs may be a secret that nothing declares. */
const SOUNDS_LIKE_A_TARGET =
  /^(?!HOSTNAME$)([A-Z\d_]*(HOST|SERVER|CLUSTER|CONTEXT|NAMESPACE|REGION|PROJECT|ACCOUNT|TENANT|BUCKET|DATABASE|TARGET)|([A-Z\d_]+_)?(NODE|IP|CTX|NS|DB|ZONE|SITE|STAGE|ENV|ENVIRONMENT))(S|_?NAME|_ID)?$/

const takenByCells = new WeakMap<Plan, string[]>()

/** The targets that cells take straight from the shell, as in `ssh "$TARGET_HOST"` or `STAGE=${STAGE:-test}`. */
function namesTakenByCells(plan: Plan): string[] {
  const known = takenByCells.get(plan)
  if (known) return known
  const cells = cellsOf(plan)
  const local = cells.filter(({ host }) => host === undefined)
  const read = new Set(
    [...local.map(({ code }) => code), ...cells.map(({ host = '' }) => host)].flatMap(namesExpandedIn),
  )
  const own = [
    ...cells.map(({ capture }) => capture),
    ...Object.keys(plan.env ?? {}),
    ...planNodesIn(plan.body).flatMap((node) => {
      if (node.kind === 'step') return []
      return node.kind === 'loop' ? [node.item] : [...node.inputs.map(variableOf), ...Object.keys(node.env ?? {})]
    }),
  ]
  const isFromShell = (name: string): boolean =>
    local.some(({ code }) => new RegExp(`\\{${name}:?[-=?]`).test(code)) ||
    !local.some(({ lang, code }) => mayAssign(lang, code, name))
  const names = [...read].filter((name) => SOUNDS_LIKE_A_TARGET.test(name) && !own.includes(name) && isFromShell(name))
  takenByCells.set(plan, names)
  return names
}

/** One that the runbook sets itself for every cell is left out, unless its value is made from the shell's. */
export function shellNamesOf(plan: Plan, values: ReadonlyMap<string, string | null>): string[] {
  const inputs = plan.inputs.filter(({ name, inPage }) => !inPage || values.has(name)).map(variableOf)
  const named = [plan, ...includesIn(plan.body)].flatMap(({ env = {}, inputs: own }) =>
    Object.values(env)
      .flatMap(namesIn)
      .filter((name) => !own.some((input) => input.name === name)),
  )
  const common = COMMON_NAMES.filter((name) => !Object.hasOwn(plan.env ?? {}, name))
  const isAtHome = plan.inputs.some((input) => mayBePath(input) && startsAtHome(values.get(input.name) ?? ''))
  return [...new Set([...named, ...(isAtHome ? ['HOME'] : []), ...common, ...namesTakenByCells(plan)])].filter(
    (name) => !inputs.includes(name) && !name.startsWith('STEPGATE_'),
  )
}

/** Tools find their servers and logins in the home folder. A run therefore remembers that too. */
export function rememberedNamesOf(plan: Plan, values: ReadonlyMap<string, string | null>): string[] {
  const setsHome = Object.hasOwn(plan.env ?? {}, 'HOME') || plan.inputs.map(variableOf).includes('HOME')
  return [...new Set([...shellNamesOf(plan, values), ...(setsHome ? [] : ['HOME'])])]
}

export function shellText(value: ShellValue | undefined): string | undefined {
  return value && typeof value === 'object' ? value.masked : (value ?? undefined)
}

/** A name that only one of the two has is no difference, since the other never looked at it. */
export function shellDifferences(remembered: Shell, present: Shell): ShellDifference[] {
  return Object.entries(remembered).flatMap(([name, was]) => {
    const is = present[name]
    return is === undefined || shellText(was) === shellText(is) ? [] : { name, was, is }
  })
}

export function describeShellDifference({ name, was, is }: ShellDifference): string {
  const shown = (value: ShellValue): string => (value === null ? 'not set' : JSON.stringify(shellText(value)))
  return `${name} was ${shown(was)}, and is ${shown(is)} here`
}

export function describeOtherShell(differences: ShellDifference[]): string {
  return `This shell may be meant for another target than the run's: ${differences.map(describeShellDifference).join('; ')}.`
}
