// Stands in for tofu and terraform, with a module that upgrades the pretend cluster.
import fs from 'node:fs'
import { makePlan } from './plan.mjs'
import { NODES, VIP, args, call, fail, fault, save, setFact, unknownCall, world } from './world.mjs'

/** @type {(name: string) => string} */
const option = (name) => args.find((arg) => arg.startsWith(`${name}=`))?.slice(name.length + 1) ?? ''

function plan() {
  const made = makePlan(`${option('-chdir')}/${option('-var-file')}`)
  // The first line is what show.sh prints.
  fs.writeFileSync(option('-out'), [made.json, made].map((part) => JSON.stringify(part)).join('\n'))
  const changes = made.json.resource_changes.filter(({ change }) => change.actions[0] !== 'no-op')
  for (const { address, change } of changes) {
    console.log(`  # ${address} ${change.actions.length > 1 ? 'must be replaced' : `will be ${change.actions[0]}d`}`)
  }
  if (!changes.length) console.log('No changes. Your infrastructure matches the configuration.')
  if (made.json.checks[0]?.status === 'fail') console.log('\nWarning: Check block assertion failed')
  if (made.json.errored) {
    fail(
      '\nError: Instance cannot be destroyed\n\nResource talos_machine_secrets.this has lifecycle.prevent_destroy set',
    )
  }
}

function apply() {
  const [, saved = ''] = fs.readFileSync(args.at(-1) ?? '', 'utf8').split('\n')
  /** @type {ReturnType<typeof makePlan>} */
  const { json, wanted, values, applies } = JSON.parse(saved)
  if (applies !== world.applies) fail('\nError: Saved plan is stale')
  for (const step of wanted.steps) {
    console.log(`${step}: Creating...`)
    if (step.includes('kubernetes') && fault === 'apply-hangs') {
      console.log(`${step} (local-exec): config version mismatch\n${step}: Still creating... [14m10s elapsed]`)
      setInterval(() => {}, 60_000)
      return
    }
    const gate =
      fault === 'gate-interrupted'
        ? 'Signal received, aborting, press Ctrl+C once again to abort immediately...'
        : 'waiting for all k8s nodes to report schedulable: OK'
    console.log(`${step} (local-exec): ${gate}\n${step}: Creation complete after 4m2s`)
  }
  if (values.enable_talos_upgrade === 'true')
    for (const { name } of NODES) setFact(`talos-${name}`, values.talos_version?.slice(1) ?? '')
  if (values.enable_kubernetes_upgrade === 'true') setFact('kubernetes', values.kubernetes_version ?? '')
  setFact('installer', wanted.installer)
  Object.assign(world, { applied: wanted, applies: applies + 1 })
  save()
  /** @type {(action: string) => number} */
  const count = (action) => json.resource_changes.filter(({ change }) => change.actions.includes(action)).length
  console.log(
    `\nApply complete! Resources: ${count('create')} added, ${count('update')} changed, ${count('delete')} destroyed.`,
  )
}

if (call.startsWith('plan -input=false -var-file=')) plan()
else if (call.startsWith('apply -input=false ')) apply()
else if (call.startsWith('console -var-file=')) console.log(`"${fault === 'vip-in-a-local' ? VIP : NODES[0]?.address}"`)
else unknownCall()
