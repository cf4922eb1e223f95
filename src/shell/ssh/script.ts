import far from './far.bash'
import near from './near.bash'
import prelude from '../prelude.bash'
import { quote } from '../quote.ts'
import { compact, DISINHERIT, RUN_CELL } from '../script.ts'

export const SSH_OPTIONS = ['-e', 'none', '-o', 'RemoteCommand=none', '-o', 'ControlPersist=no']
/** Without keepalives, a host that is switched off looks like a cell that never ends. */
export const KEEPALIVE = '-oServerAliveInterval=10'

/** The commands of the two sessions mean the same to any login shell, and neither holds a value. */
export const OPEN = 'exec bash --noprofile --norc -ps'
export const JOIN = `exec bash --noprofile --norc -pc 'exec 217<"$1/217" && read -r -d "" s <&217 && [[ $s == "#$0"* ]] && eval "$s"'`

/** The script of the first session. */
export const FAR = compact(`${DISINHERIT}sg_disinherit=${quote(DISINHERIT)}\n${far}`)
/** The line that the second session reads before any order. */
export const SETUP = `sg_prelude=$'${compact(prelude).replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}' sg_run=${quote(RUN_CELL)}`

const texts = Object.entries({ keepalive: KEEPALIVE, open: OPEN, join: JOIN, far: FAR, setup: SETUP })
/** Defines the functions of `near.bash`, and the texts that they send to the host. */
export const REMOTE_SCRIPT = `${compact(near)}\n__sg_options=(${SSH_OPTIONS.join(' ')})\n${texts.map(([name, text]) => `__sg_${name}=${quote(text)}\n`).join('')}`
