import { expect, test } from 'vitest'
import { book, fence, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

test('a host that holds a secret is refused, since hosts are shown and stored', async () => {
  const box = sandbox()
  box.write('book.rehearsal.yaml', 'inputs: { TOKEN: hunter2-hunter2 }')
  const text = book('inputs:\n  TOKEN: { secret: true }', step('a', sh('true', 'host=${TOKEN}@n1')))
  const result = await box.runText(text, ['--rehearse'])
  expect([result.steps, result.messages]).toEqual([{ a: 'failed' }, expect.stringContaining('The host holds a secret')])
})

test('a rehearsal runs a host= cell against the stand-ins, with no more than the host would get', async () => {
  const box = sandbox()
  box.write('uptime.sh', 'echo "up on $REHEARSAL_HOST$(env | grep UNNAMED)"')
  box.write(
    'book.rehearsal.yaml',
    'programs:\n  uptime: uptime.sh\n  reboot: [{ exit: 255 }]\n  upgrade: [{ exit: 255 }]',
  )
  const result = await box.runText(
    book(
      '',
      step('a', sh('export NODE=n1 UNNAMED=1; touch here')),
      step('b', sh('uptime; test ! -e here; NODE=other', 'host=root@${NODE}'), fence('expect exact', 'up on root@n1')),
      step('c', sh('test "$NODE" = n1; reboot', 'host=n1 exit=255')),
      step('d', sh('upgrade', 'host=n1')),
    ),
    ['--rehearse'],
  )
  expect(result.steps).toEqual({ a: 'passed', b: 'passed', c: 'passed', d: 'unknown' })
})
