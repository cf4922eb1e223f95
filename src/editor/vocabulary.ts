// What an editor says about each word of the format. A test holds these tables to the parser's own.
export type Words = Readonly<Record<string, string>>

const WHEN =
  'A condition: `NAME`, `!NAME`, `NAME == text`, `NAME != text` or `cel: EXPRESSION`. If it is false, this is skipped, on record.'

export const COMPONENT_WORDS: Words = {
  Step: 'Cells and confirmations that go in order. The next step stays locked until this one has settled.',
  Each: 'Takes its steps once for each item of a list.',
  Confirm: 'Asks a person for what no command can show. The step then ends attested.',
  Approve: 'Waits for the SSH signatures of other people. The step then ends attested.',
  Trouble: 'A known symptom, and what to do about it. Its cells run only on request.',
  Rollback: 'The cells that undo its step. They are offered when the run is aborted.',
  Include: 'Puts the steps of another runbook here. Any other attribute gives one of its inputs.',
  Choose: 'Takes one of its cases, and skips the steps of the others. With no `on` and no `when`, a person chooses.',
  Case: 'One way through a `<Choose>`, with steps of its own.',
  Otherwise: 'The last case of a `<Choose>`, for when no other fits. Without it, the run fails there.',
  End: 'Ends the whole run with a named outcome, and skips the rest.',
  Guard: 'Checks that are tried before each action from here to the end of the runbook, loop or case.',
}

export const ATTRIBUTE_WORDS: Readonly<Record<string, Words>> = {
  Step: {
    id: 'Names the step on command lines and in the record. Default: a slug of the title.',
    title: 'What the operator sees.',
    when: WHEN,
    confirm: 'Text that the operator types before the step’s first action.',
    owes: 'The id of a later step that has to be done once this one has acted.',
    irreversible: 'A point of no return: once it has acted, earlier steps are not reopened or rolled back.',
    override: 'With "never", the step has to pass: it cannot be overridden, dropped or edited away.',
  },
  Each: {
    item: 'The variable that holds the current item.',
    of: 'The variable that holds the list: lines, or a JSON array.',
    when: WHEN,
    'allow-empty': 'Lets the list be empty, which otherwise fails.',
    parallel: 'How many items take each step together: `5`, or the sizes of successive batches, as in `1, 5, 25%`.',
    tolerate: 'How many failed items are dropped without stopping the run: `2`, or `10%`.',
    collect: 'Names, parted by commas, whose values are to outlast the loop.',
  },
  Guard: { id: 'Names the guard in the record. Default: a slug of the title.', title: 'What has to hold.' },
  Approve: {
    signers: 'The path of an OpenSSH `allowed_signers` file, from this file.',
    count: 'How many different people have to sign. Default: 1.',
  },
  Trouble: {
    title: 'Names the symptom.',
    match: 'A JavaScript pattern. Output that matches it brings the symptom up.',
  },
  Include: { src: 'The runbook’s path, from this file.', id: 'The prefix of its steps’ ids.', when: WHEN },
  Choose: {
    id: 'Names the choice in the record, and in `--choose ID=CASE`.',
    title: 'The question that the operator sees. Default: the id.',
    on: 'The variable whose value is the id of the case to take.',
    when: WHEN,
  },
  Case: {
    id: 'Names the case. With `on`, it is also the value that takes it.',
    title: 'What the operator sees. Default: the id.',
    when: 'A condition, written as on a step. The first case whose condition holds is taken.',
  },
  Otherwise: { title: 'What the operator sees. Default: Otherwise.' },
  End: {
    outcome: 'Names the ending in the JSON, the history, notices and the report.',
    unresolved: 'The problem remains: the run ends `unresolved`, with exit code 1.',
    id: 'Names the ending as a step. Default: `end-` and the outcome.',
    when: WHEN,
  },
}

export const LABEL_WORDS: Words = {
  sh: 'A cell that runs in bash, under `set -euo pipefail`.',
  zx: 'A cell that runs as a zx script.',
  expect: 'Judges the output of the cell above. With no mode, the output has to have these whole lines, in order.',
}

export const CELL_WORDS: Words = {
  verify: 'The cell changes nothing, so it may be repeated. Any other cell is an action.',
  evidence:
    'The cell changes nothing and gates nothing. Its output is collected for the report, whatever it exits with.',
  within: 'With `verify`: try until it passes, for at most this long.',
  every: 'With `within`: the pause between tries. Default: 2s.',
  stable: 'With `within`: it must go on passing for this long.',
  timeout: 'Stop the cell and its children after this long.',
  exit: 'The exit codes that pass, or `any`. Default: 0.',
  capture: 'Keep stdout as this variable. Empty output fails.',
  'allow-empty': 'With `capture`: let the output be empty.',
  keep: 'With `capture`: a baseline, which is taken only once.',
  tty: 'Give a judged cell the whole terminal.',
  host: 'Run this shell cell on that host, through ssh.',
  with: 'Give the fence’s text to this command, on stdin.',
  norun: 'Show the fence, and do nothing with it.',
  title: 'A caption.',
}

export const EXPECT_WORDS: Words = {
  exact: 'The output is exactly this block.',
  absent: 'No line of the output has any line of this block.',
  regex: 'Each line is a JavaScript pattern that must be found.',
  json: 'The output is JSON that contains this block.',
  semver: 'Each line of the output has a version in this range.',
  table: 'Each `COLUMN: pattern` holds for every row of the table.',
  number: 'The output is one number, within these bounds.',
  cel: 'Each line is a CEL expression that must be true. It sees `text`, `lines`, `json`, `rows` and `vars`.',
  stream: 'What is judged: `stdout`, `stderr` or `both`.',
  rows: 'With `table`: exactly how many rows there are.',
  'allow-empty': 'With `absent` or `cel`: let the output, or a list, be empty.',
  tty: 'On a cell’s first block: the same as `tty` on the cell.',
}

export const VARIABLE_WORDS: Words = {
  STEPGATE_RUN_DIR: 'A private folder that lasts as long as the run’s record.',
  STEPGATE_RUN_ID: 'The run’s id.',
  STEPGATE_RUNBOOK_DIR: 'The folder of the runbook’s file.',
}
