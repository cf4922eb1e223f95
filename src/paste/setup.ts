import { COMMON_NAMES } from '../plan/shell.ts'
import { preview } from '../plan/template.ts'
import { NO_PASSWORD, NO_VALUE, PAIR_KEY, SECRET_ENDING } from '../secrets/names.ts'
import driver from '../shell/paste/driver.bash'
import mask from '../shell/paste/mask.bash'
import receipt from '../shell/paste/receipt.bash'
import { quote } from '../shell/quote.ts'
import { DISINHERIT } from '../shell/script.ts'
import type { PasteState } from './progress.ts'
import { CELL_FILES } from './scripts.ts'
import { asciiWord, END } from './sections.ts'
import { MASK_PASSWORDS } from './shell.ts'

const CONSTANTS = Object.entries({
  secret_ending: SECRET_ENDING,
  no_password: NO_PASSWORD,
  pair_key: PAIR_KEY,
  no_value: NO_VALUE,
  passwords: MASK_PASSWORDS,
  // A terminal may drop the end of a long line.
  targets: COMMON_NAMES.join(' ').replace(/(.{100,}?) /g, '$1\n'),
})
  .map(([name, text]) => `sg_${name}=${quote(text)}\n`)
  .join('')

/** The driver prints to the terminal through stderr, so the shell evaluates only what comes back on descriptor 5. */
const FUNCTION = `stepgate_cell() {
  eval "$("$__sg_bash" -p "$STEPGATE_RUN_DIR/.paste/driver.bash" "$@" 4< <(printf %s "$__sg_memory$__sg_secrets$__sg_held") 5>&1 >&2)"
}`

/**
 * The first block. It is one compound command, so no line of it runs before the last has arrived, and outside its
 * here-documents it has no comment and no `!`. Pasting it again, in this shell or another, loses nothing.
 */
export function setupText({ data, state, progress }: PasteState): string {
  const { plan, hostScript, zxScript, targetScript } = data
  const { run, source } = state.created
  const scripts = {
    'driver.bash': `${DISINHERIT}${CONSTANTS}${mask}${receipt}${targetScript}${driver}`,
    ...CELL_FILES,
    ...(zxScript && { 'zx.mjs': zxScript }),
    ...(hostScript && { 'host.bash': hostScript }),
  }
  const programs = [
    ...plan.requires.map(({ program }) => preview(program, (name) => state.inputs.get(name) ?? undefined)),
    ...(zxScript ? ['node', 'zx'] : []),
    ...(hostScript ? ['ssh'] : []),
  ]
  const [ofRunbook, ofRun] = progress.folder
    ? [asciiWord(source.path.replace(/\/[^/]*$/, '')), asciiWord(progress.folder)]
    : ['"$PWD"', `"\${TMPDIR:-/tmp}/stepgate-${run}"`]
  const folder = '"$STEPGATE_RUN_DIR"'
  const kept = `${folder}/.paste/runbook-dir`
  const start = `(CDPATH= builtin cd ${asciiWord(progress.folder ? '.' : (plan.cwd ?? '.'))} >/dev/null && printf '__sg_enter %q\\n' "$PWD")`
  return [
    // The reader's shell follows the cells from folder to folder, so the folder of the first paste is kept.
    `if { [ "\${STEPGATE_RUN_ID-}" = ${run} ] || STEPGATE_RUNBOOK_DIR=${ofRunbook}; } &&`,
    `  export STEPGATE_RUN_DIR=${ofRun} STEPGATE_RUN_ID=${run} &&`,
    `  (umask 077 && command mkdir -p ${folder}/.paste) && [ -O ${folder} ] &&`,
    `  { [ -s ${kept} ] || printf %s "$STEPGATE_RUNBOOK_DIR" >|${kept}; } &&`,
    `  export STEPGATE_RUNBOOK_DIR="$(command cat ${kept})" &&`,
    `  { [ -s ${folder}/.paste/start ] || ${start} >|${folder}/.paste/start; }`,
    'then',
    ...Object.entries(scripts).map(
      ([name, text]) => `command cat >|${folder}/.paste/${name} <<'${END}'\n${text}${END}`,
    ),
    // This picks the first bash that stops at a false `[[ ]]`, or else the one on the PATH, which then says what to do.
    'for __sg_name in bash /opt/homebrew/bin/bash /usr/local/bin/bash bash; do',
    `  __sg_bash=$(command "$__sg_name" -c 'echo "$BASH"' 2>/dev/null) &&`,
    `    { BASH_ENV= "$__sg_bash" -ec '[[ a == b ]]; :' || break; }`,
    'done',
    '__sg_memory=${__sg_memory-} __sg_secrets= __sg_held=',
    FUNCTION,
    `for __sg_name in ${['base64', 'cksum', 'gzip', 'mkfifo', 'od', ...programs].map(asciiWord).join(' ')}; do`,
    '  command -v "$__sg_name" >/dev/null || echo "[stepgate] Missing: $__sg_name"',
    'done',
    `echo "[stepgate] Ready. The files of this run are in $STEPGATE_RUN_DIR"`,
    'else',
    'echo "[stepgate] This shell could not be set up."',
    'fi',
  ].join('\n')
}
