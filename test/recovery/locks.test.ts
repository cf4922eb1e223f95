import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { serve } from '../support/serve.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const LOCKED = 'lock: cluster-${SITE}\ninputs:\n  SITE: { default: east }\n  WHO: { default: x }'

test('waiters see the holder, go first come first served, and are not blocked by one that died', async () => {
  const box = sandbox()
  const { id } = await box.runText(book('lock: cluster-east', step('a', sh('false'))))
  box.write('b.mdx', book(LOCKED, step('in', log('"in $WHO"')), step('out', log('"out $WHO"'))))
  const waiters = []
  for (const who of ['one', 'dead', 'two', 'three']) {
    const waiter = box.start(['run', 'b.mdx', '--yes', '--input', `WHO=${who}`])
    await expect.poll(() => waiter.seen.stdout).toContain(`is held by run ${id}`)
    waiters.push(waiter)
  }
  waiters[1]!.child.kill('SIGKILL')
  expect((await box.run(['run', 'b.mdx', '--yes', '--input', 'SITE=west'])).exit).toBe(0)
  expect((await box.run(['abort', id])).exit).toBe(0)
  expect((await Promise.all(waiters.map(({ done }) => done))).map(({ exit }) => exit)).toEqual([0, 'SIGKILL', 0, 0])
  expect(box.read('log')).toBe(['x', 'one', 'two', 'three'].map((who) => `in ${who}\nout ${who}\n`).join(''))
})

test('a crashed run keeps its lock until it is finished, and a refused run can be resumed', async () => {
  const box = sandbox()
  box.write('a.mdx', book(LOCKED, step('a', sh('touch started; sleep 300'))))
  box.write('b.mdx', book(LOCKED, step('b', log('b'))))
  box.start(['run', 'a.mdx', '--yes'])
  await expect.poll(() => box.read('started')).toBe('')
  box.powerCut()
  const [{ run }] = (await box.json(['runs'])).summary
  const refused = await box.json(['run', 'b.mdx', '--yes', '--no-wait'])
  expect(refused).toMatchObject({
    exit: 3,
    steps: { b: 'waiting' },
    messages: expect.stringMatching(`${run}.*unknown`),
  })
  expect((await box.run(['resume', run, '--from', 'a', '--input', 'SITE=west'])).stderr).toContain("lock's name")
  await box.run(['resume', run, '--yes', '--override', 'seen'])
  expect((await box.run(['resume', refused.id, '--yes', '--no-wait'])).exit).toBe(0)
  expect(box.read('log')).toBe('b\n')
})

test('an empty value cannot name a lock', async () => {
  const result = await sandbox().runText(
    book('lock: cluster-${SITE}\ninputs:\n  SITE: { optional: true }', step('a', log('a'))),
  )
  expect(result).toMatchObject({ exit: 2, stderr: expect.stringContaining('SITE is empty') })
})

test('unlock needs a reason and the right holder; the run that loses its lock neither acts nor rolls back until told', async () => {
  const box = sandbox()
  const first = step('a', log('a'), tag('Rollback', {}, log('undo')))
  const { id, stderr } = await box.runText(book(LOCKED, first, step({ id: 'b', confirm: 'go' }, log('b'))))
  expect(stderr).toContain('holds the lock cluster-east (on this machine only)')
  const unlock = (...args: string[]) => box.run(['unlock', 'cluster-east', ...args])
  expect(await unlock()).toMatchObject({ exit: 2, stdout: expect.stringContaining(`held by run ${id}`) })
  expect((await unlock('--reason', ' ')).stderr).toContain('needs a reason')
  expect((await unlock('--reason', 'why', '--run', 'another')).stderr).toContain('does not hold')
  expect((await unlock('--reason', 'Ada is on leave')).exit).toBe(0)
  expect((await unlock()).stdout).toMatch(/is free\.\nEarlier, .*Ada is on leave/)
  expect(JSON.parse((await box.run(['report', id, '--format', 'json'])).stdout).decisions).toMatchObject([
    { what: 'Took the lock away from this run', reason: 'Ada is on leave' },
  ])

  const lost = expect.stringContaining('has lost the lock')
  expect(await box.json(['resume', id, '--yes', '--confirm-all'])).toMatchObject({ exit: 3, messages: lost })
  expect((await box.run(['resume', id, '--without-lock', 'hurry'])).exit).toBe(2)
  expect(await box.run(['abort', id, '--rollback', '--yes'])).toMatchObject({ exit: 2, stderr: lost })
  expect(box.read('log')).toBe('a\n')

  const terminal = inTerminal(box, ['resume', id, '--confirm-all'])
  await terminal.answer('Ask for the lock again, on record.', KEY.down + KEY.enter)
  await terminal.answer('This goes on record', `nobody else ran${KEY.enter}`)
  await terminal.answer('Run this step', KEY.enter)
  expect(await terminal.exit).toBe(0)
  expect(box.read('log')).toBe('a\nb\n')
})

test('a misspelt shared lock is refused, one out of reach holds the run up, and a rehearsal asks for none', async () => {
  const box = sandbox()
  const text = book(LOCKED, step('a', log('a')))
  expect(await box.runText(text, [], { STEPGATE_SHARED_LOCK: 'lab' })).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('Expected CONTEXT/NAMESPACE'),
  })
  box.write('bin/kubectl', `#!/bin/sh\ntouch ${box.path('called')}\necho no such context >&2\nexit 1\n`)
  fs.chmodSync(box.path('bin/kubectl'), 0o700)
  const env = { STEPGATE_SHARED_LOCK: 'lab/default', PATH: `${box.path('bin')}:${process.env.PATH}` }
  expect((await box.runText(text, ['--rehearse'], env)).exit).toBe(0)
  expect(box.read('called')).toBeUndefined()
  expect(await box.runText(text, ['--no-wait'], env)).toMatchObject({
    exit: 3,
    messages: expect.stringContaining('cannot be confirmed. no such context'),
  })
  expect(box.read('log')).toBeUndefined()
  // The run that never had its lock is in nobody's way.
  expect((await box.runText(text, ['--no-wait'])).exit).toBe(0)
})

test('a local lock is taken away from the page too, and the waiter then starts by itself', async () => {
  const box = sandbox()
  const { id: holder } = await box.runText(book(LOCKED, step('a', sh('false'))))
  box.write('b.mdx', book(LOCKED, step('b', log('b'))))
  const waiter = box.start(['run', 'b.mdx', '--yes'])
  await expect.poll(() => waiter.seen.stdout).toContain(`stepgate unlock cluster-east --run ${holder}`)
  const [{ run }] = (await box.json(['runs'])).summary
  await (await serve(box)).call('unlock', { run, holder, reason: 'abandoned' })
  expect((await waiter.done).exit).toBe(0)
  expect((await box.run(['runs'])).stdout).toMatch(/has lost the lock .*"abandoned"/)
})

test('a batch whose lock is taken away during its checks starts none of its actions', async () => {
  const box = sandbox()
  const check = sh('touch "checking-$N"; until [ -e go ]; do sleep 0.1; done', 'verify')
  const loop = tag('Each', { item: 'N', of: 'NODES', parallel: '2' }, step('a', check, log('"$N"')))
  box.write('a.mdx', book('lock: batch\ninputs:\n  NODES: { type: list, default: [n1, n2] }', loop))
  const running = box.json(['run', 'a.mdx', '--yes'])
  await expect.poll(() => box.read('checking-n2')).toBe('')
  expect((await box.run(['unlock', 'batch', '--reason', 'wrong day'])).exit).toBe(0)
  box.write('go', '')
  const { id, exit } = await running
  expect([exit, box.read('log')]).toEqual([3, undefined])
  expect((await box.run(['resume', id, '--yes', '--retake-lock', 'right day'])).exit).toBe(0)
  expect(box.read('log')!.trim().split('\n').sort()).toEqual(['n1', 'n2'])
})

test('a secret in the reason for an unlock is masked', async () => {
  const box = sandbox()
  const env = { LOGIN: 'walnut-7741', API_TOKEN: 'hazel-nut-7741' }
  await box.runText(book(`${LOCKED}\nsecrets: [LOGIN]`, step('a', sh('false'))))
  const reason = 'tried walnut-7741, hazel-nut-7741 and ftp://me:pecan-7741@db.test'
  await box.run(['unlock', 'cluster-east', '--reason', reason], env)
  expect((await box.run(['unlock', 'cluster-east'])).stdout).toContain(
    'tried [secret], [secret] and ftp://me:[secret]@',
  )
})
