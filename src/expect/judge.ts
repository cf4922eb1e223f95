import type { Expectation, ExpectMode } from '../plan/plan.ts'
import { ValueError, type Lookup } from '../plan/template.ts'
import { absent } from './modes/absent.ts'
import { cel } from './modes/cel.ts'
import { exact } from './modes/exact.ts'
import { json } from './modes/json.ts'
import { lines } from './modes/lines.ts'
import { number } from './modes/number.ts'
import { regex } from './modes/regex.ts'
import { semver } from './modes/semver.ts'
import { table } from './modes/table.ts'
import { isNegative } from './negative.ts'
import { clip, Marks } from './output/shown.ts'
import { cleanOutput, everyDrawing, isBlank } from './output/text.ts'
import type { Mode, Output, Verdict } from './output/verdict.ts'

const MODES: Record<ExpectMode, Mode> = { lines, exact, absent, regex, json, semver, table, number, cel }

/** @throws ValueError where the block, or a value in it, is unusable. */
export function prepare(expectation: Expectation, lookup: Lookup): ReturnType<Mode> {
  const { mode, body } = expectation
  if (mode !== 'exact' && isBlank(body)) throw new ValueError('Expected something to check, but the block is empty.')
  return MODES[mode](expectation, lookup)
}

/**
 * This never throws: output that cannot be judged fails the check.
 * @param now When the output ended, in milliseconds.
 */
export function judge(expectation: Expectation, output: Output, lookup: Lookup, now = Date.now()): Verdict {
  const { mode, body, stream } = expectation
  let text = ''
  try {
    const unread = isNegative(expectation) && stream !== 'stderr' ? output.unread : undefined
    text = textToJudge(expectation, unread ? withLineEnd(output[stream]) + unread : output[stream])
    return { mode, ...prepare(expectation, lookup)(text, now) }
  } catch (error) {
    const message = clip(`The output could not be judged. ${(error as Error).message}`)
    return { mode, ok: false, message, expected: new Marks().show(body), seen: new Marks().show(text) }
  }
}

/** `absent` searches what was drawn over too. Where nothing is left on the screen, the command still counts as silent. */
export function textToJudge({ mode, allowEmpty }: Expectation, printed: string): string {
  const left = cleanOutput(printed)
  return mode === 'absent' && (allowEmpty || !isBlank(left)) ? everyDrawing(printed) : left
}

function withLineEnd(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`
}
