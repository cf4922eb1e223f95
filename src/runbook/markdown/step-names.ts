// Names the steps of plain Markdown after their headings.
import GithubSlugger from 'github-slugger'
import type { Step } from '../../plan/plan.ts'
import { literal } from '../../plan/template.ts'

export interface Unnamed {
  step: Step
  /** The steps under one heading share this object. */
  heading: { text: string }
  /** The name that the block gives itself. */
  name?: string
}

/** Gives a function that makes an id of a title, and never the same one twice. */
export function idMaker(): (title: string) => string {
  const slugger = new GithubSlugger()
  return (title) => slugger.slug(title.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim() || 'step')
}

export function nameSteps(steps: Unnamed[]): void {
  const idFor = idMaker()
  const counts = new Map<Unnamed['heading'], number>()
  for (const { step, heading, name } of steps) {
    const count = (counts.get(heading) ?? 0) + 1
    counts.set(heading, count)
    const title = name ?? (count > 1 ? `${heading.text} (${count})` : heading.text)
    // A stored run has named its steps already.
    step.id ||= idFor(title)
    step.title ||= literal(title)
  }
}
