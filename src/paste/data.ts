import { variableOf, type Cell, type Plan } from '../plan/plan.ts'
import { checksum } from './checksum.ts'

/** All that a page needs for copy and paste. It stands in the article, as JSON in an attribute. */
export interface PasteData {
  /** The `file` of a cell's place is its include's `src`, or empty. */
  plan: Plan & {
    /** The variables that cells read with the terminal's echo off. The page cannot see the typing, as a runner does. */
    typedSecrets?: string[]
  }
  /** The files that zx cells import, by their path from the runbook's folder. */
  helpers: Record<string, string>
  /** By `importsKey` of a cell: its helpers, and theirs. */
  imports: Record<string, string[]>
  /** The shell code for `host=` cells. It is large, so only a page that has one carries it. */
  hostScript?: string
  /** Likewise, what plain zx runs a zx cell with. */
  zxScript?: string
}

export const DATA_ELEMENT = 'sg-paste-data'

/** It goes by the code and not by the line, since a stored run may be of an earlier edition of the page. */
export const importsKey = ({ place, code }: Cell): string => checksum(place.file + code)

/** The variables that hold a secret. */
export function secretNames({ inputs, secrets = [], typedSecrets = [] }: PasteData['plan']): string[] {
  return [...inputs.filter(({ secret }) => secret).map(variableOf), ...secrets, ...typedSecrets]
}
