import fs from 'node:fs'
import path from 'node:path'
import type { Plan } from '../../src/plan/plan.ts'
import { whyNoSteps } from '../../src/report/plain.ts'
import type { Source } from '../../src/run/state/events.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { decodeText } from '../../src/runbook/source/decode.ts'
import { type Diagnostic, formatDiagnostic } from '../../src/runbook/source/diagnostic.ts'
import { Refusal } from '../system/refusal.ts'
import { readIncluded, readUserFile } from '../system/user-file.ts'

export interface Runbook {
  source: Source
  includes: Source[]
  plan: Plan
  diagnostics: Diagnostic[]
}

/** @throws Refusal with every mistake in the file, or where it has nothing to run. */
export function loadRunbook(file: string): Runbook {
  const runbook = readRunbook(file)
  refuseMistakes(file, runbook.diagnostics)
  if (runbook.plan.body.length) return runbook
  throw new Refusal(`${file} has nothing to run. ${whyNoSteps(runbook.plan)}`)
}

/** @throws Refusal if the file cannot be read. */
export function readRunbook(file: string): Runbook {
  const text = readUserFile(file, decodeText)
  const source = { path: path.join(fs.realpathSync(path.dirname(file)), path.basename(file)), text }
  const includes = new Map<string, Source>()
  const { plan, diagnostics } = parseRunbook(text, file, (name) => {
    const absolute = path.resolve(path.dirname(source.path), path.relative(path.dirname(file), name))
    const included = includes.get(absolute) ?? { path: absolute, text: readIncluded(absolute) }
    includes.set(absolute, included)
    return included.text
  })
  return { source, includes: [...includes.values()], plan, diagnostics }
}

export function refuseMistakes(file: string, diagnostics: Diagnostic[]): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error')
  if (!errors.length) return
  const count = errors.length === 1 ? 'a mistake' : `${errors.length} mistakes`
  throw new Refusal([`${file} has ${count}, so nothing ran.`, ...errors.map(formatDiagnostic)].join('\n\n'))
}
