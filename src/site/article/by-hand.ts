// The bash with which a reader follows a runbook by hand, with no script in the page and no Stepgate on the machine.
import { checksum } from '../../paste/checksum.ts'
import { folderOf } from '../../plan/paths.ts'
import {
  cellsOf,
  includesIn,
  variableOf,
  type Cell,
  type Include,
  type Input,
  type Loop,
  type Plan,
  type Template,
} from '../../plan/plan.ts'
import { segmentsOf } from '../../plan/template.ts'
import { hereDocument } from '../../runbook/fences/with.ts'
import runZx from '../../shell/by-hand-zx.bash'
import runCell from '../../shell/by-hand.bash'
import { quote, quoteIfNeeded } from '../../shell/quote.ts'
import { namesToSend } from '../../shell/ssh/names.ts'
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
  if (input.from !== undefined) return `${note}${name}=$(\n${input.from}\n) && export ${name}`
  // A secret is asked for, which keeps it out of the shell's history.
  if (input.secret) return `${note}read -rsp '${name}: ' ${name} </dev/tty; echo; export ${name}`
  return `${note}export ${name}=${quote(input.default ?? '')}`
}

function exportsOf(env: Plan['env'] = {}): string[] {
  return Object.entries(env).map(([name, template]) => `export ${name}=${wordOf(template)}`)
}

export function inputsByHand({ inputs, env }: Plan): string {
  // The braces make bash read all that is pasted before it asks for a secret.
  const lines = [...inputs.map(exportOf), ...exportsOf(env)].join('\n')
  return inputs.some(({ secret }) => secret) ? `{\n${lines}\n}` : lines
}

export function setupByHand(plan: Plan, helpers: Helpers): string {
  const hasZx = cellsOf(plan).some(({ lang }) => lang === 'zx')
  // The files go deep enough that no `../` in a helper's path leads out of the folder.
  const paths = [...Object.keys(helpers), ...includesIn(plan.body).map(({ src }) => src)]
  const depth = Math.max(0, ...paths.map((name) => name.split('../').length - 1))
  const files = Object.entries(helpers).map(([name, text]) => {
    const [file, folder] = [name, folderOf(name)].map((path) => `"$ZX_FILES"/${quoteIfNeeded(path || '.')}`)
    return `mkdir -p ${folder}\ncat >${file} ${hereDocument(text.trimEnd())}`
  })
  const forZx = [
    `export ZX_FILES=$STEPGATE_RUN_DIR/zx${'/in'.repeat(depth)}`,
    'npm install --silent --prefix "$STEPGATE_RUN_DIR/zx" zx@8 semver@7',
    'mkdir -p "$ZX_FILES"',
    runZx,
    ...files,
  ]
  const folders =
    'export STEPGATE_RUNBOOK_DIR=$PWD STEPGATE_RUN_DIR=$(mktemp -d) STEPGATE_RUN_ID=by-hand-$(date -u +%Y%m%d-%H%M%S)'
  const start = plan.cwd ? [`cd ${quoteIfNeeded(plan.cwd)}`] : []
  return [folders, ...start, runCell, ...(hasZx ? forZx : [])].join('\n').trimEnd()
}

function onHost({ code, allowsUnset }: Cell, host: Template): string {
  const names = namesToSend(code)
  const values = names.length ? `declare -p ${names.join(' ')} 2>/dev/null || true; ` : ''
  const options = allowsUnset ? '-eo' : '-euo'
  // The cell is one group, so that bash has read all of it before a command in it can read from the connection.
  return `{ ${values}cat ${hereDocument(`{\n${code}\n} </dev/null`, 'REMOTE')}\n} | ssh -- ${wordOf(host)} bash ${options} pipefail -s`
}

/** `folder` is that of the cell's own runbook, from the folder of the page's. */
export function cellByHand(cell: Cell, folder: string, secrets: string[]): string {
  const { lang, host, capture, cwd, allowsUnset } = cell
  let code = cell.code
  if (lang === 'zx') code = `zx_script ${quoteIfNeeded(folder || '.')} 3${hereDocument(code, 'ZX')}`
  else if (host !== undefined) code = onHost(cell, host)
  if (cwd !== undefined && host === undefined)
    code = `(\ncd ${cwd.startsWith('/') ? '' : '"$STEPGATE_RUNBOOK_DIR"/'}${quoteIfNeeded(cwd)}\n${code}\n)`
  if (capture !== undefined) {
    const isSecret = secrets.includes(capture)
    code = `${capture}=$(\n${code}\n)${isSecret ? '' : `\nprintf '%s\\n' "$${capture}"`}`
  }
  if (folder && cell.code.includes('STEPGATE_RUNBOOK_DIR'))
    code = `__top=$STEPGATE_RUNBOOK_DIR STEPGATE_RUNBOOK_DIR+=/${quoteIfNeeded(folder)}\n${code}\nSTEPGATE_RUNBOOK_DIR=$__top`
  return `cell 3${hereDocument(`${allowsUnset ? 'set +u\n' : ''}${code}`, 'CELL')}`
}

export function loopByHand({ item, of }: Loop): string {
  return `printf '%s\\n' "$${of}"; read -rp '${item} for this pass: ' ${item}; export ${item}`
}

/** The bash that gives an included runbook its inputs, and the bash that puts the outer values back after it. */
export function includeByHand({ id, inputs, bindings, env = {} }: Include): [before: string, after: string] {
  const saved = (name: string): string => `__before_${checksum(id)}_${name}`
  const bound = Object.entries(bindings).filter(([name, template]) => template !== `\${${name}}`)
  const defaults = inputs.flatMap(({ name, secret, optional, default: fallback = optional ? '' : undefined }) =>
    secret || fallback === undefined || name in bindings ? [] : `[[ -v ${name} ]] || export ${name}=${quote(fallback)}`,
  )
  const given = bound.map(([name, template]) => `${saved(name)}=$${name} ${name}=${wordOf(template)}; export ${name}`)
  const names = Object.keys(env)
  const kept = names.map((name) => `${saved(name)}=$(declare -p ${name} 2>/dev/null)`)
  const restored = [
    ...bound.map(([name]) => `${name}=$${saved(name)}`),
    ...names.map((name) => `unset ${name}; eval "$${saved(name)}"`),
  ]
  return [[...given, ...defaults, ...kept, ...exportsOf(env)].join('\n'), restored.join('\n')]
}
