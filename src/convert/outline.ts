// Divides a plain page into its sections, and says which of them diagnose and which mend.
import type { Heading, Nodes, Root, RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'
import type { Step } from '../plan/plan.ts'
import { nodesOf, plannedOf } from '../runbook/syntax/tree.ts'

export interface Section {
  heading?: Heading
  title: string
  /** What the nearest heading says that the section is for, its own included. */
  purpose?: 'diagnosis' | 'remedy'
  /** All that stands under the heading, with the sections in it. */
  nodes: RootContent[]
  /** The part of that which comes before the first section in it. */
  opening: RootContent[]
  sections: Section[]
}

const DIAGNOSIS = /^[^a-z]*(diagnos[ie]s|diagnostics?|diagnose|investigat(e|ion)|triage)\b/i
const REMEDY =
  /^[^a-z]*((possible|known) )?(mitigat|remed|resol(ution|ve)|solution|fix(es)?\b|workaround|how to (fix|resolve))/i

function purposeOf(title: string): Section['purpose'] {
  // "Diagnosis and mitigation" is neither.
  if (DIAGNOSIS.test(title)) return /mitigat|remed|resol|solution|fix/i.test(title) ? undefined : 'diagnosis'
  return REMEDY.test(title) ? 'remedy' : undefined
}

/** The first section is the whole page. */
export function sectionsOf({ children }: Root): Section[] {
  const page: Section = { title: '', nodes: [], opening: [], sections: [] }
  const all = [page]
  let open = [page]
  for (const node of children) {
    const heading = node.type === 'heading' ? node : undefined
    if (heading) open = open.filter((each) => (each.heading?.depth ?? 0) < heading.depth)
    const parent = open.at(-1) ?? page
    for (const each of open) each.nodes.push(node)
    if (!heading) {
      parent.opening.push(node)
      continue
    }
    const title = toString(heading).trim()
    const section = {
      heading,
      title,
      purpose: purposeOf(title) ?? parent.purpose,
      nodes: [],
      opening: [],
      sections: [],
    }
    for (const list of [parent.sections, all, open]) list.push(section)
  }
  return all
}

export function stepsIn(nodes: Nodes[]): Step[] {
  return nodes
    .flatMap((node) => [...nodesOf(node)].map(plannedOf))
    .filter((planned): planned is Step => planned !== undefined && 'kind' in planned && planned.kind === 'step')
}
