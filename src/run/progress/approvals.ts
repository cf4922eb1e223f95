import { plural } from '../../expect/output/text.ts'
import { approvalOf } from '../../plan/plan.ts'
import type { Signed } from '../state/events.ts'
import type { PartState, RunState, StepRun } from '../state/state.ts'

/** The signatures that count for this request. Mail and chat may have changed its line ends before it was signed. */
export function signaturesOf(part: PartState | undefined, request: string): Signed[] {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trimEnd()
  return (part?.signed ?? []).filter((signed) => plain(signed.request) === plain(request))
}

export function namesOf(signed: Signed[]): string {
  return signed.map(({ signers }) => signers.join(' or ')).join(', ')
}

/** This changes whenever the request does in a run that waits: by going back, by a reload, by another shell, or by a cell that runs. */
export function occasionOf({ lastRestart, lastShellChange, attempts }: RunState): string {
  return `${lastRestart} ${lastShellChange} ${attempts.length}`
}

/** Says how many signatures are needed, and whose have come. */
export function describeSignatures(state: RunState, { step, parts }: StepRun, { part }: { part: number }): string {
  const { count = 1, signers = '' } = approvalOf(step.parts[part]) ?? {}
  const signed = parts[part]?.signedOn === occasionOf(state) ? (parts[part].signed ?? []) : []
  const given = signed.length ? `; ${namesOf(signed)} ${signed.length > 1 ? 'have' : 'has'} signed` : ''
  return `${plural(count, 'signature')} from ${signers}${given}`
}

/** Why an approval has passed without a signature. */
export function whyUnsigned({ created }: RunState): string {
  return created.rehearsal
    ? 'A rehearsal passes an approval without a signature.'
    : 'Copy and paste cannot check a signature, so this is the reader’s word.'
}

/** Says who approved a step that has settled, if it has an approval. */
export function describeApprovals(state: RunState, { step, parts }: StepRun): string | undefined {
  const sentences = parts.flatMap(({ signed = [] }, index) => {
    const approval = approvalOf(step.parts[index])
    if (!approval) return []
    return signed.length < approval.count ? whyUnsigned(state) : `Approved by ${namesOf(signed)}.`
  })
  return [...new Set(sentences)].join(' ') || undefined
}
