import fs from 'node:fs'
import { convert as convertRunbook } from '../../../src/convert/convert.ts'
import { plural } from '../../../src/expect/output/text.ts'
import { stepsOf } from '../../../src/plan/plan.ts'
import { whyNoSteps } from '../../../src/report/plain.ts'
import { printable } from '../../../src/report/printable.ts'
import { parseRunbook } from '../../../src/runbook/parse.ts'
import { decodeText } from '../../../src/runbook/source/decode.ts'
import { refuseMistakes } from '../../documents/load.ts'
import { MACHINE } from '../../lint/machine.ts'
import { errorCode, Refusal } from '../../system/refusal.ts'
import { readIncluded, readUserFile } from '../../system/user-file.ts'
import { EXIT } from '../terminal/exit.ts'

export function convert(file: string, { out }: { out?: string }): number {
  if (out !== undefined && !/\.mdx$/i.test(out))
    throw new Refusal(`Steps are read only in an .mdx file, so ${out} would not do.`)
  const source = readUserFile(file, decodeText)
  const runbook = parseRunbook(source, file, readIncluded)
  const { plan, diagnostics } = runbook
  refuseMistakes(file, diagnostics)
  if (!plan.isPlain) throw new Refusal(`${file} has steps already.`)
  if (!plan.body.length) throw new Refusal(`${file} has nothing to make a step of. ${whyNoSteps(plan)}`)

  const { text, choices, toDecide, errors } = convertRunbook(runbook, source, file, MACHINE)
  if (out === undefined) process.stdout.write(text)
  else write(out, text)
  const notes = [
    `${out === undefined ? 'Made' : `Wrote ${out}:`} ${plural(stepsOf(plan.body).length, 'step')}. \`stepgate lint\` lists those that have no check yet.`,
    choices.length &&
      `The sections from these lines of ${file} are now a <Choose>, so see that a reader needs only one of each set: ${choices.join(', ')}.`,
    toDecide.length && `Decide on the blocks from these lines of ${file}, which are marked: ${toDecide.join(', ')}.`,
    ...errors.map(({ place, reason }) => `Line ${place.line} of the result has an error: ${reason}`),
  ]
  console.error(printable(notes.filter(Boolean).join('\n')))
  return errors.length ? EXIT.failed : EXIT.done
}

function write(file: string, text: string): void {
  try {
    fs.writeFileSync(file, text, { flag: 'wx' })
  } catch (error) {
    throw new Refusal(
      errorCode(error) === 'EEXIST'
        ? `${file} exists, and is never overwritten.`
        : `Cannot write ${file} (${errorCode(error)}).`,
    )
  }
}
