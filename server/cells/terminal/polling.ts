// macOS reports a FIFO as readable only once a write has returned, and its FIFOs hold 8 KiB. A larger write therefore
// returns only if the reader reads without being told to. Every platform polls, so that the tests cover what macOS runs.

/** A quick cell has ended by then, and is never polled. */
const FIRST_MS = 20
/** A writer that has just been unblocked fills the FIFO again at once. */
const SHORTEST_MS = 1
const LONGEST_MS = 200

/**
 * Calls `read`, which says whether it found anything, until the returned function is called. The interval doubles each
 * time that it finds nothing. The timer does not keep the process alive.
 */
export function startPolling(read: () => boolean): () => void {
  let timer: NodeJS.Timeout
  let isStopped = false
  const readAfter = (ms: number): void => {
    // An immediate runs after the events that are due, which know which of two FIFOs was written to first.
    timer = setTimeout(() => setImmediate(poll, ms), ms).unref()
  }
  const poll = (lastMs: number): void => {
    if (isStopped) return
    const nextMs = read() ? SHORTEST_MS : Math.min(2 * lastMs, LONGEST_MS)
    if (!isStopped) readAfter(nextMs)
  }
  readAfter(FIRST_MS)
  return () => {
    isStopped = true
    clearTimeout(timer)
  }
}
