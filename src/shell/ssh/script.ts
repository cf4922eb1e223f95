import far from './far.bash'
import near from './near.bash'
import options from './options.bash'
import prelude from '../prelude.bash'
import { quote } from '../quote.ts'
import { RUN_CELL } from '../script.ts'

/** Bash reads what is sent to it a byte at a time, so comments and indentation are left out. */
const compact = (script: string): string => script.replace(/^ *(#( .*)?\n)?/gm, '')
const word = (script: string): string => quote(compact(script))

/** Defines the functions of `near.bash`, and the texts that they send to the host. */
export const REMOTE_SCRIPT = `${compact(options + near)}\n__sg_far=${word(far)}\n__sg_far_prelude=${word(prelude)}\n__sg_far_run=${word(RUN_CELL)}\n`
