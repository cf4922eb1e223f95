// The inputs that the Talos upgrade takes from the module, with a state from real OpenTofu and configs from real talosctl.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { PROJECT, Sandbox } from '../support/sandbox.ts'
import { hasTool, toolPath } from '../support/tools.ts'

const FOLDER = path.join(PROJECT, 'runbooks/talos-upgrade')
const { inputs } = parseRunbook(fs.readFileSync(path.join(FOLDER, 'index.mdx'), 'utf8'), 'index.mdx').plan
const VIP_PATCHES = {
  interface: 'machine: { network: { interfaces: [{ interface: eth0, vip: { ip: 127.0.0.10 } }] } }',
  document: '{ apiVersion: v1alpha1, kind: Layer2VIPConfig, name: 127.0.0.10, link: eth0 }',
}
const NODES = `resource "terraform_data" "config" {
  for_each = { a = "127.0.0.11", b = "127.0.0.12", w = "127.0.0.21", x = "127.0.0.22" }
  input    = { node = each.value, machine_configuration = sensitive(file(contains(["a", "b"], each.key) ? "controlplane.yaml" : "worker.yaml")) }
}`

describe.skipIf(!hasTool('opentofu') || !hasTool('talosctl'))("the Talos upgrade's inputs", () => {
  const box = new Sandbox()
  const states: Record<string, string> = {}

  beforeAll(() => {
    const run = (tool: 'opentofu' | 'talosctl', ...args: string[]) =>
      execFileSync(toolPath(tool), args, { cwd: box.work, env: box.env, encoding: 'utf8', stdio: 'pipe' })
    box.write('main.tf', 'module "nodes" { source = "./nodes" }')
    box.write('nodes/main.tf', NODES)
    run('opentofu', 'init')
    states.empty = run('opentofu', 'show', '-json')
    for (const [name, patch] of Object.entries(VIP_PATCHES)) {
      const options = ['--force', '--config-patch-control-plane', patch]
      run('talosctl', 'gen', 'config', 'lab', 'https://localhost:6443', ...options)
      run('opentofu', 'apply', '-auto-approve')
      // The Talos provider's resource has these attributes itself, where terraform_data has them under `input`.
      const lift = (key: string, value: { input?: object }) => (key === 'values' && value.input) || value
      states[name] = JSON.stringify(JSON.parse(run('opentofu', 'show', '-json'), lift))
    }
    fs.writeFileSync(box.path('tofu'), '#!/bin/sh\n[ "$*" = "-chdir=. show -json" ] && cat state\n', { mode: 0o700 })
  })
  afterAll(() => box.dispose())

  /** Runs the commands in order, as a start does. What a command says on failing takes the place of its value. */
  function fetched(state: string, given: Record<string, string> = {}) {
    box.write('state', state)
    const values = { ...given }
    const known = { TF: './tofu', MODULE_DIR: '.', CONFIG_ATTRIBUTE: 'machine_configuration' }
    for (const { name, from } of inputs.filter(({ name, from }) => from && !(name in given))) {
      const env = { ...box.env, ...known, ...values, STEPGATE_RUNBOOK_DIR: FOLDER }
      const ran = spawnSync('bash', ['-euo', 'pipefail', '-c', from!], { cwd: box.work, env, encoding: 'utf8' })
      values[name] = (ran.status === 0 ? ran.stdout : `Refused: ${ran.stderr}`).trim()
    }
    return values
  }

  test.each(Object.keys(VIP_PATCHES))('come from the state, with the VIP in its %s', (name) => {
    expect(fetched(states[name])).toEqual({
      VIP: '127.0.0.10',
      CONTROL_PLANES: '127.0.0.11\n127.0.0.12',
      WORKER: '127.0.0.21',
      CONTROL_PLANE_CONFIG: 'module.nodes.terraform_data.config["a"]',
      WORKER_CONFIG: 'module.nodes.terraform_data.config["w"]',
    })
  })

  test('name the configs of the nodes that are given, and no other', () => {
    expect(fetched(states.interface, { CONTROL_PLANES: '127.0.0.12\n127.0.0.11', WORKER: '127.0.0.22' })).toMatchObject(
      {
        CONTROL_PLANE_CONFIG: 'module.nodes.terraform_data.config["b"]',
        WORKER_CONFIG: 'module.nodes.terraform_data.config["x"]',
      },
    )
    expect(fetched(states.interface, { WORKER: '127.0.0.11' }).WORKER_CONFIG).toMatch(/^Refused: .* no value/)
  })

  test('are refused where the state does not settle them', () => {
    expect(fetched(states.interface.replace('ip: 127.0.0.10', 'ip: 127.0.0.9')).VIP).toMatch(
      /^Refused: .* more than one/,
    )
    expect(fetched(states.interface.replace('"127.0.0.12"', '"control-2"')).CONTROL_PLANES).toMatch(/^Refused/)
    const cutShort = states.interface.slice(0, -9)
    for (const state of [states.empty, cutShort]) {
      for (const [name, value] of Object.entries(fetched(state)))
        expect(value).toBe(`Refused: The module's state has no value for ${name}. Give it yourself.`)
    }
  })
})
