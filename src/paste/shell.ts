// Holds each pasted cell to the shell that its run remembers. The page learns that shell from a receipt.
import { variableOf, type Shell, type ShellValue } from '../plan/plan.ts'
import { COMMON_NAMES, rememberedNamesOf, shellText } from '../plan/shell.ts'
import { describeAddress } from '../run/state/given.ts'
import { isHiddenInShell, namesAPlace } from '../secrets/names.ts'
import { quoteIfNeeded as quote } from '../shell/quote.ts'
import type { Planned } from './order.ts'
import type { PasteState } from './progress.ts'
import { secretsOf } from './values.ts'

/** A script for `sed -E` that masks what stands where a password does: in a URL, before an `@`, or among pairs. */
export const MASK_PASSWORDS = [
  's#(://[^/:@]*:).+@#\\1[secret]@#',
  's#^([^/:@]*:)[^/].*@#\\1[secret]@#',
  's#://[^/:@]{16,}@#://[secret]@#g',
  `s#((word|WORD|[pP]wd|PWD|passwd|[tT]oken|TOKEN|[sS]ecret|SECRET|[kK]ey|KEY)"?(=|: +|:")) *("[^"]*"|'[^']*'|[^ ;&]+)#\\1[secret]#g`,
].join(';')

/** A shell that an earlier first block set up lacks `same_shell`, and must not run the cell unchecked. */
export const IF_OUTDATED = "|| refuse 'Paste the first block again.'"

/** Until the page has a receipt, only the run's folder has the values, and another machine has no such folder. */
const ASK_IF_ELSEWHERE =
  '[[ $sg_origin != start ]] || compgen -G "$sg_home/ran-*" >/dev/null || ' +
  "agrees 'No earlier cell has run on this machine. Is this shell for the same target as they were?' 'Use the first shell.' " +
  IF_OUTDATED

export interface ShellOrder {
  settings: Record<string, string>
  /** Refuses the cell in another shell. */
  check: string[]
  /** Gives a rollback or a debt the values that its action had. */
  earlier: string[]
}

export function isMasked(value: ShellValue | undefined): boolean {
  return typeof value === 'object' && value !== null
}

/** Plain Markdown's rollback is a section, which runs as a symptom does. */
export function isUndoing({ state }: PasteState, { contingency }: Planned): boolean {
  return contingency !== undefined && (contingency.kind === 'rollback' || state.created.plan.isPlain === true)
}

/** A runner that has handed the run over knew the addresses in these secrets, which the terminal now asks for. */
export function addressesFromRunner({ state }: PasteState, { values }: Pick<Planned, 'values'>): Shell {
  const made = state.secrets.flatMap(({ name, attempt, digest }) => {
    const variable = values.variables.get(name)
    return digest && variable && 'withheld' in variable && variable.withheld === attempt
      ? [[name, digest] as const]
      : []
  })
  const digests = [...(values.given ?? state.given).digests, ...made]
  return Object.fromEntries(digests.map(([name, digest]) => [name, { masked: describeAddress(digest) }]))
}

/** The shell that this cell is to see. An act from before the first receipt had the shell which that receipt gave. */
export function shellFor(run: PasteState, attempt: Pick<Planned, 'values'>): Shell {
  const [{ state, progress }, { given }] = [run, attempt.values]
  const addresses = addressesFromRunner(run, attempt)
  if (!given) return { ...state.shell, ...addresses }
  const taken = progress.events.flatMap((event) => (event.type === 'shell-taken' && !event.by ? [event.shell] : []))
  return Object.assign({}, ...taken, given.shell, addresses) as Shell
}

/** `asked` are the secrets that the terminal asks for. Their addresses are remembered as the shell's variables are. */
export function shellOrderFor(run: PasteState, attempt: Planned, asked: string[]): ShellOrder {
  const { data, state, progress } = run
  const [remembered, own] = [state.shell ?? {}, shellFor(run, attempt)]
  const isInput = (name: string): boolean => data.plan.inputs.some((input) => variableOf(input) === name)
  const ofAct = attempt.values.given ? Object.keys(own).filter((name) => !isInput(name) && name in remembered) : []
  const addressed = asked.filter((name) => isInput(name) || name in own)
  // The reader's shell follows the cells from folder to folder.
  const names = [...new Set([...rememberedNamesOf(data.plan, state.inputs), ...ofAct, ...addressed])].filter(
    (name) => name !== 'PWD',
  )
  const accepted = progress.events.flatMap((event) =>
    event.type === 'shell-taken' && event.isForRollback && isUndoing(run, attempt) ? Object.keys(event.shell) : [],
  )
  // A value that holds a secret was not stored, so the shell itself has to have it.
  const checked = names.filter((name) => isMasked(own[name]) || !accepted.includes(name))
  const known = checked.flatMap((name) => {
    const text = shellText((isMasked(own[name]) ? own : remembered)[name])
    return text === undefined ? [] : `${name}=${quote(text)}`
  })
  const unknown = checked.filter((name) => remembered[name] === undefined && !isMasked(own[name]))
  const earlier = names.flatMap((name) => {
    const value = own[name]
    if (value === undefined || (checked.includes(name) && value === remembered[name])) return []
    return value === null ? `unset ${name}` : typeof value === 'string' ? `export ${name}=${quote(value)}` : []
  })
  const hidden = checked.filter((name) => isHiddenInShell(data.plan, name) || secretsOf(run).includes(name))
  const isUncompared = !state.shell && state.attempts.some(({ id }) => id < attempt.id)
  return {
    settings: {
      watches: checked.filter((name) => !COMMON_NAMES.includes(name)).join(' '),
      ignores: COMMON_NAMES.filter((name) => !checked.includes(name)).join(' '),
      learns: state.shell ? unknown.join(' ') : 'all',
      hides: hidden.join(' '),
      places: hidden.filter(namesAPlace).join(' '),
    },
    check: [...(isUncompared ? [ASK_IF_ELSEWHERE] : []), ['same_shell', ...known, IF_OUTDATED].join(' ')],
    earlier,
  }
}
