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

/** Bash reads a script from a pipe a byte at a time, whereas `read -N` takes it whole. One before 4.1 has only `-n`. */
export const LOAD = `{ IFS= read -r -N SIZE sg_script || IFS= read -r -d '' -n SIZE sg_script; } 2>/dev/null`
const setup = `${DISINHERIT}sg_prelude=${quote(compact(prelude))} sg_run=${quote(RUN_CELL)}\n`
/** The script of the first session, which hands `sg_setup` on to the second. */
export const FAR = `${DISINHERIT}sg_load=${quote(LOAD)} sg_setup=${quote(setup)}\n${compact(far)}`

const texts = Object.entries({ keepalive: KEEPALIVE, open: OPEN, join: JOIN, far: FAR })
/** Defines the functions of `near.bash`, and the texts that they send to the host. */
export const REMOTE_SCRIPT = `${compact(near)}\n__sg_options=(${SSH_OPTIONS.join(' ')})\n${texts.map(([name, text]) => `__sg_${name}=${quote(text)}\n`).join('')}`
