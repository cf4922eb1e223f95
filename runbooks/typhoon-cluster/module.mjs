// Reads the plan of a root in which the cluster is the module block of its name.
import { summarise } from '../lib/plan.mjs'

/**
 * @typedef {{ type: string, values: { id?: unknown, name?: string } }} Stored
 * @typedef {{ prior_state?: { values?: { root_module: { resources?: Stored[] } } } }} WithState
 * @typedef {import('../lib/plan.mjs').Plan & WithState} Plan
 */

/** As in `31.20200323.3.2`. The names of cloud images have dashes for the dots. */
const RELEASE = /(?<!\d)\d{2,3}[.-]20\d{6}[.-]\d+[.-]\d+/g

/** @type {(plan: Plan, cluster: string) => import('../lib/plan.mjs').Resource[]} */
function resourcesOf({ resource_changes = [] }, cluster) {
  const found = resource_changes.filter(({ address }) => address.startsWith(`module.${cluster}.`))
  if (!found.length) throw new Error(`The plan holds nothing of module.${cluster}.`)
  return found
}

/**
 * The bootstrap's resources only run commands over SSH. One that failed is tainted, and replacing it destroys nothing.
 * @param {Plan} plan
 * @param {string} cluster
 */
export function summariseCluster(plan, cluster) {
  const { failedChecks, changes } = summarise(plan)
  const bootstrap = resourcesOf(plan, cluster)
    .filter(({ type }) => ['null_resource', 'terraform_data'].includes(type))
    .filter(({ name }) => /^(bootstrap|copy-(controller|worker)-secrets)$/.test(name))
    .map(({ address }) => address)
  return {
    failedChecks,
    changes: changes.filter(({ address }) => !bootstrap.includes(address)),
    bootstrap: changes.filter(({ address }) => bootstrap.includes(address)),
  }
}

/**
 * The Fedora CoreOS releases that the cluster's resources name. A DigitalOcean image is a number, which the root's
 * `digitalocean_image` data source has the name for.
 * @param {Plan} plan
 * @param {string} cluster
 */
export function imagesIn(plan, cluster) {
  const known = plan.prior_state?.values?.root_module.resources?.filter(({ type }) => type === 'digitalocean_image')
  return resourcesOf(plan, cluster).flatMap(({ address, change }) => {
    const image = known?.find(({ values }) => String(values.id) === String(change.after?.image))
    const releases = JSON.stringify([change.after, image?.values.name]).match(RELEASE) ?? []
    return releases.map((release) => ({ address, release: release.replaceAll('-', '.') }))
  })
}
