/** Checks output and inputs in a worker. Ending the worker is the only way to stop a pattern that never finishes. */
import { JUDGING_LIMIT_MS, TRAITS } from '../../expect/traits.ts'
import { DATA_ELEMENT } from '../../paste/data.ts'
import type { ReceiptVerdict } from '../../paste/outcome.ts'
import type { PasteState } from '../../paste/progress.ts'
import type { Attempt } from '../../run/state/state.ts'
import type { Answer, Question } from './worker.ts'

/** The names of the worker's two builds, which the bundler fills in. Only one of them has the CEL library. */
declare const CHECKER_FILES: { plain: string; cel: string }

let kept: string | undefined
let idle: Worker | undefined

function address(): string {
  const usesCel = document.querySelector(`${DATA_ELEMENT}[data-cel]`) !== null
  return new URL(CHECKER_FILES[usesCel ? 'cel' : 'plain'], import.meta.url).href
}

/** Holds the worker's code in memory, so that it can be started with no server. */
export async function keepChecker(): Promise<void> {
  const response = await fetch(address())
  if (response.ok) kept = URL.createObjectURL(await response.blob())
}

/** Resolves to undefined if the worker cannot be run. */
export function askChecker<T>(question: Question, limitMs?: number): Promise<T | undefined> {
  return new Promise<T | undefined>((resolve) => {
    const worker = idle ?? new Worker(kept ?? address())
    idle = undefined
    let timer: ReturnType<typeof setTimeout> | undefined
    const giveUp = (result?: T): void => {
      worker.terminate()
      resolve(result)
    }
    worker.onerror = () => giveUp()
    worker.onmessage = ({ data: { result, isFinal } }: MessageEvent<Answer<T>>) => {
      clearTimeout(timer)
      if (isFinal) {
        idle?.terminate()
        idle = worker
        resolve(result)
      } else if (limitMs) timer = setTimeout(giveUp, limitMs, result)
    }
    worker.postMessage(question)
  }).catch(() => undefined)
}

export function judgeInWorker(
  { data, progress }: PasteState,
  { id, cell }: Attempt,
  pasted: string,
): Promise<ReceiptVerdict | undefined> {
  const mayRunLong = cell.expectations.some(({ mode }) => TRAITS[mode].mayRunLong)
  return askChecker({ data, progress, attempt: id, pasted }, mayRunLong ? JUDGING_LIMIT_MS : undefined)
}
