import { brokenLink } from './broken-link.ts'
import { cellSyntax } from './cell-syntax.ts'
import { changedTarget } from './changed-target.ts'
import { changingCheck } from './changing-check.ts'
import { checkCannotFail } from './check-cannot-fail.ts'
import { doubtful } from './doubtful.ts'
import { goesOnAfterError } from './goes-on-after-error.ts'
import { hiddenFailure } from './hidden-failure.ts'
import { interactiveShell } from './interactive-shell.ts'
import { literalSecret } from './literal-secret.ts'
import { lostDescriptor } from './lost-descriptor.ts'
import { lostInLoop } from './lost-in-loop.ts'
import { notOnHost } from './not-on-host.ts'
import { promptHost } from './prompt-host.ts'
import type { Rule } from './rule.ts'
import { setInSomeCases } from './set-in-some-cases.ts'
import { sleepForCheck } from './sleep-for-check.ts'
import { uncheckedAction } from './unchecked-action.ts'
import { unconfirmedDestruction } from './unconfirmed-destruction.ts'
import { unexplainedLoop } from './unexplained-loop.ts'
import { unlistedProgram } from './unlisted-program.ts'
import { unreachable } from './unreachable.ts'
import { unsetVariable } from './unset-variable.ts'
import { unusedInput } from './unused-input.ts'

export const RULES: Rule[] = [
  cellSyntax,
  uncheckedAction,
  checkCannotFail,
  unexplainedLoop,
  changingCheck,
  hiddenFailure,
  goesOnAfterError,
  sleepForCheck,
  unconfirmedDestruction,
  interactiveShell,
  unsetVariable,
  lostInLoop,
  setInSomeCases,
  unreachable,
  lostDescriptor,
  changedTarget,
  notOnHost,
  unusedInput,
  unlistedProgram,
  literalSecret,
  brokenLink,
  doubtful,
  promptHost,
]

/** The rules under which the parser warns. They can be switched off like the others. */
export const PARSER_WARNINGS = [
  'commented-gate',
  'empty-cell',
  'expect-block',
  'fence-option',
  'foreign',
  'idle-option',
  'idle-check',
  'misplaced',
  'stray-expect',
  'template',
  'typography',
  'unclosed-fence',
]
