// Copy-and-paste progress of version 1 holds no plan. It names the steps of plain Markdown as that version found them.
import type { PasteData } from '../../paste/data.ts'
import { offeredSections, withSectionsInSequence } from '../../plan/plain.ts'
import { type Plan, stepsOf } from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { idMaker } from '../../runbook/markdown/step-names.ts'

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})\s*(.*)/
const LABEL = /^(sh|bash|shell|zsh|console|shell-?session|zx)(\{|\s|$)|\swith=/i

/** The lines of the fences that version 1 read: those with a shell's plain label, and in no other fence. */
function linesRead(text: string): Set<number> {
  const lines = new Set<number>()
  let open: string | undefined
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, marker, info = ''] = FENCE.exec(line) ?? []
    if (open === undefined && LABEL.test(info)) lines.add(index + 1)
    if (open === undefined) open = marker
    else if (!info && marker?.startsWith(open)) open = undefined
  }
  return lines
}

export function stepsInVersion1(plan: Plan, text: string): PasteData['stepsInVersion1'] {
  const [lines, idFor] = [linesRead(text), idMaker()]
  const steps = stepsOf(withSectionsInSequence(plan, offeredSections(plan)).body)
  const renamed = [...Map.groupBy(steps, ({ headings }) => String(headings)).values()].flatMap((under) =>
    under
      .filter(({ place }) => lines.has(place.line))
      .map((step, index) => {
        const count = ` (${under.indexOf(step) + 1})`
        const title = step.title.endsWith(count)
          ? step.title.slice(0, -count.length) + (index ? ` (${index + 1})` : '')
          : step.title
        return [step.id, { id: idFor(inWords(title)), title }] as const
      }),
  )
  return Object.fromEntries(renamed)
}
