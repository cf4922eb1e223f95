import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { book, log, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

test('the kept summaries give what the journals give, and lose to them', async () => {
  const box = sandbox()
  const { id } = await box.runText(book('inputs:\n  NODE: { default: web-1 }', step('a', log('a'))))
  const [cache, journal] = [path.join(box.home, 'summaries.cache'), path.join(box.home, 'runs', id, 'journal.jsonl')]
  const alter = (file: string, from: string, to: string) =>
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(from, to))
  const listed = async () => (await box.run(['runs', '--json'])).stdout
  const first = await listed()
  expect([fs.statSync(cache).mode & 0o777, await listed()]).toEqual([0o600, first])
  alter(cache, 'passed', 'failed')
  expect(await listed()).toBe(first)
  alter(journal, 'web-1', 'web-2')
  expect(await listed()).toBe(first.replace('web-1', 'web-2'))
  await box.run(['prune', '--older-than', '0d'])
  expect(fs.readFileSync(cache, 'utf8')).not.toContain('web-2')
})
