import { createPrivateKey, generateKeyPairSync } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { importSigningKey } from '../../runbooks/nixos-to-talos-rebuild/bundle.mjs'
import { sandbox } from '../support/sandbox.ts'

describe('the bundle', () => {
  const BUNDLE = 'certs:\n    k8sserviceaccount:\n        key: bmV3\n    os:\n        key: b3M=\n'

  function withKey(text: string) {
    const box = sandbox()
    box.write('bundle', BUNDLE)
    box.write('key', text)
    return { box, add: () => importSigningKey(box.path('bundle'), box.path('key')) }
  }

  test('takes an RSA key in the form that Talos reads, and keeps its other keys', () => {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
    const { box, add } = withKey(privateKey.export({ type: 'pkcs8', format: 'pem' }).toString())
    add()
    const { k8sserviceaccount, os } = parse(box.read('bundle')!).certs
    const pem = Buffer.from(k8sserviceaccount.key, 'base64').toString()
    expect(pem).toMatch(/^-----BEGIN RSA /)
    expect(createPrivateKey(pem).equals(privateKey)).toBe(true)
    expect(os.key).toBe('b3M=')
  })

  test.each([
    ['\n', /is empty\.$/],
    ['a password', /found something else\.$/],
  ])('is unchanged by the key %j', (text, reason) => {
    const { box, add } = withKey(text)
    expect(add).toThrow(reason)
    expect(box.read('bundle')).toBe(BUNDLE)
  })
})
