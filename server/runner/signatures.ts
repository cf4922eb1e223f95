// Verifies signatures with `ssh-keygen -Y`, which does all the cryptography.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import type { Approval } from '../../src/plan/plan.ts'
import type { Created, Signed } from '../../src/run/state/events.ts'
import { gitAddresses } from '../documents/provenance.ts'
import { runFolder } from '../store/home.ts'
import { errorCode, Refusal } from '../system/refusal.ts'

const ARMOUR = /-----BEGIN SSH SIGNATURE-----([\w+/=\s]+)-----END SSH SIGNATURE-----/g
const LIMIT_MS = 10_000

/** Finds the signatures in a text, which chat may have indented, wrapped or put words around. @throws Refusal */
export function signaturesIn(text: string): string[] {
  const found = [...text.matchAll(ARMOUR)].map(([, body = '']) => body.replace(/\s/g, '').replace(/.{1,70}/g, '$&\n'))
  if (!found.length) throw new Refusal('That is no signature. One begins with "-----BEGIN SSH SIGNATURE-----".')
  return found.map((body) => `-----BEGIN SSH SIGNATURE-----\n${body}-----END SSH SIGNATURE-----\n`)
}

/** Resolves to what the command printed, or to undefined if it said no. */
function sshKeygen(cwd: string, args: string[], input = ''): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      'ssh-keygen',
      ['-Y', ...args, '-s', 'signature'],
      { cwd, timeout: LIMIT_MS },
      (error, stdout) => {
        if (errorCode(error) === 'ENOENT') reject(new Refusal('An approval needs ssh-keygen, which is not on PATH.'))
        else resolve(error ? undefined : stdout)
      },
    )
    child.stdin?.on('error', () => undefined).end(input)
  })
}

/** @throws Refusal */
export async function verify(
  created: Created,
  approval: Approval,
  request: string,
  signature: string,
): Promise<Signed> {
  const folder = fs.mkdtempSync(path.join(runFolder(created.run), 'approval-'))
  const verifyAs = (name: string, text: string): Promise<string | undefined> =>
    sshKeygen(folder, ['verify', '-f', 'signers', '-n', 'stepgate', '-I', name], text)
  try {
    fs.writeFileSync(path.join(folder, 'signers'), approval.keys)
    fs.writeFileSync(path.join(folder, 'signature'), signature)
    const names = (await sshKeygen(folder, ['find-principals', '-f', 'signers']))?.split('\n').filter(Boolean) ?? []
    const signers = names.filter((name) => !/[*?!]/.test(name))
    const [signer] = signers
    if (signer === undefined) {
      throw new Refusal(
        names.length
          ? `${approval.signers} lists this key under the pattern ${names[0]}, which does not say who signed. Give it a name.`
          : `The signature is damaged, or its key is not one that ${approval.signers} allowed when the run took its text.`,
      )
    }
    // Mail, chat and editors change line ends, which changes nothing that the approver has read.
    const forms = [request, request.trimEnd()].flatMap((text) => [text, text.replaceAll('\n', '\r\n')])
    for (const text of forms) {
      const key = /\bSHA256:\S+(?=\s*$)/.exec((await verifyAs(signer, text)) ?? '')?.[0]
      if (key === undefined) continue
      if (await isStarter(created, signers, (name) => verifyAs(name, text)))
        throw new Refusal(`${signer} started this run, so somebody else has to approve.`)
      return { signers, key, request: text, signature }
    }
    throw new Refusal(
      `The signature of ${signer} is not for this request. It is for another run, step, item or values, is from before going back or a reload, or was not made with "-n stepgate". Have the present request signed.`,
    )
  } finally {
    fs.rmSync(folder, { recursive: true, force: true })
  }
}

async function isStarter(
  { by, addresses, source }: Created,
  signers: string[],
  verifyAs: (name: string) => Promise<string | undefined>,
): Promise<boolean> {
  // A reload may have brought the first approval.
  const own = [by.user, ...(addresses ?? (await gitAddresses([path.dirname(source.path)])))]
  const names = signers.flatMap((name) => [name, name.replace(/@.*/, '')]).map((name) => name.toLowerCase())
  if (own.some((name) => names.includes(name.toLowerCase()))) return true
  // The same key may stand on a later line too, under the starter's name.
  return (await Promise.all(own.map(verifyAs))).some(Boolean)
}
