// Names the steps of plain Markdown after their headings.
import GithubSlugger from 'github-slugger'
import type { Plan, Step } from '../../plan/plan.ts'
import { literal } from '../../plan/template.ts'

export interface Unnamed {
  step: Step
  /** The steps under one heading share this object. */
  heading: { text: string }
  /** The name that the block gives itself. */
  name?: string
  /** Whether version 1 had this step. It read only the fences with a shell's plain label. */
  isInVersion1: boolean
}

function titlesOf(steps: Unnamed[]): string[] {
  const counts = new Map<Unnamed['heading'], number>()
  return steps.map(({ heading, name }) => {
    const count = (counts.get(heading) ?? 0) + 1
    counts.set(heading, count)
    return name ?? (count > 1 ? `${heading.text} (${count})` : heading.text)
  })
}

/** The steps of version 1 get their ids first, as if there were no others, since scripts and stored runs name them. */
export function nameSteps(steps: Unnamed[], plan: Plan): void {
  const slugger = new GithubSlugger()
  const idFor = (title = ''): string => slugger.slug(title.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim() || 'step')
  const earlier = steps.filter(({ isInVersion1 }) => isInVersion1)
  const [titles, earlierTitles] = [titlesOf(steps), titlesOf(earlier)]
  earlier.forEach(({ step }, index) => (step.id = idFor(earlierTitles[index])))
  plan.titlesInVersion1 = Object.fromEntries(
    earlier.map(({ step }, index) => [step.id, literal(earlierTitles[index] ?? '')]),
  )
  steps.forEach(({ step }, index) => {
    step.id ||= idFor(titles[index])
    step.title = literal(titles[index] ?? '')
  })
}
