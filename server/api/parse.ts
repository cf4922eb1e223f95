import { readRunbook } from '../documents/load.ts'
import type * as Declared from './declared.d.ts'

export const parse: typeof Declared.parse = (file) => {
  const { plan, diagnostics } = readRunbook(file)
  return { plan, diagnostics }
}
