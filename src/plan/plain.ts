// What is particular to the plan of plain Markdown: doubtful steps, offered sections, and blocks that are only shown.
import { chainOf, evaluate } from './condition.ts'
import type { Cell, Plan, Step, Symptom } from './plan.ts'
import { stepsOf } from './plan.ts'
import { suggest } from './suggest.ts'
import { ValueError } from './template.ts'

export type Caution = Pick<Cell, 'doubt' | 'doubtIsIn' | 'promptHost' | 'flaw'>

export const TO_SETTLE = 'Label it "sh run" if it is to run here, "sh host=NAME" for a host, or "sh norun".'

/** What stands in the way of simply running a step of plain Markdown, which has just one cell. */
export function cautionOf({ parts: [part] }: Step): Caution {
  return part?.kind === 'cell' ? part : {}
}

export function doubtOf(step: Step): string | undefined {
  return doubtIn(cautionOf(step))
}

export function doubtIn({ doubt, promptHost, doubtIsIn }: Caution): string | undefined {
  const ofPrompt = promptHost && !doubtIsIn?.startsWith('login') && `Its prompt names the host ${promptHost}.`
  return [doubt, ofPrompt].filter(Boolean).join(' ') || undefined
}

/** The cell as it runs: on its prompt's host if that was chosen, and otherwise as it is written. */
export function onChosenHost(cell: Cell, isChosen: boolean | undefined): Cell {
  return isChosen && cell.promptHost ? { ...cell, host: cell.promptHost } : cell
}

export function isInOtherTab({ when }: Step, inputs: Record<string, string | null | undefined>): boolean {
  const lookup = (name: string): string | undefined => inputs[name] ?? undefined
  const isKnown = (name: string): boolean => lookup(name) !== undefined
  return chainOf(when).some((each) => each.test === 'equals' && isKnown(each.name) && !evaluate(each, lookup))
}

export function offeredSections({ troubles = [] }: Plan): Symptom[] {
  return troubles.filter(({ section }) => section)
}

export function offeredSteps(plan: Plan): Step[] {
  return offeredSections(plan).flatMap(({ steps = [] }) => steps)
}

/** The steps of the part of the page in which this section stands. One under the title belongs to all. */
export function stepsOwning(plan: Plan, { headings = [] }: Symptom): Step[] {
  const steps = stepsOf(plan.body)
  const own = steps.filter((step) => headings.every((slug) => step.headings?.includes(slug)))
  return own.length ? own : steps
}

/** Puts the steps of these sections into the sequence, each at its place in the text. */
export function withSectionsInSequence(plan: Plan, sections: Symptom[]): Plan {
  const symptoms = plan.troubles?.filter((symptom) => !sections.includes(symptom))
  const body = [...plan.body, ...sections.flatMap(({ steps = [] }) => steps)]
  return {
    ...plan,
    troubles: symptoms?.length ? symptoms : undefined,
    body: body.sort((a, b) => a.place.line - b.place.line),
  }
}

/** Finds the steps that `--only` names, and gives a plan that has them all in its sequence. @throws ValueError */
export function selectOnly(plan: Plan, names: string[]): { plan: Plan; only: string[] } {
  if (!plan.isPlain)
    throw new ValueError('--only is for plain Markdown. This runbook has <Step>s, and their gates are not optional.')
  const steps = [...stepsOf(plan.body), ...offeredSteps(plan)]
  const chosen = names.flatMap((name) => {
    const under = steps.filter(({ headings }) => headings?.includes(name))
    const named = under.length ? under : steps.filter(({ id, place }) => [id, `line:${place.line}`].includes(name))
    if (named.length) return named
    const known = new Set(steps.flatMap(({ id, headings = [] }) => [...headings, id]))
    throw new ValueError(`--only names "${name}", but no step has that id or heading. ${suggest(name, [...known])}`)
  })
  const sections = offeredSections(plan).filter((section) => section.steps?.some((step) => chosen.includes(step)))
  return { plan: withSectionsInSequence(plan, sections), only: [...new Set(chosen.map(({ id }) => id))] }
}
