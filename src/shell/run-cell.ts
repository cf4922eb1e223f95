/**
 * Runs a cell once `prelude.bash` is loaded. It is one line, so that the line numbers in bash's messages are the
 * cell's own. The cell ends inside its `eval`, and its status comes back through `&& :`, so that a last failure does
 * not reach the cell's ERR trap a second time.
 */
export const RUN_CELL =
  'builtin eval "$__sg_start"; builtin : "$BASH"; eval "$__sg_code$__sg_gap$__sg_tail"; ' +
  '{ __sg_return && builtin :; } >/dev/null 2>&1'
