import { namesInCell } from '../../../src/plan/names.ts'
import type { Cell, Plan } from '../../../src/plan/plan.ts'
import type { Lookup } from '../../../src/plan/template.ts'
import type { Outcome } from '../../../src/run/judge/judgement.ts'
import { SOURCED, TYPED } from '../../../src/run/progress/lost-secrets.ts'
import type { OpenChanges, Snapshot } from '../../../src/run/state/values.ts'
import type { Surroundings } from '../../../src/secrets/bash-reader.ts'
import { isTooShortToMask } from '../../../src/secrets/masker.ts'
import {
  declaredSecrets,
  holdsSecret,
  secretNamesPattern,
  secretsIn,
  SHORTEST_UNDECLARED,
} from '../../../src/secrets/names.ts'
import { settersIn, type Setters } from '../../../src/secrets/setters.ts'
import type { Task } from '../../cells/execution/execution.ts'
import { valueOf } from '../../cells/shell/snapshot.ts'
import type { HiddenTyping } from '../../cells/terminal/keyboard.ts'
import type { LiveValues } from '../live/live-values.ts'
import type { AttemptOutput } from './attempt-output.ts'
import { HiddenAnswers } from './hidden-answers.ts'
import { sourcedFileReader, surroundingsOf, withHelpers } from './surroundings.ts'
import { unreportedBy } from './unreported.ts'

/** A shell adds this to the number of the signal that ended a process. */
const SIGNALLED = 128
const EARLIER_JOB = 'a background job of an earlier cell may print a secret'
const NO_VALUES = 'it ended without reporting its values'

/** Whether a cell has left a job that may print a secret which nobody knows, and whether any job still runs. */
export interface SecretJobs {
  mayPrintSecret: boolean
  isAnyRunning(): boolean
}

interface Setup {
  cell: Cell
  plan: Plan
  /** The runbook that the cell stands in. */
  file: string
  snapshot: Snapshot
  jobs: SecretJobs
  live: LiveValues
  output: AttemptOutput
  /** Is told of each secret that the cell has put in a variable. */
  onMade(name: string, secret: string): void
  /** Is told of a hidden answer that may be for a program, and not for one of the cell's variables. */
  onHiddenAnswer(): void
}

/** Learns the secrets that an attempt makes, and holds its output back for as long as one of them may be unknown. */
export class AttemptSecrets {
  /** Why the output is held, as a clause. */
  heldBecause?: string
  /** Why some output was withheld, as a clause. */
  withheldBecause?: string
  /** The secrets that a try may have set, and that no event names, with whether this runner knows the value. */
  readonly #unreported = new Map<string, boolean>()
  readonly #answers = new HiddenAnswers()
  readonly #setup: Setup
  readonly #around: Surroundings
  readonly #setters: Setters
  readonly #before: Lookup
  /** The variables that have been seen to get a value in this try, and whether that was a new secret. */
  readonly #reported = new Map<string, boolean>()
  readonly #typedLines = new Set<string>()
  /** What was typed while no prompt was known to wait for it. */
  readonly #typedAhead = new Set<string>()
  /** Those of them that have turned out to be no secrets. */
  readonly #cleared: string[] = []
  /** The keys of the hidden lines that were corrected as they were typed. */
  #editedKeys = ''
  /** Those of them that were typed with the echo off, and not merely ahead. */
  #hiddenKeys = ''
  /** Whether a variable has been seen to hold what those corrections left. */
  #hasEditedLine = false
  #hasBrokenEcho = false
  #followsJob = false
  #isRunning = false

  constructor(setup: Setup) {
    const { cell, plan, file, snapshot, live } = (this.#setup = setup)
    this.#around = surroundingsOf(cell, plan, snapshot, live.env)
    this.#setters = settersIn(cell.lang === 'zx' ? { ...cell, code: withHelpers(cell.code, file) } : cell, this.#around)
    this.#before = live.lookupIn(snapshot.variables)
  }

  /** What the cell's process has to know and to report. */
  get task(): Pick<Task, 'watched' | 'mayHoldSecret' | 'withholdsStdout' | 'onStart' | 'onSecret'> &
    Omit<HiddenTyping, 'onSecret'> {
    const { cell, plan } = this.#setup
    const { named, hasUnknown, typed, mentionsSecret } = this.#setters
    const declared = declaredSecrets(plan)
    // A package that a zx cell imports may set a declared secret too.
    const isWatched = named.length > 0 || hasUnknown || typed.length > 0 || (cell.lang === 'zx' && declared.length > 0)
    const used = namesInCell(cell)
    return {
      watched: isWatched ? secretNamesPattern(plan, [...typed, ...named]) : undefined,
      mayHoldSecret:
        named.length > 0 ||
        mentionsSecret ||
        (plan.secrets ?? []).some((name) => used.includes(name) || !this.#before(name)),
      withholdsStdout: declared.includes(cell.capture ?? ''),
      onStart: () => this.#start(),
      onSecret: (secret, name) => {
        if (name === undefined) return this.#takeLine(secret)
        this.#take(name, secret)
        this.#takePasswords(name, secret)
      },
      onHiddenAnswer: (answer) => {
        const { live, onHiddenAnswer } = this.#setup
        if (answer.reading && (live.masker.isPublic(answer.reading) || live.earlier.hasNoted(answer.reading))) return
        this.#answers.add(answer)
        if (!typed.length) onHiddenAnswer()
      },
      onTypedAhead: (text) => {
        if (isTooShortToMask(text)) return
        this.#typedAhead.add(text)
        this.#setup.live.masker.suspect(text)
      },
      onBrokenEcho: () => {
        // Only such a cell is judged on its terminal's text, which verdicts quote.
        this.#hasBrokenEcho = cell.tty === true
        if (cell.tty) this.#hold('something was typed ahead of its prompt')
      },
      onEditedLine: (keys, isSurelyHidden) => {
        this.#editedKeys += keys
        if (isSurelyHidden) this.#hiddenKeys += keys
        this.#hold('a hidden answer was corrected as it was typed')
      },
    }
  }

  /** Call this before keys are passed to the cell. */
  beforeKeys(): void {
    if (this.#setters.isTypedUnseen) this.#hold(`it reads ${this.#setters.typed.join(', ')} from the keyboard`)
  }

  /** Learns the secrets among a try's changes, and ends the hold. Returns whether the output is withheld. */
  learn(changes: OpenChanges, outcome: Outcome): boolean {
    const { cell, plan, snapshot, live } = this.#setup
    const texts = new Map([...changes.variables].map(([name, variable]) => [name, variable ? valueOf(variable) : '']))
    for (const [name, text] of texts) if (plan.notSecret?.includes(name)) live.masker.disclose(text)
    const answers = this.#setters.answers.map((name) => texts.get(name) ?? '')
    const isAnswer = (text: string): boolean => answers.some((answer) => answer.includes(text.trim()))
    for (const text of this.#typedAhead) {
      if (!isAnswer(text) && !live.masker.isPublic(text)) continue
      this.#typedAhead.delete(text)
      this.#cleared.push(text)
      this.#answers.settle(text)
    }
    for (const [name, text] of texts) this.#take(name, text)
    // These come last, since a URL's password may be a secret that the cell has put in a variable of its own.
    for (const [name, text] of texts) this.#takePasswords(name, text)
    if (!this.heldBecause) return false

    const readSourced = sourcedFileReader(cell, snapshot, this.#before, changes)
    const setters =
      this.#setters.hasUnknown && cell.lang === 'sh' ? settersIn(cell, { ...this.#around, readSourced }) : this.#setters
    for (const [name, value] of setters.literals) if (holdsSecret(plan, name, value)) live.masker.learn(value)
    const doubt = this.#doubt(setters, outcome)
    // A value that is gone from its own variable may live on in these.
    for (const name of doubt
      ? [...setters.copies, ((setters.mayPrint || this.#hasBrokenEcho) && cell.capture) || []].flat()
      : []) {
      const text = texts.get(name) ?? ''
      if (text.length >= SHORTEST_UNDECLARED && !plan.notSecret?.includes(name)) this.#made(name, text)
    }
    this.#setup.jobs.mayPrintSecret ||= setters.leavesJob
    this.#endHold(doubt)
    return doubt !== undefined
  }

  /** Call this when a try is over, however it went. */
  end(outcome: Outcome | undefined): void {
    if (this.#isRunning && !outcome?.notStarted && !outcome?.changes) {
      const { cell, snapshot, live } = this.#setup
      const hasTyped = this.#typedLines.size > 0 || this.#typedAhead.size > 0
      for (const [name, isKnown] of unreportedBy(cell, snapshot, live, hasTyped))
        if (!this.#reported.has(name)) this.#unreported.set(name, isKnown)
    }
    if (this.heldBecause) this.#endHold(outcome?.notStarted ? undefined : NO_VALUES)
    for (const text of this.#cleared.splice(0)) this.#setup.live.masker.clear(text)
    this.#isRunning = false
  }

  /** Has the journal say which secrets the attempt may have had, beside those in its variables. */
  noteUnreported(hasFailed: boolean): void {
    const { earlier } = this.#setup.live
    // After a pass nobody may be there to answer, so only a later runner asks.
    for (const [name, isKnown] of this.#unreported) earlier.noteUnreported(name, hasFailed && !isKnown)
    const readings = this.#answers.left.map(({ reading }) => reading)
    if (!readings.length || this.#setters.typed.some((name) => this.#unreported.has(name))) return
    const certain = readings.filter((reading) => reading !== undefined)
    earlier.noteUnreported(TYPED, certain.length < readings.length, certain)
  }

  #start(): void {
    const { named, hasUnknown } = this.#setters
    this.#isRunning = true
    this.#reported.clear()
    const { jobs } = this.#setup
    this.#followsJob = jobs.mayPrintSecret &&= jobs.isAnyRunning()
    if (this.#followsJob) this.#hold(EARLIER_JOB)
    else if (named.length) this.#hold(`it may set ${named.join(', ')}`)
    else if (hasUnknown) this.#hold('it loads code that may set a secret')
  }

  #hold(why: string): void {
    if (!this.#isRunning) return
    this.heldBecause ??= why
    this.#setup.output.hold()
  }

  #endHold(doubt: string | undefined): void {
    const { output } = this.#setup
    if (doubt && (output.heldSize || this.#hasBrokenEcho)) this.withheldBecause = doubt
    output.endHold(doubt !== undefined)
    this.heldBecause = undefined
  }

  /** Why the secrets that are known now may not be all that the try has had. */
  #doubt(
    { loss, named, hasUnknown, typed, repeatsUnknown }: Setters,
    { changes, status }: Outcome,
  ): string | undefined {
    const { cell, output } = this.#setup
    const assigned = named.filter((name) => name !== cell.capture)
    if (output.isOverfull) return 'it printed more than can be held'
    if (loss) return loss
    if (this.#hasBrokenEcho) return 'it holds pieces of a line that was typed ahead of its prompt'
    if (this.#followsJob) return EARLIER_JOB
    if (this.#editedKeys && !this.#hasEditedLine && mayHoldEdited(output.heldText(), this.#editedKeys))
      return 'it may have printed a hidden answer that was corrected as it was typed'
    if (!changes && (hasUnknown || assigned.length || typed.length)) return NO_VALUES
    if (repeatsUnknown && [...this.#reported.values()].includes(true))
      return 'it loads code more than once, so a secret may have had an earlier value'
    // A value that was printed on its way to a variable never got there if the command failed.
    const unset = assigned.find((name) => !this.#reported.has(name) && (status >= SIGNALLED || !this.#before(name)))
    return status !== 0 && unset ? `it failed before ${unset} had its value` : undefined
  }

  #takeLine(line: string): void {
    this.#typedLines.add(line)
    this.#setup.live.masker.learnTyped(line)
  }

  #take(name: string, text: string): void {
    const { plan, live } = this.#setup
    if (!text.trim()) return
    this.#reported.set(name, this.#reported.get(name) ?? false)
    // Each program takes corrections in its own way, but what is left can only be made of the keys that were pressed.
    const isMadeOf = (keys: string): boolean => keys !== '' && [...text].every((sign) => keys.includes(sign))
    const mayBeEdited = isMadeOf(this.#editedKeys)
    this.#hasEditedLine ||= mayBeEdited && !isTooShortToMask(text)
    const mayBeHidden = this.#setters.answers.includes(name)
      ? isMadeOf(this.#hiddenKeys)
      : mayBeEdited || this.#typedAhead.has(text)
    const isTyped = this.#setters.typed.includes(name) || this.#typedLines.has(text) || mayBeHidden
    if (holdsSecret(plan, name, text) || (isTyped && !isTooShortToMask(text))) this.#made(name, text)
    else if (isTyped) live.masker.learnTyped(text)
  }

  #takePasswords(name: string, text: string): void {
    const { plan, live } = this.#setup
    const passwords = secretsIn(plan, name, text).filter((each) => each !== text && !live.masker.knows(each))
    if (passwords.length) this.#made(name, text, passwords)
  }

  /** `masked` is what has to be masked of the value, if that is not all of it. */
  #made(name: string, secret: string, masked = [secret]): void {
    const { cell, live, onMade } = this.#setup
    // A host also reports the secrets of its own login, which no later runner could be given by name.
    const isNamed = cell.host === undefined || this.#setters.named.includes(name)
    const isLoaded = !isNamed && this.#setters.hasUnknown && masked.some((each) => !live.masker.knows(each))
    for (const each of masked) live.masker.learn(each)
    if (isNamed) this.#answers.settle(secret)
    if (secret === this.#before(name)) return
    this.#reported.set(name, true)
    if (isNamed) onMade(name, secret)
    else if (isLoaded) this.#unreported.set(SOURCED, true)
  }
}

/** Whether the text has a stretch that is made only of these keys, with some of them in the order in which they were pressed. */
function mayHoldEdited(text: string, keys: string): boolean {
  const pressed = new Set(keys.replace(/\p{Cc}/gu, ''))
  let stretch = ''
  for (const sign of `${text}\n`) {
    if (pressed.has(sign)) stretch += sign
    else {
      if (
        !isTooShortToMask(stretch) &&
        [...stretch].some((_, at) => at > 1 && keys.includes(stretch.slice(at - 2, at + 1)))
      )
        return true
      stretch = ''
    }
  }
  return false
}
