import { quote } from './quote.ts'
import type { Cell } from '../plan/plan.ts'

/** What bash is given for a cell: its code, with what plain Markdown adds on the same line, to keep line numbers. */
export function scriptOf({ lang, code: own, guarded: code = own, allowsUnset, cwd, host }: Cell): string {
  if (lang !== 'sh') return code
  const options = allowsUnset ? `${host === undefined ? '__sg_allow_unset' : 'set +u'}; ` : ''
  if (cwd === undefined) return options + code
  const folder = `${cwd.startsWith('/') || host !== undefined ? '' : '"$STEPGATE_RUNBOOK_DIR"/'}${quote(cwd)}`
  return `${options}__sg_from=$PWD; CDPATH= cd -- ${folder}; ${code}`
}

/**
 * Runs a cell once `prelude.bash` is loaded. It is one line, so that the line numbers in bash's messages are the
 * cell's own. The cell ends inside its `eval`, after a gap for a last comment or backslash, and its status comes back
 * through `&& :`, so that a last failure does not reach the cell's ERR trap a second time.
 */
export const RUN_CELL =
  String.raw`builtin eval "$__sg_start"; builtin : "$BASH"; eval "$__sg_code"$'\n\n'"$__sg_tail"; ` +
  '{ __sg_return && builtin :; } >/dev/null 2>&1'

/** Settings of somebody's own shell, which would change how each bash after it starts, reads or waits. */
export const NOT_INHERITED = ['BASH_ENV', 'ENV', 'POSIXLY_CORRECT', 'TMOUT', 'FUNCNEST', 'SHELLOPTS', 'BASHOPTS']
/** The same for a bash that has inherited them. The last two are read-only, and `bash -p` has not obeyed them. */
export const DISINHERIT = `unset ${NOT_INHERITED.slice(0, -2).join(' ')}; export -n SHELLOPTS BASHOPTS\n`

/** Leaves out comments and indentation, where bash reads a byte at a time or a page shows the script. */
export const compact = (script: string): string => script.replace(/^ *(#( .*)?\n)?/gm, '')
