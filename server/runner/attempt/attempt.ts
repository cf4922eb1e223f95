import { namesInCell } from '../../../src/plan/names.ts'
import type { Cell, Trouble } from '../../../src/plan/plan.ts'
import { printable } from '../../../src/report/printable.ts'
import type { Criteria } from '../../../src/run/judge/judgement.ts'
import type { Polling, Request } from '../../../src/run/protocol/messages.ts'
import type { Actor, CellResult } from '../../../src/run/state/events.ts'
import type { OpenChanges, Snapshot, Values } from '../../../src/run/state/values.ts'
import { isTooShortToMask } from '../../../src/secrets/masker.ts'
import type { Running, Task } from '../../cells/execution/execution.ts'
import { textOf } from '../../cells/shell/snapshot.ts'
import type { Size } from '../../cells/terminal/terminal.ts'
import { takeMisses } from '../../rehearsal/misses.ts'
import type { Limits } from '../../rehearsal/pace.ts'
import { Recording } from '../../store/recording.ts'
import type { Ledger, Viewer } from '../live/ledger.ts'
import type { LiveValues } from '../live/live-values.ts'
import { CellRun } from './cell-run.ts'
import { OutputBuffer, MaskedDisplay } from './output.ts'
import { SymptomFinder } from './symptoms.ts'
import { HangWatch } from './watch.ts'

export interface AttemptOptions {
  id: number
  cell: Cell
  file: string
  options: Limits
  values: Values
  snapshot: Snapshot
  troubles: Trouble[]
  givenAs: Criteria['givenAs']
  execute(task: Task): Running
  size: Size
}

/** An attempt while it runs: its output is masked here, once, and then recorded, sent and watched. */
export class LiveAttempt {
  readonly run: CellRun
  readonly result: Promise<CellResult>
  readonly #id: number
  readonly #ledger: Ledger
  readonly #recording: Recording
  readonly #watch: HangWatch
  #polling?: Polling

  constructor(
    { id, cell, values, snapshot, troubles, size, ...rest }: AttemptOptions,
    ledger: Ledger,
    live: LiveValues,
  ) {
    const { created } = ledger.state
    const { masker, secretNames } = live
    const lookup = live.lookupIn(snapshot.variables)
    this.#id = id
    this.#ledger = ledger
    this.#recording = new Recording(created.run, id, size)
    this.#watch = new HangWatch(
      () => this.run.processes(),
      masker,
      (watch) => ledger.message({ type: 'watch', watch: { ...watch, attempt: id } }),
    )
    const symptoms = new SymptomFinder(troubles, lookup, (trouble) =>
      ledger.note({ type: 'trouble-matched', attempt: id, trouble: trouble.id }),
    )
    const send = (text: string): void => {
      const wasRecording = !this.#recording.problem
      this.#recording.write(text)
      this.#watch.heard(text)
      ledger.output(id, text)
      if (wasRecording && this.#recording.problem)
        ledger.output(id, `\x1b[0m\r\n[stepgate: ${this.#recording.problem}]\r\n`)
    }
    const buffer = new OutputBuffer((text) => {
      send(text)
      symptoms.read(text)
    })
    const display = new MaskedDisplay(masker, (text) => buffer.add(text))
    const madeByCells = created.plan.secrets ?? []
    const used = namesInCell(cell)
    const capturesSecret = secretNames.includes(cell.capture ?? '')
    const typed = new Set<string>()
    const onSecret = (secret: string, name?: string): void => {
      if (name === undefined) typed.add(secret)
      if (name === undefined) masker.learnTyped(secret)
      else masker.learn(secret)
      const isNew = name !== undefined && secret.trim() !== '' && secret !== lookup(name)
      if (isNew && live.takeMade(id, name, secret)) ledger.note({ type: 'secret-made', attempt: id, name })
    }
    const learn = ({ variables }: OpenChanges): void => {
      for (const [name, variable] of variables) {
        const text = variable ? textOf(variable) : ''
        if (secretNames.includes(name) || (typed.has(text) && !isTooShortToMask(text))) onSecret(text, name)
      }
    }
    // A command is not output, so it is kept apart from the text in which symptoms are looked for.
    const showCommand = (command: string): void => {
      buffer.flush()
      send(`\x1b[2m$ ${printable(command).replaceAll('\n', '\r\n')}\x1b[22m\r\n`)
    }

    this.run = new CellRun({
      ...rest,
      cell,
      snapshot,
      takeMisses: () => created.rehearsal && takeMisses(created.rehearsal.folder),
      kept: values.kept,
      watched: secretNames,
      isDiscreet: capturesSecret || madeByCells.some((name) => used.includes(name) || !lookup(name)),
      withholdsStdout: capturesSecret,
      masker,
      learn,
      lookup: (changes) => live.lookupIn(snapshot.variables, changes.variables),
      onSecret,
      showCommand,
      show: (text, channel = 'terminal') => display.write(text, channel),
      onPolling: (progress) => {
        buffer.flush()
        ledger.message({ type: 'polling', polling: (this.#polling = { ...progress, attempt: id }) })
      },
    })
    this.result = this.run.conclusion
      .then(({ failure, isUnknown, changes, notes = [], ...judged }): CellResult => {
        display.end()
        buffer.flush()
        this.#recording.close()
        const allNotes = [...notes, ...(this.#recording.problem ? [this.#recording.problem] : [])]
        const result = { ...judged, notes: allNotes.length ? allNotes : undefined }
        if (!failure) return { ...result, outcome: 'passed', changes: live.store(id, changes) }
        symptoms.read(`\n${failure}`)
        symptoms.look()
        return { ...result, outcome: isUnknown ? 'unknown' : 'failed', message: failure }
      })
      .finally(() => [symptoms, this.#watch, this.#recording].forEach((part) => part.close()))
  }

  /** Brings a viewer that has just come up to date. */
  replay(viewer: Viewer): void {
    const { latest } = this.#watch
    viewer.output(this.#id, this.#recording.replay())
    if (this.#polling) viewer.message({ type: 'polling', polling: this.#polling })
    if (latest) viewer.message({ type: 'watch', watch: { ...latest, attempt: this.#id } })
  }

  /** Returns the refusal, if the process is not one of this cell's. */
  signal({ pid, started, signal }: Extract<Request, { type: 'signal' }>, by: Actor): string | undefined {
    const target = this.#watch.tree().find((found) => found.pid === pid && found.started === started)
    if (!target) return `Process ${pid} is not one of the running cell's.`
    this.#ledger.record({ type: 'signalled', attempt: this.#id, pid, command: target.command, signal, by })
    this.run.signal(pid, signal, `${signal} was sent to process ${pid} (${target.command}).`)
    return undefined
  }
}
