import { type Cell, type Include, type Plan, type PlanNode, variableOf } from '../runbook/plan.ts'

/** All that a page needs for copy and paste. It stands in the article, as JSON in an attribute. */
export interface PasteData {
  /** The `file` of a cell's place is its include's `src`, or empty. */
  plan: Plan & {
    /** The variables that cells read with the terminal's echo off. The page cannot see the typing, as a runner does. */
    typedSecrets?: string[]
  }
  /** The files that zx cells import, by their path from the runbook's folder. */
  helpers: Record<string, string>
  /** By `placeOf` a cell: its helpers, and theirs. */
  imports: Record<string, string[]>
  /** The shell code for `host=` cells. It is large, so only a page that has one carries it. */
  hostScript?: string
  /** Likewise, what plain zx runs a zx cell with. */
  zxScript?: string
}

export const DATA_ELEMENT = 'sg-paste-data'

export const placeOf = ({ place }: Cell): string => (place.file && `${place.file}:`) + String(place.line)

/** Every cell, those of symptoms, rollbacks and included runbooks too. */
export function cellsOf({ body, troubles = [] }: Pick<Plan, 'body' | 'troubles'>): Cell[] {
  const inBody = body.flatMap((node) => {
    if (node.kind !== 'step') return cellsOf(node)
    return [node, ...(node.troubles ?? []), node.rollback].flatMap((holder) => holder?.parts ?? [])
  })
  return [...inBody, ...troubles.flatMap(({ parts }) => parts)].filter((part) => part.kind === 'cell')
}

/** Each comes before those inside it. */
export function includesIn(body: PlanNode[]): Include[] {
  return body.flatMap((node) => {
    if (node.kind === 'step') return []
    return [...(node.kind === 'include' ? [node] : []), ...includesIn(node.body)]
  })
}

/** Of variables. */
export function secretNames({ inputs, secrets = [], typedSecrets = [] }: PasteData['plan']): string[] {
  return [...inputs.filter(({ secret }) => secret).map(variableOf), ...secrets, ...typedSecrets]
}
