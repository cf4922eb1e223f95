// What every view says about the parts of plain Markdown that are not simply run.
import { plural } from '../expect/output/text.ts'
import { type Caution, doubtIn, doubtOf, offeredSections } from '../plan/plain.ts'
import { type Plan, stepsOf } from '../plan/plan.ts'
import { inWords } from '../plan/template.ts'

/** A list of more lines than this says no more than its count does. */
const MOST_LINES = 8

/** One sentence for each kind of block that will not simply run. */
export function describeLeftOut(plan: Plan): string[] {
  const { shown = [] } = plan
  const { length: doubtful } = stepsOf(plan.body).filter(doubtOf)
  const titles = offeredSections(plan).map(({ title }) => `“${inWords(title)}”`)
  return [
    shown.length
      ? `${plural(shown.length, 'code block')} will not run, and ${shown.length > 1 ? 'are' : 'is'} only shown.`
      : [],
    doubtful ? `${plural(doubtful, 'step')} ${doubtful > 1 ? 'are' : 'is'} doubtful, and may not be meant to run.` : [],
    titles.length ? `Offered only if a step fails or the run is aborted: ${titles.join(', ')}.` : [],
  ].flat()
}

/** One sentence for each reason why blocks are only shown, with their lines. */
export function listShown({ shown = [] }: Pick<Plan, 'shown'>): string[] {
  return [...Map.groupBy(shown, ({ why }) => why)].map(([why, blocks]) => {
    const lines = blocks.slice(0, MOST_LINES).map(({ line }) => line)
    const more = blocks.length > MOST_LINES ? ` and ${blocks.length - MOST_LINES} more` : ''
    return `Line${blocks.length > 1 ? 's' : ''} ${lines.join(', ')}${more}: ${why}.`
  })
}

export function whyNoSteps(plan: Plan): string {
  const { length } = plan.shown ?? []
  if (!length) return 'It has no <Step> and no code block.'
  return `It has no <Step>, and no shell commands in its ${plural(length, 'code block')}. ${listShown(plan).join(' ')}`
}

/** Why a person is asked before this cell runs, if they are. */
export function describeCaution(caution: Caution): string {
  return doubtIn(caution)?.replace(/^./, (letter) => `Doubtful: ${letter.toLowerCase()}`) ?? ''
}

/** The words for each place where this cell can run. Here comes first, so that Enter alone contacts no host. */
export function placesFor({ promptHost }: Caution): [onHost: boolean, label: string][] {
  if (!promptHost) return [[false, 'Run it']]
  return [
    [false, 'Run it here'],
    [true, `Run it on ${promptHost}, through ssh`],
  ]
}
