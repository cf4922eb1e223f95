import { quote } from './quote.ts'
import type { Cell } from '../plan/plan.ts'

/** What bash is given for a cell: its code, with what plain Markdown adds on the same line, to keep line numbers. */
export function scriptOf({ lang, code, allowsUnset, cwd, host }: Cell): string {
  if (lang !== 'sh') return code
  const options = allowsUnset ? 'set +u; ' : ''
  if (cwd === undefined) return options + code
  const folder = `${cwd.startsWith('/') || host !== undefined ? '' : '"$STEPGATE_RUNBOOK_DIR"/'}${quote(cwd)}`
  return `${options}__sg_from=$PWD; cd -- ${folder}; { ${code}\n\n}; __sg_last=$?; cd -- "$__sg_from"; exit $__sg_last`
}

/**
 * Runs a cell once `prelude.bash` is loaded. It is one line, so that the line numbers in bash's messages are the
 * cell's own. The cell ends inside its `eval`, and its status comes back through `&& :`, so that a last failure does
 * not reach the cell's ERR trap a second time.
 */
export const RUN_CELL =
  'builtin eval "$__sg_start"; builtin : "$BASH"; eval "$__sg_code$__sg_gap$__sg_tail"; ' +
  '{ __sg_return && builtin :; } >/dev/null 2>&1'
