// Sums up a saved plan for a check. The plan's own JSON has every secret in the clear, so it is never printed.

/**
 * @typedef {Record<string, unknown> | null} Values
 * @typedef {{ actions: string[], before: Values, after: Values }} Change
 * @typedef {{ address: string, type: string, name: string, change: Change }} Resource
 * @typedef {{ address: { name: string, to_display: string }, status: string }} Check
 * @typedef {{ name: string, provisioners?: unknown[] }} Declared
 * @typedef {{ resources?: Declared[], module_calls?: Record<string, { source: string }> }} Module
 *
 * @typedef {object} Plan
 * @property {boolean} [errored]
 * @property {object} [planned_values]
 * @property {Record<string, { value: unknown }>} [variables]
 * @property {Resource[]} [resource_changes]
 * @property {Check[]} [checks]
 * @property {{ root_module: Module }} [configuration]
 */

/** OpenTofu 1.11 lists an ephemeral resource as `open`. */
const NOT_A_CHANGE = ['no-op', 'read', 'open']

/**
 * Both zx's errors and JSON.parse's would quote the plan, so the command runs with `nothrow` and is judged here.
 * @param {{ ok: boolean, stdout: string, stderr: string }} shown What `show -json` gave.
 * @returns {Plan}
 */
export function readPlan({ ok, stdout, stderr }) {
  if (!ok) throw new Error(`The plan cannot be read:\n${stderr}`)
  try {
    return JSON.parse(stdout)
  } catch {
    throw new Error('show -json did not print JSON.')
  }
}

/** @param {Plan} plan */
export function summarise({ errored, planned_values, checks = [], resource_changes = [] }) {
  if (errored || !planned_values) throw new Error('The plan did not finish, so it cannot be judged.')
  return {
    failedChecks: checks
      .filter(({ status }) => status === 'fail' || status === 'error')
      .map(({ address, status }) => ({ address: address.to_display, status })),
    changes: resource_changes
      .map(({ address, type, change }) => ({ address, action: change.actions.join(', then '), type }))
      .filter(({ action }) => !NOT_A_CHANGE.includes(action)),
  }
}

/**
 * Prints JSON that a person can read, with each item of a list on one line.
 * @param {Record<string, unknown>} summary
 */
export function print(summary) {
  /** @type {(value: unknown) => string} */
  const show = (value) =>
    Array.isArray(value) && value.length
      ? `[\n${value.map((item) => `    ${JSON.stringify(item)}`).join(',\n')}\n  ]`
      : JSON.stringify(value ?? null)
  const entries = Object.entries(summary).map(([key, value]) => `  "${key}": ${show(value)}`)
  console.log(`{\n${entries.join(',\n')}\n}`)
}
