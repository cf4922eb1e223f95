// Tries a runbook's checks for a page, which shows their terminals meanwhile as it would a run's.
import type { Api } from '../../src/site/contract/routes.ts'
import type { WantedCheck } from '../check/check.ts'
import type { Link } from '../runner/connection/link.ts'
import { readRecording } from '../store/recording.ts'
import { Refusal } from '../system/refusal.ts'

/** How long prepared checks wait for a page that may have been closed. */
const PATIENCE_MS = 30_000
const GONE = 'These checks have been stopped. Try them again.'

type Checked = Api['checked']['reply']

export class PageChecks {
  readonly #prepared = new Map<string, (signal: AbortSignal) => Promise<Checked>>()

  /** Resolves to the id under which the page can connect. No check has started by then. */
  async prepare(wanted: WantedCheck): Promise<string> {
    const { tryChecks } = await import('../check/check.ts')
    const prepared = Promise.withResolvers<string>()
    const outputs: Checked['outputs'] = []
    let started: Promise<AbortSignal> | undefined
    const watch = async (link: Link): Promise<void> => {
      const { run } = link.state.created
      started ??= new Promise<AbortSignal>((resolve) => {
        setTimeout(() => resolve(AbortSignal.abort()), PATIENCE_MS)
        this.#prepared.set(run, async (signal) => (resolve(signal), { ...(await result), outputs }))
        prepared.resolve(run)
      }).finally(() => this.#prepared.delete(run))
      const signal = await started
      signal.onabort = () => link.stop()
      if (signal.aborted) link.stop()
      await link.rested()
      signal.onabort = null
      if (signal.aborted) throw new Refusal(GONE)
      // The recordings are removed with the run, before the page has its result.
      for (const { id, key } of link.state.attempts.slice(outputs.length)) outputs.push([key, readRecording(run, id)])
    }
    const result = tryChecks({ ...wanted, watch })
    result.catch(prepared.reject)
    return prepared.promise
  }

  /** Runs the checks, and stops them if `signal` aborts. */
  run(id: string, signal: AbortSignal): Promise<Checked> {
    const start = this.#prepared.get(id)
    if (!start) throw new Refusal(GONE)
    return start(signal)
  }
}
