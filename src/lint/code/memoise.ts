import { LRUCache } from 'lru-cache'

/** This holds the cells and helpers of several long runbooks. */
const MOST_CHARACTERS = 1_000_000

/** Several rules read the same code, and an editor lints it again at each key. A result must not be changed. */
export function memoise<Result extends object>(read: (code: string) => Result): (code: string) => Result {
  const cache = new LRUCache<string, Result>({
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (_, code) => code.length + 1,
    memoMethod: read,
  })
  return (code) => cache.memo(code)
}
