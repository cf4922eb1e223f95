// Makes a cell's order, which is the text that Copy puts on the clipboard. `driver.bash` reads it.
import { TRAITS } from '../expect/traits.ts'
import { unsetVariables } from '../run/progress/unset-variables.ts'
import type { Attempt } from '../run/state/state.ts'
import { type CellOptions, resolveOptions } from '../plan/cell-options.ts'
import { homeCommand, mayBePath } from '../plan/home.ts'
import { folderOf } from '../plan/paths.ts'
import { type Cell, type Expectation, variableOf } from '../plan/plan.ts'
import { scriptOf } from '../shell/script.ts'
import { type Lookup, namesIn, preview, ValueError } from '../plan/template.ts'
import { isReadForComplaints, mayHideComplaint } from '../run/judge/never-ran.ts'
import { pairValuesIn, secretNamesPattern, urlPasswordsIn } from '../secrets/names.ts'
import { quoteIfNeeded as quote } from '../shell/quote.ts'
import { namesToSend } from '../shell/ssh/names.ts'
import { checksum } from '../plan/checksum.ts'
import { contextLinesFor, isHeldToContexts } from './contexts.ts'
import { importsKey, type PasteData } from './data.ts'
import { folderLinesFor } from './folder.ts'
import { helpersOf, namesAtRisk, namesMentionedBy, neededNames, recordedNames } from './names.ts'
import type { PasteState } from './progress.ts'
import { END, isTerminalSafe, section } from './sections.ts'
import { shellOrderFor } from './shell.ts'
import { FIRST_SNAPSHOT, linesAfterLoss, linesForValues, lookupAt, secretsOf, variablesAt } from './values.ts'

/** An attempt that has started, or that would if its cell were copied now. */
export type Planned = Pick<Attempt, 'id' | 'key' | 'part' | 'cell' | 'values' | 'inputs' | 'contingency' | 'act'>

/** The shell counts whole seconds. */
export const inSeconds = (ms: number | undefined): number | undefined => ms && Math.ceil(ms / 1000)

/** A ticket names an attempt in its order and its receipt. It lets the shell notice an action that is pasted twice. */
export function ticketOf({ state }: PasteState, { id, key, part, cell, inputs }: Planned): string {
  // The reader's shell may have the ticket already, so it stays the same when its step is renamed.
  const firstKey = state.attempts[id - 1]?.firstKey ?? key
  // A cell that another shell has refused starts anew under the same id, once that shell is accepted.
  const shell = state.lastShellChange ? [state.lastShellChange] : []
  return checksum(JSON.stringify([state.created.run, id, firstKey, part, cell.code, [...inputs], ...shell]))
}

/** @throws ValueError where a value is missing or unsound. */
export function optionsOf(run: PasteState, attempt: Planned): CellOptions {
  return resolveOptions(attempt.cell, lookupAt(run, attempt))
}

/** @throws ValueError where a value is missing or unsound, or the cell cannot be pasted. */
export function orderFor(run: PasteState, attempt: Planned): string {
  const { data, state, progress } = run
  const { cell, values } = attempt
  const options = optionsOf(run, attempt)
  const mentioned = namesMentionedBy(data, cell)
  const variables = variablesAt(state, attempt)
  const needed = neededNames(data.plan)
  const collected = [...mentioned].find((name) => 'collected' in (variables.get(name) ?? {}))
  if (collected) throw new ValueError(`The loop could not collect ${collected}, since this page has not learnt it.`)

  const isSetByCell = (name: string): boolean =>
    state.attempts.some(
      ({ result }) => result?.changes?.variables?.[name] === values.variables.get(name) && values.variables.has(name),
    )
  const valueLines = linesForValues(state, attempt, (name) => mentioned.has(name) && !isSetByCell(name))
  const [folder, part] = [folderFor(data), folderOf(cell.place.file)]
  const sends = options.host ? namesToSend(cell.code) : []
  const setter = data.setters?.[importsKey(cell)]
  const needsHome = [...variables.values()].some(
    (variable) => variable && 'template' in variable && namesIn(variable.template).includes('HOME'),
  )
  const isNamed = (name: string): boolean =>
    mentioned.has(name) || valueLines.some((line) => line.includes(`text_of ${name} `))
  const prompts = promptsFor(run, attempt, isNamed)
  const shell = shellOrderFor(run, attempt, [...prompts.keys()])
  const snapshots = values.snapshots ?? [FIRST_SNAPSHOT]
  const undoing = isHeldToContexts(run, attempt) && values.snapshots ? cellsBeside(run, attempt) : undefined
  const settings = {
    for: state.created.run,
    after: snapshots.flatMap((name) => (undoing ? [name, `rest_${name}`] : name)).join(' '),
    kind: cell.verify ? 'check' : 'action',
    acts: !cell.verify && !options.host && !attempt.contingency && attempt.id,
    lang: cell.lang,
    lax: cell.allowsUnset,
    directory: !options.host && cell.cwd,
    host: options.host,
    sends: sends.join(' '),
    gives: sends.filter((name) => variables.has(name)).join(' '),
    exit: String(options.exit),
    read: readingOf(cell),
    capture: cell.capture,
    timeout: inSeconds(options.timeoutMs),
    within: inSeconds(options.withinMs),
    every: options.withinMs && options.everyMs / 1000,
    stable: options.withinMs && inSeconds(options.stableMs),
    awaits:
      options.withinMs && cell.expectations.flatMap((each) => awaitedWords(each, lookupAt(run, attempt))).join(' '),
    needs: [...needed, ...(needsHome ? ['HOME'] : [])].join(' '),
    records: recordedNames(data, cell).join(' '),
    secrets: secretsOf(run).join(' '),
    sources: data.plan.secretSources?.join(' '),
    public: data.plan.notSecret?.join(' '),
    // The shell takes no password for a secret that stands in the pasted text.
    spelt: [...new Set([urlPasswordsIn, pairValuesIn].flatMap((find) => find(JSON.stringify(data.plan))))].join(' '),
    watched: options.host && setter && secretNamesPattern(data.plan, secretsOf(run)),
    setter,
    folder: cell.lang === 'zx' && folder + part,
    part: part.slice(0, -1),
    ...shell.settings,
    beside: attempt.contingency !== undefined || shell.earlier.length > 0,
    // The page may yet fail such a cell, so the reader's own shell gets its changes only with the next one.
    judged:
      cell.expectations.length > 0 ||
      readingOf(cell) === 'apart' ||
      isReadForComplaints(cell) ||
      namesAtRisk(data, cell, needed).some((name) => variables.has(name)),
  }
  const words = Object.entries(settings).flatMap(([key, value]) => (value ? `${key}=${quote(String(value))}` : []))
  const head = [
    `cell ${words.join(' ')}`,
    ...[...prompts.values()].flat(),
    ...shell.check,
    ...shell.earlier,
    ...(undoing
      ? [
          'if [[ $sg_origin == rest_* ]]; then :',
          ...linesAfterLoss(run, attempt, undoing, [...prompts.keys()]),
          'else :',
          ...valueLines,
          'fi',
        ]
      : valueLines),
    ...folderLinesFor(run, attempt),
    ...contextLinesFor(run, attempt),
  ]
  const files = helpersOf(data, cell).filter((name) => progress.sentFiles[name] !== checksum(data.helpers[name] ?? ''))
  const body = [
    section('values', head.join('\n')),
    ...files.map((name) => fileSection(folder, name, data.helpers[name] ?? '')),
    // A shell that was set up without `host.bash` finds no code under this heading, so it cannot run the cell locally.
    options.host ? section(`code on ${options.host}`, scriptOf(cell)) : section('code', cell.guarded ?? cell.code),
  ].join('')
  // The text has no final newline, so that every terminal waits for Enter before running it.
  return `stepgate_cell ${checksum(body)} ${ticketOf(run, attempt)} 3<<'${END}'\n${body}${END}`
}

/** All the cells of the rollback, or of the step that pays a debt, to which this one belongs. */
function cellsBeside({ state }: PasteState, { contingency, key }: Planned): Cell[] {
  return contingency?.parts ?? state.stepRuns.get(key)?.step.parts.filter((part) => part.kind === 'cell') ?? []
}

/** The terminal asks for secret inputs, and for the secrets that cells made before the notebook handed the run over. */
function promptsFor(run: PasteState, attempt: Planned, isNamed: (name: string) => boolean): Map<string, string[]> {
  const [{ data, state }, { cell }] = [run, attempt]
  const variables = variablesAt(state, attempt)
  const prompts = secretsOf(run).flatMap((name): [string, string[]][] => {
    const input = data.plan.inputs.find((each) => variableOf(each) === name)
    const variable = variables.get(name)
    const isLost =
      variable && 'withheld' in variable && !state.attempts[variable.withheld - 1]?.result?.changes?.snapshots
    const isRead = input?.inPage ? unsetVariables(state, [cell]).includes(name) : isNamed(name)
    const isDue = input ? !input.askLater || (isRead && !variable) : isLost
    if (!isDue) return []
    const prompt = `secret ${name} ${quote(input?.name ?? name)} ${(input?.optional ?? true) ? 'optional' : 'required'}`
    return [[name, input && mayBePath(input) ? [prompt, homeCommand(name, input.isForHost)] : [prompt]]]
  })
  return new Map(prompts)
}

/** Words without which the output cannot match. Only the page can judge, but the shell can wait for these. */
function awaitedWords({ mode, body, rows, stream }: Expectation, lookup: Lookup): string[] {
  if (!TRAITS[mode].needsItsWords || stream === 'stderr' || preview(rows ?? '', lookup) === '0') return []
  const words = preview(body.replace(/\b(semver|number)\b.*/g, ''), lookup).split(/[\s",:{}[\]]+/)
  return words.filter((word) => /^\w([\w.-]*\w)?$/.test(word) && !word.includes('...'))
}

function readingOf(cell: Cell): string | undefined {
  const { expectations, capture, tty } = cell
  if (!expectations.length && capture === undefined) return isReadForComplaints(cell) ? 'merged' : undefined
  if (tty) return 'merged'
  // Stderr is read separately, because bash's own complaints there say whether a command never ran.
  if (mayHideComplaint(cell)) return 'apart'
  return expectations.every(({ stream }) => stream === 'stdout') ? 'stdout' : 'apart'
}

/** Puts the cell deep enough in the run's folder that no `../` in a helper's path leads out of that folder. */
function folderFor({ helpers }: PasteData): string {
  return 'in/'.repeat(Math.max(0, ...Object.keys(helpers).map((name) => name.split('../').length - 1)))
}

function fileSection(folder: string, name: string, text: string): string {
  if (!isTerminalSafe(name)) throw new ValueError(`The helper ${name} cannot be pasted. Give it a name in plain ASCII.`)
  return section(`file ${folder}${name}`, text)
}
