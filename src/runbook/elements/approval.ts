import { RELATIVE_ADDRESS } from '../../plan/paths.ts'
import type { Approval } from '../../plan/plan.ts'
import { entriesOf, lackOfSigners } from '../../plan/signers.ts'
import { namesIn, ValueError } from '../../plan/template.ts'
import type { Element } from '../syntax/tree.ts'
import type { Attribute } from './attributes.ts'
import type { Scope } from './scope.ts'

/** A name, perhaps some options, and a public key. */
const ENTRY = /^\s*\S+\s+(.*\s)?(ssh|ecdsa|sk)-\S+\s+AAAA/
const FORM = 'Each line is a name and a public key, as in "ops@example.com ssh-ed25519 AAAA…".'

/** Reads the attributes of `<Approve>`. The signers' file becomes part of the plan, so a run keeps it as it was. */
export function readApproval(element: Element, attributes: Map<string, Attribute>, { source, read }: Scope): Approval {
  const refuse = (reason: string, remedy: string): void => source.error(element, 'approve', reason, remedy)
  const [signers = '', count = '1'] = ['signers', 'count'].map((name) => attributes.get(name)?.value)
  const approval = { signers, keys: '', count: Number(count) }
  if (!/^[1-9]\d?$/.test(count))
    refuse(`Expected a count from 1 to 99, but found "${count}".`, 'Write it as count="2".')
  try {
    if (!signers || !RELATIVE_ADDRESS.test(signers) || namesIn(signers).length)
      throw new ValueError('Expected signers to be the path of a file, relative to this one.')
    approval.keys = read(signers)
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    refuse(error.message, `Write it as signers="./approvers". ${FORM}`)
  }
  const entries = entriesOf(approval.keys)
  // The line is not quoted in the message, since the file may be a private key that was named by mistake.
  const broken = entries.find((line) => !ENTRY.test(line))
  const lack = entries.length > 0 && lackOfSigners(approval)
  if (broken) refuse(`Line ${approval.keys.split('\n').indexOf(broken) + 1} of ${signers} names no signer.`, FORM)
  else if (lack) refuse(lack, 'Add keys, or lower the count.')
  return approval
}
