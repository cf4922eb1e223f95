// The bash with which a reader follows a runbook by hand, with no script in the page and no Stepgate on the machine.
import { checksum } from '../../plan/checksum.ts'
import { CELL_FILES } from '../../paste/scripts.ts'
import { namesAlwaysAssigned } from '../../plan/assignments.ts'
import { homeCommand, mayBePath } from '../../plan/home.ts'
import { folderOf } from '../../plan/paths.ts'
import {
  cellsOf,
  includesIn,
  isHidden,
  planNodesIn,
  variableOf,
  type Cell,
  type Include,
  type Input,
  type Loop,
  type Plan,
  type Template,
} from '../../plan/plan.ts'
import { namesIn, segmentsOf } from '../../plan/template.ts'
import { isJudged, NEVER_RAN } from '../../run/judge/never-ran.ts'
import { listedInputs } from '../../plan/variables.ts'
import { hereDocument } from '../../runbook/fences/with.ts'
import { isSecretName } from '../../secrets/names.ts'
import cellFunction from '../../shell/by-hand/cell.bash'
import loopFunctions from '../../shell/by-hand/loop.bash'
import run from '../../shell/by-hand/run.bash'
import { quote, quoteIfNeeded } from '../../shell/quote.ts'
import { compact, DISINHERIT } from '../../shell/script.ts'
import { namesToSend } from '../../shell/ssh/names.ts'
import { contextUsesIn, ZX_SCRIPT } from './paste-data.ts'
import { cellThatAsks } from './target-script.ts'
import { describePurpose } from './wording.ts'

/** The files that zx cells import: each one's path from the runbook's folder, and its text. */
export type Helpers = Record<string, string>

/** A template as one word of bash, in which each variable is expanded. */
function wordOf(template: Template): string {
  const segments = segmentsOf(template, (name) => name, 'allow')
  return `"${segments.map(({ text, isValue }) => (isValue ? `\${${text}}` : text.replace(/["$`\\]/g, '\\$&').replaceAll('!', `"'!'"`))).join('')}"`
}

function comment(text: string): string {
  return text ? `# ${text.replace(/\s+/g, ' ')}\n` : ''
}

function exportOf(input: Input): string {
  const name = variableOf(input)
  const purpose = [
    input.variable && `<${input.name}>`,
    describePurpose(input),
    input.type === 'list' && 'One item a line.',
  ]
  const listed = input.optionsFrom ? `One of what this prints: ${input.optionsFrom}` : ''
  const options = input.options && !input.secret ? `One of: ${input.options.join(', ')}.` : listed
  const note = comment([...purpose, options, input.optional && 'Optional.'].filter(Boolean).join(' '))
  if (input.from !== undefined) {
    const fetch = `"$BASH" -p -euo pipefail -O inherit_errexit -c ${quote(input.from)}`
    return `${note}${name}=$(${fetch}) && [[ $${name} ]] && export ${name} || { echo '${name} has no value.' >&2; unset ${name}; }`
  }
  // A secret is asked for, which keeps it out of the shell's history.
  const ask = `read -rsp ${quote(`${input.name}: `)} ${name} </dev/tty; echo`
  if (isHidden(input)) return `${note}${input.inPage ? `[[ \${${name}-} ]] || { ${ask}; }` : ask}; export ${name}`
  if (input.inPage) return `${note}export ${name}=\${${name}:-''}`
  return `${note}export ${name}=${quote(input.default ?? '')}`
}

function homeOf(input: Input): string[] {
  return mayBePath(input) ? [homeCommand(variableOf(input), input.isForHost)] : []
}

function exportsOf(env: Plan['env'] = {}): string[] {
  return Object.entries(env).map(([name, template]) => `export ${name}=${wordOf(template)}`)
}

export function inputsByHand(plan: Plan): string {
  const [inputs, { env }] = [listedInputs(plan), plan]
  // The braces make bash read all that is pasted before it asks for a secret.
  const lines = [...inputs.flatMap((input) => [exportOf(input), ...homeOf(input)]), ...exportsOf(env)].join('\n')
  return inputs.some(isHidden) ? `{\n${lines}\n}` : lines
}

/** The files go deep enough that no `../` in a helper's path leads out of the folder. */
function folderOfFiles(plan: Plan, helpers: Helpers): string {
  const paths = [...Object.keys(helpers), ...includesIn(plan.body).map(({ src }) => src)]
  return 'in/'.repeat(Math.max(0, ...paths.map((name) => name.split('../').length - 1)))
}

/** The reader compares the output by eye, so that of each command is shown, and a command may prompt. */
const ZX_AT_TERMINAL = `{
  const { log } = $
  Object.assign($, { verbose: true, stdio: ['inherit', 'pipe', 'pipe'], log: (entry) => entry.kind === 'cmd' || log(entry) })
}
`

export function setupByHand(plan: Plan, helpers: Helpers): string {
  const hasZx = cellsOf(plan).some(({ lang }) => lang === 'zx')
  const deep = folderOfFiles(plan, helpers)
  const files = {
    ...Object.fromEntries(
      Object.entries({ ...CELL_FILES, 'run.bash': DISINHERIT + run }).map(([name, text]) => [name, compact(text)]),
    ),
    ...(hasZx && { 'zx.mjs': ZX_AT_TERMINAL + ZX_SCRIPT }),
    ...Object.fromEntries(Object.entries(helpers).map(([name, text]) => [`files/${deep}${name}`, text])),
  }
  const inHome = (name: string): string => `"$STEPGATE_RUN_DIR"/.hand/${quoteIfNeeded(name || '.')}`
  const forZx = [
    'npm install --silent --prefix "$STEPGATE_RUN_DIR/zx" zx@8 semver@7',
    `export PATH=$STEPGATE_RUN_DIR/zx/node_modules/.bin:$PATH`,
    `__sg_deep=${deep}`,
  ]
  return [
    "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || echo 'Start bash 4.4 or later first: this one may go on after a failure.'",
    'export STEPGATE_RUNBOOK_DIR=$PWD STEPGATE_RUN_DIR=$(mktemp -d) STEPGATE_RUN_ID=by-hand-$(date -u +%Y%m%d-%H%M%S)',
    `mkdir -p ${[...new Set(Object.keys(files).map(folderOf))].map(inHome).join(' ')}`,
    ...Object.entries(files).map(([name, text]) => `cat >${inHome(name)} ${hereDocument(text.trimEnd())}`),
    compact(cellFunction + (planNodesIn(plan.body).some(({ kind }) => kind === 'loop') ? loopFunctions : '')).trimEnd(),
    cellThatAsks(
      Object.values(contextUsesIn(plan) ?? {})
        .flat()
        .filter(({ isOfScript }) => !isOfScript),
    ).trimEnd(),
    ...(hasZx ? forZx : []),
    ...(plan.cwd ? [`CDPATH= cd ${quoteIfNeeded(plan.cwd)}`] : []),
  ].join('\n')
}

const hasPipe = (code: string): boolean => /(?<!\|)\|(?!\|)/.test(code)

function onHost(cell: Cell, host: Template): string {
  const { code: own, guarded: code = own, allowsUnset, exit = '' } = cell
  const names = namesToSend(code)
  const values = names.length ? `declare -p ${names.join(' ')} 2>/dev/null || true; ` : ''
  const options = allowsUnset ? '-eo' : '-euo'
  const unnamed = Object.keys(NEVER_RAN).filter((status) => !exit.split(/\s*,\s*/).includes(status))
  // Only one status comes back through ssh, so that of a command which never ran takes the place of the cell's own.
  const neverRan = `for __sg_each in "\${PIPESTATUS[@]}"; do [[ " ${unnamed.join(' ')} " != *" $__sg_each "* ]] || exit $__sg_each; done`
  const isPiped = hasPipe(code) && (isJudged(cell) || exit !== '')
  const hidden = '! __sg_hides "$@" || { echo "A command before the end of the last pipeline failed." >&2; exit 126; }'
  const trap = isPiped
    ? `trap 'set -- "\${PIPESTATUS[@]}"; ${neverRan.replace('{PIPESTATUS[@]}', '@')}; ${hidden}' EXIT`
    : `trap '${neverRan}' EXIT`
  // The cell is one group, so that bash has read all of it before a command in it can read from the connection.
  const text = `shopt -s inherit_errexit 2>/dev/null || true\n${trap}\n{\n${code}\n} </dev/null`
  return `{ ${isPiped ? 'declare -f __sg_hides; declare -p __sg_code; ' : ''}${values}cat ${hereDocument(text, 'REMOTE')}\n} | ssh -- ${wordOf(host)} bash -p ${options} pipefail -s`
}

/** `folder` is that of the cell's own runbook, from the folder of the page's. */
export function cellByHand(cell: Cell, folder: string, plan: Plan): string {
  const { lang, host, capture, cwd, exit } = cell
  const own = `"$STEPGATE_RUNBOOK_DIR"${folder && quoteIfNeeded(`/${folder.slice(0, -1)}`)}`
  const assigned = namesAlwaysAssigned(cell).filter((name) =>
    planNodesIn(plan.body).some((node) => node.kind === 'loop' && node.collect?.includes(name)),
  )
  const options = {
    lang: lang === 'zx' && lang,
    folder: lang === 'zx' && `$__sg_deep${folder && quoteIfNeeded(folder)}`,
    exit: cell.evidence ? 'evidence' : exit && (namesIn(exit).length ? wordOf(exit) : exit.replace(/\s/g, '')),
    capture,
    secret: capture !== undefined && isSecretName(plan, capture) && 1,
    empty: cell.allowEmpty && 1,
    sets: assigned.length > 0 && quoteIfNeeded(assigned.join(' ')),
    judged: host === undefined && isJudged(cell) && hasPipe(cell.code) && 1,
    lax: cell.allowsUnset && 1,
    directory: host === undefined && cwd && `${cwd.startsWith('/') ? '' : `${own}/`}${quoteIfNeeded(cwd)}`,
  }
  const words = Object.entries(options).flatMap(([name, value]) => (value ? `${name}=${value}` : []))
  const start = folder ? [`STEPGATE_RUNBOOK_DIR=${own}`] : []
  return [
    ...start,
    'cell',
    ...words,
    `3${hereDocument(host === undefined ? (cell.guarded ?? cell.code) : onHost(cell, host), 'CELL')}`,
  ].join(' ')
}

/** The bash before a loop, and at the start and the end of each pass. */
export function loopByHand({ item, of, collect = [] }: Loop): [before: string, start: string, end: string] {
  const names = [item, ...collect].join(' ')
  return [`loop ${names}`, `pass ${item} ${of}`, `end_pass ${names}`]
}

/** The bash that gives an included runbook its inputs, and the bash that puts the outer values back after it. */
export function includeByHand({ id, inputs, bindings, env = {} }: Include): [before: string, after: string] {
  const saved = (name: string): string => `__before_${checksum(id)}_${name}`
  const bound = Object.entries(bindings).filter(([name, template]) => template !== `\${${name}}`)
  const defaults = inputs.flatMap(({ name, secret, optional, default: fallback = optional ? '' : undefined }) =>
    secret || fallback === undefined || name in bindings ? [] : `[[ -v ${name} ]] || export ${name}=${quote(fallback)}`,
  )
  const given = bound.map(([name, template]) => `${name}=${wordOf(template)}`)
  const names = [...new Set([...inputs.map(({ name }) => name), ...Object.keys(env)])]
  const kept = names.map((name) => `${saved(name)}=$(declare -p ${name} 2>/dev/null)`)
  const restored = names.map((name) => `unset ${name}; eval "$${saved(name)}"`)
  // One `export` expands all its values before it sets any, so no attribute sees another's.
  const exported = given.length ? [`export ${given.join(' ')}`] : []
  return [
    [...kept, ...exported, ...defaults, ...inputs.flatMap(homeOf), ...exportsOf(env)].join('\n'),
    restored.join('\n'),
  ]
}
