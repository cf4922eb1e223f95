import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT, sandbox } from '../support/sandbox.ts'

const FOLDER = path.join(PROJECT, 'runbooks/talos-upgrade')

test('aborting the Talos upgrade before any node has moved puts the variables back and deletes the plans', async () => {
  const box = sandbox()
  const rehearse = ['--rehearse', '--fault', 'config-needs-reboot', '--yes', '--confirm-all']
  const { id, steps, stderr } = await box.json(['run', `${FOLDER}/index.mdx`, ...rehearse])
  expect(steps).toMatchObject({ 'dry-run-nodes': 'failed' })
  expect(stderr).toContain('A node would reboot, or change more than was planned')
  const [variables] = fs.globSync(`${box.home}/**/terraform.tfvars`)
  const plans = () => fs.globSync(`${box.home}/**/*.tfplan`)
  expect(fs.readFileSync(variables, 'utf8')).toContain('"v1.12.6"')
  expect(plans()).toHaveLength(2)

  expect(await box.run(['abort', id, '--rollback', '--yes'])).toMatchObject({ exit: 0 })
  expect(fs.readFileSync(variables, 'utf8')).toBe(
    fs.readFileSync(`${FOLDER}/rehearsal/files/module/terraform.tfvars`, 'utf8'),
  )
  expect(plans()).toEqual([])
})

test('a blocked drain leaves its node in service on the old Talos, so a rerun reaches it and the rollback passes', async () => {
  const box = sandbox()
  const answers = ['--yes', '--confirm-all']
  const runbook = path.join(PROJECT, 'runbooks/talosctl-upgrade/index.mdx')
  const first = await box.json(['run', runbook, '--rehearse', '--fault', 'drain-blocked-to-1-14', ...answers])
  for (const { steps, stderr } of [first, await box.json(['resume', first.id, '--rerun', ...answers])]) {
    expect(steps).toMatchObject({ 'upgrade[worker-1]': 'failed' })
    expect(stderr).toContain('worker-1 cannot be drained')
  }
  expect(fs.globSync(`${box.home}/**/talos-worker-1`)).toEqual([])
  expect(await box.run(['abort', first.id, '--rollback', '--yes'])).toMatchObject({ exit: 0 })
})
