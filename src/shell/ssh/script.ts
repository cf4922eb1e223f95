import far from './far.bash'
import near from './near.bash'
import prelude from '../prelude.bash'
import { quote } from '../quote.ts'
import { RUN_CELL } from '../script.ts'

const word = (script: string): string => quote(script.replace(/^ *#( .*)?\n/gm, ''))

/** Defines the functions of `near.bash`, and the texts that they send to the host. */
export const REMOTE_SCRIPT = `${near}\n__sg_far=${word(far)}\n__sg_far_prelude=${word(prelude)}\n__sg_far_run=${word(RUN_CELL)}\n`
