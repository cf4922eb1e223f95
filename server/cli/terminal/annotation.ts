import type { SourcePosition } from '../../../src/plan/plan.ts'

/** A workflow command, which GitHub shows at that line. Escaped, so that a runbook's text cannot start another. */
export function annotation(
  level: 'error' | 'warning' | 'notice',
  { file, line, column }: SourcePosition,
  title: string,
  message: string,
): string {
  const properties = Object.entries({ file, line, col: column, title }).map(
    ([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
  )
  return `::${level} ${properties.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`
}
