// Keeps a page's progress in the browser. This file imports no code, since every published page loads it.

import type { Progress } from '../../paste/progress.ts'
import type { Version1 } from '../../paste/version-1.ts'

/** A page's copy in another language names the original, whose run it shares. */
const original = document.querySelector<HTMLMetaElement>('meta[name=stepgate-original]')?.content
export const PAGE_PATH = (original ?? location.pathname).replace(/index\.html$/, '')
const VERSION_1_KEY = `stepgate-paste ${PAGE_PATH}`

/** A run that the notebook has handed over is stored under its own id, so that it replaces no other run. */
export function keyOf(handedOver = ''): string {
  return `stepgate-run ${PAGE_PATH} ${handedOver}`.trim()
}

export function isStored(handedOver?: string): boolean {
  return storedProgress(keyOf(handedOver)) !== undefined || (!handedOver && storedVersion1() !== undefined)
}

export function storedProgress(key: string): Progress | undefined {
  const stored = read<Progress>(key)
  return stored?.events ? stored : undefined
}

export function storedVersion1(): Version1 | undefined {
  const stored = read<Version1>(VERSION_1_KEY)
  return stored?.results ? stored : undefined
}

/** Returns whether the browser stored the progress. */
export function store(key: string, progress: Progress): boolean {
  try {
    localStorage.setItem(key, JSON.stringify(progress))
    return true
  } catch {
    return false
  }
}

export function forget(key: string): void {
  for (const each of [VERSION_1_KEY, key]) localStorage.removeItem(each)
}

function read<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(key) ?? 'null') as T | undefined
  } catch {
    // The browser may forbid storage altogether.
    return undefined
  }
}
