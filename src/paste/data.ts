import type { Use } from '../contexts/rules.ts'
import type { Cell, Plan, Step } from '../plan/plan.ts'
import { checksum } from '../plan/checksum.ts'

/** All that a page needs for copy and paste. It stands in the article, as JSON in an attribute. */
export interface PasteData {
  /** The `file` of a cell's place is its include's `src`, or empty. */
  plan: Plan & {
    /** The variables that cells read with the terminal's echo off. The page cannot see the typing, as a runner does. */
    typedSecrets?: string[]
  }
  /** The files that zx cells import, by their path from the runbook's folder. */
  helpers: Record<string, string>
  /** The helper files that each cell imports, directly or not, by the cell's `importsKey`. */
  imports: Record<string, string[]>
  /**
   * The cells that may set a secret, by their `importsKey`. One is `doubted` if its final values may not show every
   * secret that it had, so that nothing which it printed may be stored.
   */
  setters?: Record<string, 'vouched' | 'doubted'>
  /** The contexts that local cells follow or switch, by the cell's `importsKey`. */
  contextUses?: Record<string, Use[]>
  /** The shell code that finds the address in a secret, and the contexts if a cell uses one. */
  targetScript: string
  /** For plain Markdown: the id and title that version 1 gave each step that it found, by the step's id. */
  stepsInVersion1?: Record<string, Pick<Step, 'id' | 'title'>>
  /** The shell code for `host=` cells. It is large, so only a page that has one carries it. */
  hostScript?: string
  /** The script with which plain zx runs a zx cell. Only a page that has such a cell carries it. */
  zxScript?: string
}

export const DATA_ELEMENT = 'sg-paste-data'

/** The key is made from the code and not the line, since a stored run may come from an earlier edition of the page. */
export const importsKey = ({ place, code }: Cell): string => checksum(place.file + code)
