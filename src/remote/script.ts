import prelude from '../shell/prelude.bash'
import { RUN_CELL } from '../shell/run-cell.ts'
import far from './far.bash'
import near from './near.bash'

const word = (script: string): string => `'${script.replace(/^ *#( .*)?\n/gm, '').replaceAll("'", String.raw`'\''`)}'`

/** Defines the functions of `near.bash`, and the texts that they send to the host. */
export const REMOTE_SCRIPT = `${near}\n__sg_far=${word(far)}\n__sg_far_prelude=${word(prelude)}\n__sg_far_run=${word(RUN_CELL)}\n`
