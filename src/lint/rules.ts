import type { Rule } from './rule.ts'
import { brokenLink } from './rules/broken-link.ts'
import { cellSyntax } from './rules/cell-syntax.ts'
import { changedTarget } from './rules/changed-target.ts'
import { changingCheck } from './rules/changing-check.ts'
import { checkCannotFail } from './rules/check-cannot-fail.ts'
import { hiddenFailure } from './rules/hidden-failure.ts'
import { interactiveShell } from './rules/interactive-shell.ts'
import { literalSecret } from './rules/literal-secret.ts'
import { lostInLoop } from './rules/lost-in-loop.ts'
import { notOnHost } from './rules/not-on-host.ts'
import { sleepForCheck } from './rules/sleep-for-check.ts'
import { uncheckedAction } from './rules/unchecked-action.ts'
import { unconfirmedDestruction } from './rules/unconfirmed-destruction.ts'
import { unsetVariable } from './rules/unset-variable.ts'
import { unusedInput } from './rules/unused-input.ts'

export const RULES: Rule[] = [
  cellSyntax,
  uncheckedAction,
  checkCannotFail,
  changingCheck,
  hiddenFailure,
  sleepForCheck,
  unconfirmedDestruction,
  interactiveShell,
  unsetVariable,
  lostInLoop,
  changedTarget,
  notOnHost,
  unusedInput,
  literalSecret,
  brokenLink,
]

/** The rules under which the parser warns. They can be switched off like the others. */
export const PARSER_WARNINGS = [
  'commented-gate',
  'empty-cell',
  'expect-block',
  'foreign',
  'idle-check',
  'misplaced',
  'stray-expect',
  'template',
  'typography',
  'unclosed-fence',
]
