import { approvalOf } from '../../src/plan/plan.ts'
import { requestOf } from '../../src/report/request.ts'
import type { Prepared } from '../../src/run/engine/controller.ts'
import { signaturesOf } from '../../src/run/progress/approvals.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { Signed } from '../../src/run/state/events.ts'
import { Refusal } from '../system/refusal.ts'
import type { Ledger } from './live/ledger.ts'
import { signaturesIn, verify } from './signatures.ts'

const HAS_CHANGED = 'The run has changed meanwhile. Have the present request signed.'

/** Verifies the signatures, so that the request can then be checked and carried out in one tick. */
export async function prepareApproval(
  ledger: Ledger,
  { key, signatures }: Extract<Request, { type: 'approve' }>,
): Promise<Prepared> {
  const { state } = ledger
  const stepRun = state.stepRuns.get(key)
  const question = stepRun?.question?.kind === 'approve' ? stepRun.question : undefined
  const approval = question && approvalOf(stepRun?.step.parts[question.part])
  if (!stepRun || !question || !approval) return () => HAS_CHANGED
  const request = requestOf(state, stepRun, question)
  const verified: Signed[] = []
  try {
    for (const signature of signatures.flatMap(signaturesIn))
      verified.push(await verify(state, approval, request, signature))
  } catch (error) {
    if (error instanceof Refusal) return () => error.message
    throw error
  }
  return (by) => {
    if (stepRun.question !== question || requestOf(state, stepRun, question) !== request) return HAS_CHANGED
    for (const signed of verified) {
      const isCounted = signaturesOf(stepRun.parts[question.part], request).some((other) => isSameSigner(signed, other))
      if (!isCounted && stepRun.question)
        ledger.record({ type: 'approved', slot: key, part: question.part, ...signed, by })
    }
    return undefined
  }
}

function isSameSigner(one: Signed, other: Signed): boolean {
  const names = new Set(other.signers.map((name) => name.toLowerCase()))
  return one.key === other.key || one.signers.some((name) => names.has(name.toLowerCase()))
}
