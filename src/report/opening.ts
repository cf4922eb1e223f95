// The summary that a report opens with. It has to fit one screen, however long the run was.
import type { List, RootContent } from 'mdast'
import { clip } from '../expect/output/shown.ts'
import { formatDuration } from '../plan/cell-options.ts'
import { capitalise } from '../plan/wording.ts'
import { describeValues } from '../run/actions/acts.ts'
import { describeDebt } from '../run/actions/debts.ts'
import { namesOf } from '../run/progress/approvals.ts'
import { UNDOING_WORDS } from '../run/progress/undoing.ts'
import type { Standing, StepStatus } from '../run/state/state.ts'
import { describeEditedGate } from './edited-gates.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { describeTime, heading, linkTo, paragraph, SECTIONS, table, titleOfAttempt, type Phrase } from './markup.ts'
import { listShown } from './plain.ts'
import { describePreset } from './preset.ts'
import { idOf, reportTitle, undoneIn } from './record.ts'
import { describeOutcome, describeRehearsal } from './summary.ts'
import { describeActor } from './actor.ts'

/** Something that a reader has to know of. `place` is the title of the section that has the rest. */
interface Highlight {
  step: string
  place: string
  why?: string
  /** How the run got past a failure. */
  mended?: string
}

/** Where a kind has more findings than this, they share one line and lose their explanations. */
const MOST_EXPLAINED = 3
const WIDEST_VALUE = 60
const WIDEST_TEXT = 200

export function openingOf(record: RunRecord): RootContent[] {
  const { started, updated, rehearsal, inputs } = record
  const people = new Set([record.by, ...record.decisions.map(({ by }) => by)].map(({ user }) => user))
  const others = [...people].slice(1).join(', ')
  const given = Object.entries(inputs).flatMap(([name, value]) => (value ? [[name, shorten(value)] as const] : []))
  const approved = [...Map.groupBy(record.approvals ?? [], ({ step }) => step)].map(
    ([step, signed]) => `Step ${step}, by ${namesOf(signed)}`,
  )
  const taken = record.steps.flatMap((step) => (step.case === undefined ? [] : `${step.key}: ${step.case}`))
  const ends = record.outcome ? record.steps.filter(({ status }) => status === 'ended') : []
  const ending = [...new Set(ends.flatMap(({ message }) => message ?? []))].join(' ')
  const facts = [
    ['Status', describeOutcome(record)],
    ...(ending ? [['Ending', clip(ending, 2 * WIDEST_TEXT)]] : []),
    ...(taken.length ? [[SECTIONS.cases, clip(taken.join(', '), WIDEST_TEXT)]] : []),
    ...(record.preset === undefined ? [] : [['Preset', describePreset(record) ?? '']]),
    ...(record.retryOf ? [['Items', `Only those that run ${record.retryOf} dropped`]] : []),
    ['Started', `${describeTime(started)} by ${describeActor(record.by)}${others && `, with decisions by ${others}`}`],
    ...(record.shifts ?? []).map(({ by, steps }, at) => [
      at ? 'Then' : 'First',
      `${by.client ?? by.user}: ${clip(steps.join(', '), WIDEST_TEXT) || 'no step'}`,
    ]),
    ['Duration', formatDuration(Date.parse(updated) - Date.parse(started))],
    ...(given.length ? [['Values', clip(describeValues(Object.fromEntries(given)), 2 * WIDEST_TEXT)]] : []),
    ...(record.approvals ? [['Approved', clip(approved.join('; '), 2 * WIDEST_TEXT)]] : []),
    ...(record.notes ? [['Notes', clip(record.notes.map(({ text }) => text).join('\n'), WIDEST_TEXT)]] : []),
    ...(record.shown ? [['Only shown', clip(listShown(record).join(' '), 2 * WIDEST_TEXT)]] : []),
  ]
  const left = [...Map.groupBy(record.itemsLeft ?? [], ({ standing }) => standing)].map(
    ([standing, items]) =>
      `${items.length} ${standing} (${clip(items.map(({ item }) => item).join(', '), WIDEST_VALUE)})`,
  )
  const lines = [
    ...(left.length ? [[linkTo(SECTIONS.itemsLeft, 'Items that still need work'), `: ${left.join('; ')}.`]] : []),
    ...record.owes.map((debt) => [linkTo(SECTIONS.steps, 'Still owed'), `: ${describeDebt(debt)}`]),
    ...(record.edited ?? []).map((gate) => [
      linkTo(record.texts ? SECTIONS.changes : SECTIONS.decisions, 'Edited'),
      `: ${describeEditedGate(gate)}`,
    ]),
    ...(record.lockProblem === undefined ? [] : [[record.lockProblem]]),
    ...Object.entries(findingsIn(record)).flatMap(([kind, findings]) => linesOf(kind, findings)),
  ]
  return [
    heading(1, reportTitle(record)),
    ...(rehearsal ? [paragraph(describeRehearsal(rehearsal))] : []),
    table(['Run', record.run], facts),
    lines.length ? listOf(lines) : paragraph('Nothing failed, and nothing was overridden, skipped or rolled back.'),
  ]
}

function shorten(value: string): string {
  const [first = '', ...rest] = value.trim().split('\n')
  return clip(first, WIDEST_VALUE) + (rest.length ? ` and ${rest.length} more` : '')
}

function findingsIn(record: RunRecord): Record<string, Highlight[]> {
  const { attempts, steps, decisions, lockHistory = [] } = record
  const broken = attempts.filter(
    ({ outcome, purpose }) => /failed|unknown/.test(outcome) && !/symptom|evidence/.test(purpose),
  )
  const ofAttempt = (attempt: AttemptRecord): Highlight => ({
    step:
      attempt.purpose === 'rollback'
        ? `the rollback ${attempt.section ? `“${attempt.section}”` : `of ${attempt.step}`}`
        : attempt.purpose === 'guard'
          ? `the guard “${attempt.section}” before ${attempt.step}`
          : attempt.step,
    place: titleOfAttempt(attempt),
    why: attempt.message,
    mended: attempt.mended,
  })
  const placeOf = (key: string): string => {
    const attempt = broken.findLast(({ step }) => step === key)
    return attempt ? titleOfAttempt(attempt) : SECTIONS.steps
  }
  const stepsThatAre = (status: StepStatus | Standing): Highlight[] =>
    steps.flatMap((step) =>
      (step.status === status && !/not taken|abandoned/.test(step.standing)) || step.standing === status
        ? { step: step.key, place: placeOf(step.key), why: step.message }
        : [],
    )
  const withoutCell = (status: StepStatus): Highlight[] =>
    stepsThatAre(status).filter(({ place }) => place === SECTIONS.steps)
  const overridden = stepsThatAre('overridden')
  // The run has since gone back over these, or has not yet settled their steps.
  const otherOverrides = decisions
    .filter(({ kind, step }) => kind === 'overridden' && !overridden.some((each) => each.step === step))
    .map(({ step = '', reason }) => ({ step, place: SECTIONS.decisions, why: reason }))
  const undoings = Map.groupBy(undoneIn(record), ({ undo }) => UNDOING_WORDS[undo])
  undoings.delete(UNDOING_WORDS.failed)
  return {
    failed: [...broken.filter(({ outcome }) => outcome === 'failed').map(ofAttempt), ...withoutCell('failed')],
    'outcome unknown': [
      ...broken.filter(({ outcome }) => outcome === 'unknown').map(ofAttempt),
      ...withoutCell('unknown'),
    ],
    overridden: [...overridden, ...otherOverrides],
    dropped: stepsThatAre('dropped'),
    skipped: stepsThatAre('skipped'),
    'acted, and was abandoned with nothing undone': stepsThatAre('abandoned'),
    'left unfinished': stepsThatAre('left unfinished'),
    ...Object.fromEntries(
      [...undoings].map(([words, acts]) => [words, acts.map(({ step }) => ({ step, place: SECTIONS.undone }))]),
    ),
    'waited for the lock': lockHistory.flatMap(({ kind, what }, index) => {
      if (kind !== 'waited' || lockHistory[index - 1]?.kind === 'waited') return []
      const taken = lockHistory.slice(index).find((each) => each.kind === 'taken')
      return { step: record.lock ?? '', place: SECTIONS.lock, why: what, mended: taken?.what }
    }),
    aborted: decisions.flatMap(({ kind, by, reason }) =>
      kind === 'aborted' ? { step: `by ${by.user}`, place: SECTIONS.decisions, why: reason } : [],
    ),
  }
}

function linesOf(kind: string, findings: Highlight[]): Phrase[][] {
  const label = `${capitalise(kind)}: `
  if (findings.length <= MOST_EXPLAINED && findings.some(({ why, mended }) => why ?? mended)) {
    return findings.map(({ step, place, why, mended }) => [
      label,
      linkTo(place, step),
      why || mended
        ? `. ${[clip(why?.replaceAll('\n', ' ') ?? '', WIDEST_TEXT), mended].filter(Boolean).join(' ')}`
        : '',
    ])
  }
  // The passes of one step that lead to one place need only one link.
  const groups = Map.groupBy(findings, ({ step, place }) => `${idOf(step)} ${place}`)
  const links = [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first) return []
    const remark = rest.length ? ` (${rest.length + 1} times)` : first.mended ? ' (since dealt with)' : ''
    return linkTo(first.place, (rest.length ? idOf(first.step) : first.step) + remark)
  })
  return links.length ? [[label, ...links.flatMap((link, index) => (index ? [', ', link] : [link]))]] : []
}

function listOf(lines: Phrase[][]): List {
  return {
    type: 'list',
    spread: false,
    children: lines.map((phrases) => ({ type: 'listItem', spread: false, children: [paragraph(...phrases)] })),
  }
}
