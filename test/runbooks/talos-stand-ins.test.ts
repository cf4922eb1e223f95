// A gate that is rehearsed against the wrong stream or exit code proves nothing. The Talos lab has kubectl's.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { standIns } from '../labs/talos/stand-ins.ts'
import { PROJECT, sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'
import { allWith } from './flags/shell.ts'

const AT_VIP = 'talosctl -e 192.0.2.10 -n'
const lines = (text: string) => text.trimEnd().split('\n')

describe('the talosctl stand-in answers as talosctl 1.12 does:', () => {
  test.skipIf(!hasTool('talosctl'))('its short version is two lines', () => {
    const real = execFileSync(toolPath('talosctl'), ['version', '--client', '--short'], { encoding: 'utf8' })
    const { stdout } = standIns('talos-upgrade')('talosctl version --client --short')
    expect(stdout.replace(/\d+/g, 'N')).toBe(real.replace(/\d+/g, 'N'))
  })

  test.each([
    [undefined, 'waiting for all k8s nodes to report schedulable: OK'],
    ['health-interrupted', 'Signal received, aborting, press Ctrl+C once again to abort immediately...'],
  ])('health writes only to stderr and exits 0, with the fault %s', (fault, last) => {
    const { stderr, ...rest } = standIns('talos-upgrade', fault)(`${AT_VIP} 192.0.2.10 health --server=true`)
    expect({ ...rest, last: lines(stderr).at(-1) }).toEqual({ status: 0, stdout: '', last })
  })

  test.each([
    [undefined, 9, /^$/],
    ['etcd-member-down', 6, /^WARNING: 1 error occurred:\n\t\* 192.0.2.13: rpc error: code = Unavailable/],
  ])(
    'etcd members has a row for each member from each node that answers, with the fault %s',
    (fault, count, warning) => {
      const { status, stdout, stderr } = standIns(
        'talos-upgrade',
        fault,
      )(`${AT_VIP} 192.0.2.11,192.0.2.12,192.0.2.13 etcd members`)
      const [header, ...rows] = lines(stdout).map((line) => line.split(/ {3,}/))
      expect(header).toEqual(['NODE', 'ID', 'HOSTNAME', 'PEER URLS', 'CLIENT URLS', 'LEARNER'])
      expect(rows.map(([, id]) => id)).toEqual(Array(count).fill(expect.stringMatching(/^[0-9a-f]{16}$/)))
      expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringMatching(warning) })
    },
  )

  test('a snapshot is reported on stdout, and is 32 bytes longer than its database', () => {
    const { stdout } = standIns('talos-upgrade')(`${AT_VIP} 192.0.2.11 etcd snapshot a.db; wc -c < a.db`)
    expect(lines(stdout)).toEqual([
      'etcd snapshot saved to "a.db" (20512 bytes)',
      expect.stringMatching(/^snapshot info: hash [0-9a-f]{8}, revision \d+, total keys \d+, total size 20480$/),
      '20512',
    ])
  })

  test('a dry run writes only to stderr', () => {
    const run = standIns('talos-upgrade')
    run(`printf '%s\\n' "$(${AT_VIP} 192.0.2.21 get machineconfig v1alpha1 -o yaml)" > a.yaml`)
    expect(run(`${AT_VIP} 192.0.2.21 apply-config --mode=auto --dry-run --file a.yaml`)).toEqual({
      status: 0,
      stdout: '',
      stderr:
        'Dry run summary:\nApplied configuration without a reboot (skipped in dry-run).\nConfig diff:\n\nNo changes.\n',
    })
  })
})

describe.skipIf(!hasTool('opentofu'))('the tofu stand-in', () => {
  const MODULE = `
    variable "fault" { default = "" }
    resource "terraform_data" "vm" { triggers_replace = var.fault == "vm-replaced" }
    resource "terraform_data" "secrets" {
      triggers_replace = var.fault == "secrets-contract-lowered"
      lifecycle { prevent_destroy = true }
    }
    check "kubernetes_config_contract_current" {
      assert {
        condition     = var.fault != "contract-left-behind"
        error_message = "Behind."
      }
    }`

  function facts({ status, stdout, stderr }: { status: number | null; stdout: string; stderr: string }, json: string) {
    const { errored, resource_changes, checks } = JSON.parse(json)
    const phrases =
      /Warning: Check block assertion failed|Error: Instance cannot be destroyed|lifecycle.prevent_destroy set/g
    return {
      status,
      errored,
      stdout: stdout.match(phrases),
      stderr: stderr.match(phrases),
      replaced: resource_changes.map(({ change }) => change.actions).filter((actions: string[]) => actions.length > 1),
      failed: checks.filter(({ status }) => status === 'fail').map(({ address }) => address),
    }
  }

  test.each(['vm-replaced', 'secrets-contract-lowered', 'contract-left-behind'])(
    'plans as the real one does with the fault %s',
    (fault) => {
      const box = sandbox()
      box.write('main.tf', MODULE)
      const options = { cwd: box.work, env: { HOME: box.root, CHECKPOINT_DISABLE: '1' }, encoding: 'utf8' } as const
      const real = (line: string) => spawnSync(toolPath('opentofu'), line.split(' '), options)
      real('apply -auto-approve')
      const expected = facts(real(`plan -no-color -var fault=${fault} -out=plan`), real('show -json plan').stdout)

      const run = standIns('talos-upgrade', fault)
      const planned = run('tofu -chdir=module plan -input=false -var-file=terraform.tfvars -out=plan')
      expect(facts(planned, run('tofu -chdir=module show -json plan').stdout)).toEqual(expected)
    },
  )
})

test.each([
  ['talos-upgrade', 'VIP=192.0.2.10 CONTROL_PLANES=192.0.2.11 WORKER=192.0.2.21'],
  ['tuppr-upgrade', 'PLAN_PREFIX=talos- ZONE=east KUBERNETES_PLAN=from-last-time'],
])('the stand-ins of %s answer the cells of its symptoms, which no rehearsal runs unasked', (runbook, values) => {
  const file = `${PROJECT}/runbooks/${runbook}/index.mdx`
  const symptoms = allWith(parseRunbook(fs.readFileSync(file, 'utf8'), file).plan, 'kind', 'trouble')
  const run = standIns(runbook)
  for (const { code } of symptoms.flatMap(({ parts }) => parts)) {
    const { status, stdout, stderr } = run(`set -euo pipefail; CONTEXT=practice ${values}\n${code}`)
    expect({ code, status, output: stdout + stderr }).toEqual({ code, status: 0, output: expect.stringMatching(/\S/) })
  }
})
