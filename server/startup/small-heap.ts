let isSmall = false

/**
 * For a process through which output streams. V8 would grow its space for new objects to over 100 MB, and free the
 * buffers of that output only when that is full. Call it late: once a flag has changed, V8 refuses cached bytecode.
 */
export function keepHeapSmall(): void {
  if (!isSmall) process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1')
  isSmall = true
}
