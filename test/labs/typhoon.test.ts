import { describe, expect, test } from 'vitest'
import { hasTool } from '../support/tools.ts'
import { bench } from './bench.ts'

const NEWEST = '31.20200323.3.2'
const INPUTS = { CLUSTER: 'lab', ROOT: '.' }

/** Like Typhoon's: a machine, then a bootstrap that fails while the file `rebooting` is there, and removes it. */
function release(countVariable: string, machine = 'small') {
  return `variable "os_image" {}
variable "${countVariable}" {}
resource "terraform_data" "controllers" {
  count            = var.${countVariable}
  triggers_replace = [var.os_image, "${machine}"]
}
resource "terraform_data" "bootstrap" {
  depends_on = [terraform_data.controllers]
  provisioner "local-exec" {
    command = "echo tried >> bootstraps; ! rm rebooting"
  }
}`
}

function root() {
  const { box, sh, run, standIn } = bench(['opentofu'])
  const replies = {
    curl: JSON.stringify({ architectures: { x86_64: { artifacts: { gcp: { release: NEWEST } } } } }),
    kubectl: 'NAME   STATUS\nlab    NotReady',
  }
  for (const [name, reply] of Object.entries(replies)) standIn(name, `#!/bin/sh\necho '${reply}'`)
  box.write('v1/main.tf', release('machines'))
  box.write('v2/main.tf', release('controller_count'))
  box.write('v3/main.tf', release('controller_count', 'large'))
  function use(version: string, variable: string, image = NEWEST) {
    const name = `fedora-coreos-${image.replaceAll('.', '-')}`
    box.write('main.tf', `module "lab" {\nsource = "./${version}"\nos_image = "${name}"\n${variable} = 1\n}`)
  }
  return { box, sh, run, use }
}

describe.skipIf(!hasTool('opentofu'))('the Typhoon runbooks, with real OpenTofu', () => {
  const CREATE = { ...INPUTS, PLATFORM: 'gcp', STREAM_URL: 'http://127.0.0.1/', KUBECONFIG_FILE: 'k', NODE_COUNT: '1' }

  test('apply nothing from a stale image', async () => {
    const { box, run, use } = root()
    use('v1', 'machines', '31.20200113.3.1')
    const { steps, messages } = await run('typhoon-cluster/index.mdx', CREATE)
    expect(steps.image).toBe('failed')
    expect(messages).toMatch(/Not true: Every image is .*31.20200113.3.1/)
    expect(box.read('terraform.tfstate')).toBeUndefined()
  })

  test('repeat only the bootstrap after a reboot, and only when asked to', async () => {
    const { box, run, use } = root()
    use('v1', 'machines')
    box.write('rebooting', '')
    const isControllers = ({ name }: { name: string }) => name === 'controllers'
    const controllers = () => JSON.parse(box.read('terraform.tfstate')!).resources.find(isControllers).instances

    const { id, steps } = await run('typhoon-cluster/index.mdx', CREATE, ['--confirm', 'apply=lab'])
    expect(steps).toMatchObject({ apply: 'passed', 'bootstrap-again': 'waiting' })
    expect(box.read('bootstraps')).toBe('tried\n')
    const before = controllers()

    // The node will never be Ready, so the run is left once it gets there.
    const { seen } = box.start(['resume', id, '--yes', '--confirm', 'bootstrap-again=again'])
    await expect.poll(() => seen.stdout + seen.stderr).toContain('NotReady')
    expect(box.read('bootstraps')).toBe('tried\ntried\n')
    expect(controllers()).toEqual(before)
  })

  test('end an upgrade only once the variables are mended and no machine would be replaced', async () => {
    const { box, sh, run, use } = root()
    use('v1', 'machines')
    sh('tofu init; tofu apply -auto-approve')
    const state = box.read('terraform.tfstate')
    const { id, steps } = await run('typhoon-cluster/upgrade.mdx', INPUTS, [])
    expect(steps).toMatchObject({ baseline: 'passed', edit: 'waiting' })
    const resume = (...args: string[]) => box.json(['resume', id, '--yes', '--confirm-all', ...args])

    use('v3', 'machines')
    const renamed = await resume()
    expect(renamed.steps.fetch).toBe('failed')
    expect(renamed.stderr).toContain('Unsupported argument')

    use('v3', 'controller_count')
    const replaced = await resume('--rerun')
    expect(replaced.steps['empty-plan']).toBe('failed')
    expect(replaced.stderr).toContain('1 to destroy')

    use('v2', 'controller_count')
    const { exit, messages } = await resume('--from', 'fetch')
    expect({ exit, messages }).toEqual({ exit: 0, messages: '' })
    expect(box.read('terraform.tfstate')).toBe(state)
  })
})
