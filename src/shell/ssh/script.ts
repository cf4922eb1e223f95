import far from './far.bash'
import near from './near.bash'
import options from './options.bash'
import prelude from '../prelude.bash'
import { quote } from '../quote.ts'
import { compact, DISINHERIT, RUN_CELL } from '../script.ts'

const word = (script: string): string => quote(compact(script))
const opening = `${DISINHERIT}sg_disinherit=${quote(DISINHERIT)}\n`

/** Defines the functions of `near.bash`, and the texts that they send to the host. */
export const REMOTE_SCRIPT = `${compact(options + near)}\n__sg_far=${word(opening + far)}\n__sg_far_prelude=${word(prelude)}\n__sg_far_run=${word(RUN_CELL)}\n`
