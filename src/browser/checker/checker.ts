/** Checks output and inputs in a worker. Ending the worker is the only way to stop a pattern that never finishes. */
import type { Finding } from '../../paste/outcome.ts'
import type { PasteState } from '../../paste/progress.ts'
import type { Attempt } from '../../run/state/state.ts'
import type { Answer, Question } from './worker.ts'

/** The name of the worker's file, which the bundler fills in. */
declare const CHECKER_FILE: string
/** This is ample time for a sound pattern to match all that a terminal can hold. */
const PATTERN_LIMIT_MS = 5000

let address = new URL(CHECKER_FILE, import.meta.url).href
let idle: Worker | undefined

/** Holds the worker's code in memory, so that it can be started with no server. */
export async function keepChecker(): Promise<void> {
  const response = await fetch(address)
  if (response.ok) address = URL.createObjectURL(await response.blob())
}

/** Resolves to undefined if the worker cannot be run. */
export function askChecker<T>(question: Question, limitMs?: number): Promise<T | undefined> {
  return new Promise<T | undefined>((resolve) => {
    const worker = idle ?? new Worker(address)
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
): Promise<Finding | undefined> {
  const hasPattern = cell.expectations.some(({ mode }) => mode === 'regex')
  return askChecker({ data, progress, attempt: id, pasted }, hasPattern ? PATTERN_LIMIT_MS : undefined)
}
