import { createPrivateKey, generateKeyPairSync, X509Certificate } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { hasTool } from '../support/tools.ts'
import { ApiServer, hasKubernetes, START_LIMIT_MS } from './kubernetes/api-server.ts'
import { bench } from './bench.ts'

const TOOLS = ['talosctl', 'sops', 'age'] as const
const decode = (value: string) => Buffer.from(value, 'base64').toString()

describe.skipIf(process.platform !== 'linux' || !TOOLS.every(hasTool) || !hasKubernetes())('the secrets bundle', () => {
  let old: { key: string; identity: object }

  // The old cluster is a real API server, so that the key's ID is not the runbook's own arithmetic.
  beforeAll(async () => {
    const server = new ApiServer()
    try {
      await server.start()
      const key = fs.readFileSync(path.join(server.folder, 'service-account.key'), 'utf8')
      const { keys } = JSON.parse(await server.kubectl('get', '--raw', '/openid/v1/jwks'))
      old = { key, identity: { keyIds: keys.map(({ kid }) => kid) } }
    } finally {
      await server.dispose()
    }
  }, START_LIMIT_MS)

  function checkout(signingKey = old.key) {
    const { box, sh, run, standIn } = bench([...TOOLS])
    standIn('op', fs.readFileSync(path.join(import.meta.dirname, 'rebuild/op'), 'utf8'))
    const memory = fs.mkdtempSync('/dev/shm/stepgate-test-')
    onTestFinished(() => fs.rmSync(memory, { recursive: true, force: true }))
    box.env.LAB_VAULT = path.join(box.root, 'vault.json')
    box.write('../record/freeze.json', JSON.stringify({ cluster: 'lab', identity: old.identity }))
    box.write('../plain.json', JSON.stringify({ signer: signingKey }))
    box.write('pki/old-ca.pem', 'the old CA\n')
    box.write('bundle.pem', 'another CA\nthe old CA\n')
    box.write('talos.tf', 'module "talos" {\n  secrets_item_uuid = "placeholder"\n}\n')
    sh(`age-keygen -o ../operator.txt; age-keygen -o ../stranger.txt
      sops --encrypt --age "$(age-keygen -y ../operator.txt)" --output-type yaml ../plain.json > keys.sops.yaml
      ln -s pki/old-ca.pem ca.pem
      git init -q --bare ../origin; git init -q -b cutover; git remote add origin ../origin
      git config user.name Lab; git config user.email lab@example.invalid
      git add .; git commit -qm Start; git push -qu origin cutover`)
    const make = (inputs = {}) =>
      run('nixos-to-talos-rebuild/secrets-bundle.mdx', {
        CLUSTER: 'lab',
        CONTROL_PLANE: '127.0.0.1',
        TALOS_VERSION: '1.12.6',
        TALOS_CONTRACT: '1.12',
        KUBERNETES_VERSION: '1.34.3',
        RECORD_DIR: box.path('../record'),
        SOPS_AGE_KEY_FILE: box.path('../operator.txt'),
        SIGNING_KEY_FILE: 'keys.sops.yaml',
        SIGNING_KEY_NAME: 'signer',
        OP_ACCOUNT: 'team.example',
        OP_VAULT: 'lab',
        CA_PIN: 'ca.pem',
        CA_BUNDLES: 'bundle.pem',
        SECRETS_ITEM_FILE: 'talos.tf',
        MEMORY_DIR: memory,
        ...inputs,
      })
    return { box, sh, memory, make }
  }

  test('holds the old signing key and a new CA, and is left nowhere but in the vault', async () => {
    const { box, sh, memory, make } = checkout()
    const { exit, messages, stdout, stderr } = await make()
    expect({ exit, messages }).toEqual({ exit: 0, messages: '' })

    const { certs, secrets } = parse(JSON.parse(box.read('../vault.json')!).fields[0].value)
    expect(createPrivateKey(decode(certs.k8sserviceaccount.key)).equals(createPrivateKey(old.key))).toBe(true)
    const pushed = (file: string) => sh(`git -C ../origin show cutover:${file}`)
    expect(new X509Certificate(pushed('ca.pem')).raw).toEqual(new X509Certificate(decode(certs.k8s.crt)).raw)
    expect(pushed('bundle.pem')).toBe(`another CA\n${pushed('ca.pem')}`)
    expect(pushed('talos.tf')).toContain(`secrets_item_uuid = "${'a'.repeat(26)}"`)
    expect(box.read('pki/old-ca.pem')).toBe('the old CA\n')
    expect(parse(box.read('../.talos/config')!).contexts.lab.ca).toBe(certs.os.crt)

    expect(fs.readdirSync(memory)).toEqual([])
    const kept = stdout + stderr + sh('find "$STEPGATE_HOME" -type f -exec cat {} +')
    for (const secret of [old.key.split('\n')[1], certs.k8sserviceaccount.key, certs.os.key, secrets.bootstraptoken])
      expect(kept).not.toContain(secret)
  })

  test('is not stored when sops cannot decrypt, and an abort deletes it', async () => {
    const { box, memory, make } = checkout()
    const { id, steps, stderr } = await make({ SOPS_AGE_KEY_FILE: box.path('../stranger.txt') })
    expect(steps.import).toBe('failed')
    expect(stderr).toContain('Failed to get the data key')
    expect(box.read('../vault.json')).toBeUndefined()

    expect(fs.readdirSync(memory)).toHaveLength(1)
    await box.run(['abort', id, '--rollback', '--yes'])
    expect(fs.readdirSync(memory)).toEqual([])
  })

  test("is refused with a key that is not the old cluster's", async () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    const { steps, messages } = await checkout(privateKey.export({ type: 'pkcs8', format: 'pem' }).toString()).make()
    expect(steps.import).toBe('failed')
    expect(messages).toContain("Not true: The bundle's key is one that the old cluster published")
  })

  test('is refused for a Kubernetes beyond its contract, which talosctl calls valid', async () => {
    const { steps, messages, stderr } = await checkout().make({ TALOS_CONTRACT: '1.11', KUBERNETES_VERSION: '1.35.0' })
    expect(stderr).toContain('is valid for metal mode')
    expect(steps.validate).toBe('failed')
    expect(messages).toContain('1.29 to 1.34, not 1.35.0')
  })
})
