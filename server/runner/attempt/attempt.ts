import { asEvidence } from '../../../src/run/judge/evidence.ts'
import { INCOMPLETE } from '../../rehearsal/misses.ts'
import type { Cell, Symptom } from '../../../src/plan/plan.ts'
import { attemptAt } from '../../../src/run/fold/step.ts'
import type { Criteria } from '../../../src/run/judge/judgement.ts'
import type { Polling, Request } from '../../../src/run/protocol/messages.ts'
import type { Actor, CellResult } from '../../../src/run/state/events.ts'
import type { Snapshot, Values } from '../../../src/run/state/values.ts'
import type { Running, Task } from '../../cells/execution/execution.ts'
import type { Size } from '../../cells/terminal/terminal.ts'
import { BlockedFinder } from '../../rehearsal/blocked.ts'
import { takeMisses } from '../../rehearsal/misses.ts'
import type { Limits } from '../../rehearsal/pace.ts'
import { Recording } from '../../store/recording.ts'
import { addressDigest } from '../live/addresses.ts'
import type { Ledger, Viewer } from '../live/ledger.ts'
import type { LiveValues } from '../live/live-values.ts'
import type { Reveals } from '../live/reveals.ts'
import { AttemptOutput } from './attempt-output.ts'
import { CellRun } from './cell-run.ts'
import { keepOutput } from './keep-output.ts'
import { maskQuotes, maskResults, remaskEndedCells } from './late-secrets.ts'
import { AttemptSecrets, type SecretJobs } from './secrets.ts'
import { SymptomFinder } from './symptoms.ts'
import { withUnchanged } from './unchanged.ts'
import { HangWatch } from './watch.ts'

export interface AttemptOptions {
  id: number
  cell: Cell
  file: string
  options: Limits
  values: Values
  snapshot: Snapshot
  symptoms: Symptom[]
  givenAs: Criteria['givenAs']
  execute(task: Task): Running
  size: Size
  jobsFile: string
  jobs: SecretJobs
  reveals: Reveals
}

/** An attempt while it runs: its output is masked here, once, and then recorded, sent and watched. */
export class LiveAttempt {
  readonly run: CellRun
  readonly result: Promise<CellResult>
  readonly #id: number
  readonly #ledger: Ledger
  readonly #recording: Recording
  readonly #watch: HangWatch
  readonly #secrets: AttemptSecrets
  readonly #output: AttemptOutput
  #polling?: Polling

  constructor(
    { id, cell, values, snapshot, symptoms: plannedSymptoms, size, reveals, jobs, ...rest }: AttemptOptions,
    ledger: Ledger,
    live: LiveValues,
  ) {
    const { created } = ledger.state
    const { masker } = live
    const lookup = live.lookupIn(snapshot.variables)
    this.#id = id
    this.#ledger = ledger
    this.#recording = new Recording(created.run, id, size)
    this.#watch = new HangWatch(
      () => this.run.processes(),
      masker,
      () => this.#secrets.heldBecause,
      cell.code,
      (watch) => ledger.message({ type: 'watch', watch: { ...watch, attempt: id } }),
    )
    const symptoms = new SymptomFinder(plannedSymptoms, lookup, (symptom) =>
      ledger.note({ type: 'trouble-matched', attempt: id, trouble: symptom.id }),
    )
    const blocked = new BlockedFinder(created.rehearsal !== undefined && !created.rehearsal.unconfined)
    const onText = (text: string, isCommand: boolean): void => {
      this.#watch.heard(text)
      // A command is not output, so no symptom is looked for in it.
      if (!isCommand) symptoms.read(text)
      if (!isCommand) blocked.read(text)
    }
    const output = new AttemptOutput({ attempt: id, masker, recording: this.#recording, ledger, reveals, onText })
    this.#output = output
    const { version } = masker
    const made = new Map<string, string>()
    const onMade = (name: string, secret: string): void => {
      if (!live.takeMade(id, name, secret)) return
      made.set(name, secret)
      const isRepeat = live.earlier.replaceMade(name, secret) === secret || undefined
      ledger.note({ type: 'secret-made', attempt: id, name, isRepeat, digest: addressDigest(name, secret) })
    }
    const secrets = (this.#secrets = new AttemptSecrets({
      cell,
      plan: live.plan,
      file: rest.file,
      jobs,
      snapshot,
      live,
      output,
      onMade,
      onHiddenAnswer() {
        if (!attemptAt(ledger.state, id).hasHiddenAnswer) ledger.note({ type: 'secret-typed', attempt: id })
      },
    }))

    this.run = new CellRun({
      ...rest,
      cell,
      snapshot,
      rehearsedNow: created.rehearsal?.now,
      takeMisses: () => created.rehearsal && takeMisses(created.rehearsal.folder),
      kept: values.kept,
      ...secrets.task,
      masker,
      learn: (changes, outcome) => secrets.learn(changes, outcome),
      onEnd: (outcome) => secrets.end(outcome),
      lookup: (changes) => live.lookupIn(snapshot.variables, changes.variables),
      showCommand: (command) => output.write(command, 'command'),
      show: (text, channel = 'terminal') => output.write(text, channel),
      showTypist: (text) => output.showTypist(text),
      showOthers: (text) => output.showOthers(text),
      onPolling: (progress) => {
        output.flush()
        ledger.message({ type: 'polling', polling: (this.#polling = { ...progress, attempt: id }) })
      },
    })
    this.result = this.run.conclusion
      .then(({ failure, isUnknown, changes, notes = [], decidingOutput, ...judged }): CellResult => {
        const { withheldBecause } = secrets
        output.end()
        reveals.end(id, withheldBecause !== undefined)
        this.#recording.close()
        if (masker.version > version) remaskEndedCells(ledger.state, id, masker)
        const inJournal = maskResults(ledger, made, masker)
        secrets.noteUnreported(failure !== undefined)
        const withheld =
          withheldBecause && `The cell's output is withheld and not recorded, because ${withheldBecause}.`
        const { remedies } = blocked.read(failure ?? '')
        const allNotes = [
          ...notes,
          failure ? [] : remedies,
          withheld ?? [],
          inJournal,
          this.#recording.problem ?? [],
        ].flat()
        const mayKeep = decidingOutput && !withheld && !secrets.task.withholdsStdout
        const left = withUnchanged(changes, cell, snapshot, live, ledger.state.shell)
        const result = {
          ...judged,
          keptOutput: mayKeep
            ? keepOutput(created.run, attemptAt(ledger.state, id), decidingOutput, left, live)
            : undefined,
          ...(withheld && { isWithheld: true, commands: undefined }),
          notes: allNotes.length ? allNotes : undefined,
        }
        if (!failure) return { ...result, outcome: 'passed', changes: live.store(id, left) }
        symptoms.read(`\n${failure}`)
        symptoms.look()
        return { ...result, outcome: isUnknown ? 'unknown' : 'failed', message: [failure, ...remedies].join('\n') }
      })
      // An earlier try may have been judged before a secret was known.
      .then((result) => (masker.version > version ? { ...result, ...maskQuotes(result, masker) } : result))
      // A rehearsal that lacks a stand-in says nothing about the runbook, so it has to stop even at evidence.
      .then((result) => (result.message?.includes(INCOMPLETE) ? result : asEvidence(cell, result)))
      .finally(() => [symptoms, this.#watch, this.#recording].forEach((part) => part.close()))
  }

  type(keys: string, typist: Viewer): void {
    this.#output.typist = typist
    this.#secrets.beforeKeys()
    this.run.type(keys)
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
