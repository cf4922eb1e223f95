import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { startReader } from '../paste/reader.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { AFTER, choose, found, remedy, way } from './books.ts'

const evidence = (code: string, options = '') => sh(code, `evidence ${options}`)
const STUCK = step('stuck', sh('test -e mended', 'verify'))

test('however evidence ends, it is collected, passes on nothing, and is gathered in the report', async () => {
  const box = sandbox()
  const cells = [
    evidence('SEEN=1; cd /; echo "refused $((40 + 2))" >&2; exit 5', 'title="Clients"'),
    evidence('no-such-program'),
    evidence('sleep 60', 'timeout=200ms'),
    fence('zx evidence', 'throw new Error("from zx")'),
  ]
  const { exit, steps, stderr } = await box.runText(book('', step('look', ...cells), step('b', log('"${SEEN-unset}"'))))
  expect([exit, steps, box.read('log')]).toEqual([0, { look: 'collected', b: 'passed' }, 'unset\n'])
  expect(stderr).toContain('Collected, with exit code 5.')
  const report = (await box.run(['report', 'last'])).stdout
  expect(report.split('## Evidence')[1]!.split('## Attempts')[0]).toMatch(
    /Clients, collected[^]*exit code 5[^]*refused 42/,
  )
  expect(report).toContain('Nothing failed')
  expect((await box.json(['check', 'book.mdx'])).steps).toEqual({ look: 'collected' })
})

test('evidence is no proof of the action above it', async () => {
  const box = sandbox()
  await box.runText(book('', step('a', sh('false'), evidence('true')), AFTER))
  const refused = await box.run(['resume', 'last', '--yes', '--recheck'])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining('no check after its last action') })
})

test('it is collected again on request, and that moves nothing', async () => {
  const box = sandbox()
  const { summary } = await box.runText(
    book('', step('look', evidence('echo a >> log; false'), evidence('echo b >> log')), STUCK),
  )
  const { command } = summary.choices.find(({ id }) => id === 'collect')
  expect((await box.run(command.split(' ').slice(1))).exit).toBe(0)
  expect(box.read('log')).toBe('a\nb\na\nb\n')
  expect((await box.json(['resume', 'last', '--yes'])).steps).toEqual({ look: 'collected', stuck: 'failed' })
  expect((await box.run(['resume', 'last', '--collect', 'stuck'])).exit).toBe(2)
})

test('a crash in it leaves nothing in doubt', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', step('look', evidence('test -e begun || { touch begun; sleep 25; }')), AFTER))
  const { done } = box.start(['run', 'a.mdx', '--yes'])
  await expect.poll(() => box.read('begun')).toBe('')
  box.powerCut()
  await done
  expect((await box.json(['resume', 'last', '--yes'])).steps).toEqual({ look: 'collected', after: 'passed' })
})

test('a secret that it sets and prints is masked', async () => {
  const box = sandbox()
  box.write('token', 'made-up-Hazel-1')
  const { stderr } = await box.runText(book('', step('look', evidence('API_TOKEN=$(cat token); echo "is $API_TOKEN"'))))
  expect(stderr).toContain('is [secret]')
  expect(stderr + (await box.run(['report', 'last'])).stdout).not.toContain('Hazel')
})

test.each([
  [[evidence('true', 'capture=X')], 'takes no "capture"'],
  [[evidence('true', 'verify')], 'takes no "verify"'],
  [[evidence('true'), fence('expect', 'ok')], 'takes no expect'],
  [[log('a'), tag('Rollback', {}, evidence('true'))], 'evidence never does'],
])('it cannot be made to judge: %#', (body, reason) => {
  const { diagnostics } = parseRunbook(book('', step('a', ...body)), 'a.mdx')
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ severity: 'error', reason: expect.stringContaining(reason) }),
  )
})

test('copy and paste collects evidence, and waits for a press at a <Choose> and at an <End>', async () => {
  const cases = [remedy('disk'), way('lag', step('lag', log('"lag ${SEEN-unset}"')), '<End outcome="mended" />')]
  const reader = await startReader(
    book('', step('see', evidence('SEEN=1; false')), found('echo lag'), choose({ on: 'CAUSE' }, ...cases), AFTER),
  )
  expect(await reader.next()).toMatchObject({ outcome: 'collected', exit: 1 })
  await reader.finish()
  expect([reader.current!.key, reader.ask('run')]).toEqual(['cause', undefined])
  await reader.finish()
  reader.reload()
  expect([reader.current!.key, reader.ask('run'), reader.current]).toEqual(['end-mended', undefined, undefined])
  expect(reader.box.read('log')).toBe('lag unset\n')
})
