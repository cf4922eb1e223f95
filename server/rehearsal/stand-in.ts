// Writes the small bash program that stands in for a real one.
import path from 'node:path'
import { quote } from '../../src/shell/quote.ts'
import { nodeCommand } from '../startup/node-command.ts'
import mutation from './mutation.bash'
import type { controlFilesOf } from './progress.ts'
import type { Row } from './script.ts'

/** What a stand-in exits with when it does not know a call. */
const UNKNOWN_CALL = 97

export type StandInSettings = ReturnType<typeof controlFilesOf> & { bash: string; fault: string; stage: string }

/** `script` paths in the rows are absolute by now. */
export function standInFor(program: string, rows: Row[], faultRows: Row[], settings: StandInSettings): string {
  const { bash, fault, dormant, misses, calls, callers, stage, mutated } = settings
  const caseOf = (phase: string) => (row: Row, index: number) =>
    `  ${phase}:${patternOf(row.args)}) if ${conditionOf(row, `${program}-${phase === '1' ? 'fault-' : ''}${index}`)}; then ${answerOf(row, bash)}; break; fi ;;&`
  return String.raw`#!${bash}
line=${quote(`["${program}"`)}
for word; do
  word=${'${word//\\\\/\\\\\\\\}'}
  word=${'${word//\\"/\\\\\\"}'}
  word=${"${word//$'\\n'/\\\\n}"}
  word=${'${word//[[:cntrl:]]/ }'}
  line+=",\"$word\""
done
stage=${quote(stage)} misses=${quote(misses)} mutated=${quote(mutated)} program=${program}
if [[ $REHEARSAL_COPY ]]; then
  stage=$REHEARSAL_COPY misses=/dev/null
else
  printf '%s]\n' "$line" >>${quote(calls)}
  printf '%s\n' "$REHEARSAL_ATTEMPT $program" >>${quote(callers)}
fi
# A stand-in that ended before its writer had written would kill that with SIGPIPE. The test reads nothing.
if [[ -p /dev/stdin ]]; then for _ in {1..200}; do read -t 0 && break; command -p sleep 0.005; done; fi
${mutation}
export REHEARSAL_PROGRAM=$program REHEARSAL_FAULT=${quote(fault)} REHEARSAL_STATE=$stage/state
has_started() {
  local name
  [[ -e $stage/table/started ]] && while IFS= read -r name; do [[ $name == "$1" ]] && return; done <"$stage/table/started"
  return 1
}
has_turn() {
  local used=
  [[ -e $stage/table/$1 ]] && read -r used <"$stage/table/$1"
  ((${'${#used}'} < $2)) && printf . >>"$stage/table/$1"
}
status=${UNKNOWN_CALL}
phase=1
if [[ -e ${quote(dormant)} ]]; then phase=0 REHEARSAL_FAULT=; fi
for _ in once; do case "$phase:$*" in
${[...faultRows.map(caseOf('1')), ...rows.map(caseOf('?'))].join('\n')}
esac; done
if ((status == ${UNKNOWN_CALL})); then
  miss="The stand-in for ${program} does not know the call: ${program} $*"
  printf '%s\n' "$miss" >&2
  printf '%s\n' "$miss" >>"$misses"
fi
exit "$status"
`
}

/** Bash calls this, from version 4, for a program that is not on PATH. */
export function missingProgramHandler(misses: string): string {
  return `() { local miss="There is no stand-in for $1."; printf '%s\\n' "$miss" >&2; printf '%s\\n' "$miss" >>${quote(misses)}; return 127; }`
}

function conditionOf({ since, times }: Row, name: string): string {
  const tests = [
    since !== undefined && `has_started ${quote(since)}`,
    times !== undefined && `has_turn ${name} ${times}`,
  ]
  return tests.filter(Boolean).join(' && ') || 'true'
}

function patternOf(args: string | undefined): string {
  return args === undefined ? '*' : args.trim().split('...').map(quote).join('*')
}

function answerOf({ script, stdout, stderr, exit = '0' }: Row, bash: string): string {
  if (script !== undefined) {
    const command = [...(/^\.m?js$/.test(path.extname(script)) ? nodeCommand() : [bash]), script]
    return `${command.map(quote).join(' ')} "$@"; status=$?`
  }
  const print = (text: string | undefined, to: string): string =>
    text ? `printf '%s\\n' ${quote(text.replace(/\n$/, ''))}${to}; ` : ''
  return `${print(stdout, '')}${print(stderr, ' >&2')}exit ${exit}`
}
