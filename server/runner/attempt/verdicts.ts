import { judge, textToJudge } from '../../../src/expect/judge.ts'
import type { Output, ShownLine, Verdict } from '../../../src/expect/output/verdict.ts'
import { JUDGING_LIMIT_MS, TOOK_TOO_LONG, TRAITS } from '../../../src/expect/traits.ts'
import type { Expectation } from '../../../src/plan/plan.ts'
import type { Lookup } from '../../../src/plan/template.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import { withinTime } from '../../system/time-limit.ts'

/** Judges what was really printed, but words the verdict from the masked text: an excerpt could cut a secret in two. */
export function judgeDiscreetly(
  expectations: Expectation[],
  output: Output,
  lookup: Lookup,
  masker: Masker,
  now: number,
): Verdict[] {
  const verdicts = expectations.map((expectation) => judgeInTime(expectation, output, lookup, now))
  if (masker.isEmpty && !masker.isIn(`${output.both}\n${output.unread ?? ''}`)) return verdicts
  const maskedLookup: Lookup = (name) => lookup(name) && masker.mask(lookup(name) ?? '')
  const hideLines = (lines: ShownLine[]): ShownLine[] =>
    lines.map((line) => ({ ...line, text: masker.mask(line.text) }))
  return expectations.map((expectation, index) => {
    const verdict = verdicts[index] as Verdict
    const { ok, checklist } = verdict
    if (verdict.message === TOOK_TOO_LONG) return verdict
    // The text is cleaned first, or colour codes inside a secret would hide it from the mask and not from the verdict.
    const hide = (text = ''): string => masker.mask(textToJudge(expectation, text))
    const { stream } = expectation
    const masked = { stdout: '', stderr: '', both: '', [stream]: hide(output[stream]), unread: hide(output.unread) }
    const shown = judgeInTime(expectation, masked, maskedLookup, now)
    const message = ok
      ? ''
      : shown.ok
        ? 'The output is not as expected, in a part that is secret.'
        : masker.mask(shown.message)
    return {
      mode: shown.mode,
      ok,
      message,
      expected: hideLines(shown.expected),
      seen: hideLines(shown.seen),
      checklist,
    }
  })
}

function judgeInTime(expectation: Expectation, output: Output, lookup: Lookup, now: number): Verdict {
  const { mode, body } = expectation
  if (!TRAITS[mode].mayRunLong) return judge(expectation, output, lookup, now)
  const verdict = withinTime(JUDGING_LIMIT_MS, () => judge(expectation, output, lookup, now))
  return (
    verdict ?? {
      mode,
      ok: false,
      message: TOOK_TOO_LONG,
      expected: body.split('\n').map((text) => ({ text })),
      seen: [],
    }
  )
}
