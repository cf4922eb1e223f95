// Says what a change does to a runbook's plan. Nothing in the runbook is run.
import { emptyPlan, type Plan, type SourcePosition } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'
import { capitalise } from '../plan/wording.ts'
import { parseRunbook } from '../runbook/parse.ts'
import { type Change, harmless, located, startOf, weaker } from './change.ts'
import { compareSymptoms } from './contingencies.ts'
import { compareFrontMatter } from './front-matter.ts'
import type { Files } from './helpers.ts'
import { compareSteps } from './steps.ts'
import { Version, type Versions } from './version.ts'

/** A runbook's file, as one side of a change has it. */
export interface Side {
  file: string
  files: Files
}

interface Reading {
  plan: Plan
  /** The first reason why it would not run. */
  mistake?: { reason: string; place: SourcePosition }
  /** The content of every file that was read for it. */
  contents: (string | undefined)[]
}

export function readSide({ file, files }: Side): Reading {
  const contents: Reading['contents'] = []
  const read = (name: string): string => {
    contents.push(files.contentOf(name))
    return files.read(name)
  }
  try {
    const { plan, diagnostics } = parseRunbook(read(file), file, read)
    return { plan, mistake: diagnostics.find(({ severity }) => severity === 'error'), contents }
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return { plan: emptyPlan(file), mistake: { reason: error.message, place: startOf(file) }, contents }
  }
}

export function comparePlans(versions: Versions): Change[] {
  const { old, now } = versions
  return [
    ...compareFrontMatter(versions),
    ...compareSteps(versions),
    ...compareSymptoms(old.plan.troubles, now.plan.troubles, versions),
  ]
}

/** One side is absent for a runbook that is new or gone. Each change has a place. */
export function diffRunbook(old: Side | undefined, now: Side | undefined): Change[] {
  const changes = old && now ? compareSides(old, now) : now ? arrivalOf(now) : old ? departureOf(old) : []
  const sentences = changes.map((change) => ({ ...change, what: capitalise(change.what.replace(/\s*\n\s*/g, ' ')) }))
  return located(sentences, startOf((now ?? old)?.file ?? ''))
}

function arrivalOf(side: Side): Change[] {
  const { plan, mistake } = readSide(side)
  if (mistake) return [{ ...weaker(`The runbook is new, and has a mistake: ${mistake.reason}`), place: mistake.place }]
  return plan.body.length ? [harmless('The runbook is new.')] : []
}

function departureOf(side: Side): Change[] {
  const { plan, mistake } = readSide(side)
  return mistake || plan.body.length ? [weaker('The runbook is gone, with all its gates.')] : []
}

function compareSides(old: Side, now: Side): Change[] {
  const [was, is] = [readSide(old), readSide(now)]
  const mistake = is.mistake ?? was.mistake
  if (mistake) {
    const isUntouched = was.mistake && is.mistake && JSON.stringify(was.contents) === JSON.stringify(is.contents)
    const what = `The ${is.mistake ? 'new' : 'old'} text has a mistake, so its gates cannot be compared: ${mistake.reason}`
    return isUntouched ? [] : [{ ...weaker(what), place: is.mistake?.place }]
  }
  // A page with no commands had no gate to lose.
  if (!was.plan.body.length) return arrivalOf(now)
  try {
    return comparePlans({
      old: new Version(old.file, was.plan, old.files),
      now: new Version(now.file, is.plan, now.files),
    })
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    return [weaker('A command is nested too deeply to be compared.')]
  }
}
