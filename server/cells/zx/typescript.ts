import module from 'node:module'

/** @throws for a syntax error */
export function toJavaScript(code: string): string {
  const { emitWarning } = process
  // Node would warn, in the middle of the operator's output, that this is experimental.
  process.emitWarning = () => undefined
  try {
    return module.stripTypeScriptTypes(code)
  } catch (error) {
    // Enums and the like need more than blanking, at the price of line numbers.
    if ((error as NodeJS.ErrnoException).code !== 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX') throw error
    return module.stripTypeScriptTypes(code, { mode: 'transform' })
  } finally {
    process.emitWarning = emitWarning
  }
}
