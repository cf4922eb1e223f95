// Reads and edits a Talos secrets bundle. No message here may quote the bundle or the key.
import { createHash, createPrivateKey, createPublicKey, X509Certificate } from 'node:crypto'
import fs from 'node:fs'

// talosctl writes each value as one line of base64, so the rest of the file can stay byte for byte.
const SIGNING_KEY = /(?<=^ +k8sserviceaccount:\n +key:).*$/m
const KUBERNETES_CA = /(?<=^ +k8s:\n +crt:).*$/m

/**
 * @param {string} bundle
 * @param {RegExp} field
 */
function valueIn(bundle, field) {
  const value = fs.readFileSync(bundle, 'utf8').match(field)?.[0]
  if (value === undefined) throw new Error(`${bundle} is not laid out as talosctl gen secrets writes a bundle.`)
  return Buffer.from(value, 'base64').toString()
}

/**
 * @param {string} pem
 * @param {string} source
 */
function privateKey(pem, source) {
  if (!pem.trim()) throw new Error(`The signing key in ${source} is empty.`)
  try {
    return createPrivateKey(pem)
  } catch {
    throw new Error(`Expected a PEM private key in ${source}; found something else.`)
  }
}

/**
 * Writes the key in the form that Talos itself generates, whichever form it came in.
 * @param {string} bundle
 * @param {string} keyFile
 */
export function importSigningKey(bundle, keyFile) {
  const key = privateKey(fs.readFileSync(keyFile, 'utf8'), keyFile)
  const pem = key.export({ format: 'pem', type: key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs1' })
  const edited = fs.readFileSync(bundle, 'utf8').replace(SIGNING_KEY, ` ${Buffer.from(pem).toString('base64')}`)
  fs.writeFileSync(bundle, edited)
}

/**
 * The ID that an API server gives the bundle's signing key.
 * @param {string} bundle
 */
export function signingKeyId(bundle) {
  const publicKey = createPublicKey(privateKey(valueIn(bundle, SIGNING_KEY), bundle))
  return createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('base64url')
}

/** @param {string} bundle */
export function kubernetesCa(bundle) {
  return new X509Certificate(valueIn(bundle, KUBERNETES_CA)).toString()
}
