import { execFileSync } from 'node:child_process'
import { tag } from './runbook.ts'
import type { Sandbox } from './sandbox.ts'
import { pathOf } from './tools.ts'

export function approve(count = '1') {
  return tag('Approve', { signers: './approvers', count }, 'It may go.')
}

/** Makes a key of this name, and gives its line for a signers' file. */
export function makeKey(box: Sandbox, name: string, address = `${name}@example.test`) {
  // Stepgate needs ssh-keygen too, which the machine may not have.
  box.env.PATH += `:${pathOf('openssh')}`
  execFileSync(`${pathOf('openssh')}/ssh-keygen`, ['-q', '-t', 'ed25519', '-N', '', '-f', box.path(name)])
  return `${address} ${box.read(`${name}.pub`)}`
}

export function signText(box: Sandbox, key: string, input: string, namespace = 'stepgate') {
  return execFileSync(`${pathOf('openssh')}/ssh-keygen`, ['-q', '-Y', 'sign', '-n', namespace, '-f', box.path(key)], {
    input,
  }).toString()
}

/** Signs the run's present request, and gives the flag that hands the signature in. */
export async function sign(box: Sandbox, run: string, key: string, alter = (text: string) => text) {
  box.write(`${key}.sig`, signText(box, key, alter((await box.run(['request', run])).stdout)))
  return ['--approval', `${key}.sig`]
}
