let isSmall = false

/**
 * For a process through which output streams. V8 would grow its space for new objects to over 100 MB, and free the
 * buffers of that output only when that is full. Call it late: once a flag has changed, V8 refuses cached bytecode.
 */
export function keepHeapSmall(): void {
  if (!isSmall) process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1')
  isSmall = true
}

const SWEEP_BYTES = 8 * 1024 * 1024
let unsweptBytes = 0
let collect: NodeJS.GCFunction | undefined

/** Buffers that are only passed on hardly fill V8's heap, so without this it would let 100 MB of them pile up. */
export function sweepAfter(bytes: number): void {
  unsweptBytes += bytes
  if (unsweptBytes < SWEEP_BYTES) return
  unsweptBytes = 0
  if (!collect) {
    process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc')
    collect = process.getBuiltinModule('node:vm').runInNewContext('gc') as NodeJS.GCFunction
  }
  collect({ type: 'minor' })
}
