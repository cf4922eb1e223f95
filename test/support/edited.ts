import { expect } from 'vitest'
import { sandbox } from './sandbox.ts'

/** Runs the first text until it stops, and then saves the second. */
export async function edited(before: string, after: string, ...args: string[]) {
  const box = sandbox()
  expect([1, 3]).toContain((await box.runText(before, args)).exit)
  box.write('book.mdx', after)
  return { box, reload: (...flags: string[]) => box.json(['resume', 'last', '--yes', '--reload', ...flags]) }
}
