/** The text that Copy gives for a cell. `shell/driver.bash` reads it. */
import { hasOnlyNegativeChecks } from '../expect/negative.ts'
import { namesToSend } from '../remote/names.ts'
import { type CellOptions, resolveOptions } from '../runbook/cell-options.ts'
import { resolveInputs } from '../runbook/inputs.ts'
import { folderOf } from '../runbook/paths.ts'
import { type Cell, type Input, variableOf } from '../runbook/plan.ts'
import { scriptOf } from '../runbook/script.ts'
import { ValueError } from '../runbook/template.ts'
import { checksum } from './checksum.ts'
import { type Context, isLocal, lookupIn } from './context.ts'
import { type PasteData, placeOf, secretNames } from './data.ts'
import { frameLines } from './include.ts'
import { helpersOf, namesReadBy, watchedNames } from './names.ts'
import type { Progress } from './progress.ts'
import { END, isPlain, quote, section } from './sections.ts'

export interface Order {
  /** The checksum of the text, which the shell verifies and the receipt repeats. */
  id: string
  text: string
  cell: Cell
  context: Context
  options: CellOptions
  sent: Context['sent']
  isBeside: boolean
}

/** The shell counts whole seconds. */
export const inSeconds = (ms: number | undefined): number | undefined => ms && Math.ceil(ms / 1000)

/**
 * @param isBeside Whether the cell is a symptom's or a rollback's, which leaves the reader's shell as it is.
 * @throws ValueError where a value is missing or unsound, or the cell must not run.
 */
export function orderFor(data: PasteData, progress: Progress, cell: Cell, context: Context, isBeside = false): Order {
  if (cell.flaw) throw new ValueError(cell.flaw)
  const { plan } = data
  const named = namesReadBy(data, cell)
  const words = context.frames.flatMap(({ hidden }) => Object.values(hidden)).join()
  const isDue = (input: Input): boolean => {
    const name = variableOf(input)
    return !input.askLater || (named.has(name) && !isLocal(context, name)) || words.includes(`{${name}?`)
  }
  requireInputs(plan.inputs.filter(isDue), progress)
  const options = resolveOptions(cell, lookupIn(context))

  // A program may read a value that the code does not name, so each goes at least once.
  const values = Object.entries(context.values).filter(
    ([name, value]) =>
      context.sent.values[name] !== value || (named.has(name) && !Object.hasOwn(context.learned, name)),
  )
  const files = helpersOf(data, cell).filter((name) => !context.sent.files.includes(name))
  const folder = folderFor(data)
  const part = folderOf(cell.place.file)
  const settings = {
    run: progress.run,
    ticket: progress.ticket,
    line: placeOf(cell),
    after: context.after.join(' '),
    kind: cell.verify ? 'check' : 'action',
    lang: cell.lang,
    lax: cell.allowsUnset,
    directory: !options.host && cell.cwd,
    host: options.host,
    sends: options.host && namesToSend(cell.code).join(' '),
    exit: String(options.exit),
    read: readingOf(cell),
    capture: cell.capture,
    timeout: inSeconds(options.timeoutMs),
    within: inSeconds(options.withinMs),
    every: options.withinMs && options.everyMs / 1000,
    stable: options.withinMs && inSeconds(options.stableMs),
    watch: watchedNames(plan).join(' '),
    secrets: secretNames(plan).join(' '),
    folder: cell.lang === 'zx' && folder + part,
    part: part.slice(0, -1),
    inside: context.frames.map(({ id }) => id).join(' '),
    beside: isBeside,
  }
  const head = [
    ['cell', ...Object.entries(settings).flatMap(([key, value]) => (value ? `${key}=${quote(String(value))}` : []))],
    ...frameLines(context),
    ...values.map(([name, value]) => ['value', `${name}=${quote(value)}`]),
    ...plan.inputs.filter((input) => input.secret && isDue(input)).map(askFor),
  ]
  const body = [
    section('values', head.map((words) => words.join(' ')).join('\n')),
    ...files.map((name) => fileSection(folder, name, data.helpers[name] ?? '')),
    // A shell that was set up without `host.bash` finds no code under this heading, so it cannot run it here.
    options.host ? section(`code on ${options.host}`, scriptOf(cell)) : section('code', cell.code),
  ].join('')
  const id = checksum(body)
  // With no newline at its end, it waits for Enter in every terminal.
  const text = `stepgate_cell ${id} 3<<'${END}'\n${body}${END}`
  return { id, text, cell, context, options, isBeside, sent: { values: Object.fromEntries(values), files } }
}

function requireInputs(inputs: Input[], progress: Progress): void {
  const open = inputs.filter(({ secret }) => !secret).map((input) => ({ ...input, askLater: false }))
  const given = Object.entries(progress.inputs).filter(([name]) => open.some((input) => input.name === name))
  const { missing, problems } = resolveInputs(open, Object.fromEntries(given))
  const unfilled = missing.length ? [`Fill in ${missing.map(({ name }) => name).join(', ')} first.`] : []
  const messages = [...unfilled, ...problems.map(({ message }) => message)]
  if (messages.length) throw new ValueError(messages.join(' '))
}

function askFor(input: Input): string[] {
  const { optional } = input
  const name = variableOf(input)
  const prompt = quote(`${input.name} (secret): `)
  const isKnown = `[ -n "\${${name}${optional ? '+set' : ''}}" ]`
  return [`${isKnown} || read -rs -p ${prompt} ${name}; secret ${name}`, optional ? 'optional' : 'required']
}

function readingOf(cell: Cell): string | undefined {
  const { expectations, capture, tty, exit } = cell
  if (!expectations.length && capture === undefined) return undefined
  if (tty) return 'merged'
  // Bash's own complaints say whether a command never ran.
  if (exit !== undefined && hasOnlyNegativeChecks(cell)) return 'apart'
  return expectations.every(({ stream }) => stream === 'stdout') ? 'stdout' : 'apart'
}

/** The cell lies deep enough in the run's folder that no `../` of a helper leads out of it. */
function folderFor({ helpers, imports }: PasteData): string {
  return 'in/'.repeat(
    Math.max(0, ...Object.keys({ ...helpers, ...imports }).map((name) => name.split('../').length - 1)),
  )
}

function fileSection(folder: string, name: string, text: string): string {
  if (!isPlain(name)) throw new ValueError(`The helper ${name} cannot be pasted. Give it a name in plain ASCII.`)
  return section(`file ${folder}${name}`, text)
}
