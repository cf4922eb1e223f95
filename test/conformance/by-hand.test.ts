import { expect, test } from 'vitest'
import { hasSshd, startSshd } from '../remote/sshd.ts'
import { book, log, sh, step } from '../support/runbook.ts'
import { byHand } from './by-hand.ts'

test('by hand, an included runbook’s inputs are gone again after it', async () => {
  const part = (name: string) =>
    book(`inputs:\n  SERVICE: { default: ${name} }\n  HOST: {}`, step('a', log('"$SERVICE $HOST"'), sh('HOST=inner')))
  const includes = ['db', 'web'].map((name) => `<Include src="./${name}.mdx" id="${name}" />`)
  const text = book('inputs:\n  HOST: {}', ...includes, step('end', log('"${SERVICE-none} $HOST"')))
  const { read } = await byHand(text, { HOST: 'outer' }, {}, { 'db.mdx': part('postgres'), 'web.mdx': part('nginx') })
  expect(read('log')).toBe('postgres outer\nnginx outer\nnone outer\n')
})

test.skipIf(!hasSshd())(
  'by hand, a command that never ran on a host, or failed unseen, fails its cell',
  async ({ onTestFinished }) => {
    const sshd = await startSshd()
    onTestFinished(() => sshd.stop())
    const count = (id: string, command: string, exit: string) =>
      step(id, sh(`${command} | grep -c Crash`, `host=node exit=${exit}`))
    const steps = [
      count('missing', 'no-such-ctl', '0,1'),
      count('named', 'no-such-ctl', '1,127'),
      count('none', 'true', '1'),
      count('failed', 'cat missing', '0,1'),
      count('filtered', 'true | grep x', '0,1'),
    ]
    const { failures } = await byHand(book('', ...steps), {}, { PATH: sshd.PATH })
    expect(failures).toEqual({
      missing: expect.stringContaining('[exit code 127]'),
      failed: expect.stringContaining('pipeline failed'),
    })
  },
)
