// Verifies signatures with `ssh-keygen -Y`, which does all the cryptography.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import type { Approval } from '../../src/plan/plan.ts'
import { entriesOf } from '../../src/plan/signers.ts'
import type { Signed } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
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

/** `find-principals` stops at the first line with the key, whatever its namespaces, so it is given one line at a time. */
async function namesOfKey(folder: string, keys: string): Promise<string[]> {
  const found = []
  for (const entry of entriesOf(keys)) {
    fs.writeFileSync(path.join(folder, 'entry'), `${entry}\n`)
    found.push(await sshKeygen(folder, ['find-principals', '-f', 'entry']))
  }
  return [...new Set(found.join('\n').split('\n').filter(Boolean))]
}

/** @throws Refusal */
export async function verify(state: RunState, approval: Approval, request: string, signature: string): Promise<Signed> {
  const folder = fs.mkdtempSync(path.join(runFolder(state.created.run), 'approval-'))
  const verifyAs = (name: string, text: string): Promise<string | undefined> =>
    sshKeygen(folder, ['verify', '-f', 'signers', '-n', 'stepgate', '-I', name], text)
  try {
    fs.writeFileSync(path.join(folder, 'signers'), approval.keys)
    fs.writeFileSync(path.join(folder, 'signature'), signature)
    const names = await namesOfKey(folder, approval.keys)
    const signers = names.filter((name) => !/[*?!]/.test(name))
    if (!signers.length) {
      throw new Refusal(
        names.length
          ? `${approval.signers} lists this key under the pattern ${names[0]}, which does not say who signed. Give it a name.`
          : `The signature is damaged, or its key is not one that ${approval.signers} allowed when the run took its text.`,
      )
    }
    // Mail, chat and editors change line ends, which changes nothing that the approver has read.
    const forms = [request, request.trimEnd()].flatMap((text) => [text, text.replaceAll('\n', '\r\n')])
    for (const text of forms) {
      const checked = await sshKeygen(folder, ['check-novalidate', '-n', 'stepgate'], text)
      const key = /\bSHA256:\S+(?=\s*$)/.exec(checked ?? '')?.[0]
      if (key === undefined) continue
      const verified = await Promise.all(signers.map((name) => verifyAs(name, text)))
      const signer = signers.find((_, at) => verified[at])
      if (signer === undefined) {
        throw new Refusal(
          `${approval.signers} allows the key of ${signers[0]} only for other namespaces. Add "stepgate" to the namespaces on its line.`,
        )
      }
      for (const [driver, own] of await driversOf(state)) {
        if (!(await isAmong(own, signers, (name) => verifyAs(name, text)))) continue
        const did = driver === state.created.by.user ? 'started' : 'has driven'
        throw new Refusal(`${signer} ${did} this run, so somebody else has to approve.`)
      }
      // The first name is one with which the record can be verified. The others show that two keys are one person's.
      return { signers: [...new Set([signer, ...signers])], key, request: text, signature }
    }
    throw new Refusal(
      `The signature of ${signers[0]} is not for this request. It is for another run, step, item or values, is from before going back or a reload, or was not made with "-n stepgate". Have the present request signed.`,
    )
  } finally {
    fs.rmSync(folder, { recursive: true, force: true })
  }
}

/** Each who has driven the run, with all the names that they go by. */
async function driversOf({ created: { by, addresses, source }, drivers }: RunState): Promise<[string, string[]][]> {
  // A reload may have brought the first approval.
  const late = addresses ? [] : await gitAddresses([path.dirname(source.path)])
  return [...drivers].map(([driver, names]) => [driver, [...names, ...(driver === by.user ? late : [])]])
}

async function isAmong(
  own: string[],
  signers: string[],
  verifyAs: (name: string) => Promise<string | undefined>,
): Promise<boolean> {
  const names = signers.flatMap((name) => [name, name.replace(/@.*/, '')]).map((name) => name.toLowerCase())
  if (own.some((name) => names.includes(name.toLowerCase()))) return true
  // The same key may also stand under a pattern that takes in a driver's name.
  return (await Promise.all(own.map(verifyAs))).some(Boolean)
}
