// Keeps the calls of a run with `--record-rehearsal`, and writes the rehearsal file once the run has come to its end.
import fs from 'node:fs'
import path from 'node:path'
import type { ProgramCall } from '../../src/run/state/events.ts'
import type { Attempt, RunState } from '../../src/run/state/state.ts'
import { isSecretName } from '../../src/secrets/names.ts'
import type { Task } from '../cells/execution/execution.ts'
import { recordedScript } from '../rehearsal/recorded-script.ts'
import { maskCall, Recorder, RECORDING } from '../rehearsal/recorder.ts'
import { scriptPathOf } from '../rehearsal/script-path.ts'
import { makePrivateFolder, PRIVATE_FILE, recordedScriptPath, runFolder } from '../store/home.ts'
import type { LiveValues } from './live/live-values.ts'

export class CallRecording {
  readonly #state: RunState
  readonly #live: LiveValues
  readonly #recorder: Recorder
  readonly #tries = new Map<number, number>()
  /** The masker's secrets as they were when the kept calls were last masked. */
  #maskedWith?: object

  constructor(state: RunState, live: LiveValues) {
    this.#state = state
    this.#live = live
    this.#recorder = new Recorder(state.created.recording?.programs ?? [])
  }

  /** Gives the task for one try of an attempt, with the relays first on its PATH. */
  prepare(attempt: number, task: Task): Task {
    const count = (this.#tries.get(attempt) ?? 0) + 1
    this.#tries.set(attempt, count)
    const variables = new Map(task.snapshot.variables)
    const PATH = `${this.#recorder.folder}:${variables.get('PATH')?.value ?? this.#live.env.PATH}`
    for (const [name, value] of Object.entries({ PATH, [RECORDING]: `${attempt}.${count}` }))
      variables.set(name, { value, exported: true })
    return { ...task, snapshot: { ...task.snapshot, variables } }
  }

  /** Keeps the calls of the attempt's last try. A cell that failed may have fetched a secret that nothing has learnt. */
  keep({ id, cell, result }: Attempt): void {
    const { masker, plan } = this.#live
    const calls = this.#recorder.take(`${id}.`, `${id}.${this.#tries.get(id)}`, masker)
    const isSafe = !result?.isWithheld && (result?.outcome === 'passed' || !isSecretName(plan, cell.capture ?? ''))
    if (calls.length && isSafe) this.#save(id, calls)
    if (masker.search === this.#maskedWith) return
    // An earlier answer may hold a secret that has only now been given its name.
    this.#maskedWith = masker.search
    for (const attempt of this.#state.attempts) {
      const earlier = this.#callsOf(attempt.id)
      if (earlier.length) this.#save(attempt.id, earlier)
    }
  }

  /** The run's folder gets the file too, in case that there is one beside the runbook by now. */
  write(): void {
    const { run, source } = this.#state.created
    const text = recordedScript(this.#state, (attempt) => this.#callsOf(attempt))
    fs.writeFileSync(recordedScriptPath(run), text, { mode: PRIVATE_FILE })
    try {
      fs.writeFileSync(scriptPathOf(source.path), text, { flag: 'wx' })
    } catch {
      // The closing lines then name the copy in the run's folder.
    }
  }

  close(): void {
    this.#recorder.close()
  }

  #callsOf(attempt: number): ProgramCall[] {
    const file = this.#fileOf(attempt)
    const calls = fs.existsSync(file) ? (JSON.parse(fs.readFileSync(file, 'utf8')) as ProgramCall[]) : []
    return calls.map((call) => maskCall(call, this.#live.masker))
  }

  #save(attempt: number, calls: ProgramCall[]): void {
    fs.writeFileSync(this.#fileOf(attempt), JSON.stringify(calls), { mode: PRIVATE_FILE })
  }

  #fileOf(attempt: number): string {
    return path.join(makePrivateFolder(path.join(runFolder(this.#state.created.run), 'calls')), `${attempt}.json`)
  }
}
