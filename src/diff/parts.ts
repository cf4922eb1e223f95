// Compares two texts of one cell, confirmation, `<Choose>` or `<End>`.
import { collapse } from '../expect/output/text.ts'
import { describeCase } from '../plan/branches.ts'
import { parseDuration, parseExit, resolveOptions } from '../plan/cell-options.ts'
import {
  type Approval,
  type Cell,
  type Confirmation,
  type Decision,
  type Ending,
  type Part,
  writtenCode,
} from '../plan/plan.ts'
import { entriesOf } from '../plan/signers.ts'
import { expectsComplaint, isJudged, mayHideComplaint } from '../run/judge/never-ran.ts'
import { type Change, harmless, located, quoted, weaker } from './change.ts'
import { bareCode } from './comments.ts'
import { compareExpectations } from './expectations.ts'
import { compareFields, describe, type Rules, unreported } from './fields.ts'
import { compareHelpers } from './helpers.ts'
import { pairUp } from './pairing.ts'
import type { Versions } from './version.ts'

/** `exit=any` does not cover the codes from here on, which mean a command that never ran or a signal. */
const FIRST_SPECIAL_EXIT = 126

export function kindOf(part: Part): string {
  if (part.kind === 'cell') return part.evidence ? 'evidence' : part.verify ? 'check' : 'action'
  if (part.kind === 'confirmation') return part.approval ? 'approval' : 'confirmation'
  return part.kind === 'decision' ? '<Choose>' : 'ending'
}

/** Gives words such as "the check `replica-status`". */
export function nameOf(part: Part): string {
  if (part.kind === 'decision') return 'the <Choose>'
  const code = part.kind === 'cell' ? (part.with?.text ?? writtenCode(part)) : ''
  const command = code.split('\n').find((line) => !/^\s*(#|\/\/|import |$)|= process\.env$/.test(line)) ?? code
  return `the ${kindOf(part)} ${quoted(part.kind === 'cell' ? command : part.kind === 'ending' ? part.outcome : part.text)}`
}

export function comparePart(old: Part, now: Part, versions: Versions): Change[] {
  return located(changesIn(old, now, versions), now.place)
}

function changesIn(old: Part, now: Part, versions: Versions): Change[] {
  if (old.kind === 'cell' && now.kind === 'cell') return compareCells(old, now, versions)
  if (old.kind === 'confirmation' && now.kind === 'confirmation') return compareConfirmations(old, now)
  if (old.kind === 'decision' && now.kind === 'decision') return compareDecisions(old, now)
  return compareFields(old as Ending, now as Ending, nameOf(old), {
    text: unreported,
    isUnresolved: (_, { isUnresolved }) => isUnresolved === true,
  })
}

function isNarrowerExit(old: Cell, now: Cell): boolean {
  const [was, is] = [parseExit(old.exit ?? '0'), parseExit(now.exit ?? '0')]
  return is !== 'any' && is.every((code) => (was === 'any' ? code < FIRST_SPECIAL_EXIT : was.includes(code)))
}

function pauseOf({ every, place }: Cell): number {
  return resolveOptions({ every, place } as Cell, () => undefined).everyMs
}

const CELL_RULES: Rules<Cell> = {
  code: unreported,
  with: unreported,
  expectations: unreported,
  verify: (old, now) => [
    weaker(`What was ${nameOf(old)} is now ${now.verify ? 'a check, which may be repeated' : 'an action'}.`),
  ],
  // These only say how long to wait for the same proof, and anybody may try a failed check again.
  within: () => true,
  timeout: () => true,
  every: (old, now) => old.stable === undefined || pauseOf(now) <= pauseOf(old),
  stable: ({ stable: was }, { stable: is }) =>
    was === undefined || (is !== undefined && parseDuration('stable', is) >= parseDuration('stable', was)),
  exit: isNarrowerExit,
  allowEmpty: (old, now) => !now.allowEmpty || old.capture === undefined,
  // The words of these two quote the prose around the block.
  doubt: (old, now) => (old.doubt && now.doubt ? [] : false),
  flaw: (old, now) => (old.flaw && now.flaw ? [] : false),
  doubtIsIn: (old, now) => (old.doubt && now.doubt ? false : []),
}

function compareCells(old: Cell, now: Cell, versions: Versions): Change[] {
  const name = nameOf(old)
  const isSame = old.code === now.code || bareCode(old.lang, old.code) === bareCode(now.lang, now.code)
  const edit = describe(`The command of the ${kindOf(old)}`, writtenCode(old), writtenCode(now))
  if (now.evidence) {
    const effect = versions.now.effectOf(now)
    const changes = [...(isSame ? [] : [harmless(edit)]), ...compareFields(old, now, name, CELL_RULES)]
    return effect ? changes.map(({ what }) => weaker(`${what} "${effect}" changes things.`)) : changes
  }
  return [
    ...(isSame ? compareHelpers(versions.old.helpersOf(old), versions.now.helpersOf(now), name) : [weaker(edit)]),
    ...compareFields(old, now, name, {
      ...CELL_RULES,
      capture: () => old.capture === undefined && !versions.old.dependsOn(now.capture ?? ''),
    }),
    ...compareExpectations(old.expectations, now.expectations),
    ...(isJudged(old) && mayHideComplaint(now) && expectsComplaint(now) && !expectsComplaint(old)
      ? [weaker(`With an "expect" on stderr, a command that never ran no longer fails ${name}.`)]
      : []),
  ]
}

function compareConfirmations(old: Confirmation, now: Confirmation): Change[] {
  const [was, is] = [old, now].map(({ text }) => collapse(text.replaceAll('\n', ' ').trim()))
  return compareFields(old, now, nameOf(old), {
    // The text is what a person vouches for.
    text: () => (was === is ? [] : [weaker(describe(`The text of the ${kindOf(old)}`, was, is))]),
    approval: () => {
      if (old.approval && now.approval) return compareApprovals(old.approval, now.approval)
      return [
        {
          what: `What was ${nameOf(old)} is now ${now.approval ? 'an approval' : 'only a confirmation'}.`,
          weakens: !now.approval,
        },
      ]
    },
  })
}

function compareApprovals(old: Approval, now: Approval): Change[] {
  const signersOf = ({ keys }: Approval): string[] => entriesOf(keys).map((line) => collapse(line.trim()))
  const keyOf = (line: string): string | undefined => /\sAAAA\S+/.exec(line)?.[0]
  const signerOf = (line: string): string => `The signer ${quoted(line.split(/\s/)[0] ?? '')}`
  const { gone, added } = pairUp(signersOf(old), signersOf(now), (line) =>
    line.replace(/(\s(?:ssh|ecdsa|sk)-\S+\sAAAA\S+)\s[^"]*$/, '$1'),
  )
  const listed = signersOf(now).map(keyOf)
  return compareFields(old, now, 'the approval', {
    signers: () => true,
    count: () => now.count > old.count,
    keys: () => [
      ...added.map((line) =>
        weaker(`${signerOf(line)} is new in ${quoted(now.signers)}, or has another key or options.`),
      ),
      // A key that stays under another name may be the operator's own, which the lost name gave away.
      ...gone.map((line) => ({
        what: `${signerOf(line)} has lost a line in ${quoted(now.signers)}.`,
        weakens: listed.includes(keyOf(line)),
      })),
    ],
  })
}

function compareDecisions(old: Decision, now: Decision): Change[] {
  const { pairs, gone, added } = pairUp(old.cases, now.cases, ({ id }) => id)
  const isReordered = [...pairs.values()].some(
    (each, at, all) => at > 0 && now.cases.indexOf(each) < now.cases.indexOf(all[at - 1] ?? each),
  )
  return [
    ...compareFields(old, now, 'the <Choose>', { cases: unreported }),
    ...gone.map(({ id }) => weaker(`The case "${id}" is gone.`)),
    ...added.map(({ id, place }) => ({
      ...weaker(`The case "${id}" is new, and may lead past the gates of the others.`),
      place,
    })),
    ...(isReordered ? [weaker('The cases have another order, and the first that fits is taken.')] : []),
    ...[...pairs].flatMap(([was, is]) => {
      const when = (): Change[] => [
        weaker(describe(`The rule of the case "${is.id}"`, describeCase(old, was), describeCase(now, is))),
      ]
      return located(compareFields(was, is, `the case "${is.id}"`, { when }), is.place)
    }),
  ]
}
