import pty from 'node-pty'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { NODE, PROJECT, sandbox, STEPGATE } from '../support/sandbox.ts'

const TOUR = path.join(PROJECT, 'runbooks/tour/index.mdx')

test('the tour stops at its failing gate, and running that step again takes it to the end', async () => {
  const box = sandbox()
  const terminal = pty.spawn(NODE, [...STEPGATE, 'run', TOUR, '--yes'], { cwd: box.work, env: box.env })
  let screen = ''
  terminal.onData((text) => (screen += text))
  const ended = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)))
  await expect.poll(() => screen).toMatch(/^Why are you rolling this out\? /m)
  terminal.write('to learn\r')
  expect(await ended).toBe(1)
  expect(screen).toContain('Reason: to learn')

  const [{ run }] = JSON.parse((await box.run(['runs', '--json'])).stdout)
  expect(await box.json(['resume', run, '--yes', '--recheck'])).toMatchObject({
    exit: 1,
    messages: expect.stringContaining('traffic: paused'),
    steps: { 'update[web-1]': 'passed', 'update[web-2]': 'passed', traffic: 'failed', 'sign-off': 'locked' },
  })
  expect(await box.json(['resume', run, '--yes', '--rerun', '--confirm', 'sign-off'])).toMatchObject({
    exit: 0,
    steps: { traffic: 'passed', 'sign-off': 'attested' },
  })
  expect(fs.readdirSync(box.work)).toEqual([])
})
