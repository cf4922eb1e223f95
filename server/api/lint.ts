import path from 'node:path'
import { lint as lintFiles } from '../../src/lint/lint.ts'
import { Folder } from '../documents/folder.ts'
import { MACHINE } from '../lint/machine.ts'
import { hasShellcheck, shellcheck } from '../lint/shellcheck.ts'
import { Refusal } from '../system/refusal.ts'
import type * as Declared from './declared.d.ts'

function filesAt(given: string): string[] {
  const files = [...new Folder(given).scan().values()]
  if (!files.length) throw new Refusal(`Found no .mdx or .md file in ${given}.`)
  return path.isAbsolute(given) ? files : files.map((file) => path.relative('.', file))
}

export const lint: typeof Declared.lint = (paths, options) => {
  const usesShellcheck = options?.shellcheck !== false && hasShellcheck()
  const { files, diagnostics } = lintFiles(paths.flatMap(filesAt), MACHINE, usesShellcheck ? shellcheck : undefined)
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length
  return { files, errors, warnings: diagnostics.length - errors, shellcheck: usesShellcheck, diagnostics }
}
