// Writes the small bash program that stands in for a real one.
import path from 'node:path'
import { quote } from '../../src/shell/quote.ts'
import { nodeCommand } from '../startup/node-command.ts'
import type { Row } from './script.ts'

/** What a stand-in exits with when it does not know a call. */
const UNKNOWN_CALL = 97

export interface Backstage {
  bash: string
  fault: string
  /** While this file exists, the fault has not begun. */
  dormant: string
  state: string
  /** The file that lists, one on each line, the calls that no stand-in could answer. */
  misses: string
  /** The file that has every call as a line of JSON. */
  calls: string
}

/** `script` paths in the rows are absolute by now. */
export function standInFor(program: string, rows: Row[], faultRows: Row[], backstage: Backstage): string {
  const { bash, fault, dormant, state, misses, calls } = backstage
  const caseOf = (phase: string) => (row: Row) => `  ${phase}:${patternOf(row.args)}) ${answerOf(row, bash)} ;;`
  return String.raw`#!${bash}
line=${quote(`["${program}"`)}
for word; do
  word=${'${word//\\\\/\\\\\\\\}'}
  word=${'${word//\\"/\\\\\\"}'}
  word=${"${word//$'\\n'/\\\\n}"}
  word=${'${word//[[:cntrl:]]/ }'}
  line+=",\"$word\""
done
printf '%s]\n' "$line" >>${quote(calls)}
export REHEARSAL_PROGRAM=${program} REHEARSAL_FAULT=${quote(fault)} REHEARSAL_STATE=${quote(state)}
status=${UNKNOWN_CALL}
phase=1
if [[ -e ${quote(dormant)} ]]; then phase=0 REHEARSAL_FAULT=; fi
case "$phase:$*" in
${[...faultRows.map(caseOf('1')), ...rows.map(caseOf('?'))].join('\n')}
esac
if ((status == ${UNKNOWN_CALL})); then
  miss="The stand-in for ${program} does not know the call: ${program} $*"
  printf '%s\n' "$miss" >&2
  printf '%s\n' "$miss" >>${quote(misses)}
fi
exit "$status"
`
}

/** Bash calls this, from version 4, for a program that is not on PATH. */
export function missingProgramHandler(misses: string): string {
  return `() { local miss="There is no stand-in for $1."; printf '%s\\n' "$miss" >&2; printf '%s\\n' "$miss" >>${quote(misses)}; return 127; }`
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
