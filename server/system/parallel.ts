import os from 'node:os'

/**
 * Works on one more item at once than there are cores, since each spends some of its time waiting. After an
 * interruption the rest are left out of the results.
 */
export async function inParallel<Item, Result>(
  items: Item[],
  signal: AbortSignal,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  const waiting = items.entries()
  const workers = Array.from({ length: os.availableParallelism() + 1 }, async () => {
    for (const [index, item] of waiting) if (!signal.aborted) results[index] = await work(item)
  })
  await Promise.all(workers)
  return results
}
