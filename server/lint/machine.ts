import { transformSync, type TransformFailure } from 'esbuild'
import fs from 'node:fs'
import type { CodeError, LintMachine } from '../../src/lint/code/linted-file.ts'
import { memoise } from '../../src/lint/code/memoise.ts'
import { readIncluded } from '../system/user-file.ts'

export function errorsInZx(code: string): CodeError[] {
  try {
    // The first line makes it a module, as it is when it runs.
    transformSync(`export {};\n${code.replace(/^#!/, '//')}`, { loader: 'ts', logLevel: 'silent' })
    return []
  } catch (error) {
    const { errors } = error as Partial<TransformFailure>
    if (!errors) throw error
    return errors.map(({ text, location }) => ({
      message: text,
      line: Math.max(0, (location?.line ?? 0) - 2),
      // esbuild counts bytes.
      column: location ? Buffer.from(location.lineText).subarray(0, location.column).toString().length : 0,
    }))
  }
}

export const MACHINE: LintMachine = { read: readIncluded, exists: fs.existsSync, errorsInZx: memoise(errorsInZx) }
