// What follows a report's summary and timeline: the whole record, as a syntax tree.
import type { RootContent } from 'mdast'
import type { ShownLine } from '../expect/output/verdict.ts'
import { describeValues } from '../run/actions/acts.ts'
import { namesOf } from '../run/progress/approvals.ts'
import { describeLock } from '../run/progress/lock.ts'
import { UNDOING_WORDS } from '../run/progress/undoing.ts'
import { differenceOf } from './difference.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { code, describeTime, heading, linkTo, paragraph, section, SECTIONS, titleOfAttempt } from './markup.ts'
import { describePasses, foldedIn } from './passes.ts'
import { idOf, undoneIn } from './record.ts'
import { describeActor } from './actor.ts'

/** Gives what stands in place of the attempts of the passes that went well. */
export type Fold = (attempts: AttemptRecord[]) => RootContent[]

/** Without `fold`, every pass of every loop, and every try of a check, is given in full. */
export function detailsOf(record: RunRecord, fold?: Fold): RootContent[] {
  const { decisions } = record
  const { evidence = [], attempts = [] } = Object.groupBy(record.attempts, ({ purpose }) =>
    purpose === 'evidence' ? purpose : 'attempts',
  )
  const isFolded = fold ? foldedIn(record) : (): boolean => false
  const inputs = Object.entries(record.inputs).map(([name, value]) => [name, value ?? '(a secret, not recorded)'])
  const acts = undoneIn(record).map((act) => [
    act.title,
    act.step,
    describeValues(act.values ?? {}),
    UNDOING_WORDS[act.undo],
  ])
  const decided = decisions.map(({ at, step = '', by, what, reason = '' }) => {
    return [describeTime(at), step, describeActor(by), what, reason]
  })
  const cases = (record.cases ?? []).map(({ at, step, case: id, by, because, reason }) => {
    return [
      describeTime(at),
      step,
      id,
      by ? describeActor(by) : 'The values',
      [reason, because].filter(Boolean).join(' '),
    ]
  })
  const noted = (record.notes ?? []).map(({ at, by, text }) => [describeTime(at), describeActor(by), text])
  const locking = (record.lockHistory ?? []).map(({ at, what }) => [describeTime(at), what])
  const folded = attempts.filter(({ step }) => isFolded(step))
  return [
    ...section(SECTIONS.itemsLeft, ['Items', 'Standing', 'At step', 'Has acted', 'Owes', 'Why'], itemRowsOf(record)),
    ...section('The runbook', ['File', record.file], factsOf(record)),
    ...section(SECTIONS.inputs, ['Name', 'Value'], inputs),
    ...section(SECTIONS.steps, ['Step', 'Id', 'Status', 'Note'], stepRowsOf(record, isFolded)),
    ...section(SECTIONS.cases, ['When', 'Step', 'Case', 'Decided by', 'Why'], cases),
    ...section(SECTIONS.undone, ['Step', 'Id', 'With', 'Undone'], acts),
    ...section(SECTIONS.lock, ['When', 'What'], locking),
    ...section(SECTIONS.decisions, ['When', 'Step', 'Who', 'What', 'Reason'], decided),
    ...section(SECTIONS.notes, ['When', 'Who', 'Note'], noted),
    ...approvalsOf(record),
    ...changesOf(record),
    ...(evidence.length ? [heading(2, SECTIONS.evidence), ...attemptSections(evidence, !fold)] : []),
    ...(attempts.length ? [heading(2, SECTIONS.attempts)] : []),
    ...attemptSections(
      attempts.filter(({ step }) => !isFolded(step)),
      !fold,
    ),
    ...(fold && folded.length ? [heading(2, 'Passes that went well'), ...fold(folded)] : []),
  ]
}

/** Items that stand alike share a row. */
function itemRowsOf({ itemsLeft = [] }: RunRecord): string[][] {
  const rows = itemsLeft.map(({ item, standing, step = '', acted, owes, why = '' }) => {
    const acts = acted.map(({ step, undo }) =>
      /^(no rollback|offered|held)$/.test(undo) ? step : `${step} (${UNDOING_WORDS[undo]})`,
    )
    return { item, rest: [standing, step, acts.join(', ') || 'no', owes.join(', '), why] }
  })
  return [...Map.groupBy(rows, ({ rest }) => JSON.stringify(rest)).values()].map((alike) => [
    alike.map(({ item }) => item).join(', '),
    ...(alike[0]?.rest ?? []),
  ])
}

function approvalsOf({ approvals = [] }: RunRecord): RootContent[] {
  const blocks = [...Map.groupBy(approvals, ({ request }) => request)].flatMap(([request, signatures]) => [
    paragraph(`The request at step ${signatures[0]?.step}:`),
    code('text', request),
    ...signatures.flatMap((signed) => [
      paragraph(`Signed by ${namesOf([signed])} with the key ${signed.key}, and handed in ${describeTime(signed.at)}:`),
      code('text', signed.signature),
    ]),
  ])
  return blocks.length ? [heading(2, SECTIONS.approvals), ...blocks] : []
}

function changesOf({ texts = [] }: RunRecord): RootContent[] {
  const changes = texts.flatMap((text, index) => {
    const earlier = texts[index - 1]
    const who = `${describeTime(text.at)}: ${describeActor(text.by)}, replaced the text with the SHA-256 ${earlier?.sha256}.`
    return earlier ? [paragraph(who), code('diff', differenceOf(earlier, text))] : []
  })
  return changes.length ? [heading(2, SECTIONS.changes), ...changes] : []
}

function factsOf({ sha256, git, cwd, lock, sharedLock, updated, notifyProblem }: RunRecord): string[][] {
  return [
    sha256 && ['SHA-256 of its text', sha256],
    git && ['Git commit', `${git.commit}${git.isModified ? ' (the file differed from it)' : ''}`],
    cwd && ['First working folder', cwd],
    lock !== undefined && ['Lock', describeLock({ lock, sharedLock })],
    notifyProblem && ['Notices', notifyProblem],
    ['Last event', describeTime(updated)],
  ].filter((row) => Array.isArray(row))
}

/** The folded passes of a step share a row where they ended alike. */
function stepRowsOf({ steps }: RunRecord, isFolded: (key: string) => boolean): string[][] {
  const groups = Map.groupBy(steps, ({ key, standing, message }) =>
    isFolded(key) ? [idOf(key), standing, message].join('\n') : key,
  )
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first) return []
    const { id, key, title, irreversible, standing, message = '' } = first
    const name = `${title}${rest.length ? `, and ${rest.length} more` : ''}${irreversible ? ' (irreversible)' : ''}`
    if (!rest.length) return [[name, key, standing, message]]
    return [[name, id, standing, `For ${describePasses([key, ...rest.map((step) => step.key)])}. ${message}`.trim()]]
  })
}

/** Code is given once, however often it ran. */
export function attemptSections(attempts: AttemptRecord[], isFull = false): RootContent[] {
  const byCode = Map.groupBy(attempts, ({ code }) => code)
  return attempts.flatMap((attempt) => {
    const [first = attempt] = byCode.get(attempt.code) ?? []
    return attemptSection(attempt, isFull ? attempt : first, isFull)
  })
}

function attemptSection(attempt: AttemptRecord, withCode: AttemptRecord, isFull: boolean): RootContent[] {
  const { seconds, exit, tries = 1, message, mended, values, commands, notes = [] } = attempt
  const shortened = isFull ? undefined : attempt.firstAndLastTry
  const output = shortened ?? attempt.output
  const facts = [
    `Started ${describeTime(attempt.started)}${attempt.host ? ` on ${attempt.host}` : ''}`,
    seconds !== undefined && `took ${seconds.toFixed(1)} s`,
    tries > 1 && `${tries} tries`,
    exit !== undefined && `exit code ${exit}`,
  ]
  const told = [
    `${facts.filter(Boolean).join(', ')}.`,
    Object.keys(values).length && `With ${describeValues(values)}.`,
    !output.trim() && 'No output was recorded.',
  ]
    .filter(Boolean)
    .join(' ')
  const listed = (lines: ShownLine[]): string[] =>
    lines.map((line) => `${line.mark === 'mismatch' ? '✘' : ' '} ${line.text}`)
  return [
    heading(3, titleOfAttempt(attempt)),
    ...(withCode === attempt
      ? [paragraph(told), code(attempt.lang === 'zx' ? 'js' : 'sh', attempt.code)]
      : [
          paragraph(
            `${told} Its code is that of `,
            linkTo(titleOfAttempt(withCode), `attempt ${withCode.attempt}`),
            '.',
          ),
        ]),
    ...(commands ? [paragraph('It ran:'), code('sh', commands.join('\n'))] : []),
    ...(output.trim()
      ? [paragraph(shortened ? 'Output of the first and the last try:' : 'Output:'), code('text', output)]
      : []),
    ...attempt.verdicts.flatMap(({ ok, mode, expected, seen }) => [
      paragraph(`The expectation (${mode}) ${ok ? 'held' : 'did not hold'}:`),
      code('text', (ok ? listed(expected) : ['Expected:', ...listed(expected), 'Seen:', ...listed(seen)]).join('\n')),
    ]),
    ...[message ?? [], notes, mended ?? []].flat().map((text) => paragraph(text)),
  ]
}
