import type { Output } from '../../../src/expect/output/verdict.ts'
import { MAX_JUDGED_MEGABYTES } from '../../../src/plan/limits.ts'

type Stream = 'stdout' | 'stderr' | 'unread'

/** Keeps what a judged cell prints. */
export class Collector {
  #chunks: { stream: Stream; text: string }[] = []
  #size = 0

  add(stream: Stream, text: string): void {
    this.#size += text.length
    if (this.isOverfull) this.#chunks = []
    else if (text) this.#chunks.push({ stream, text })
  }

  get isOverfull(): boolean {
    return this.#size > MAX_JUDGED_MEGABYTES * 1024 * 1024
  }

  output(): Output {
    const whole = { stdout: '', stderr: '', both: '', unread: '' }
    // In `both`, a line of one stream is never cut by the other.
    const open = { stdout: '', stderr: '' }
    for (const { stream, text } of this.#chunks) {
      whole[stream] += text
      if (stream === 'unread') continue
      const end = text.lastIndexOf('\n') + 1
      if (end) whole.both += open[stream] + text.slice(0, end)
      open[stream] = (end ? '' : open[stream]) + text.slice(end)
    }
    whole.both += [open.stdout, open.stderr].filter(Boolean).join('\n')
    return whole
  }
}
