import { fromTable } from '../../src/expect/cel/values.ts'

// Each test mends one fault after another in the same run, since reaching a late step takes many cells.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { nodesIn } from '../../runbooks/lib/versions.mjs'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { allWith } from '../runbooks/flags/shell.ts'
import { PROJECT, sandbox, type Sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { bench } from './bench.ts'
import { ApiServer, hasKubernetes, START_LIMIT_MS } from './kubernetes/api-server.ts'
import { addApiServerPod, addNode, addResourceType } from './kubernetes/objects.ts'
import { INPUTS, Module } from './talos/module.ts'
import { standIns } from './talos/stand-ins.ts'
import { Controller, TUPPR } from './talos/tuppr.ts'

const RUN_LIMIT_MS = 10 * 60_000
const ANSWERS = ['--yes', '--confirm-all']
const ZONE = 'topology.kubernetes.io/zone'
const NODES = { 'control-1': 11, 'control-2': 12, 'control-3': 13, 'worker-1': 21 }

type Outcome = Awaited<ReturnType<Sandbox['json']>>

function expectStop({ steps, messages, stderr, exit }: Outcome, step: string, words: string) {
  expect({ exit, failed: Object.keys(steps).filter((key) => steps[key] === 'failed') }, stderr).toEqual({
    exit: 1,
    failed: [step],
  })
  expect(messages + stderr).toContain(words)
}

function start(box: Sandbox, runbook: string, inputs: object) {
  box.write('inputs.json', JSON.stringify(inputs))
  return box.json(['run', path.join(PROJECT, 'runbooks', runbook, 'index.mdx'), '--inputs', 'inputs.json', ...ANSWERS])
}

describe.skipIf(!hasKubernetes() || !hasTool('opentofu') || !hasTool('talosctl'))('against a real API server', () => {
  let server: ApiServer
  /** The one version that the API server can report, and so the one to upgrade to. */
  let KUBERNETES_VERSION: string
  const patchWorker = (part: string, patch: object) => server.request('PATCH', `/api/v1/nodes/worker-1${part}`, patch)
  const setReady = (status: string) => patchWorker('/status', { status: { conditions: [{ type: 'Ready', status }] } })

  beforeAll(async () => {
    server = new ApiServer()
    await server.start()
    KUBERNETES_VERSION = (await server.request('GET', '/version')).gitVersion.slice(1)
  }, 2 * START_LIMIT_MS)
  afterAll(() => server.dispose())

  beforeEach(async () => {
    await server.request('DELETE', '/api/v1/nodes')
    await server.request('DELETE', '/api/v1/namespaces/kube-system/pods?gracePeriodSeconds=0')
    for (const [name, host] of Object.entries(NODES)) {
      const labels: Record<string, string> =
        name === 'worker-1' ? { [ZONE]: 'west' } : { [ZONE]: 'east', 'node-role.kubernetes.io/control-plane': '' }
      await addNode(server, { name, address: `127.0.0.${host}`, labels, talos: '1.11.6', kubernetes: '1.33.5' })
      if (name !== 'worker-1') await addApiServerPod(server, name, '1.33.5')
    }
  })

  test("the rehearsal's kubectl prints the tables that the real one does", async () => {
    await setReady('False')
    const run = standIns('talos-upgrade', 'node-not-ready')
    const queries = [
      'nodes -o custom-columns=NAME:.metadata.name,TALOS:.status.nodeInfo.osImage,KUBELET:.status.nodeInfo.kubeletVersion',
      'nodes -o custom-columns=NAME:.metadata.name,ZONE:.metadata.labels.topology\\.kubernetes\\.io/zone',
      `nodes -l ${ZONE}=west -o name`,
      'pods -n kube-system -l k8s-app=kube-apiserver -o custom-columns=NODE:.spec.nodeName,' +
        'READY:.status.containerStatuses[0].ready,IMAGE:.spec.containers[0].image',
    ]
    for (const words of queries.map((query) => query.split(' '))) {
      const real = (await server.kubectl('get', ...words)).replaceAll('registry.k8s.io', 'registry.example')
      expect(run(`kubectl --context practice get '${words.join("' '")}'`).stdout).toBe(real)
    }
    const read = (wide: string) => [
      fromTable(wide, []).map((row) => [[...row.keys()], row.get('STATUS'), row.get('ROLES')]),
      nodesIn(wide.replaceAll('192.0.2.', '127.0.0.')),
    ]
    expect(read(run('kubectl --context practice get nodes -o wide').stdout)).toEqual(
      read(await server.kubectl('get', 'nodes', '-o', 'wide')),
    )
  })

  test("the talosctl upgrade's kubectl commands list images, and drain and uncordon a node", async () => {
    const { box } = bench(['kubernetes-client'])
    const env = { ...box.env, ...server.env, CONTEXT: 'lab', NODE: 'worker-1' }
    const file = path.join(PROJECT, 'runbooks/talosctl-upgrade/index.mdx')
    const cells = allWith(parseRunbook(fs.readFileSync(file, 'utf8'), file).plan, 'kind', 'cell')
    const run = (words: string, talosctl: string) => {
      const { code } = cells.find((cell) => cell.code.includes(words))
      const script = `TALOS_CONTEXT= ADDRESS= ADDRESSES= IMAGE=; talosctl() { ${talosctl}; }\n${code}`
      return promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], { env })
    }
    expect((await run('kubeletspecs', ':')).stdout).toBe('registry.k8s.io/kube-apiserver:v1.33.5\n'.repeat(3))
    await expect(run(' drain ', '[ "$2" = --help ]')).rejects.toMatchObject({
      code: 1,
      stdout: 'node/worker-1 cordoned\nnode/worker-1 drained\nnode/worker-1 uncordoned\n',
    })
  })

  test(
    'the Talos upgrade stops at each trap of real tofu and kubectl, recovers from a hang, and leaks no key',
    { timeout: RUN_LIMIT_MS },
    async () => {
      const { box } = bench(['opentofu', 'etcd-new', 'kubernetes-client'])
      const module = new Module(box, server)

      await setReady('False')
      await patchWorker('', { spec: { unschedulable: true } })
      const first = await start(box, 'talos-upgrade', { ...INPUTS, KUBERNETES_VERSION })
      const resume = (...way: string[]) => box.json(['resume', first.id, ...ANSWERS, ...way])
      expectStop(first, 'baseline', 'NotReady,SchedulingDisabled')
      await setReady('True')
      await patchWorker('', { spec: { unschedulable: null } })

      const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets'
      await server.request('POST', budgets, { metadata: { name: 'db' }, spec: { minAvailable: 1 } })
      await server.request('PATCH', `${budgets}/db/status`, { status: { expectedPods: 1 } })
      expectStop(await resume('--rerun'), 'reboots', 'for "db"')
      await server.request('DELETE', `${budgets}/db`)

      expectStop(await resume('--rerun'), 'argocd-before', "doesn't have a resource type")
      const applications = `${await addResourceType(server, 'argoproj.io', 'Application', 'Namespaced')}/namespaces/argocd/applications`
      await server.request('POST', '/api/v1/namespaces', { metadata: { name: 'argocd' } })
      expectStop(await resume('--rerun'), 'argocd-before', 'row')
      await server.request('POST', applications, {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        metadata: { name: 'web' },
      })
      const setHealth = (status: string) =>
        server.request('PATCH', `${applications}/web/status`, {
          status: { sync: { status: 'Synced' }, health: { status } },
        })
      await setHealth('Degraded')
      expectStop(await resume('--rerun'), 'argocd-before', 'Degraded')
      await setHealth('Healthy')

      const release = await module.holdState()
      expectStop(await resume('--rerun'), 'plan-baseline', 'Error acquiring the state lock')
      await release()
      const traps = [
        ['talos_secrets_contract', 'v1.11', 'v1.11.6', 'Instance cannot be destroyed'],
        ['boot_image', 'second', 'first', 'for "terraform_data.vm"'],
        ['kubernetes_config_contract', '1.32.9', '1.33.5', 'Not true: The Kubernetes contract is'],
        ['talos_config_contract', 'v1.12', 'v1.11', 'machine.install.grubUseUKICmdline'],
      ]
      for (const [name, wrong, right, words] of traps) {
        module.set(name, wrong)
        expectStop(await resume('--rerun'), 'plan-baseline', words)
        module.set(name, right)
      }
      module.set('kubernetes_endpoint', INPUTS.VIP)
      expectStop(await resume('--rerun'), 'plan-nodes', 'Not true: The Kubernetes step is not aimed at the VIP')
      module.set('kubernetes_endpoint', '127.0.0.11')
      expect(box.read('changes')).toBeUndefined()

      box.write('hang', '')
      const hung = resume('--rerun')
      await expect.poll(() => box.read('changes') ?? '', { timeout: RUN_LIMIT_MS }).toContain('upgrade-k8s')
      const hungPid = async () => /(\d+) .*talosctl-that-hangs/.exec((await box.run(['signal', first.id])).stdout)?.[1]
      await expect.poll(hungPid).toBeDefined()
      expect((await box.run(['signal', first.id, (await hungPid())!])).exit).toBe(0)
      expectStop(await hung, 'apply-nodes', 'local-exec provisioner error')
      expect((await box.run(['runs'])).stdout).toContain('owes step "apply-contract"')
      fs.rmSync(box.path('hang'))
      expectStop(await resume('--rerun'), 'apply-nodes', 'Saved plan is stale')

      const last = await resume('--from', 'plan-nodes')
      expect(last, last.stderr).toMatchObject({ exit: 0, steps: { 'apply-contract': 'passed', finish: 'attested' } })
      const upgrades = Object.keys(NODES).map((name) => `upgrade ${name}`)
      expect(box.read('changes')!.trim().split('\n').sort()).toEqual([...upgrades, 'upgrade-k8s', 'upgrade-k8s'])
      expect(module.tofu('plan', '-detailed-exitcode')).not.toContain('Warning')
      expect(box.read('module/terraform.tfvars')).toContain(`kubernetes_config_contract = "${KUBERNETES_VERSION}"`)

      const [backup, ...others] = fs.globSync(box.path('backups/*'))
      const modes = ['', 'machine-secrets.yaml', 'etcd.db'].map(
        (name) => fs.statSync(path.join(backup, name)).mode & 0o777,
      )
      expect({ modes, others }).toEqual({ modes: [0o700, 0o600, 0o600], others: [] })
      const { trustdinfo, certs } = parse(fs.readFileSync(`${backup}/machine-secrets.yaml`, 'utf8'))
      const kept = fs.globSync(`${box.home}/**`).filter((file) => fs.statSync(file).isFile())
      // A plan prints the unmasked copy that terraform_data keeps of its input. The Talos provider keeps none.
      const texts = kept
        .map((file) => fs.readFileSync(file, 'utf8'))
        .filter((text) => !text.includes('Refreshing state'))
      expect(texts.join()).toContain('without a reboot')
      for (const secret of [trustdinfo.token, certs.os.key])
        expect(texts.some((text) => text.includes(secret))).toBe(false)
      expect(kept.filter((file) => /\.(tfplan|yaml)$/.test(file))).toEqual([])
    },
  )

  test(
    'the tuppr upgrade refuses an overlap, stops at a missing image, then edits the plans that exist and keeps their other fields',
    { timeout: RUN_LIMIT_MS },
    async () => {
      const box = sandbox()
      Object.assign(box.env, server.env, { HOME: box.root })
      const plans = [
        ['TalosUpgrade', 'cluster', { talos: { version: 'v1.11.6' } }],
        [
          'TalosUpgrade',
          'talos-east',
          { talos: { version: 'v1.11.6' }, nodeSelector: { matchLabels: { [ZONE]: 'east' } }, policy: { debug: true } },
        ],
        ['KubernetesUpgrade', 'last-time', { kubernetes: { version: 'v1.33.5' } }],
      ] as const
      for (const kind of ['TalosUpgrade', 'KubernetesUpgrade'])
        await addResourceType(server, 'tuppr.home-operations.com', kind, 'Cluster')
      for (const [kind, name, spec] of plans) {
        await server.request('POST', `${TUPPR}/${kind.toLowerCase()}s`, {
          apiVersion: TUPPR.replace('/apis/', ''),
          kind,
          metadata: { name },
          spec,
        })
      }
      const controller = new Controller(server)
      onTestFinished(() => controller.stop())
      await expect.poll(() => controller.done).toHaveLength(plans.length)

      const inputs = {
        CLUSTER: 'lab',
        CONTEXT: 'lab',
        TALOS_VERSION: '1.12.6',
        KUBERNETES_VERSION,
        ZONES: ['west', 'east'],
      }
      const first = await start(box, 'tuppr-upgrade', inputs)
      expectStop(first, 'queue', 'for "cluster"')
      await server.request('DELETE', `${TUPPR}/talosupgrades/cluster`)

      controller.hasImages = false
      const stuck = await box.json(['resume', first.id, ...ANSWERS, '--rerun'])
      expectStop(stuck, 'talos[west]', 'The Talos plan is stuck')
      controller.hasImages = true
      await expect.poll(() => controller.done).toContain('talos-west')

      const last = await box.json(['resume', first.id, ...ANSWERS, '--recheck'])
      expect(last, last.stderr).toMatchObject({ exit: 0, steps: { overlap: 'skipped', verify: 'passed' } })
      expect(controller.done.slice(plans.length)).toEqual(['talos-west', 'talos-east', 'last-time'])
      expect((await server.request('GET', `${TUPPR}/talosupgrades/talos-east`)).spec).toEqual({
        ...plans[1][2],
        talos: { version: 'v1.12.6' },
        parallelism: 1,
      })
    },
  )
})
