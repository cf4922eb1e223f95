import fs from 'node:fs'
import path from 'node:path'
import { expect } from 'vitest'
import type { Sandbox } from '../support/sandbox.ts'

export function entries(box: Sandbox) {
  return fs
    .readdirSync(box.home, { recursive: true, withFileTypes: true })
    .map((entry) => ({ entry, file: path.join(entry.parentPath, entry.name) }))
}

export function storedIn(box: Sandbox) {
  return entries(box)
    .flatMap(({ entry, file }) => (entry.isFile() ? fs.readFileSync(file, 'utf8') : []))
    .join('\n')
}

export function expectNoTrace(box: Sandbox, printed: string, secret = /nut-7741|7741-key/) {
  const stored = storedIn(box)
  expect(stored).toContain('cell-started')
  for (const text of [printed, stored]) expect(text).not.toMatch(secret)
}
