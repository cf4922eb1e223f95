import fs from 'node:fs'
import path from 'node:path'
import { resolveOptions } from '../../src/plan/cell-options.ts'
import { mayBePath, startsAtHome } from '../../src/plan/home.ts'
import { namesInCode } from '../../src/plan/names.ts'
import { languagesOf, variableOf, type Cell } from '../../src/plan/plan.ts'
import { ValueError } from '../../src/plan/template.ts'
import { refusalToPay } from '../../src/run/actions/debts.ts'
import type { ContingencyRequest } from '../../src/run/engine/drive.ts'
import { startEventOf } from '../../src/run/engine/requests.ts'
import { attemptAt } from '../../src/run/fold/step.ts'
import { givenIn } from '../../src/run/judge/judgement.ts'
import { valuesForCell } from '../../src/run/progress/cell-values.ts'
import { symptomsAt } from '../../src/run/progress/contingencies.ts'
import { guardNamed } from '../../src/run/progress/guards.ts'
import type { StepRun } from '../../src/run/state/state.ts'
import { MAIN_LANE } from '../../src/run/state/tree.ts'
import { IF_NO_SECRET } from '../../src/secrets/names.ts'
import type { Running, Task } from '../cells/execution/execution.ts'
import { Lane } from '../cells/lane.ts'
import type { Size } from '../cells/terminal/terminal.ts'
import type { Confinement } from '../confinement/confinement.ts'
import { confine } from '../rehearsal/confine.ts'
import { rehearsalLimits } from '../rehearsal/pace.ts'
import { reachCell } from '../rehearsal/progress.ts'
import { rehearseRemoteCell } from '../rehearsal/remote-cell.ts'
import { Connections } from '../ssh/connections.ts'
import { RemoteExecution } from '../ssh/execution.ts'
import { filesFolder, makePrivateFolder, runFolder } from '../store/home.ts'
import { behindLinks, isFolder } from '../system/folders.ts'
import { Refusal } from '../system/refusal.ts'
import { LiveAttempt } from './attempt/attempt.ts'
import type { RunContexts } from './contexts.ts'
import { openJobsFile } from './jobs.ts'
import type { Ledger, Viewer } from './live/ledger.ts'
import type { LiveValues } from './live/live-values.ts'
import { Reveals } from './live/reveals.ts'
import type { CallRecording } from './recording.ts'
import { describeLostFolder } from './working-folder.ts'

/** Where a run's cells are run: its lanes, and the attempts that are under way in them. */
export class Lanes {
  readonly attempts = new Map<number, LiveAttempt>()
  /** This is set for a run with `--record-rehearsal`. */
  recording?: CallRecording
  readonly #ledger: Ledger
  readonly #live: LiveValues
  readonly #contexts: RunContexts
  readonly #folder: string
  readonly #jobsFile: string
  readonly #secretJobs = { mayPrintSecret: false, isAnyRunning: (): boolean => this.hasBackgroundJobs() }
  readonly #reveals: Reveals
  readonly #byName = new Map<string, Lane>()
  readonly #connections = new Connections()
  /** The working folders that this runner's cells have had. If one of them has gone, the run itself may have deleted it. */
  readonly #foldersSeen = new Set<string>()
  /** This is set by `confine`. With a refusal no cell runs, but the run can still be looked at and aborted. */
  #confinement: Confinement | Refusal = new Refusal('The run is not ready for cells.')
  #size: Size = { cols: 100, rows: 24 }

  constructor(ledger: Ledger, live: LiveValues, contexts: RunContexts) {
    this.#ledger = ledger
    this.#contexts = contexts
    this.#live = live
    this.#folder = path.join(runFolder(ledger.state.created.run), 'lanes')
    this.#jobsFile = openJobsFile(ledger.state.created.run)
    this.#reveals = new Reveals(ledger.viewers)
    // A runner that died may have left its files here.
    fs.rmSync(this.#folder, { recursive: true, force: true })
  }

  /** Call this before the first cell. */
  async confine(): Promise<void> {
    const { created } = this.#ledger.state
    const own = created.rehearsal ? [makePrivateFolder(this.#folder), filesFolder(created.run), this.#jobsFile] : []
    this.#confinement = await confine(created, own).catch((error: unknown) => {
      if (error instanceof Refusal) return error
      throw error
    })
  }

  /** Call this after the last cell. `close` does not do it, since a run that is over may yet be rolled back. */
  endConfinement(): void {
    if (!(this.#confinement instanceof Refusal)) this.#confinement.close()
  }

  /** Starts the spare processes, so that the first cell of each language does not wait for them. */
  warmUp(): void {
    if (this.#confinement instanceof Refusal) return
    for (const lang of languagesOf(this.#ledger.state.created.plan)) this.#lane(MAIN_LANE).prepare(lang)
  }

  /** Runs the cell, and records its start and its end. @throws ValueError before anything has started. */
  async runCell(stepRun: StepRun, part: number, cell: Cell, request?: ContingencyRequest): Promise<void> {
    const [ledger, live] = [this.#ledger, this.#live]
    const { state } = ledger
    const values = valuesForCell(state, stepRun, part, request?.contingency)
    // A guard may stand in another file than the step that waits for it.
    const guard = request?.contingency.kind === 'guard' ? guardNamed(state, stepRun, request.contingency.id) : undefined
    const place = guard?.beside ?? stepRun
    const lack = live.lackOfEnvironment(values)
    if (lack) throw new ValueError(lack)
    const snapshot = live.snapshotAt(place, values)
    const written = resolveOptions(cell, live.lookupIn(snapshot.variables))
    const { rehearsal } = state.created
    const options = rehearsal ? rehearsalLimits(written, rehearsal, stepRun) : written
    const { host } = options
    if (host && live.isSecret(host))
      throw new ValueError(`The host holds a secret, and would be shown. ${IF_NO_SECRET}`)
    // A plan that 0.1.0 stored does not mark the paths that go to a host, so its inputs were not held to that.
    const sent = host ? live.plan.inputs.filter((input) => namesInCode(cell.code).includes(variableOf(input))) : []
    const atHome = sent.find((input) => mayBePath(input) && startsAtHome(state.inputs.get(input.name) ?? ''))
    if (atHome) throw new ValueError(`${atHome.name} goes to another host, so give it without ~.`)
    const lostFolder = request?.contingency.kind === 'trouble' ? undefined : this.lostFolder(snapshot.cwd)
    if (lostFolder) throw new ValueError(lostFolder)
    if (request?.contingency.kind !== 'trouble') this.#foldersSeen.add(snapshot.cwd)
    // The request has looked at a rollback's contexts, but they may have been switched since its first cell.
    const act = request?.contingency.kind === 'rollback' ? stepRun.act : undefined
    const refusal = act
      ? this.#contexts.refusalForAct(act, stepRun, [cell], values)
      : !request && (this.#contexts.refusalInBatch(stepRun, cell) ?? (!cell.verify && refusalToPay(state, stepRun)))
    if (refusal) throw new ValueError(refusal)
    const followed = this.#contexts.followed(stepRun, cell, values)
    const realFolder = (folder?: string): string | undefined => {
      const real = folder && !cell.verify && !host ? behindLinks(folder) : undefined
      return real && !live.isSecret(real) ? real : undefined
    }
    const target = { contexts: followed, realCwd: realFolder(snapshot.cwd) }
    const start = startEventOf(state, { stepRun, part, cell }, host, request, target)
    const id = start.attempt
    const lane = this.#lane(start.lane)
    if (!host || rehearsal) lane.prepare(cell.lang)
    ledger.record(start)
    const started = attemptAt(state, id)
    if (rehearsal)
      for (const [name, variable] of reachCell(rehearsal, state, started)) snapshot.variables.set(name, variable)
    const recording = this.recording
    const symptoms = request && !guard ? [] : symptomsAt(state, stepRun)
    const execute = (task: Task): Running => {
      if (!host) return lane.execute(cell.lang, recording?.prepare(id, task) ?? task)
      if (rehearsal) return rehearseRemoteCell(host, rehearsal, lane, task)
      return new RemoteExecution(host, this.#connections, live.env, () => this.#size, task)
    }
    const attempt = new LiveAttempt(
      {
        id,
        cell,
        file: live.fileOf(place),
        options,
        values,
        snapshot,
        symptoms,
        execute,
        givenAs: givenIn(state, stepRun, part, request?.contingency),
        size: this.#size,
        jobsFile: this.#jobsFile,
        jobs: this.#secretJobs,
        reveals: this.#reveals,
      },
      ledger,
      live,
    )
    this.attempts.set(id, attempt)
    const result = await attempt.result.finally(() => this.attempts.delete(id))
    if (result.changes?.cwd) this.#foldersSeen.add(result.changes.cwd)
    const end = this.#contexts.atEnd(stepRun, started, followed, result)
    ledger.record({ type: 'cell-ended', attempt: id, ...end, realCwd: realFolder(result.changes?.cwd) })
    recording?.keep(started)
  }

  /** Why no cell may start in this folder, if it went while the run was stopped. */
  lostFolder(cwd: string): string | undefined {
    return this.#foldersSeen.has(cwd) || isFolder(cwd) ? undefined : describeLostFolder(cwd)
  }

  reveal(viewer: Viewer, attempt?: number): void {
    if (attempt === undefined) this.#reveals.revealWholeRun(viewer, this.attempts.keys())
    else this.#reveals.reveal(viewer, attempt, this.attempts.has(attempt))
  }

  resize(size: Size): void {
    this.#size = size
    for (const lane of this.#byName.values()) lane.resize(size)
    this.#connections.resize(size)
  }

  hasBackgroundJobs(): boolean {
    return [...this.#byName.values()].some((lane) => lane.backgroundJobs().length > 0)
  }

  close(): void {
    for (const lane of this.#byName.values()) lane.close()
    this.#byName.clear()
    this.#connections.close()
    this.recording?.close()
  }

  #lane(name: string): Lane {
    if (this.#confinement instanceof Refusal) throw new ValueError(this.#confinement.message)
    const lane =
      this.#byName.get(name) ?? new Lane(makePrivateFolder(this.#folder), this.#live.env, this.#size, this.#confinement)
    this.#byName.set(name, lane)
    return lane
  }
}
