// Deals with what was recorded as ordinary text, and has since turned out to be a secret.
import type { ShownLine } from '../../../src/expect/output/verdict.ts'
import type { CellResult, EventOf, Quotes } from '../../../src/run/state/events.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { shownText } from '../../../src/run/state/values.ts'
import { formsOf } from '../../../src/secrets/forms.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import { SHORTEST_UNDECLARED } from '../../../src/secrets/names.ts'
import { readKeptOutput, removeKeptOutput } from '../../store/kept-output.ts'
import { remaskRecording } from '../../store/recording.ts'
import type { Ledger } from '../live/ledger.ts'

/** Takes a new secret out of what its maker, and the cells that have ended, printed before any variable held it. */
export function remaskEndedCells(
  { created: { run }, attempts, running }: RunState,
  maker: number,
  masker: Masker,
): void {
  for (const { id } of attempts.filter((attempt) => attempt.id === maker || !running.has(attempt))) {
    remaskRecording(run, id, masker)
    const streams = Object.values(readKeptOutput(run, id)?.streams ?? {})
    if (streams.some((text) => masker.isIn(text))) removeKeptOutput(run, id)
  }
}

export function maskQuotes({ message, verdicts, commands, notes }: Quotes, masker: Masker): Quotes {
  const mask = (text: string): string => masker.mask(text)
  const maskLines = (lines: ShownLine[]): ShownLine[] => lines.map((line) => ({ ...line, text: mask(line.text) }))
  return {
    message: message && mask(message),
    verdicts: verdicts.map((verdict) => ({
      ...verdict,
      message: mask(verdict.message),
      expected: maskLines(verdict.expected),
      seen: maskLines(verdict.seen),
    })),
    commands: commands?.map(mask),
    notes: notes?.map(mask),
  }
}

/** The journal is never rewritten, so views are told what to show in its place. Returns a note for each such secret. */
export function maskResults(ledger: Ledger, made: ReadonlyMap<string, string>, masker: Masker): string[] {
  return [...made].flatMap(([name, secret]) => {
    // So short a text may stand anywhere by chance.
    if (secret.trim().length < SHORTEST_UNDECLARED) return []
    const forms = formsOf(secret).filter(({ length }) => length >= SHORTEST_UNDECLARED)
    const holds = (text = ''): boolean => text.includes(secret.trim()) || forms.some((form) => text.includes(form))
    const steps = ledger.state.attempts.flatMap(({ id, key, result, firstResult }) => {
      const masked = result && maskedResult(result, holds, masker)
      if (!masked) return []
      ledger.note({
        type: 'cell-masked',
        attempt: id,
        ...masked,
        first: firstResult && maskQuotes(firstResult, masker),
      })
      return `"${key}"`
    })
    if (!steps.length) return []
    const names = [...new Set(steps)]
    const where = `${names.length > 1 ? 'steps' : 'step'} ${new Intl.ListFormat('en-GB').format(names)}`
    return `The journal has had the value of ${name} since ${where}, when it was no secret yet. Views leave it out from now on, but the journal is never rewritten, so change the secret.`
  })
}

function maskedResult(
  result: CellResult,
  holds: (text?: string) => boolean,
  masker: Masker,
): Pick<EventOf<'cell-masked'>, 'quotes' | 'variables'> | undefined {
  const { message, verdicts, commands, notes, changes } = result
  const variables = Object.entries(changes?.variables ?? {}).flatMap(([name, variable]) =>
    holds(shownText(variable)) ? name : [],
  )
  const lines = verdicts.flatMap((verdict) => [
    verdict.message,
    ...[...verdict.expected, ...verdict.seen].map(({ text }) => text),
  ])
  const isQuoted = [message, lines, commands, notes].flat().some(holds)
  return isQuoted || variables.length ? { quotes: maskQuotes(result, masker), variables } : undefined
}
